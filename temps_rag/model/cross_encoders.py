"""A Hugging Face cross-encoder as a function from a question and texts to logits."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock

import numpy as np

from temps_rag.extras import needs_torch
from temps_rag.model.bert import Bert, is_bert, readable
from temps_rag.model.devices import is_cpu, no_progress_bars, pick_device
from temps_rag.model.graph import Graph
from temps_rag.model.hub import CONFIG, ENCODER_FILES, REVISIONS, TOKENIZER_SETTINGS, fetch, is_hub_name

CrossEncoder = Callable[[str, Sequence[str]], np.ndarray]

_MAX_TOKENS = 256
"""Of a question and a text together. Snippets are far shorter: this bounds the cost of odd ones."""
_INT8_FROM_WIDTH = 256
"""In a narrower model, rounding the states takes as long as int8 saves."""
_BATCH = 32
_HEADS = [("pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj")]
_NO_HEAD = "it has no trained scoring head, so it is not a cross-encoder"


def load_cross_encoder(name: str, device: str | None) -> CrossEncoder:
    """Through ONNX Runtime where it has BERT's shape and runs on the CPU; else through transformers."""
    needs = ENCODER_FILES if name in REVISIONS else [CONFIG]
    folder = fetch(name, needs, also=[*ENCODER_FILES, *TOKENIZER_SETTINGS])
    if is_cpu(device) and is_bert(folder):
        return compiled(folder)
    # A model without the usual files has others, which transformers knows how to fetch.
    whole = all((folder / file).is_file() for file in ENCODER_FILES)
    return through_transformers(name if is_hub_name(name) and not whole else str(folder), device)


def compiled(folder: Path) -> CrossEncoder:
    bert, graph = Bert(folder), Graph()
    head = next((names for names in _HEADS if all(f"{name}.bias" in bert.weights for name in names)), None)
    if head is None:
        raise ValueError(_NO_HEAD)
    _check_labels(len(bert.weights[f"{head[1]}.bias"]))
    int8 = bert.width >= _INT8_FROM_WIDTH
    first = bert.layers(graph, bert.input(graph), range(bert.depth), int8=int8, first_token=True)
    pooled = graph.op("Tanh", graph.dense(first, bert.weights, head[0]))
    run, embed = graph.compile(graph.dense(pooled, bert.weights, head[1])), bert.embedder()
    tokenizer = bert.tokenizer
    tokenizer.enable_truncation(min(_MAX_TOKENS, bert.max_tokens))

    def score(question: str, texts: Sequence[str]) -> np.ndarray:
        asked = readable(question, _MAX_TOKENS)
        pairs = (tokenizer.encode(asked, readable(text, _MAX_TOKENS)) for text in texts)
        return _relevance(np.array([run(embed(pair.ids, pair.type_ids))[0].ravel() for pair in pairs]))

    return score


def through_transformers(source: str, device: str | None) -> CrossEncoder:
    with needs_torch("This reader"):
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

    chosen = pick_device(device or "cpu")
    with no_progress_bars():
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        model, report = AutoModelForSequenceClassification.from_pretrained(
            source, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
        )
    if report["missing_keys"]:
        raise ValueError(_NO_HEAD)
    _check_labels(model.config.num_labels)
    model.to(chosen).eval()
    longest = min(_MAX_TOKENS, tokenizer.model_max_length)
    tokenizing = Lock()  # A call changes the tokenizer's settings.

    def logits(question: str, texts: Sequence[str]) -> np.ndarray:
        pairs = [(readable(question, longest), readable(text, longest)) for text in texts]
        with tokenizing:
            batch = tokenizer(pairs, padding=True, truncation=True, max_length=longest, return_tensors="pt")
        with torch.inference_mode():
            return model(**batch.to(chosen)).logits.cpu().numpy()

    return lambda question, texts: _relevance(
        np.concatenate([logits(question, texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)])
    )


def _check_labels(count: int) -> None:
    if count > 2:
        raise ValueError(f"it tells {count} classes apart, but a reader gives one score of relevance")


def _relevance(logits: np.ndarray) -> np.ndarray:
    """A model with two classes has "relevant" second."""
    return logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]
