"""The tables of a retrieval report, each derived from the scores of single queries."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from temps_rag.display import one_line
from temps_rag.eval.arms import RANKERS, Ordering
from temps_rag.eval.data import Query
from temps_rag.eval.report import Row, Table
from temps_rag.eval.retrieval import Outcome
from temps_rag.eval.retrievers import short_name
from temps_rag.eval.statistics import DRAWS, compare, interval, moves

_YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")
_CASES = 5


def label(outcome: Outcome) -> Row:
    return {"retriever": short_name(outcome.retriever), "arm": outcome.arm}


def tables(outcomes: Sequence[Outcome]) -> list[Table]:
    parts = _parts(outcomes[0].queries)
    return [
        _measures("All queries", outcomes, slice(None)),
        *([_measures("Untouched by tuning", outcomes, parts["untouched"])] if "untouched" in parts else []),
        _comparisons(outcomes),
        *(_part(name, outcomes, chosen) for name, chosen in parts.items()),
        _module_use(outcomes),
        Table(
            "MRR by α",
            [
                label(each) | {f"{a:g}": mrr for a, mrr in each.sweep.items()}
                for each in outcomes
                if each.sweep
            ],
        ),
    ]


def query_rows(outcomes: Sequence[Outcome]) -> list[Row]:
    return [
        label(outcome)
        | {"query": query.id, "split": query.split, "kind": query.kind}
        | {name: float(values[index]) for name, values in outcome.scores.items()}
        | {"used_module": outcome.rankings[index].used_module}
        for outcome in outcomes
        for index, query in enumerate(outcome.queries)
    ]


def _pairs(outcomes: Sequence[Outcome], arm: str | None, against: str) -> list[tuple[Outcome, Outcome]]:
    """`arm`, or every other arm, beside the arm `against` on the same retriever."""
    return [
        (outcome, baseline)
        for outcome in outcomes
        for baseline in outcomes
        if (baseline.retriever, baseline.arm) == (outcome.retriever, against)
        and outcome is not baseline
        and arm in (None, outcome.arm)
    ]


def _compared(outcomes: Sequence[Outcome]) -> list[tuple[Outcome, Outcome]]:
    return _pairs(outcomes, None, "retriever") + _pairs(outcomes, "combined", "calendar")


def _measures(title: str, outcomes: Sequence[Outcome], chosen: np.ndarray | slice) -> Table:
    rows = [
        label(outcome)
        | {"α": f"{outcome.alpha:g}"}
        | {name: float(values[chosen].mean()) for name, values in outcome.scores.items()}
        | {"MRR, 95%": interval(outcome.scores["MRR"][chosen])}
        for outcome in outcomes
    ]
    return Table(f"{title} ({len(outcomes[0].scores['MRR'][chosen])})", rows)


def _comparisons(outcomes: Sequence[Outcome]) -> Table:
    pairs = _compared(outcomes)
    rows = [
        label(outcome)
        | {"against": baseline.arm}
        | compare(outcome.scores["MRR"], baseline.scores["MRR"], comparisons=len(pairs))
        | {
            name: "+{} -{}".format(*moves(outcome.gold_ranks, baseline.gold_ranks, top))
            for name, top in (("rank 1", 1), ("top 5", 5))
        }
        for outcome, baseline in pairs
    ]
    return Table(
        "Paired gains in MRR",
        rows,
        f"Bootstrap intervals from {DRAWS:,} draws. p values are Bonferroni-corrected for the {len(pairs)} "
        "rows. The last two columns count queries promoted into (+) and demoted out of (-) that place.",
    )


def _parts(queries: Sequence[Query]) -> dict[str, np.ndarray]:
    """Masks for the subsets that are worth a row: those that hold some queries but not all."""
    untouched = np.array([query.split == "test" for query in queries])
    parts = {"untouched": untouched}
    for kind in sorted({query.kind for query in queries if query.kind}):
        parts[kind] = np.array([query.kind == kind for query in queries])
        if not untouched.all():
            parts[f"{kind}, untouched"] = parts[kind] & untouched
    named = [_gold_names_year(query) for query in queries]
    parts["gold names the asked year"] = np.array([answer is True for answer in named])
    parts["gold does not name it"] = np.array([answer is False for answer in named])
    return {name: mask for name, mask in parts.items() if mask.any() and not mask.all()}


def _gold_names_year(query: Query) -> bool | None:
    """None where the question has no year."""
    if not (asked := set(_YEAR.findall(query.text))):
        return None
    gold = (passage.text for passage in query.relevant)
    return any(asked & set(_YEAR.findall(text)) for text in gold)


def _part(name: str, outcomes: Sequence[Outcome], chosen: np.ndarray) -> Table:
    rows = []
    for outcome, baseline in _compared(outcomes):
        before, after = baseline.scores["MRR"][chosen], outcome.scores["MRR"][chosen]
        rows.append(
            label(outcome)
            | {"against": baseline.arm, "before": float(before.mean()), "after": float(after.mean())}
            | {"gain": float((after - before).mean()), "95% interval": interval(after - before)}
        )
    return Table(f"MRR by part: {name} ({chosen.sum()})", rows)


def _module_use(outcomes: Sequence[Outcome]) -> Table:
    pairs = _pairs(outcomes, "combined", "calendar")
    return module_table((label(ours), ours.rankings, theirs.rankings) for ours, theirs in pairs)


def module_table(groups: Iterable[tuple[Row, Sequence[Ordering], Sequence[Ordering]]]) -> Table:
    """A row for each group: its label, then `combined`'s rankings and `calendar`'s of the same queries."""
    rows = []
    for name, combined, calendar in groups:
        tops = [(list(a.order[:5]), list(b.order[:5])) for a, b in zip(combined, calendar, strict=True)]
        rows.append(
            name
            | {
                "queries": len(tops),
                "module ran": sum(ranking.used_module for ranking in combined),
                "top 5 changed": sum(ours != theirs for ours, theirs in tops),
                "top 5 has other passages": sum(set(ours) != set(theirs) for ours, theirs in tops),
            }
        )
    return Table("What the module does", rows, "Changes are against the calendar arm.")


def cases(outcomes: Sequence[Outcome]) -> list[Table]:
    """The largest wins and losses of each of our scorers. These quote the data."""
    found = []
    for outcome, baseline in _pairs(outcomes, None, "retriever"):
        if outcome.arm in RANKERS:
            gains = outcome.scores["MRR"] - baseline.scores["MRR"]
            for name, sizes in (("wins", gains), ("losses", -gains)):
                largest = [index for index in np.argsort(-sizes, kind="stable")[:_CASES] if sizes[index] > 0]
                title = "Largest {}: {arm} on {retriever}".format(name, **label(outcome))
                found.append(Table(title, [_case(outcome, baseline, index) for index in largest]))
    return found


def _case(outcome: Outcome, baseline: Outcome, index: int) -> Row:
    found, ranking = outcome.found[index], outcome.rankings[index]
    return {
        "question": found.query,
        "gold rank": f"{baseline.gold_ranks[index]:g} → {outcome.gold_ranks[index]:g}",
        "first before": one_line(found.texts[0], 240),
        "first after": one_line(found.texts[ranking.order[0]], 240),
        "reason": ranking.reason,
    }
