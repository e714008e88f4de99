"""Whether 03/04/2021 is in March or in April."""

import re

from temps_rag.times.reading import Reading

_TELLING = re.compile(
    r"(?<![\d./-])(?:(1[3-9]|2\d|3[01])[./-][01]?\d|[01]?\d[./-](?:1[3-9]|2\d|3[01]))[./-]\d{4}"
)


def month_and_day(a: int, b: int, reader: Reading, *, usual_day_first: bool) -> tuple[int, int]:
    """Settled by the numbers, else by other dates in the text, else by the option, else by the language."""
    if a > 12 or b > 12:
        return (b, a) if a > 12 else (a, b)
    if reader.day_first is None:
        shown = {bool(day) for day in _TELLING.findall(reader.folded)}
        chosen = reader.conventions.day_first
        reader.day_first = shown.pop() if len(shown) == 1 else usual_day_first if chosen is None else chosen
    return (b, a) if reader.day_first else (a, b)
