"""Score `find_times` on labelled text, and time it.

    python eval/score_times.py DATA              # the table in docs/dates.md
    python eval/score_times.py DATA --languages  # the table in docs/languages.md, and more
    python eval/score_times.py DATA --errors     # also list every miss and false span
    python eval/score_times.py DATA --sample     # spans and paragraphs of the prose, to be read

DATA holds times/wikiwars.jsonl, times/recognizers.jsonl, tempreason/l1.jsonl and prose/*.jsonl.gz; for
--languages, times/recognizers_languages.jsonl and the BEIR folders under retrieval/.
"""

import argparse
import calendar
import gzip
import json
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from babel.dates import format_date, get_month_names

from temps_rag import TimeExpression, find_times
from temps_rag.display import one_line
from temps_rag.text.codes import cldr_languages
from temps_rag.text.language import detect_language

Row = dict[str, Any]

_BARE_SCAN = re.compile(rf"\d+|\b(?:{'|'.join(calendar.month_name[1:])})\b", re.IGNORECASE)
_DAY = np.timedelta64(1, "D")


@dataclass
class Score:
    """Counts over one labelled file, with a line for each error."""

    labels: int = 0
    right: int = 0
    spans: int = 0
    false: int = 0
    errors: list[str] = field(default_factory=list)


def read_rows(path: Path) -> list[Row]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def is_right(found: TimeExpression, label: Row) -> bool:
    """Whether it has the label's days, is a longer range that ends at or by them, or refines a vague one."""
    start, end = np.datetime64(label["start"]), np.datetime64(label["end"])
    first, last = found.first_day, found.last_day
    if first is not None and last is not None:
        if (first, last) == (start, end) or (label["vague"] and start <= first and last <= end):
            return True
        if last - first <= end - start:
            return False
    return first in (start, end + _DAY) or last in (end, start - _DAY)


def score_labels(rows: Sequence[Row], language: str | None = None) -> Score:
    score = Score()
    for row in rows:
        text, found = row["text"], find_times(row["text"], row["anchor"], language=language)
        score.labels += len(row["times"])
        score.spans += len(found)
        for label in row["times"]:
            near = [each for each in found if _overlap(each.span, label["span"])]
            if any(is_right(each, label) for each in near):
                score.right += 1
            else:
                wanted = f"{label['start']}/{label['end']}{' (vague)' * label['vague']}"
                got = "; ".join(map(_describe, near)) or "nothing"
                score.errors.append(f"miss   {_quote(text, label['span'])}  wanted {wanted}, got {got}")
        marked = [label["span"] for label in row["times"]] + row["other"]
        for each in found:
            if not any(_overlap(each.span, span) for span in marked):
                score.false += 1
                score.errors.append(f"false  {_quote(text, each.span)}")
    return score


def score_arithmetic(rows: Sequence[Row]) -> Score:
    """A TempReason question is right if its one time is exactly the answer's month."""
    score = Score(labels=len(rows))
    for row in rows:
        name, year = row["answer"][0].split(", ")
        month = np.datetime64(f"{year:0>4}-{list(calendar.month_abbr).index(name):02}")
        wanted: tuple[Any, Any] = (
            month.astype("M8[D]"),
            (month + np.timedelta64(1, "M")).astype("M8[D]") - _DAY,
        )
        found = find_times(row["question"])
        if [(each.first_day, each.last_day) for each in found] == [wanted]:
            score.right += 1
        else:
            score.errors.append(f"miss   {row['question']}  got {'; '.join(map(_describe, found))}")
    return score


def language_table(rows: Sequence[Row], errors: bool) -> Iterator[str]:
    """Each language's scores on two seeded halves of the cases, and on all of them."""
    order = list(range(len(rows)))
    random.Random(0).shuffle(order)
    seen = set(order[: len(rows) // 2])
    yield "| Language | First half | Second half | All | All, language detected | False spans |"
    yield "|---|---|---|---|---|---|"
    for language in dict.fromkeys(row["language"] for row in rows):
        own = {index: row for index, row in enumerate(rows) if row["language"] == language}
        halves = ([row for index, row in own.items() if (index in seen) == side] for side in (True, False))
        whole = score_labels(list(own.values()), language)
        scores = *(score_labels(half, language) for half in halves), whole, score_labels(list(own.values()))
        shares = " | ".join(f"{score.right / score.labels:.3f} of {score.labels}" for score in scores)
        yield f"| {language} | {shares} | {whole.false} of {whole.spans} |"
        yield from whole.errors if errors else ()


def reads_cldr_dates(language: str) -> bool:
    """Whether dates come back right from the way that CLDR writes them in full, long and medium form."""
    for day in (date(2020, 3, 4), date(2019, 11, 23)):
        for width in ("full", "long", "medium"):
            found = find_times(format_date(day, width, language), language=language)
            if [(each.first_day, each.last_day) for each in found] != [(np.datetime64(day),) * 2]:
                return False
    return True


def report_languages(data: Path, errors: bool) -> None:
    print(*language_table(read_rows(data / "times/recognizers_languages.jsonl"), errors), sep="\n")
    named = [code for code in sorted(cldr_languages()) if get_month_names(locale=code)[1] != "M01"]
    wrong = [code for code in named if not reads_cldr_dates(code)]
    print(f"CLDR's own dates: right in {len(named) - len(wrong)} of {len(named)} languages; not in", *wrong)
    for name in ("xquad-de", "xquad-es", "xquad-zh", "chronoqa"):
        passages = read_rows(data / "retrieval" / name / "corpus.jsonl")[:1500]
        rows = [{"text": row["text"], "date": "2024-01-01"} for row in passages]
        print(f"{name}: {speeds(rows)[0]:.1f} MB/s over {len(rows)} passages, detection included")
    for code in ("en", "de", "es", "zh"):
        queries = read_rows(data / "retrieval" / f"xquad-{code}" / "queries.jsonl")
        texts = [row["text"] for row in queries if row["split"] == "test"]
        right = sum(detect_language(text) == code for text in texts)
        print(f"xquad-{code}: the language of {right} of {len(texts)} test questions is detected")


def speeds(rows: Sequence[Row], rounds: int = 5) -> tuple[float, float]:
    """MB/s of `find_times` and of a bare scan for digits and month names: each one's best round."""
    megabytes = sum(len(row["text"].encode()) for row in rows) / 1e6

    def seconds(read: Callable[[Row], object]) -> float:
        began = time.process_time()
        for row in rows:
            read(row)
        return time.process_time() - began

    ours, bare = [], []
    for _ in range(rounds):
        ours.append(seconds(lambda row: find_times(row["text"], row["date"])))
        bare.append(seconds(lambda row: _BARE_SCAN.findall(row["text"])))
    return megabytes / min(ours), megabytes / min(bare)


def sample(rows: Sequence[Row], seed: int, spans: int = 100, paragraphs: int = 25) -> Iterator[str]:
    """Random spans in context, to check for false times; random paragraphs, to check for misses."""
    rng = random.Random(seed)
    read = [(row, find_times(row["text"], row["date"])) for row in rows]
    for row, each in rng.sample([(row, each) for row, found in read for each in found], spans):
        yield f"{row['date']}  {_quote(row['text'], each.span)}  {each.first_day}/{each.last_day}"
    blocks = [(row, found, block) for row, found in read for block in re.finditer(r"(?:.+\n?)+", row["text"])]
    for row, found, block in rng.sample([each for each in blocks if len(each[2][0]) > 150], paragraphs):
        inside = [each.text for each in found if _overlap(each.span, block.span())]
        yield f"{row['date']}  {one_line(block[0])}  {inside}"


def _overlap(one: Sequence[int], other: Sequence[int]) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _describe(found: TimeExpression) -> str:
    return f"{found.text!r} {found.first_day}/{found.last_day}"


def _quote(text: str, span: Sequence[int]) -> str:
    start, end = span
    return one_line(f"{text[max(start - 50, 0) : start]}[{text[start:end]}]{text[end : end + 30]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--sample", type=int, nargs="?", const=0, metavar="SEED")
    parser.add_argument("--languages", action="store_true")
    arguments = parser.parse_args()
    if arguments.languages:
        report_languages(arguments.data, arguments.errors)
        return
    prose = {path.name: read_rows(path) for path in sorted(arguments.data.glob("prose/*.jsonl.gz"))}
    if arguments.sample is not None:
        for name, rows in prose.items():
            print(f"# {name}", *sample(rows, arguments.sample), sep="\n")
        return
    scorers = {
        "times/wikiwars.jsonl": score_labels,
        "times/recognizers.jsonl": score_labels,
        "tempreason/l1.jsonl": score_arithmetic,
    }
    for name, scorer in scorers.items():
        score = scorer(read_rows(arguments.data / name))
        false = f", {score.false / score.spans:.1%} of {score.spans} spans false" if score.spans else ""
        print(f"{name}: {score.right / score.labels:.3f} of {score.labels} right{false}")
        if arguments.errors:
            print(*score.errors, sep="\n")
    for name, rows in prose.items():
        ours, bare = speeds(rows)
        print(f"prose/{name}: {ours:.1f} MB/s, {ours / bare:.2f} of a bare scan ({bare:.1f} MB/s)")


if __name__ == "__main__":
    main()
