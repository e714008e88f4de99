import os
from concurrent.futures import ThreadPoolExecutor

import diskcache
import numpy as np
import pytest

from temps_rag.embedding import Embedder, OutputCache

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["Rain.", "The bridge over the river opened in 1932, after eight years of work.", "Rain.", ""]
TEXTS += [
    "  Größe: 1996年,\tÉTÉ 🚢\n",
    "A long report. " + "The ferry sailed at dawn. " * 60 + "Then it sank. " * 60,
]


class Lengths:
    """A model whose output is its input's length."""

    def __init__(self):
        self.seen = []

    def __call__(self, batch):
        self.seen += [text for (text,) in batch]
        return [[len(text)] * 100 for (text,) in batch]


def fetch(cache, texts, model):
    return cache.fetch("passages", [(text,) for text in texts], model)[:, 0].tolist()


def test_the_default_gives_the_vectors_of_sentence_transformers_which_come_back_without_it(
    tmp_path, monkeypatch
):
    from sentence_transformers import SentenceTransformer

    expected = SentenceTransformer(MINILM).encode(TEXTS, normalize_embeddings=True)
    vectors = Embedder(MINILM, cache_dir=tmp_path).embed_passages(TEXTS)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, expected, atol=1e-5)
    assert Embedder(MINILM, cache_dir=tmp_path).embed_queries([]).shape == (0, 384)
    monkeypatch.delattr(Embedder, "_compiled")
    np.testing.assert_array_equal(Embedder(MINILM, cache_dir=tmp_path).embed_passages(TEXTS), vectors)


def test_e5_gets_its_prefixes(tmp_path):
    from sentence_transformers import SentenceTransformer

    name = "intfloat/e5-small-v2"
    expected = SentenceTransformer(name).encode(["query: Rain.", "passage: Rain."], normalize_embeddings=True)
    embedder = Embedder(name, cache_dir=tmp_path)
    vectors = [*embedder.embed_queries(["Rain."]), *embedder.embed_passages(["Rain."])]
    np.testing.assert_allclose(vectors, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "query", "passage"),
    [
        ("intfloat/multilingual-e5-large", "query: ", "passage: "),
        ("BAAI/bge-large-en-v1.5", "Represent this sentence", ""),
        ("Salesforce/SFR-Embedding-Mistral", "Instruct: ", ""),
        ("intfloat/e5-mistral-7b-instruct", "Instruct: ", ""),
    ],
)
def test_prefixes_by_family(name, query, passage):
    embedder = Embedder(name)
    assert embedder._query_prefix.startswith(query)
    assert embedder._passage_prefix == passage


def test_bad_input_names_its_cause(tmp_path):
    with pytest.raises(TypeError, match="list of strings"):
        Embedder(MINILM, cache_dir=tmp_path).embed_queries("Rain.")
    with pytest.raises(OSError, match="cannot load the embedding model"):
        Embedder(str(tmp_path / "no" / "model"), cache_dir=tmp_path).embed_queries(["Rain."])
    with pytest.raises(OSError, match=r"cannot load the embedding model .* on 'gpu'"):
        Embedder(MINILM, device="gpu", cache_dir=tmp_path).embed_queries(["Rain."])


@pytest.mark.parametrize("blocked", ["cache", "cache/outputs-v2/cache.db"])
def test_a_cache_that_cannot_be_used_only_warns_once(blocked, tmp_path, caplog):
    (tmp_path / blocked).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / blocked).write_text("damaged " * 100)
    cache = OutputCache("one", tmp_path / "cache")
    assert [fetch(cache, [text], Lengths()) for text in ("a", "bb")] == [[1], [2]]
    assert caplog.text.count("safe to delete") == 1


def test_a_read_only_folder_only_warns(tmp_path, caplog):
    tmp_path.chmod(0o500)
    if os.access(tmp_path, os.W_OK):
        pytest.skip("this user can write to any folder")
    assert fetch(OutputCache("one", tmp_path), ["a"], Lengths()) == [1]
    assert "without the cache" in caplog.text


def test_a_pickle_in_the_cache_is_not_opened(tmp_path):
    fetch(OutputCache("one", tmp_path), ["a"], Lengths())
    with diskcache.Cache(tmp_path / "outputs-v2") as store:
        store[next(iter(store))] = np.full(100, 7, "<f4")
    assert fetch(OutputCache("one", tmp_path), ["a"], Lengths()) == [1]


def test_each_text_is_computed_once_for_each_model_longest_first(tmp_path):
    model = Lengths()
    assert fetch(OutputCache("one", tmp_path), ["a", "ccc", "a", "\ud800"], model) == [1, 3, 1, 1]
    assert fetch(OutputCache("one", tmp_path), ["bb", "a"], model) == [2, 1]
    assert fetch(OutputCache("two", tmp_path), ["a"], model) == [1]
    assert model.seen == ["ccc", "a", "\ud800", "bb", "a"]


def test_an_interrupted_job_keeps_what_it_did(tmp_path):
    texts, model = [str(n) for n in range(300)], Lengths()

    def interrupted(batch):
        if model.seen:
            raise KeyboardInterrupt
        return model(batch)

    with pytest.raises(KeyboardInterrupt):
        fetch(OutputCache("one", tmp_path), texts, interrupted)
    fetch(OutputCache("one", tmp_path), texts, model)
    assert sorted(model.seen) == sorted(texts)


def test_a_changed_model_folder_starts_afresh(tmp_path):
    (folder := tmp_path / "model").mkdir()
    (folder / "weights").write_text("old")
    model = Lengths()
    for moment in (1, 1, 2):
        os.utime(folder / "weights", (moment, moment))
        fetch(OutputCache(str(folder), tmp_path), ["a"], model)
    assert model.seen == ["a", "a"]


def test_the_cache_is_bounded_and_can_be_shared(tmp_path):
    def job(start):
        texts = [str(n) for n in range(start, start + 1500)]
        cache = OutputCache("one", tmp_path, max_bytes=200_000)
        return fetch(cache, texts, Lengths()) == [len(text) for text in texts]

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(job, range(0, 4000, 1000)))
    assert (tmp_path / "outputs-v2/cache.db").stat().st_size < 450_000  # unbounded, it is over 2 MB
