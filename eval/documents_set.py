"""Real documents through each framework's own splitter, store and retriever: alone, wrapped, and stamped too.

    python eval/documents_set.py DOCUMENTS_FOLDER --half report

DOCUMENTS_FOLDER holds `pydantic-HISTORY.md` (MIT), `flask-CHANGES.rst` (BSD-3-Clause), `minutes/` (from
rust-lang/lang-team, MIT or Apache-2.0) and `filings/` (10-Q filings from docugami/KG-RAG-datasets, MIT).
The questions in `documents_questions.jsonl` are model-written and model-labelled. A chunk answers one if it
holds the question's `marker`, a pattern, within one of its `places`: a release's or a meeting's date, or a
filing's name. With no marker, any chunk of such a place does. The `report` half is never tuned on.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
import reporting
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_text_splitters import RecursiveCharacterTextSplitter
from llama_index import core
from llama_index.core.base.embeddings.base import BaseEmbedding
from llama_index.core.node_parser import TokenTextSplitter
from llama_index.core.schema import MetadataMode

from temps_rag import langchain as lc
from temps_rag import llama_index as li
from temps_rag.documents import as_candidates
from temps_rag.documents.stamps import FIRST, LAST, OPEN
from temps_rag.embedding import Embedder
from temps_rag.eval.data import checksums, read_records
from temps_rag.eval.metrics import reciprocal_rank
from temps_rag.eval.pools import LabelledPool
from temps_rag.eval.report import Report, Row, Table
from temps_rag.eval.statistics import interval
from temps_rag.ranker import ScorerName, TemporalRanker
from temps_rag.reach import Reach
from temps_rag.scoring.candidate import Candidate
from temps_rag.warn import WarnOnce

QUESTIONS = Path(__file__).with_name("documents_questions.jsonl")
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
TOP, POOL = 10, 50
ARMS = "alone", "wrapped", "stamped too"
SETS = {"pydantic": "changelogs", "flask": "changelogs", "minutes": "minutes", "filings": "filings"}
ENDS = "first", "latest", "next"
# Both fit the 256 word pieces that MiniLM reads, or nearly.
CHARACTERS, TOKENS = 1000, 256
FISCAL_STARTS = {"AAPL": 10, "NVDA": 2}
LEAST_SHARE = 80
"""Characters that a chunk must have of a place, where the whole place answers."""

# The labels' own reading of the two changelogs, so that they do not depend on what is measured.
_CHANGELOGS = {
    "pydantic": ("pydantic-HISTORY.md", r"^###? v\S+ \((\d{4}-\d\d-\d\d)"),
    "flask": ("flask-CHANGES.rst", r"^Version .*\n-+\n\nReleased (\d{4}-\d\d-\d\d)"),
}


@dataclass(frozen=True, kw_only=True)
class Question:
    question: str
    now: str
    kind: str
    half: str
    corpus: str
    marker: str
    places: list[str]


class Place(NamedTuple):
    """A release, a meeting or a filing's page: its name, and its stretch of one of the texts."""

    name: str
    text: int
    start: int
    end: int


@dataclass(frozen=True)
class Corpus:
    texts: list[str]
    places: list[Place]
    chunks: list[Any]
    """LangChain documents or LlamaIndex nodes, whose ids are their positions here."""
    spans: list[tuple[int, int, int]]
    """Each chunk's text, start and end."""

    def gold(self, question: Question) -> list[int]:
        found = set()
        for name, text, start, end in self.places:
            if name not in question.places:
                continue
            matches = re.compile(question.marker, re.I).finditer(self.texts[text], start, end)
            for first, last in [match.span() for match in matches] if question.marker else [(start, end)]:
                needed = min(last - first, LEAST_SHARE)
                found |= {
                    at
                    for at, (own, low, high) in enumerate(self.spans)
                    if own == text and min(high, last) - max(low, first) >= needed
                }
        if not found:
            raise ValueError(f"no chunk answers {question.question!r}: are these the right documents?")
        return sorted(found)


@cache
def _embedder() -> Embedder:
    return Embedder(EMBEDDER)


class _ForLangChain(Embeddings):
    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return _embedder().embed_passages(texts).tolist()

    def embed_query(self, text: str) -> list[float]:
        return _embedder().embed_queries([text])[0].tolist()


class _ForLlamaIndex(BaseEmbedding):
    def _get_text_embeddings(self, texts: list[str]) -> list[list[float]]:
        return _ForLangChain().embed_documents(texts)

    def _get_text_embedding(self, text: str) -> list[float]:
        return self._get_text_embeddings([text])[0]

    def _get_query_embedding(self, query: str) -> list[float]:
        return _ForLangChain().embed_query(query)

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return self._get_query_embedding(query)


def read_questions(half: str | None = None) -> list[Question]:
    return [
        each for each in read_records(QUESTIONS, lambda row: Question(**row)) if half in (None, each.half)
    ]


def read_corpus(folder: Path, name: str) -> Corpus:
    if name == "minutes":
        return _minutes(folder)
    if name == "filings":
        from langchain_community.document_loaders import PyPDFLoader

        pages: list[Document] = []
        places = []
        for path in sorted((folder / name).glob("*.pdf")):
            for page in PyPDFLoader(path).load():
                page.metadata |= {"source": path.name, "fiscal_start": FISCAL_STARTS[path.stem[-4:]]}
                places.append(Place(path.stem, len(pages), 0, len(page.page_content)))
                pages.append(page)
        return _split(pages, places)
    file, pattern = _CHANGELOGS[name]
    text = (folder / file).read_text(encoding="utf-8")
    releases = list(re.finditer(pattern, text, re.M))
    ends = [*(release.start() for release in releases[1:]), len(text)]
    places = [Place(release[1], 0, release.start(), end) for release, end in zip(releases, ends, strict=True)]
    return _split([Document(text, metadata={"source": file})], places)


def _split(documents: list[Document], places: list[Place]) -> Corpus:
    splitter = RecursiveCharacterTextSplitter(chunk_size=CHARACTERS, add_start_index=True)
    corpus = Corpus([each.page_content for each in documents], places, [], [])
    for at, document in enumerate(documents):
        for chunk in splitter.split_documents([document]):
            start = chunk.metadata.pop("start_index")  # The splitter gives none unless it is asked to.
            chunk.id = str(len(corpus.chunks))
            corpus.chunks.append(chunk)
            corpus.spans.append((at, start, start + len(chunk.page_content)))
    return corpus


def _minutes(folder: Path) -> Corpus:
    splitter, corpus = TokenTextSplitter(chunk_size=TOKENS), Corpus([], [], [], [])
    for at, path in enumerate(sorted((folder / "minutes").glob("*.md"))):
        corpus.texts.append(text := path.read_text(encoding="utf-8"))
        corpus.places.append(Place(path.name[:10].replace(".", "-"), at, 0, len(text)))
        # As SimpleDirectoryReader shows it to the embedder, but the same on every machine.
        document = core.Document(text=text, metadata={"file_path": f"minutes/{path.name}"})
        nodes: list[Any] = list(splitter([document]))
        for node in nodes:
            node.id_ = str(len(corpus.chunks))
            corpus.chunks.append(node)
            corpus.spans.append((at, node.start_char_idx, node.end_char_idx))
    return corpus


def _stamped(chunks: list[Any]) -> list[Any]:
    if isinstance(chunks[0], Document):
        return lc.TemporalStamper().transform_documents(chunks)
    return li.TemporalStamper()(chunks)


def _retriever(chunks: list[Any], scorer: ScorerName | None) -> Callable[[Question], list[int]]:
    """The positions of a question's best chunks: by the store alone, or wrapped with `scorer`."""
    if isinstance(chunks[0], Document):
        store = InMemoryVectorStore.from_documents(chunks, _ForLangChain())
        child = store.as_retriever(search_kwargs={"k": TOP})
        runnable = lc.TemporalRetriever(base_retriever=child, k=TOP, scorer=scorer) if scorer else child
        return lambda asked: [
            int(str(each.id)) for each in runnable.invoke(asked.question, {"metadata": {"now": asked.now}})
        ]
    index = core.VectorStoreIndex(chunks, embed_model=_ForLlamaIndex(embed_batch_size=2048))
    plain = index.as_retriever(similarity_top_k=TOP)
    wrapped = li.TemporalRetriever(plain, TOP, scorer=scorer) if scorer else None
    return lambda asked: [
        int(each.node_id)
        for each in (wrapped.with_now(asked.now) if wrapped else plain).retrieve(asked.question)
    ]


def _by_corpus(folder: Path, half: str | None) -> Iterator[tuple[Corpus, list[Question]]]:
    questions = read_questions(half)
    for name in SETS:
        yield read_corpus(folder, name), [each for each in questions if each.corpus == name]


def tuning_pools(folder: Path) -> list[LabelledPool]:
    """The pools that a stamped store gives for the tuning half. One may hold no answer."""
    ranker, pools = TemporalRanker(scorer="calendar"), []
    for corpus, questions in _by_corpus(folder, "tune"):
        chunks = _stamped(corpus.chunks)
        is_node = not isinstance(chunks[0], Document)
        texts = [each.text if is_node else each.page_content for each in chunks]
        metadatas = [each.metadata for each in chunks]
        candidates = as_candidates(texts, metadatas, None, ranker.conventions, WarnOnce("temps_rag"))
        embedded = [each.get_content(MetadataMode.EMBED) for each in chunks] if is_node else texts
        vectors = _embedder().embed_passages(embedded)
        days = np.array([[each.get(FIRST, np.nan), each.get(LAST, np.nan)] for each in metadatas])
        for asked in questions:
            scores = vectors @ _embedder().embed_queries([asked.question])[0]
            found, gold = _gather(ranker, asked, candidates, scores, days), corpus.gold(asked)
            answers = [place for place, at in enumerate(found) if at in gold]
            pool = [candidates[at] for at in found], scores[found].tolist(), answers
            pools.append(LabelledPool(asked.question, asked.now, *pool))
    return pools


def _gather(
    ranker: TemporalRanker, asked: Question, candidates: list[Candidate], scores: np.ndarray, days: np.ndarray
) -> list[int]:
    order = np.argsort(-scores, kind="stable")
    reach: Reach[int] = Reach(
        ranker.parse(asked.question, now=asked.now),
        order[:POOL].tolist(),
        size=POOL,
        conventions=ranker.conventions,
        read=lambda found: [candidates[at] for at in found],
        identity=int,
    )
    for first, last in reach.windows():
        fits = (days[:, 0] <= (OPEN if last is None else last)) & (
            days[:, 1] >= (-OPEN if first is None else first)
        )
        reach.add(order[fits[order]][: reach.size].tolist())
    return sorted((at for at, _ in reach.pool()), key=lambda at: -scores[at])


def measure(folder: Path, half: str | None, scorer: ScorerName) -> list[Row]:
    """For each question and arm, the reciprocal rank of the first answer in the top ten."""
    rows = []
    for corpus, questions in _by_corpus(folder, half):
        setups = (corpus.chunks, None), (corpus.chunks, scorer), (_stamped(corpus.chunks), scorer)
        arms = {arm: _retriever(*setup) for arm, setup in zip(ARMS, setups, strict=True)}
        for asked in questions:
            gold = corpus.gold(asked)
            row: Row = {"question": asked.question, "half": asked.half, "kind": asked.kind}
            row["set"] = SETS[asked.corpus]
            for arm, retrieve in arms.items():
                row[arm] = reciprocal_rank(retrieve(asked), gold)
            rows.append(row)
    return rows


def tables(rows: Sequence[Row]) -> Iterator[Table]:
    for half in sorted({row["half"] for row in rows}):
        inside = [row for row in rows if row["half"] == half]
        for column in ("set", "kind"):
            summary = _summary(inside, column, float)
            yield Table(f"MRR@10 on the {half} half, by {column}", summary)
        ends = [row for row in inside if row["kind"] in ENDS]
        summary = _summary(ends, "kind", lambda score: score >= 1 / 3)
        yield Table(f"Share with the true one in the top 3, on the {half} half", summary)


def _summary(rows: Sequence[Row], column: str, score: Callable[[float], float]) -> list[Row]:
    summary = []
    for name in [*dict.fromkeys(row[column] for row in rows), "all"] if rows else []:
        chosen = [row for row in rows if name in (row[column], "all")]
        scores = {arm: np.array([score(row[arm]) for row in chosen], dtype=float) for arm in ARMS}
        means = {arm: float(values.mean()) for arm, values in scores.items()}
        spread = interval(scores[ARMS[-1]]) if np.ptp(scores[ARMS[-1]]) else None
        summary.append({column: name, "questions": len(chosen)} | means | {"its 95% interval": spread})
    return summary


def report(command: str, folder: Path, half: str | None, scorer: ScorerName) -> Report:
    rows = measure(folder, half, scorer)
    return Report(
        title="Retrieval on split documents, model-labelled",
        command=command,
        about={"Embedder": EMBEDDER, "SHA-256": checksums(QUESTIONS)},
        tables=list(tables(rows)),
        queries=rows,
    )


if __name__ == "__main__":
    reporting.run("documents", __doc__, report, "--scorer", choices=get_args(ScorerName), default="combined")
