"""TempReason levels 2 and 3 (Tan, Ng and Bing, 2023), as sampled in TimeBench: pools of dated facts."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from temps_rag.eval.data import Benchmark, CorpusEntry, Pool, Query, checksums, read_records

# Facts that still held when the set was made end in December 2022.
NOW = date(2022, 12, 31)
_FACT = re.compile(
    r"(?P<person>.+?) is the (?:chair|head coach|head) of .+"
    r"|.+? (?:holds the position of|plays for|works for|attended|is a member of the|is owned by)"
    r" (?P<thing>.+) from \w+, \d+ to \w+, \d+\."
)


def load(path: str | Path) -> Benchmark:
    """Each question over the lines of its `fact_context`. Every third distinct pool is for tuning."""
    file = Path(path)
    pools: dict[tuple[str, ...], tuple[int, Pool]] = {}

    def parse(row: dict[str, Any]) -> Query:
        if not (isinstance(row["fact_context"], str) and isinstance(row["answer"], list)):
            raise TypeError("'fact_context' must be a string, and 'answer' a list")
        facts = tuple(sorted(line.strip() for line in row["fact_context"].splitlines() if line.strip()))
        fresh = Pool(tuple(CorpusEntry(f"f{len(pools)}p{index}", fact) for index, fact in enumerate(facts)))
        number, pool = pools.setdefault(facts, (len(pools), fresh))
        gold = {passage.id: 1 for passage in pool.passages if _answer_in(passage.text) in row["answer"]}
        if not gold:
            raise ValueError("no line of fact_context states the answer")
        return Query(
            id="", text=row["question"], pool=pool, gold=gold, now=NOW, split="test" if number % 3 else "tune"
        )

    queries = tuple(replace(query, id=f"q{index}") for index, query in enumerate(read_records(file, parse)))
    return Benchmark(name=f"TempReason {file.stem}", queries=queries, checksums=checksums(file))


def _answer_in(fact: str) -> str:
    """The part of a fact that questions ask for. A substring test would take "Rafi" for "Rafi Party"."""
    match = _FACT.fullmatch(fact)
    if match is None:
        raise ValueError("a line of fact_context is not a TempReason fact")
    return match["person"] or match["thing"]
