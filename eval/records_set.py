"""Versions of policies, recurring statements and incident reports, through the whole LangChain pipeline.

    python eval/records_set.py RECORDS_FOLDER

RECORDS_FOLDER has a folder for each set, with `documents.jsonl.gz` (`id`, `title`, `date`, `text`) and
`questions.jsonl`. The questions are model-labelled. A chunk is right if its document is in the question's
`gold` and it holds the `evidence`. Choose things on the `tune` split only.

The sets are from Basecamp's policies (CC BY 4.0), the Reserve Bank of Australia's rate decisions (CC BY 4.0)
and the post-mortems of mybinder.org, Berkeley's DataHub and 2i2c (BSD-3-Clause).
"""

import argparse
import gzip
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from langchain_community.retrievers import BM25Retriever
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_text_splitters import RecursiveCharacterTextSplitter
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from temps_rag import TemporalRanker
from temps_rag.eval.metrics import reciprocal_rank
from temps_rag.eval.pools import LabelledPool
from temps_rag.langchain import TemporalRetriever, TemporalStamper

SETS = "versions", "bulletins", "incidents", "facts"
K = 10
# The options that a set is also run with.
OPTIONS: dict[str, list[dict[str, Any]]] = {
    "versions": [{"version_key": "title"}],
    "facts": [{"prefer_current": True}, {"half_life": 365}],
}


@dataclass(frozen=True)
class Case:
    """A question, and BM25 over the chunks that exist when it is asked."""

    row: dict[str, Any]
    bm25: BM25Retriever

    def is_right(self, chunk: Document) -> bool:
        in_gold = chunk.metadata["source"] in self.row["gold"]
        return in_gold and _spaced(self.row["evidence"]) in _spaced(chunk.page_content)

    def score(self, chunks: Sequence[Document]) -> float:
        return reciprocal_rank(map(self.is_right, chunks[:K]), [True])


def words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.lower()) if word not in ENGLISH_STOP_WORDS]


def _spaced(text: str) -> str:
    return " ".join(text.split())


@cache
def cases(folder: Path) -> list[Case]:
    """One set's questions. In `facts`, each sees only the documents from before it is asked."""
    with gzip.open(folder / "documents.jsonl.gz", "rt", encoding="utf-8") as lines:
        documents = [
            Document(row["text"], metadata={"source": row["id"], "title": row["title"], "date": row["date"]})
            for row in map(json.loads, lines)
        ]
    splitter = RecursiveCharacterTextSplitter(chunk_size=1000, chunk_overlap=0, add_start_index=True)
    chunks = TemporalStamper().transform_documents(splitter.split_documents(documents))

    @cache
    def bm25(until: str) -> BM25Retriever:
        visible = [chunk for chunk in chunks if chunk.metadata["date"] <= until]
        return BM25Retriever.from_documents(visible, k=K, preprocess_func=words)

    rows = map(json.loads, (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines())
    return [Case(row, bm25(row["now"] if folder.name == "facts" else "9999")) for row in rows]


class _Pool(BaseCallbackHandler):
    """Keeps the documents that a trace shows the reranker to have been given."""

    def on_chain_start(self, serialized: Any, inputs: Any, **kwargs: Any) -> None:
        self.documents: list[Document] = inputs["documents"]


class _RecordingRanker(TemporalRanker):
    def rank(self, query: Any, passages: Any, **options: Any) -> Any:
        self.given = passages, options["scores"]
        return super().rank(query, passages, **options)


def pools(folder: Path, split: str | None = None, **options: Any) -> Iterator[LabelledPool]:
    """What a `TemporalRetriever` with these options gave its ranker, with how it ended as a tag."""
    ranker = _RecordingRanker(**{name: value for name, value in options.items() if name != "version_key"})

    class Retriever(TemporalRetriever):
        def _ranker(self) -> TemporalRanker:
            return ranker

    for case in cases(folder):
        row, pool = case.row, _Pool()
        if split in (None, row["split"]):
            retriever = Retriever(base_retriever=case.bm25, k=K, now=row["now"], **options)
            score = case.score(retriever.invoke(row["query"], {"callbacks": [pool]}))
            gold = [at for at, chunk in enumerate(pool.documents) if case.is_right(chunk)]
            tags = {name: row[name] for name in ("id", "kind", "split")} | {"score": score}
            yield LabelledPool(row["query"], row["now"], *ranker.given, gold, tags=tags)


def filtered_by_expert(case: Case) -> list[Document]:
    """BM25's best among the documents dated in the question's labelled window, if it has one."""
    first, last = case.row["window"] or (None, None)
    everything = case.bm25.model_copy(update={"k": len(case.bm25.docs)}).invoke(case.row["query"])
    return [chunk for chunk in everything if (first or "") <= chunk.metadata["date"] <= (last or "9999")]


def report(folder: Path, split: str | None, scorer: str) -> Iterator[str]:
    """A set's rows of the table."""
    asked = [case for case in cases(folder) if split in (None, case.row["split"])]
    alone = [case.score(case.bm25.invoke(case.row["query"])) for case in asked]
    expert = [case.score(filtered_by_expert(case)) for case in asked]
    for options in [{}, *OPTIONS.get(folder.name, [])]:
        ours = list(pools(folder, split, scorer=scorer, **options))
        columns = [(each.tags["score"], bool(each.gold), len(each.candidates)) for each in ours]
        table = np.column_stack([alone, expert, columns])
        name = ", ".join([folder.name, *(f"`{key}={value!r}`" for key, value in options.items())])
        for part in [split] if split else ["tune", "test", "both"]:
            rows = table[[part in ("both", each.tags["split"]) for each in ours]]
            *shares, size = rows.mean(axis=0)
            cells = [name, part, len(rows), *(f"{share:.3f}" for share in shares), f"{size:.0f}"]
            yield f"| {' | '.join(map(str, cells))} |"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--split", choices=("tune", "test"))
    parser.add_argument("--scorer", choices=("combined", "calendar", "temps"), default="combined")
    given = parser.parse_args(arguments)
    print(f"MRR@{K}, the share of questions whose answer is in the pool, and the pool's mean size.\n")
    print("| Set | Split | n | BM25 | An expert's filter | temps-rag | Answer in pool | Pool |")
    print("|---" * 8 + "|")
    for name in given.sets:
        for row in report(given.folder / name, given.split, given.scorer):
            print(row, flush=True)


if __name__ == "__main__":
    main()
