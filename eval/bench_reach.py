"""First, latest and next among 100,000 near-duplicates: how often the true one is in the top 3.

    python eval/bench_reach.py

The passages and their vectors are synthetic and seeded. Each question goes to a `TemporalIndex`, and to a
store that filters by day and gives an order alone, as a stamped LangChain store does.
"""

import argparse
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import NamedTuple, get_args

import numpy as np

from temps_rag import TemporalIndex, TemporalRanker
from temps_rag.ranker import ScorerName
from temps_rag.reach import Reach
from temps_rag.scoring.candidate import Candidate
from temps_rag.times import Interval, day_number

DIMENSION, POOL, TOP = 32, 50, 3
START = date(1900, 1, 1)
SITES = "Alder Birch Cedar Elm Fir Hazel Larch Maple Oak Pine".split()
ASKED = {
    "latest": ["What did the latest inspection of the {} pump find?", "most recent {} pump inspection"],
    "first": ["When was the {} pump first inspected?", "What did the earliest {} pump inspection find?"],
    "next": ["When is the next inspection of the {} pump?", "upcoming {} pump inspection"],
}


class Corpus(NamedTuple):
    texts: list[str]
    days: np.ndarray
    sites: np.ndarray
    vectors: np.ndarray
    centres: np.ndarray


def corpus(count: int, sites: int, noise: float, random: np.random.Generator) -> Corpus:
    """A note a day in order of time, each about one site. The sites' vectors are close to one another."""
    centres = random.normal(size=DIMENSION) + 0.3 * random.normal(size=(sites, DIMENSION))
    site_of = random.integers(sites, size=count)
    # Each site has a lifetime of its own, so that other sites' notes lie beyond both of its ends.
    alive = np.abs(np.arange(count) / count - (site_of + 0.5) / sites) < 0.55
    site_of = np.where(alive, site_of, np.arange(count) * sites // count)
    vectors = centres[site_of] + noise * random.normal(size=(count, DIMENSION))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    texts = [f"Inspection of the {SITES[site]} pump: seals and bearings." for site in site_of]
    return Corpus(texts, day_number(START) + np.arange(count), site_of, vectors.astype(np.float32), centres)


class Asked(NamedTuple):
    text: str
    now: date
    vector: np.ndarray
    true: int


def questions(notes: Corpus, kind: str, count: int, random: np.random.Generator) -> Iterator[Asked]:
    for number in range(count):
        site = int(random.integers(len(notes.centres)))
        rows = np.flatnonzero(notes.sites == site)
        # Half are asked while notes on the site still arrive, and half up to a year after or before all.
        today = int(random.choice(rows[1:-1]))
        if number % 2:
            idle = int(random.integers(1, 365))
            today = -idle if kind == "next" else len(notes.texts) + idle
        true = (
            rows[0]
            if kind == "first"
            else rows[rows > today][0]
            if kind == "next"
            else rows[rows <= today][-1]
        )
        vector = notes.centres[site] + 0.1 * random.normal(size=DIMENSION)
        text = ASKED[kind][number // 2 % 2].format(SITES[site])
        yield Asked(text, START + timedelta(today), vector.astype(np.float32), int(true))


def through_an_index(notes: Corpus, ranker: TemporalRanker) -> Callable[[Asked], list[int]]:
    index = TemporalIndex(ranker=ranker, device="cpu")
    dates = [Interval(day, day) for day in notes.days.tolist()]
    index.add(notes.texts, notes.vectors, ids=list(map(str, range(len(dates)))), dates=dates)
    return lambda asked: [
        int(hit.id) for hit in index.search(asked.text, asked.vector, top_n=TOP, now=asked.now)
    ]


def through_a_store(notes: Corpus, ranker: TemporalRanker, *, reach: bool) -> Callable[[Asked], list[int]]:
    def read(rows: list[int]) -> list[Candidate]:
        return [Candidate(notes.texts[row], Interval(*[int(notes.days[row])] * 2)) for row in rows]

    def search(asked: Asked) -> list[int]:
        order = np.argsort(-(notes.vectors @ asked.vector).round(5), kind="stable")
        days, question = notes.days[order], ranker.parse(asked.text, now=asked.now)
        plan = Reach(
            question,
            order[:POOL].tolist(),
            size=POOL,
            conventions=ranker.conventions,
            read=read,
            identity=int,
        )
        for first, last in plan.windows() if reach else ():
            inside = (days >= (-np.inf if first is None else first)) & (
                days <= (np.inf if last is None else last)
            )
            plan.add(order[inside][: plan.size].tolist())
        rows, candidates = zip(*plan.pool(), strict=True)
        return [rows[result.index] for result in ranker.rank(question, candidates, top_n=TOP)]

    return search


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--passages", type=int, default=100_000)
    parser.add_argument("--questions", type=int, default=40, help="of each kind, on each corpus")
    parser.add_argument("--scorer", choices=get_args(ScorerName), default="combined")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    ranker, random = TemporalRanker(scorer=arguments.scorer), np.random.default_rng(arguments.seed)
    print(f"{arguments.passages:,} passages, {ranker.scorer}; {arguments.questions} questions in each cell\n")
    print(f"| Corpus | Search | {' | '.join(ASKED)} |\n|---|---|---|---|---|")
    for name, sites, noise in (
        ("one subject", 1, 0.2),
        ("ten like subjects", 10, 0.2),
        ("equal vectors", 1, 0),
    ):
        notes = corpus(arguments.passages, sites, noise, random)
        asked = [list(questions(notes, kind, arguments.questions, random)) for kind in ASKED]
        for way, search in {
            "a store's top 50, reranked": through_a_store(notes, ranker, reach=False),
            "a stamped store": through_a_store(notes, ranker, reach=True),
            "`TemporalIndex`": through_an_index(notes, ranker),
        }.items():
            shares = (np.mean([each.true in search(each) for each in group]) for group in asked)
            print(f"| {name} | {way} | {' | '.join(f'{share:.2f}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    main()
