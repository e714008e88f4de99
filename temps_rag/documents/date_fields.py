"""Whether a field of a table or of metadata holds dates, whatever it is called."""

import re
from collections.abc import Sequence

from temps_rag.times import read_date
from temps_rag.times.values import is_open_end

SAMPLE = 50
"""How many of a field's values are enough to judge it."""

_DATE_NAME = re.compile(
    r"(?<!up)date(?![a-z])|^date|time(?:stamp)?$|created|_(?:at|on)$"
    r"|(?<![a-z])(?:year|ts|sent|published|start|end|from|to|since|until)(?![a-z])"
)
# A plain number outside the years 1500 to 2200 is an amount, whatever its field is called.
_LIKELY_DAYS = range(-171_664, 84_371)


def holds_dates(name: str, values: Sequence[object]) -> bool:
    """Whether most of the values are dates. Plain numbers count only under a name that suggests a date."""
    is_named = bool(_DATE_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))
    dates = sum(is_date(value, numbers=is_named) or (is_named and is_open_end(value)) for value in values)
    return dates > len(values) / 2


def is_date(value: object, *, numbers: bool = False) -> bool:
    """Whether `value` is a date and little else. A year or an epoch time counts only with `numbers`."""
    text = str(value)
    if len(text) > 50 or len(re.findall(r"[^\W\d]{4,}", text)) > 2:
        return False
    try:
        days = read_date(value)
    except ValueError:
        return False
    if days and re.fullmatch(r"[-\d,]+(?:\.\d+)?", text) and "-" not in text[1:]:
        return numbers and days.first in _LIKELY_DAYS
    return days is not None
