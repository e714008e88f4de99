"""A small text-to-text model, such as Flan-T5, run in this process: the RAG loop with no server or GPU."""

from temps_rag.embedding import loading
from temps_rag.eval.llm import Answer
from temps_rag.eval.prompt import Prompt
from temps_rag.extras import needs_torch

_USUAL_CONTEXT = 512


class LocalModel:
    """Greedy answers to `Prompt.text`. It stands where a `ChatModel` does."""

    server = "none"
    template = Prompt("{question}", ("{passage}",)).text

    def __init__(
        self, name: str, *, max_tokens: int = 32, context_tokens: int | None = None, device: str | None = None
    ) -> None:
        with needs_torch("A model in process"):
            import torch
            from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

        self.name, self.max_tokens, self.context_tokens = name, max_tokens, context_tokens or _USUAL_CONTEXT
        with loading(name, device):
            config = AutoConfig.from_pretrained(name)
        if not config.is_encoder_decoder:
            raise ValueError(f"{name} is no text-to-text model; run a chat model with --serve or --llm-url")
        with loading(name, device):
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            self._model = AutoModelForSeq2SeqLM.from_pretrained(name)
            self._model.to(device or ("cuda" if torch.cuda.is_available() else "cpu"))

    def answer(self, prompt: Prompt) -> Answer:
        """Ask, with the passages cut until the prompt fits."""
        fitted, tokens = prompt, self._tokenizer(prompt.text, return_tensors="pt", verbose=False)
        while (count := tokens["input_ids"].numel()) > self.context_tokens and any(fitted.passages):
            fitted = fitted.cut_to(fitted.passage_characters * self.context_tokens // count)
            tokens = self._tokenizer(fitted.text, return_tensors="pt", verbose=False)
        (output,) = self._model.generate(
            **tokens.to(self._model.device), max_new_tokens=self.max_tokens, do_sample=False, num_beams=1
        )
        text = str(self._tokenizer.decode(output, skip_special_tokens=True))
        ended = output[-1] == self._tokenizer.eos_token_id
        return Answer(text, "stop" if ended else "length", cut=fitted != prompt)
