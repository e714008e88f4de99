"""A noisy set of questions of every kind, over dated news articles and blog posts.

    python eval/prose_set.py PROSE_FOLDER --half report

PROSE_FOLDER holds `wikinews.jsonl.gz` (Wikinews contributors, CC BY 2.5) and `rust_blog.jsonl.gz`
(the Rust project, MIT or Apache-2.0): one article a line, with `url` or `path`, `date`, `title` and `text`.
The questions in `prose_questions.jsonl` are model-written and model-labelled. Weights may be fitted on the
`tune` half; the `report` half is only scored.
"""

import argparse
import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import compress
from pathlib import Path
from typing import Any, get_args

import numpy as np

from temps_rag.cli.eval import command_line, show
from temps_rag.display import one_line
from temps_rag.eval.analysis import module_table
from temps_rag.eval.arms import Ranking
from temps_rag.eval.data import Benchmark, Passage, Pool, Query, checksums, read_records
from temps_rag.eval.report import Report, Row, Table
from temps_rag.eval.retrievers import Candidates, retrieve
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


@dataclass(frozen=True, kw_only=True)
class Case:
    """One `rank` call and its answer."""

    text: str
    now: str
    kind: str
    half: str
    unusual: bool
    """Whether its time phrase is misspelt or rare."""
    passages: list[str]
    dates: list[date]
    scores: list[float]
    gold: list[int]
    """Every passage that answers; for `two_periods`, one for each period."""
    retrieved: bool
    """False where BM25 missed the answer, which was added at its own low score. Don't fit on those."""

    def reciprocal_rank(self, order: Sequence[int]) -> float:
        """Of the first answer. Two periods score 1 when both answers lead, and less as either sinks."""
        ranks = [order.index(index) + 1 for index in self.gold]
        return 1 / (max(ranks) - len(ranks) + 1 if self.kind == "two_periods" else min(ranks))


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


def _passages(article: dict[str, Any]) -> list[Passage]:
    if not (article["title"] and article["date"]):
        return []
    name, day = article.get("url") or article["path"], date.fromisoformat(article["date"])
    return [
        Passage(f"{name}#{number}", text, day)
        for number, text in enumerate(chunks(article["title"], article["text"]))
    ]


def _case(row: dict[str, Any], found: Candidates) -> Case:
    """BM25's best of what was published by `now`, other articles from the answer's date, and the answers."""
    dates: list[Any] = found.dates
    published = [index for index, day in enumerate(dates) if day <= found.query.now]
    gold = found.gold
    if len(gold) != len(row["gold"]):
        raise ValueError(f"the answer to {row['question']!r} is not in this folder's articles")
    answering = {name for name, _ in row["gold"]}
    others = [i for i in published[RETRIEVED:] if found.passages[i].id.rpartition("#")[0] not in answering]
    same_date = sorted(others, key=lambda index: abs(dates[index] - dates[gold[0]]))[:SAME_DATE]
    needed = set(gold if row["kind"] == "two_periods" else gold[:1])
    pool = sorted({*published[:RETRIEVED], *same_date, *needed})
    return Case(
        text=row["question"],
        now=row["now"],
        kind=row["kind"],
        half=row["half"],
        unusual=row["unusual"],
        passages=[found.passages[index].text for index in pool],
        dates=[dates[index] for index in pool],
        scores=[found.scores[index] for index in pool],
        gold=[place for place, index in enumerate(pool) if index in gold],
        retrieved=needed <= set(published[:RETRIEVED]),
    )


def load(folder: str | Path, half: str | None = None, retriever: str = "bm25") -> list[Case]:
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


def tables(cases: Sequence[Case], scorers: Sequence[ScorerName]) -> list[Table]:
    """MRR by kind with paired 95% intervals, the report half first, and what the module did."""
    rankers: dict[str, TemporalRanker] = {name: TemporalRanker(scorer=name) for name in scorers}
    rankings = {name: [_ranking(ranker, case) for case in cases] for name, ranker in rankers.items()}
    scores = {"BM25": np.array([case.reciprocal_rank(range(len(case.passages))) for case in cases])}
    for name, found in rankings.items():
        scores[name] = np.array([c.reciprocal_rank(list(r.order)) for c, r in zip(cases, found, strict=True)])
    both = {"combined", "calendar"} <= set(scorers)
    pairs = [(name, "BM25") for name in scorers] + [("combined", "calendar")] * both
    groups = {kind: [case.kind == kind for case in cases] for kind in sorted({case.kind for case in cases})}
    groups["misspelt or rare time"] = [case.unusual for case in cases]
    groups["all with a time"] = [case.kind != "none" for case in cases]
    groups["all"] = [True] * len(cases)

    def row(name: str, chosen: np.ndarray) -> Row:
        return (
            {"kind": name, "questions": int(chosen.sum())}
            | {arm: float(values[chosen].mean()) for arm, values in scores.items()}
            | {f"{a} - {b}, 95%": interval((scores[a] - scores[b])[chosen]) for a, b in pairs}
        )

    by_half, module_use = [], []
    for half in sorted({case.half for case in cases}):
        inside = np.array([case.half == half for case in cases])
        rows = [row(name, inside & members) for name, members in groups.items() if (inside & members).any()]
        added = sum(not case.retrieved for case in compress(cases, inside))
        note = f"In {added} of these pools BM25 missed the answer, which was added at its own low score."
        by_half.append(Table(f"MRR on the {half} half", rows, note))
        if both:
            combined, calendar = (list(compress(rankings[name], inside)) for name in pairs[-1])
            module_use.append(({"half": half}, combined, calendar))
    return [*by_half, module_table(module_use)]


def _ranking(ranker: TemporalRanker, case: Case) -> Ranking:
    return Ranking.of(
        ranker.rank(case.text, case.passages, scores=case.scores, dates=case.dates, now=case.now)
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path)
    add("--half", choices=("tune", "report"), help="default: both")
    add("--scorers", nargs="+", choices=get_args(ScorerName), default=["calendar", "combined"])
    add("--out", type=Path, default=Path("runs", "prose"), metavar="FOLDER", help="default: %(default)s")
    arguments = parser.parse_args()
    try:
        cases = load(arguments.folder, arguments.half)
        report = Report(
            title="Retrieval on dated prose, model-labelled",
            command=command_line(
                shlex.join(["python", "eval/prose_set.py", str(arguments.folder)]),
                vars(arguments),
                vars(parser.parse_args([str(arguments.folder)])),
            ),
            about={"SHA-256": checksums(QUESTIONS, *sorted(arguments.folder.glob("*.jsonl.gz")))},
            tables=tables(cases, arguments.scorers),
        )
        report.save(arguments.out)
    except (ValueError, OSError) as error:
        sys.exit(f"prose_set: {one_line(str(error))}")
    show(report, arguments.out)


if __name__ == "__main__":
    main()
