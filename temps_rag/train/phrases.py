"""Time phrases, written at random from templates. `find_times` says what each one means."""

import random
import re
from datetime import date, timedelta
from functools import cache

from temps_rag.model.windows import MONTHS
from temps_rag.times.days import Days, around, civil
from temps_rag.times.lexicon.misspellings import misspellings, shorthand

WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen twenty""".split()
_ORDINALS = ["first", "second", "third", "fourth"]

_DAYS = [
    "{d} {M} {y}",
    "{M} {d}, {y}",
    "{M} {dth}, {y}",
    "{dth} of {M} {y}",
    "{y}-{mm}-{dd}",
    "{M} {d} , {y}",
]
_RANGES = ["from {} to {}", "from {} to {}", "between {} and {}", "from {} until {}", "{} – {}"]

# (weight, whether the paper has it, templates). A slot that ends in 2 is a later date.
_FAMILIES: list[tuple[float, bool, list[str]]] = [
    (5, True, ["in {y}", "in {y}", "during {y}", "in the year {y}", "by {y}"]),
    (4, True, ["in {M} {y}", "in {M}, {y}", "in {M} of {y}"]),
    (4, True, [f"on {day}" for day in _DAYS]),
    (6, True, [
        *(form.format("{y}", "{y2}") for form in _RANGES), "{y}–{y2}", "({y}-{y2})", "in {y}–{yy2}",
        *(form.format("{M} {y}", "{M2} {y2}") for form in _RANGES),
        "from {M} {y} to {y2}", "from {y} to {M2} {y2}",
        "from {M}, {y} to {M2}, {y2}", "from {d} {M} {y} to {d2} {M2} {y2}", "from {M} to {M2} {y}",
        "from 1 January {y} to 31 December {y}", "from 1 {M} {y} to 30 {M} {y}",
        "from 1 {M} {y} to 31 {M} {y}", "( {M} {d} , {y} – {M2} {d2} , {y2} )",
    ]),
    (2, True, ["in {season} {y}", "in the {season} of {y}"]),
    (3, True, ["{step} {season}"]),
    (7, True, [
        "{n} {units} ago", "{n} {units} ago", "in {n} {units}", "{n} {units} from now", "a {unit} ago",
    ]),
    (3, True, [
        "these {n} {units}", "in the past {n} {units}", "over the last {n} {units}",
        "in the next {n} {units}",
    ]),
    (4, True, ["{step} {unit}", "{step} {unit}", "{step} quarter", "{step} weekend", "in the past {unit}"]),
    (2, True, ["today", "yesterday", "tomorrow", "now", "currently", "at present"]),
    (2, False, [
        "this morning", "last night", "tonight", "yesterday evening", "the day before yesterday",
        "the day after tomorrow", "the {unit} before last", "the {unit} after next",
        "a couple of {units} ago", "a few {units} ago", "{n} {units} back", "earlier this year",
        "{part} {step} year", "so far this year",
    ]),
    (4, False, ["{step} {W}", "last {W}", "on {W}", "on {W} of {step} week"]),
    (4, False, [
        "{step} {M}", "last {M}", "in {M}", "in {M} {step} year", "on {M} {d}", "on {d} {M}",
        "in {part} {M}",
    ]),
    (4, False, [f"{word} {when}" for word in ("since", "until", "before", "after", "from") for when in (
        "{y}", "{y}", "{M} {y}", "{d} {M} {y}", "last {unit}",
    )] + ["from {y} to the present", "{y}–present", "prior to {y}"]),
    (3, False, [
        "in the {decade}s", "in the {part} {decade}s", "in the {century} century", "in {part} {y}",
        "in {part} {M} {y}", "in Q{q} {y}", "in the {qth} quarter of {y}", "in the first half of {y}",
        "in the second half of {y}", "in the {y}–{yy1} season", "in FY{y}", "at the end of {y}", "in '{yy}",
    ]),
]  # fmt: skip


def random_phrase(rng: random.Random, year: int, *, paper_only: bool) -> str:
    """A phrase such as "in March 1994" or "three weeks ago". An absolute one is in or soon after `year`."""
    families = [family for family in _FAMILIES if family[1] or not paper_only]
    template = rng.choice(rng.choices(families, [weight for weight, _, _ in families])[0][2])
    one = date(year, 1, 1) + timedelta(rng.randrange(365))
    two = one + timedelta(366 + int(365 * rng.expovariate(1 / 6)) % 30_000)
    count = rng.choice(
        [
            rng.randint(2, 6),
            rng.randint(2, 12),
            rng.randint(2, 12),
            rng.randint(2, 30),
            rng.choice([5 * rng.randint(1, 19), rng.randint(2, 99)]),
        ]
    )
    unit, quarter = rng.choice(["day", "week", "month", "year"]), rng.randrange(4)
    return template.format(
        **_slots(rng, one.year, one.month, one.day),
        **{f"{name}2": value for name, value in _slots(rng, two.year, two.month, two.day).items()},
        n=_NUMBERS[count] if count < len(_NUMBERS) and rng.random() < 0.55 else count,
        unit=unit,
        units=f"{unit}s",
        step=rng.choice(["last", "last", "this", "next"]),
        part=rng.choice(["early", "mid", "late"]),
        season=rng.choice(["spring", "summer", "autumn", "fall", "winter"]),
        W=rng.choice(WEEKDAYS),
        q=quarter + 1,
        qth=_ORDINALS[quarter],
        decade=year // 10 * 10,
        century=_ordinal(year // 100 + 1),
        yy1=f"{(year + 1) % 100:02}",
    )


def spell(rng: random.Random, days: Days) -> str:
    """An absolute phrase for exactly these days."""
    starts = {unit for unit in ("year", "month") if around(days[0], unit)[0] == days[0]}
    ends = {unit for unit in ("year", "month") if around(days[1], unit)[1] == days[1]}
    whole = starts & ends
    unit = "year" if "year" in whole else "month" if whole else "day"
    form = {"year": "{y}", "month": "{M} {y}", "day": rng.choice(_DAYS)}[unit]
    first, last = (form.format(**_slots(rng, *civil(day))) for day in days)
    if around(days[0], unit) == days:
        return f"{'on' if unit == 'day' else 'in'} {first}"
    return rng.choice(_RANGES[:-1]).format(first, last)


def mistype(rng: random.Random, phrase: str) -> str:
    """`phrase` with one time word misspelt or shortened, if it has any."""
    words = [word for word in re.findall(r"[A-Za-z]+", phrase) if word.lower() in _slips_by_word()]
    if not words:
        return phrase
    word = rng.choice(words)
    short = shorthand("en").get(word.lower()) if rng.random() < 0.3 else None
    # Most real slips drop, double or swap a letter, and so bring in no new one.
    slips = _slips_by_word()[word.lower()]
    simple = [slip for slip in slips if set(slip) <= set(word.lower())]
    return re.sub(
        rf"\b{word}\b", rng.choice(short or rng.choice([simple, simple, slips]) or slips), phrase, count=1
    )


@cache
def _slips_by_word() -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    for slip, word in misspellings("en").items():
        table.setdefault(word, []).append(slip)
    return table


def _slots(rng: random.Random, year: int, month: int, day: int) -> dict[str, object]:
    name = MONTHS[month - 1]
    short = name[:3] if rng.random() < 0.25 else name
    return {"y": year, "yy": f"{year % 100:02}", "M": short, "mm": f"{month:02}", "d": day, "dd": f"{day:02}",
            "dth": _ordinal(day)}  # fmt: skip


def _ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
