"""Start-up, memory under a long run, and the cost of inputs far above the usual size. Linux only.

    python eval/bench_load.py start | soak [--scorer S] [--queries N] | sizes

Each row is measured in a process of its own.
"""

import argparse
import json
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

QUESTION = "Who managed the mill in 1996?"
# (name, characters in the question, passages, characters in each)
SIZES = [
    ("usual", 30, 50, 1_000),
    ("ten times the question", 300, 50, 1_000),
    ("ten times the pool", 30, 500, 1_000),
    ("ten times the passages", 30, 50, 10_000),
    ("at the limits", 10_000, 10_000, 2_000),
]
WORDS = (
    "mill manager grain river wheel flour board owner repair contract harvest price the of and was".split()
)


def megabytes(field: str) -> int:
    """`VmRSS` is the memory in use now, and `VmHWM` its peak."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status[field].split()[0]) // 1024


def passage(rng: random.Random, size: int) -> str:
    """Fresh text with a year in every sentence."""
    sentences = (
        f"In {rng.randint(1900, 2025)} {' '.join(rng.choices(WORDS, k=16))} lot {rng.getrandbits(24):x}. "
        for _ in range(size // 90 + 1)
    )
    return "".join(sentences)[:size]


def start(scorer: Any) -> Iterator[list[object]]:
    began = perf_counter()
    from temps_rag import TemporalRanker

    imported, rng = perf_counter(), random.Random(0)
    TemporalRanker(scorer=scorer).rank(QUESTION, [passage(rng, 1_000) for _ in range(50)])
    yield [scorer, f"{imported - began:.2f}", f"{perf_counter() - began:.2f}", megabytes("VmHWM")]


def soak(scorer: Any, queries: int) -> Iterator[list[object]]:
    from temps_rag import TemporalRanker

    ranker, rng = TemporalRanker(scorer=scorer), random.Random(0)
    for number in range(1, queries + 1):
        year = rng.randint(1900, 2025)
        pool = [f"In {year - back} lot {number} was {' '.join(rng.choices(WORDS, k=3))}." for back in (9, 0)]
        ranker.rank(f"What was lot {number} in {year}?", pool)
        if number % max(queries // 5, 1) == 0:
            yield [scorer, f"{number:,}", megabytes("VmRSS")]


def sizes(scorer: Any, which: int) -> Iterator[list[object]]:
    from temps_rag import TemporalRanker

    (name, question, count, size), rng = SIZES[which], random.Random(0)
    ranker, pool = TemporalRanker(scorer=scorer), [passage(rng, size) for _ in range(count)]
    ranker.rank(QUESTION, [passage(rng, 100), QUESTION])
    asked = f"{QUESTION} {' '.join(rng.choices(WORDS, k=question))}"[:question]
    began = perf_counter()
    ranker.rank(asked, pool)
    yield [f"{name}: {count:,} × {size:,}", scorer, f"{perf_counter() - began:.3f}", megabytes("VmHWM")]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["start", "soak", "sizes"])
    parser.add_argument("--scorers", nargs="+", default=["calendar", "combined"])
    parser.add_argument("--queries", type=int, default=100_000)
    parser.add_argument("--child", type=json.loads, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        for row in globals()[arguments.what](*arguments.child):
            print(f"| {' | '.join(map(str, row))} |", flush=True)
        return
    tables: dict[str, tuple[list[str], list[list[int]]]] = {
        "start": (["Scorer", "Import, s", "First result, s", "Peak MB"], [[]]),
        "soak": (["Scorer", "Queries", "MB in use"], [[arguments.queries]]),
        "sizes": (
            ["Passages × characters", "Scorer", "Seconds", "Peak MB"],
            [[n] for n in range(len(SIZES))],
        ),
    }
    columns, runs = tables[arguments.what]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)
    for rest in runs:
        for scorer in arguments.scorers:
            subprocess.run(
                [sys.executable, __file__, arguments.what, "--child", json.dumps([scorer, *rest])], check=True
            )


if __name__ == "__main__":
    main()
