"""The grammar, one family of expressions to a module. Where two rules fit, the earlier one wins."""

from temps_rag.times import words
from temps_rag.times.rules import numeric, written, years

RULES = (*numeric.RULES, *written.RULES, *years.RULES)

TRIGGERS = frozenset({*words.MONTHS, *words.WEEKDAYS})
"""Every expression holds a number or one of these words, and rules are tried nowhere else."""

LINKS = words.word_set("the of and")
"""Words that start no rule, but can stand between an expression's first word and its trigger."""
