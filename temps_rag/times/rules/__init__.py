"""The grammar, one family of expressions to a module. Where two rules fit, the earlier one wins.

A rule is a pattern over the roles that a language's tables give its words, so it holds for every language
that has those roles.
"""

from temps_rag.times.rules import (
    accounts,
    dates,
    digits,
    matching,
    offsets,
    parts,
    periods,
    recurring,
    relative,
    years,
)

RULES = (
    *accounts.RULES,
    *digits.RULES,
    *dates.RULES,
    *matching.RULES,
    *periods.RULES,
    *parts.RULES,
    *relative.RULES,
    *offsets.RULES,
    *years.RULES,
    *recurring.RULES,
)
