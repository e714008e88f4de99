"""The English hooks, by the names of the rules that they guard."""

from temps_rag.languages.en import names, verbs, years
from temps_rag.languages.hooks import Hooks

HOOKS = Hooks(
    checks={
        "bare year": years.bare_year,
        "year and month in digits": years.dotted_month,
        "month": names.month,
        "day and month": names.day_and_month,
        "month and day": names.day_and_month,
        "weekday": names.weekday,
        "one word for a period": names.named_day,
        "the present": names.now,
        "quarter or half": names.quarter,
        "numbered week": names.numbered_week,
        "a length ahead": verbs.length_ahead,
    },
    tense=verbs.tense,
    dates_a_thing=verbs.dates_a_thing,
)
