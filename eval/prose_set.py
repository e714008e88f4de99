"""A noisy set of questions of every kind, over dated news articles and blog posts.

    python eval/prose_set.py PROSE_FOLDER --half report

PROSE_FOLDER holds `wikinews.jsonl.gz` (Wikinews contributors, CC BY 2.5) and `rust_blog.jsonl.gz`
(the Rust project, MIT or Apache-2.0): one article a line, with `url` or `path`, `date`, `title` and `text`.
The questions in `prose_questions.jsonl` are model-written and model-labelled. Weights may be fitted on the
`tune` half; the `report` half is only scored.
"""

import re
from collections.abc import Sequence
from datetime import date
from itertools import compress
from pathlib import Path
from typing import Any, get_args

import numpy as np
import reporting

from temps_rag.eval.analysis import module_table
from temps_rag.eval.arms import Ordering
from temps_rag.eval.data import Benchmark, CorpusEntry, Pool, Query, checksums, read_records
from temps_rag.eval.metrics import reciprocal_rank
from temps_rag.eval.pools import LabelledPool
from temps_rag.eval.report import Report, Row, Table
from temps_rag.eval.retrievers import retrieve
from temps_rag.eval.statistics import interval
from temps_rag.ranker import ScorerName, TemporalRanker

QUESTIONS = Path(__file__).with_name("prose_questions.jsonl")
RETRIEVED = 80
SAME_DATE = 10
CHUNKS_PER_ARTICLE = 4
SHORTEST_CHUNK = 200

# Code, link targets, tags and the dateline, which would give away a date that is meant to be metadata.
_NOT_PROSE = re.compile(r"^```.*?^```|^\[[^\]\n]+\]:[^\n]*|<[^>\n]+>|\A\w+day, \w+ \d+, \d{4}", re.M | re.S)
_LINK = re.compile(r"\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])?")


def score(case: LabelledPool, order: Sequence[int]) -> float:
    """The reciprocal rank. Two periods score 1 when both answers lead, and less as either sinks."""
    if case.tags["kind"] != "two_periods":
        return reciprocal_rank(order, case.gold)
    last = max(case.gold, key=order.index)
    return reciprocal_rank((at for at in order if at == last or at not in case.gold), [last])


def chunks(title: str, text: str) -> list[str]:
    """An article's opening paragraphs, short ones joined to the next. The labels count these."""
    found = [f"{title}."]
    for paragraph in re.split(r"\n\s*\n", _LINK.sub(r"\1", _NOT_PROSE.sub("", text))):
        if words := " ".join(paragraph.split()):
            if len(found[-1]) < SHORTEST_CHUNK:
                found[-1] += f" {words}"
            else:
                found.append(words)
    return found[:CHUNKS_PER_ARTICLE]


def _passages(article: dict[str, Any]) -> list[CorpusEntry]:
    if not (article["title"] and article["date"]):
        return []
    name, day = article.get("url") or article["path"], date.fromisoformat(article["date"])
    return [
        CorpusEntry(f"{name}#{number}", text, day)
        for number, text in enumerate(chunks(article["title"], article["text"]))
    ]


def _case(row: dict[str, Any], found: LabelledPool) -> LabelledPool:
    """BM25's best of what was published by `now`, other articles from the answer's date, and the answers."""
    dates = [candidate.date for candidate in found.candidates]
    published = [index for index, day in enumerate(dates) if day <= found.now]
    gold = found.gold
    if len(gold) != len(row["gold"]):
        raise ValueError(f"the answer to {row['question']!r} is not in this folder's articles")
    answering = {name for name, _ in row["gold"]}
    others = [i for i in published[RETRIEVED:] if found.ids[i].rpartition("#")[0] not in answering]
    same_date = sorted(others, key=lambda index: abs(dates[index] - dates[gold[0]]))[:SAME_DATE]
    needed = set(gold if row["kind"] == "two_periods" else gold[:1])
    pool = sorted({*published[:RETRIEVED], *same_date, *needed})
    return LabelledPool(
        row["question"],
        row["now"],
        [found.candidates[index] for index in pool],
        found.scores and [found.scores[index] for index in pool],
        [place for place, index in enumerate(pool) if index in gold],
        # An unusual question has a misspelt or rare time. An answer that was not retrieved has been added.
        tags={name: row[name] for name in ("kind", "half", "unusual")}
        | {"retrieved": needed <= set(published[:RETRIEVED])},
    )


def load(folder: str | Path, half: str | None = None, retriever: str = "bm25") -> list[LabelledPool]:
    """The questions of one half, or of both, each with its pool in the retriever's order."""
    rows = [row for row in read_records(QUESTIONS, dict) if half in (None, row["half"])]
    pools = {}
    for source in {row["source"] for row in rows}:
        articles = read_records(Path(folder, f"{source}.jsonl.gz"), _passages)
        pools[source] = Pool(tuple(passage for article in articles for passage in article))
    queries = tuple(
        Query(
            id=str(number),
            text=row["question"],
            pool=pools[row["source"]],
            gold={f"{name}#{chunk}": 1 for name, chunk in row["gold"]},
            now=date.fromisoformat(row["now"][:10]),
        )
        for number, row in enumerate(rows)
    )
    found = retrieve(Benchmark(name="prose", queries=queries, checksums={}), retriever)
    return [_case(row, candidates) for row, candidates in zip(rows, found, strict=True)]


def tables(cases: Sequence[LabelledPool], scorers: Sequence[ScorerName]) -> list[Table]:
    """MRR by kind with paired 95% intervals, the report half first, and what the module did."""
    rankers: dict[str, TemporalRanker] = {name: TemporalRanker(scorer=name) for name in scorers}
    rankings = {name: [Ordering.of(case.rank(ranker)) for case in cases] for name, ranker in rankers.items()}
    scores = {"BM25": np.array([score(case, range(len(case.candidates))) for case in cases])}
    for name, found in rankings.items():
        scores[name] = np.array([score(c, list(r.order)) for c, r in zip(cases, found, strict=True)])
    both = {"combined", "calendar"} <= set(scorers)
    pairs = [(name, "BM25") for name in scorers] + [("combined", "calendar")] * both
    kinds = np.array([case.tags["kind"] for case in cases])
    groups = {kind: kinds == kind for kind in np.unique(kinds).tolist()}
    groups["misspelt or rare time"] = np.array([case.tags["unusual"] for case in cases])
    groups["all with a time"] = kinds != "none"
    groups["all"] = np.full(len(cases), True)

    def row(name: str, chosen: np.ndarray) -> Row:
        return (
            {"kind": name, "questions": int(chosen.sum())}
            | {arm: float(values[chosen].mean()) for arm, values in scores.items()}
            | {f"{a} - {b}, 95%": interval((scores[a] - scores[b])[chosen]) for a, b in pairs}
        )

    by_half, module_use = [], []
    for half in sorted({case.tags["half"] for case in cases}):
        inside = np.array([case.tags["half"] == half for case in cases])
        rows = [row(name, inside & members) for name, members in groups.items() if (inside & members).any()]
        added = sum(not case.tags["retrieved"] for case in compress(cases, inside))
        note = f"In {added} of these pools BM25 missed the answer, which was added at its own low score."
        by_half.append(Table(f"MRR on the {half} half", rows, note))
        if both:
            combined, calendar = (list(compress(rankings[name], inside)) for name in pairs[-1])
            module_use.append(({"half": half}, combined, calendar))
    return [*by_half, module_table(module_use)]


def report(command: str, folder: Path, half: str | None, scorers: Sequence[ScorerName]) -> Report:
    return Report(
        title="Retrieval on dated prose, model-labelled",
        command=command,
        about={"SHA-256": checksums(QUESTIONS, *sorted(folder.glob("*.jsonl.gz")))},
        tables=tables(load(folder, half), scorers),
    )


if __name__ == "__main__":
    default = ["calendar", "combined"]
    reporting.run(
        "prose", __doc__, report, "--scorers", nargs="+", choices=get_args(ScorerName), default=default
    )
