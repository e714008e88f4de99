"""How the network names a day: by its digits, or as a step from the anchor.

A small network does not find date arithmetic in sinusoids. So it picks a frame ("weeks from the
anchor's week") and fills the frame's fields (-1, Friday), and the calendar does the sum. No text is
labelled with its frame: training raises the total probability of all the ways to name the right day.
"""

from collections.abc import Mapping
from itertools import accumulate

from temps_rag.times.days import civil, month_start, weekday

# (unit, where step 0 is: in the reference's own unit, at the latest match, or at the latest before it)
_STEPS = [
    ("day", "own"), ("month", "own"), ("week", "own"), ("week", "recent"), ("week", "earlier"),
    ("year", "own"), ("year", "recent"), ("year", "earlier"),
]  # fmt: skip
# Frame 0 is absolute. Then come the steps from the anchor and, for a first day, those from the last day.
FRAMES = 1 + 2 * len(_STEPS)
BY_DAYS = 1 + _STEPS.index(("day", "own"))
_MOST_STEPS = 100
_SAME_MONTH, _MONTH_END, _SAME_DAY, _SAME_WEEKDAY = 12, 31, 32, 7

FIELDS = {
    "frame": FRAMES, "step": 2 * _MOST_STEPS + 1, "century": 26, "decade": 10, "year": 10,
    "month": 13, "day": 33, "weekday": 8, "grain": 3,
}  # fmt: skip
"""How many classes each field has. Their logits lie end to end, in this order."""
GRAINS = ("day", "month", "year")
CLASSES = sum(FIELDS.values())
STARTS = dict(zip(FIELDS, accumulate(FIELDS.values(), initial=0), strict=False))
CERTAIN, IMPOSSIBLE = CLASSES, CLASSES + 1
"""Two classes past the real ones, of probability 1 and 0, that pad the tables of `namings`."""

_UNUSED = [CERTAIN, IMPOSSIBLE, IMPOSSIBLE]
_NO_NAMING = [[IMPOSSIBLE] * 3] + [_UNUSED] * 5


def name_day(fields: Mapping[str, int], anchor: int | None, last: int | None) -> int | None:
    """The day that `fields` name; None if it needs a missing reference."""
    if not fields["frame"]:
        year = 100 * fields["century"] + 10 * fields["decade"] + fields["year"]
        return _in_month(year, min(fields["month"], 11) + 1, fields["day"], 1)
    from_last, position = divmod(fields["frame"] - 1, len(_STEPS))
    reference = last if from_last else anchor
    if reference is None:
        return None
    (unit, zero), step = _STEPS[position], fields["step"] - _MOST_STEPS
    year, month, day = civil(reference)
    if unit == "day":
        return reference + step
    if unit == "week":
        wanted = weekday(reference) if fields["weekday"] == _SAME_WEEKDAY else fields["weekday"]
        return _weekday_zero(reference, wanted, zero) + 7 * step
    if unit == "month":
        return _in_month(year, month + step, fields["day"], day)
    wanted = month if fields["month"] == _SAME_MONTH else fields["month"] + 1
    return _in_month(_year_zero(year, month, wanted, zero) + step, wanted, fields["day"], day)


def namings(day: int, anchor: int | None, last: int | None) -> list[list[list[int]]]:
    """Every way to name `day`, as classes of shape (`FRAMES`, 6 fields, 3 alternatives).

    Give `anchor` only if the day depends on it, and `last` only for a first day.
    """
    year, month, _ = civil(day)
    table = [_NO_NAMING] * FRAMES
    if anchor is None and 0 <= year < 100 * FIELDS["century"]:
        digits = {
            "frame": 0,
            "century": year // 100,
            "decade": year // 10 % 10,
            "year": year % 10,
            "month": month - 1,
        }
        table[0] = [*(_classes(name, value) for name, value in digits.items()), _day_classes(day, None)]
    for start, reference in ((1, anchor), (1 + len(_STEPS), last)):
        if reference is not None:
            for frame, (unit, zero) in enumerate(_STEPS, start):
                step, rest = _step_to(day, reference, unit, zero)
                if abs(step) <= _MOST_STEPS:
                    used = [_classes("frame", frame), _classes("step", step + _MOST_STEPS), *rest]
                    table[frame] = used + [_UNUSED] * (6 - len(used))
    return table


def _step_to(day: int, reference: int, unit: str, zero: str) -> tuple[int, list[list[int]]]:
    """The step from `reference` to `day` in one frame, and the classes of the frame's other fields."""
    if unit == "day":
        return day - reference, []
    if unit == "week":
        same = _SAME_WEEKDAY if weekday(day) == weekday(reference) else None
        return (day - _weekday_zero(reference, weekday(day), zero)) // 7, [
            _classes("weekday", weekday(day), same)
        ]
    (year, month, _), (from_year, from_month, from_day) = civil(day), civil(reference)
    if unit == "month":
        return 12 * (year - from_year) + month - from_month, [_day_classes(day, from_day)]
    months = _classes("month", month - 1, _SAME_MONTH if month == from_month else None)
    return year - _year_zero(from_year, from_month, month, zero), [months, _day_classes(day, from_day)]


def _day_classes(day: int, reference_day: int | None) -> list[int]:
    of_month, is_end = civil(day)[2], civil(day + 1)[2] == 1
    same = reference_day is not None and (of_month == reference_day or (is_end and reference_day > of_month))
    return _classes("day", of_month - 1, _MONTH_END if is_end else None, _SAME_DAY if same else None)


def _classes(field: str, first: int, second: int | None = None, third: int | None = None) -> list[int]:
    return [IMPOSSIBLE if value is None else STARTS[field] + value for value in (first, second, third)]


def _in_month(year: int, month: int, day_class: int, reference_day: int) -> int:
    into = reference_day - 1 if day_class == _SAME_DAY else day_class
    return min(month_start(year, month) + into, month_start(year, month + 1) - 1)


def _weekday_zero(reference: int, wanted: int, zero: str) -> int:
    if zero == "own":
        return reference - weekday(reference) + wanted
    return reference - ((weekday(reference) - wanted) % 7 or 7 * (zero == "earlier"))


def _year_zero(year: int, month: int, wanted: int, zero: str) -> int:
    return year - (zero != "own" and (wanted > month or (wanted == month and zero == "earlier")))
