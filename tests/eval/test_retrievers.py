from datetime import date

import numpy as np
import pytest

from temps_rag.embedding import Embedder
from temps_rag.eval.data import Benchmark, CorpusEntry, Pool, Query
from temps_rag.eval.retrievers import full_name, retrieve, short_name

ANIMALS = ["The cat sleeps on the sofa.", "A whale surfaced near the boat.", "Bees make honey.", ""]
TOOLS = ["A hammer drives nails.", "The saw cuts wood."]


def benchmark(*asked):
    pools = {id(texts): Pool(tuple(CorpusEntry(text, text) for text in texts)) for _, texts in asked}
    queries = (
        Query(id=q, text=q, pool=pools[id(texts)], gold={}, now=date(2024, 1, 1)) for q, texts in asked
    )
    return Benchmark(name="test", queries=tuple(queries), checksums={})


def test_dense_search_is_exact_cosine_within_each_pool():
    asked = ("a sea mammal", ANIMALS), ("cutting planks", TOOLS), ("a pet at rest", ANIMALS)
    found = retrieve(benchmark(*asked), "minilm", pool_size=3)
    assert [each.texts[0] for each in found] == [ANIMALS[1], TOOLS[1], ANIMALS[0]]
    embedder = Embedder(full_name("all-MiniLM-L6-v2"))
    for each, (question, texts) in zip(found, asked, strict=True):
        cosines = embedder.embed_passages(texts) @ embedder.embed_queries([question])[0]
        assert each.scores == pytest.approx(np.sort(cosines)[::-1][:3], abs=1e-5)


def test_models_in_folders_of_one_name_stay_apart():
    assert short_name(full_name("MiniLM")) == "all-MiniLM-L6-v2"
    assert short_name("first/final") != short_name("second/final")


def test_bm25_copes_with_empty_texts_and_unknown_words():
    found = retrieve(benchmark(("HONEY?", ANIMALS), ("zebra", ANIMALS), ("?", ["", "."])), "BM25")
    assert found[0].texts[0] == ANIMALS[2]
    assert [each.scores for each in found[1:]] == [[0] * 4, [0] * 2]


def test_ties_do_not_show_the_pools_order():
    texts = [f"paragraph {letter}" for letter in "abcdefgh"]
    forwards, backwards = retrieve(benchmark(("paragraph", texts), ("Paragraph", texts[::-1])), "bm25")
    assert forwards.texts == backwards.texts
