"""The data sets that ranking is fitted and judged on, each as `rank` calls under BM25 and under MiniLM."""

import gzip
import json
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import documents_set
import prose_set
import records_set

from temps_rag.eval import beir, longmemeval, tempreason, timeqa
from temps_rag.eval.data import Benchmark, CorpusEntry, Pool, Query, Split
from temps_rag.eval.pools import LabelledPool
from temps_rag.eval.retrievers import retrieve

RETRIEVERS = ("bm25", "minilm")
POOL = 50
SAMPLE = 400
"""Of a BEIR set's test queries, this many are scored."""
_MESSAGES = 60


Loader = Callable[[Path, Split, str], list[LabelledPool]]


def _calls(benchmark: Benchmark, split: Split, retriever: str, most: int | None = None) -> list[LabelledPool]:
    part = replace(benchmark, queries=tuple(query for query in benchmark.queries if query.split == split))
    return retrieve(part.sample(most), retriever)


def _stemmed(retriever: str) -> str:
    return "bm25-stemmed" if retriever == "bm25" else retriever


def _timeqa(change: Callable[[Benchmark], Benchmark], *, one_corpus: bool = False) -> Loader:
    def load(data: Path, split: Split, retriever: str) -> list[LabelledPool]:
        articles = timeqa.load("train" if split == "tune" else "test", data / "timeqa", one_corpus=one_corpus)
        return _calls(change(articles), split, _stemmed(retriever) if one_corpus else retriever)

    return load


def _titled_corpus(data: Path, split: Split, retriever: str) -> list[LabelledPool]:
    """All of TimeQA's paragraphs as one corpus, each under its article's title. BM25 alone."""
    if retriever != "bm25":
        return []
    name = "train" if split == "tune" else "test"
    corpus = timeqa.load(name, data / "timeqa", one_corpus=True)
    articles = json.loads((data / "timeqa" / f"human_annotated_{name}.json").read_bytes())
    titles = [unquote(article["link"].rpartition("/")[2]).replace("_", " ") for article in articles]
    pool = Pool(
        tuple(
            replace(passage, text=f"{titles[int(passage.id[1:].partition('p')[0])]}\n{passage.text}")
            for passage in corpus.queries[0].pool.passages
        )
    )
    queries = tuple(replace(query, pool=pool) for query in corpus.queries)
    return _calls(replace(corpus, queries=queries, pool_size=POOL), split, _stemmed(retriever))


def _beir(name: str) -> Loader:
    def load(data: Path, split: Split, retriever: str) -> list[LabelledPool]:
        if retriever == "minilm" and name not in ("tatqa", "sec10q", "xquad-en"):
            return []  # MiniLM reads English only.
        benchmark = replace(beir.load(data / "retrieval" / name), pool_size=POOL)
        return _calls(benchmark, split, _stemmed(retriever), SAMPLE if split == "test" else None)

    return load


def _tempreason(level: int) -> Loader:
    return lambda data, split, retriever: _calls(
        tempreason.load(data / f"tempreason/l{level}.jsonl"), split, retriever
    )


@cache
def _sessions(data: Path) -> Benchmark:
    return longmemeval.load(data / "longmemeval/s_user_turns.jsonl.gz")


def _longmemeval(data: Path, split: Split, retriever: str) -> list[LabelledPool]:
    return _calls(_sessions(data), split, retriever)


def _messages(data: Path, split: Split, retriever: str) -> list[LabelledPool]:
    """LongMemEval cut into dated messages, of which BM25 keeps 60 for either retriever to order.

    Few of its questions name a time, so each that does not is also asked with the day, the week or the month
    of its answer, as a person who half remembers would.
    """
    with gzip.open(data / "longmemeval/s_user_turns.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = list(map(json.loads, file))
    queries = []
    for query, row in zip(_sessions(data).queries, rows, strict=True):
        if query.split == split:
            turns = [
                (CorpusEntry(f"{session.id}/{number}", turn["content"], session.date), turn.get("has_answer"))
                for session, turns in zip(query.pool.passages, row["haystack_sessions"], strict=True)
                for number, turn in enumerate(turns)
            ]
            gold = {message.id: 1 for message, answers in turns if answers}
            queries.append(replace(query, pool=Pool(tuple(message for message, _ in turns)), gold=gold))
    whole = replace(_sessions(data), queries=tuple(query for query in queries if query.gold))
    short = [
        replace(query, pool=Pool(tuple(query.pool.by_id[id] for id in found.ids)))
        for query, found in zip(
            whole.queries, retrieve(whole, "bm25-stemmed", pool_size=_MESSAGES), strict=True
        )
    ]
    dated = [asked for query in short for asked in _with_a_time(query)]
    return _calls(replace(whole, queries=(*short, *dated), pool_size=POOL), split, _stemmed(retriever))


def _with_a_time(query: Query) -> Iterator[Query]:
    rng = random.Random(query.id)
    answers = [message for message in query.pool.passages if message.id in query.gold]
    if answers and query.kind != "names a time":
        answer = rng.choice(answers)
        assert isinstance(answer.date, datetime)
        # What a message tells mostly happened that day or shortly before.
        day = answer.date - timedelta(rng.choice([0, 0, 0, 1, 1, 3]))
        week = day - timedelta(day.weekday())
        when = rng.choice(
            [f"on {day.day} {day:%B %Y}", f"in {day:%B %Y}", f"in the week of {week.day} {week:%B %Y}"]
        )
        yield replace(
            query, id=f"{query.id} {when}", text=f"{query.text.rstrip('?. ')} {when}?", gold={answer.id: 1}
        )


def _prose(data: Path, split: Split, retriever: str) -> list[LabelledPool]:
    return prose_set.load(data / "prose", "tune" if split == "tune" else "report", retriever)


def _documents(data: Path, split: Split, retriever: str) -> list[LabelledPool]:
    """Stamped chunks of changelogs, minutes and filings. `documents_set.py` reports on the other half."""
    return documents_set.tuning_pools(data / "documents") if (split, retriever) == ("tune", "minilm") else []


def _records(name: str) -> Loader:
    """What `TemporalRetriever` gathers from BM25. `records_set.py` reports on the whole pipeline."""

    def load(data: Path, split: Split, retriever: str) -> list[LabelledPool]:
        found = (
            records_set.pools(data / "records" / name, split, scorer="calendar")
            if retriever == "bm25"
            else ()
        )
        return [replace(each, scores=None) for each in found]

    return load


RECORDS = "versions", "bulletins", "incidents"
SETS: dict[str, Loader] = {
    "timeqa": _timeqa(lambda articles: articles),
    "mid-span": _timeqa(timeqa.mid_span),
    "one corpus": _timeqa(lambda articles: replace(articles, pool_size=POOL), one_corpus=True),
    "titled corpus": _titled_corpus,
    "tempreason 2": _tempreason(2),
    "tempreason 3": _tempreason(3),
    "longmemeval": _longmemeval,
    "messages": _messages,
    "prose": _prose,
    **{
        name: _beir(name)
        for name in (
            "tatqa",
            "sec10q",
            "xquad-en",
            "xquad-de",
            "xquad-es",
            "xquad-zh",
            "chronoqa",
            "lihua",
            "multihop",
        )
    },
    "documents": _documents,
    **{name: _records(name) for name in RECORDS},
}
FAMILIES = {
    **{name: (name,) for name in ("lihua", "multihop", "prose", "tatqa", "sec10q")},
    "LongMemEval": ("longmemeval", "messages"),
    "XQuAD": ("xquad-en", "xquad-de", "xquad-es", "xquad-zh"),
    "records": RECORDS,
    "TimeQA": ("timeqa", "mid-span", "one corpus", "titled corpus"),
    "TempReason": ("tempreason 2", "tempreason 3"),
}
"""Sets from one source, which are left out of a fit together."""
CHATS = "longmemeval", "messages"
"""Every question has its own long history, which takes too long to embed. BM25 alone searches them."""
ENGLISH = [name for name in SETS if name not in ("xquad-de", "xquad-es", "xquad-zh", "chronoqa")]

Load = Callable[[str, str], list[LabelledPool]]


def loader(data: Path, split: Split) -> Load:
    """From a set's name and a retriever to its pools."""
    return cache(lambda name, retriever: SETS[name](data, split, retriever))
