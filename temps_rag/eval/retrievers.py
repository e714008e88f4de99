"""The first stage: BM25, or any sentence-embedding model searched with FAISS."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from temps_rag.embedding import Embedder
from temps_rag.eval.data import Benchmark, CorpusEntry, Pool, Query
from temps_rag.eval.pools import LabelledPool
from temps_rag.extras import needs_extra
from temps_rag.scoring.candidate import Candidate
from temps_rag.text.language import detect_language
from temps_rag.text.words import stem

SHORT_NAMES = {
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    "mpnet": "sentence-transformers/all-mpnet-base-v2",
    "e5-base-v2": "intfloat/e5-base-v2",
    "bge-large": "BAAI/bge-large-en-v1.5",
    "sfr-mistral": "Salesforce/SFR-Embedding-Mistral",
}
_ALIASES = SHORT_NAMES | {name.split("/")[1].lower(): name for name in SHORT_NAMES.values()}
_LEXICAL = ("bm25", "bm25-stemmed")
_GPU_MAX_NEIGHBOURS = 2048

# A lookup is one pool's passages, its questions, and how many hits each gets.
Lookup = tuple[list[str], list[str], int]
# For each lookup, the scores and the positions of the hits: one row for each question, best first.
Hits = Iterator[tuple[np.ndarray, np.ndarray]]


def full_name(retriever: str) -> str:
    """The hub name behind a short name."""
    return retriever.lower() if retriever.lower() in _LEXICAL else _ALIASES.get(retriever.lower(), retriever)


def short_name(retriever: str) -> str:
    """What tables call it. Only the models known here lose their owner, so that no two share a name."""
    return retriever.split("/")[1] if retriever in SHORT_NAMES.values() else retriever


def retrieve(
    benchmark: Benchmark,
    retriever: str,
    *,
    pool_size: int | None = None,
    device: str | None = None,
    progress: bool = False,
) -> list[LabelledPool]:
    """What the retriever finds for each query, in the benchmark's order.

    `retriever` is "bm25", "bm25-stemmed", a key of `SHORT_NAMES`, or a model's hub name or folder.
    """
    asked: dict[Pool, list[Query]] = defaultdict(list)
    for query in benchmark.queries:
        asked[query.pool].append(query)
    # Shuffled, so that tied scores do not hand the ranker an article's order.
    pools = [
        sorted(pool.passages, key=lambda passage: zlib.crc32(ascii(passage.text).encode())) for pool in asked
    ]
    size = pool_size or benchmark.pool_size
    lookups = [
        (
            [passage.text for passage in pool],
            [query.text for query in queries],
            min(size or len(pool), len(pool)),
        )
        for pool, queries in zip(pools, asked.values(), strict=True)
    ]
    name = full_name(retriever)
    if name in _LEXICAL:
        hits = _bm25(lookups, _words if name == "bm25" else _stemmer(benchmark))
    else:
        hits = _dense(lookups, name, device, progress)
    found = {
        query.id: _labelled(query, [pool[position] for position in positions], scores.tolist())
        for pool, queries, rows in zip(pools, asked.values(), hits, strict=True)
        for query, scores, positions in zip(queries, *rows, strict=True)
    }
    return [found[query.id] for query in benchmark.queries]


def _labelled(query: Query, found: list[CorpusEntry], scores: list[float]) -> LabelledPool:
    candidates, ids = [Candidate(each.text, each.date) for each in found], [each.id for each in found]
    gold = [at for at, id in enumerate(ids) if query.gold.get(id, 0) > 0]
    return LabelledPool(query.text, query.now, candidates, scores, gold, ids=ids)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _stemmer(benchmark: Benchmark) -> Callable[[str], list[str]]:
    """Snowball stems in the questions' language, less bm25s's English stop words. Han gives pairs."""
    with needs_extra("eval"):
        from bm25s.stopwords import STOPWORDS_EN
    language, stops = (
        detect_language(" ".join(query.text for query in benchmark.queries[:20])),
        set(STOPWORDS_EN),
    )

    def tokens(text: str) -> list[str]:
        if language in ("zh", "ja"):
            runs = re.findall(r"([\u3040-\u9fff]+)|([a-z0-9]+)", text.lower())
            return [
                pair
                for han, other in runs
                for pair in [han[i : i + 2] for i in range(len(han) - 1)] or [han or other]
            ]
        return [stem(word, language) for word in _words(text) if len(word) > 1 and word not in stops]

    return tokens


def _bm25(lookups: Sequence[Lookup], tokens: Callable[[str], list[str]]) -> Hits:
    """Lucene's formula, with one index for each pool."""
    with needs_extra("eval"):
        import bm25s

    for texts, questions, size in lookups:
        index = bm25s.BM25()
        index.index([tokens(text) or [""] for text in texts], show_progress=False)
        rows = []
        for question in questions:
            scores = index.get_scores_from_ids(index.get_tokens_ids(tokens(question)))
            best = np.argsort(-scores, kind="stable")[:size]
            rows.append((scores[best], best))
        yield np.array([row[0] for row in rows]), np.array([row[1] for row in rows])


def _dense(lookups: Sequence[Lookup], model: str, device: str | None, progress: bool) -> Hits:
    """Exact cosine search. All pools are embedded together, since batches by length are much faster."""
    with needs_extra("faiss-cpu"):
        import faiss

    def by_lookup(
        embed: Callable[[list[str], bool], np.ndarray], groups: list[list[str]]
    ) -> list[np.ndarray]:
        vectors = embed([text for group in groups for text in group], progress)
        return np.split(vectors, np.cumsum([len(group) for group in groups])[:-1])

    embedder = Embedder(model, device=device)
    passages = by_lookup(embedder.embed_passages, [texts for texts, _, _ in lookups])
    queries = by_lookup(embedder.embed_queries, [questions for _, questions, _ in lookups])
    sizes = [size for _, _, size in lookups]
    index: faiss.Index = faiss.IndexFlatIP(passages[0].shape[1])
    if device != "cpu" and faiss.get_num_gpus() and max(sizes) <= _GPU_MAX_NEIGHBOURS:
        index = faiss.index_cpu_to_all_gpus(index)
    for pool, questions, size in zip(passages, queries, sizes, strict=True):
        index.reset()
        index.add(pool)
        yield index.search(questions, size)
