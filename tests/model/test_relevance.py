import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from temps_rag.model import relevance
from temps_rag.model.hub import (
    BACKBONE,
    ENCODER_FILES,
    FAST_READER,
    READER,
    REVISIONS,
    TOKENIZER_SETTINGS,
    fetch,
)
from temps_rag.model.relevance import Relevance

QUESTION = "How many people live in Berlin?"
TEXTS = ["Glass is made of sand.", "Berlin has 3.5 million inhabitants.", "Berlin is known for its museums."]
ODD = ["", " ", "§§ ¶", "柏林有三百五十万人。", "\ud800", "Berlin " * 100_000]


@pytest.fixture(scope="module")
def default_folder():
    return fetch(READER, ENCODER_FILES, also=TOKENIZER_SETTINGS)


def tiny_model(family, folder, tokenizer_folder, labels=1):
    """A random cross-encoder of any family, with the default's tokenizer."""
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification

    torch.manual_seed(0)
    config = AutoConfig.for_model(
        family, vocab_size=30522, hidden_size=16, embedding_size=16, num_hidden_layers=2, pad_token_id=0,
        num_attention_heads=2, intermediate_size=32, num_labels=labels, initializer_range=0.5,
    )  # fmt: skip
    model = AutoModelForSequenceClassification.from_config(config).eval()
    model.save_pretrained(folder)
    for file in tokenizer_folder.glob("token*"):
        shutil.copyfile(file, folder / file.name)
    return model


@pytest.mark.parametrize(("name", "error"), [(FAST_READER, 1e-3), (READER, 0.2)])
def test_a_reader_gives_its_models_own_scores(name, error):
    from sentence_transformers import CrossEncoder

    scores = Relevance(name).score(QUESTION, TEXTS)
    own = CrossEncoder(str(fetch(name, ENCODER_FILES)), device="cpu")
    np.testing.assert_allclose(scores, own.predict([(QUESTION, text) for text in TEXTS]), atol=error)


def test_a_text_has_the_same_score_in_any_company_and_thread():
    reader = Relevance(READER)
    together = reader.score(QUESTION, TEXTS + ODD)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: reader.score(QUESTION, [text])[0], TEXTS + ODD))
    assert together.tolist() == alone
    assert reader.score("Why? " * 10_000, ODD).shape == (len(ODD),)


@pytest.mark.parametrize(("family", "labels"), [("bert", 2), ("xlm-roberta", 1), ("electra", 1)])
def test_any_family_of_cross_encoder_is_a_reader(family, labels, tmp_path, default_folder):
    from transformers import AutoTokenizer

    model = tiny_model(family, tmp_path, default_folder, labels)
    batch = AutoTokenizer.from_pretrained(tmp_path)([QUESTION] * 3, TEXTS, padding=True, return_tensors="pt")
    expected = model(**batch).logits.detach().numpy() @ [-1, 1][-labels:]
    np.testing.assert_allclose(Relevance(tmp_path).score(QUESTION, TEXTS), expected, atol=1e-3)
    assert Relevance(tmp_path).score(QUESTION, ODD).shape == (len(ODD),)


def test_one_model_serves_the_process():
    assert Relevance().load() is Relevance(device="cpu").load()


def test_a_function_is_a_reader_and_false_is_none():
    assert Relevance(lambda question, texts: map(len, texts)).score("", ["a", "ccccc", "bb"]).tolist() == [
        0,
        5,
        1.25,
    ]
    assert Relevance(False).score(QUESTION, TEXTS) is None


@pytest.mark.parametrize("given", [[1, np.nan, 2], [1, np.inf, 2], [1, 2], [[1, 2]] * 3, None, 1.0, "abc"])
def test_scores_that_cannot_be_used_warn_once(given, caplog):
    reader = Relevance(lambda question, texts: given)
    assert [reader.score(QUESTION, TEXTS) for _ in range(2)] == [None, None]
    assert [record.message[:19] for record in caplog.records] == ["The reader returned"]


@pytest.fixture
def offline_with(tmp_path, monkeypatch):
    """Go offline, with a cache that holds some readers, each under a given revision of the branch main."""

    def go(readers):
        for name, revision in readers.items():
            repository = tmp_path / f"models--{name.replace('/', '--')}"
            shutil.copytree(fetch(name, ENCODER_FILES), repository / "snapshots" / revision)
            (repository / "refs").mkdir()
            (repository / "refs" / "main").write_text(revision)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
        for loader in ("_default", "_named"):
            monkeypatch.setattr(
                relevance, loader, relevance.lru_cache(getattr(relevance, loader).__wrapped__)
            )

    return go


def test_offline_the_earlier_default_serves_with_one_warning(offline_with, caplog):
    expected = Relevance(FAST_READER).score(QUESTION, TEXTS).tolist()
    offline_with({FAST_READER: REVISIONS[FAST_READER]})
    assert [Relevance().score(QUESTION, TEXTS).tolist() for _ in range(2)] == [expected] * 2
    assert caplog.text.count(f"with the cached reader '{FAST_READER}'") == len(caplog.records) == 1


def test_offline_a_reader_that_was_cached_before_it_was_pinned_serves(offline_with):
    offline_with({READER: "0" * 40})
    assert Relevance(READER).score(QUESTION, TEXTS).argmax() == 1


def test_offline_the_default_warns_once_and_a_named_reader_raises(offline_with, caplog):
    offline_with({})
    assert [Relevance().score(QUESTION, TEXTS) for _ in range(2)] == [None, None]
    assert caplog.text.count("without a relevance reader") == 1
    with pytest.raises(OSError, match=f"cannot load the reader '{READER}'"):
        Relevance(READER).load()


def test_a_wrong_reader_is_named(tmp_path, default_folder):
    with pytest.raises(FileNotFoundError, match=r"reader 'tinybert'.*owner/model"):
        Relevance("tinybert")
    with pytest.raises(TypeError, match=r"reader must be .* not True"):
        Relevance(True)
    with pytest.raises(OSError, match=f"{BACKBONE}.*not a cross-encoder"):
        Relevance(BACKBONE).load()
    tiny_model("bert", tmp_path, default_folder, labels=3)
    with pytest.raises(OSError, match="3 classes"):
        Relevance(tmp_path).load()
    (tmp_path / "model.safetensors").write_bytes(b"\x10" * 100)
    with pytest.raises(OSError, match="truncated or damaged"):
        Relevance(tmp_path).load()
    (tmp_path / "config.json").write_text("{")
    with pytest.raises(OSError, match=r"config\.json is damaged"):
        Relevance(tmp_path).load()
