"""Start-up, memory under a long run, and the cost of inputs far above the usual size. Linux only.

    python eval/bench_load.py start | soak [--queries N] | sizes  [--scorers S ...]

Each row is measured in a process of its own. A start is the median of five, from launch to exit.
"""

import argparse
import json
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from typing import Any

QUESTION = "Who managed the mill in 1996?"
# (name, characters in the question, passages, characters in each)
SIZES = [
    ("usual", 30, 50, 1_000),
    ("ten times the question", 300, 50, 1_000),
    ("ten times the pool", 30, 500, 1_000),
    ("ten times the passages", 30, 50, 10_000),
    ("at the limits", 10_000, 10_000, 2_000),
    ("tables of years", 30, 2, 1_000_000),
]
STARTS = 5
FIRST_RESULT = "from temps_rag import TemporalRanker; TemporalRanker(scorer={!r}).rank({!r}, {!r})"
PEAK = "; print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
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


def table(rng: random.Random, size: int) -> str:
    """Fresh rows with a year in every cell."""
    rows = (" | ".join(str(rng.randint(1900, 2025)) for _ in range(8)) for _ in range(size // 54 + 1))
    return "\n".join(rows)[:size]


def start(scorers: list[str]) -> None:
    rng = random.Random(0)
    pool = [passage(rng, 1_000) for _ in range(50)]
    programs = {"`import torch`, for scale": "import torch", "`import temps_rag`": "import temps_rag"}
    programs |= {f"First result, `{name}`": FIRST_RESULT.format(name, QUESTION, pool) for name in scorers}
    runs: dict[str, list[tuple[float, int]]] = {name: [] for name in programs}
    for _ in range(STARTS):  # In turns, so that a busy machine slows them alike.
        for name, program in programs.items():
            began = perf_counter()
            peak = subprocess.check_output([sys.executable, "-c", program + PEAK])
            runs[name].append((perf_counter() - began, int(peak) // 1024))
    medians = {name: [median(each) for each in zip(*rows, strict=True)] for name, rows in runs.items()}
    print("| Program | Seconds | Times torch's import | Peak MB |\n|---|---|---|---|")
    torch_seconds = next(iter(medians.values()))[0]
    for name, (seconds, peak_mb) in medians.items():
        print(f"| {name} | {seconds:.2f} | {seconds / torch_seconds:.2f} | {peak_mb} |")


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
    write = table if name == "tables of years" else passage
    ranker, pool = TemporalRanker(scorer=scorer), [write(rng, size) for _ in range(count)]
    ranker.rank(QUESTION, [passage(rng, 100), QUESTION])
    asked = f"{QUESTION} {' '.join(rng.choices(WORDS, k=question))}"[:question]
    began = process_time()
    ranker.rank(asked, pool)
    yield [f"{name}: {count:,} × {size:,}", scorer, f"{process_time() - began:.2f}", megabytes("VmHWM")]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["start", "soak", "sizes"])
    parser.add_argument("--scorers", nargs="+", default=["calendar", "combined"])
    parser.add_argument("--queries", type=int, default=15_000)
    parser.add_argument("--child", type=json.loads, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.what == "start":
        start(arguments.scorers)
        return
    if arguments.child:
        for row in globals()[arguments.what](*arguments.child):
            print(f"| {' | '.join(map(str, row))} |", flush=True)
        return
    tables: dict[str, tuple[list[str], list[list[int]]]] = {
        "soak": (["Scorer", "Queries", "MB in use"], [[arguments.queries]]),
        "sizes": (
            ["Passages × characters", "Scorer", "CPU s", "Peak MB"],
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
