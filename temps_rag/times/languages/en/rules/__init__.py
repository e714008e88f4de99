"""The grammar, one family of expressions to a module. Where two rules fit, the earlier one wins."""

from temps_rag.times.languages.en import words
from temps_rag.times.languages.en.rules import (
    holidays,
    matching,
    numeric,
    offsets,
    parts,
    periods,
    recurring,
    relative,
    reporting,
    today,
    working,
    written,
    years,
)

_FAMILIES = (
    numeric,
    reporting,
    written,
    holidays,
    matching,
    working,
    periods,
    parts,
    recurring,
    relative,
    today,
    offsets,
    years,
)
RULES = tuple(rule for family in _FAMILIES for rule in family.RULES)

TRIGGERS = frozenset(
    {*words.MONTHS, *words.WEEKDAYS, *words.SEASONS, *words.UNITS, *words.DAY_PARTS, *words.DECADES}
    | holidays.TRIGGERS
    | words.word_set(
        "today tonight yesterday tomorrow weekend workweek season half qtr hour hours hrs minutes ago "
        "now currently presently nowadays present moment ytd qtd mtd fytd fy cy cw "
        "workday workdays weekday weekdays quarterly annual yoy "
        "fifteen sixteen seventeen eighteen nineteen twenty thousand hundreds noughties"
    )
)
"""Every expression holds a number or one of these words, and rules are tried nowhere else."""

LINKS = words.word_set(
    "the of and in on to s d y far part hundred dozen patrick patricks work working business weekends "
    "trading banking time point stage period date from "
    "mondays tuesdays wednesdays thursdays fridays saturdays sundays springs summers autumns winters"
)
"""Words that start no rule, but can stand between an expression's first word and its trigger."""
