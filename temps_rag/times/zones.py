"""The clock time and zone written beside a date: "11:30 PM EST", "23:30:00 GMT+1"."""

import re
from datetime import time, timedelta, timezone

# Hours east of UTC. IST is left out: India, Ireland and Israel all use it. CST is Chicago's, as in mail.
_ABBREVIATIONS = {
    name: float(hours)
    for hours, *names in map(
        str.split,
        "0 z ut utc gmt wet; 1 bst cet mez west wat; 2 cest mesz eet sast; 3 eest msk eat; 8 hkt sgt awst; "
        "9 jst kst; 9.5 acst; 10 aest; 10.5 acdt; 11 aedt; 12 nzst; 13 nzdt; -2.5 ndt; -3 adt brt; -3.5 nst; "
        "-4 edt ast; -5 est cdt; -6 cst mdt; -7 mst pdt; -8 pst akdt; -9 akst; -10 hst".split(";"),
    )
    for name in names
}
_OFFSET = r"(?:(?:utc|gmt) ?(?=[+-])|(?=[+-]\d\d))(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?"

CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?:-\d\d?:\d\d|:(?P<second>\d\d)(?:[.,]\d+)?)?"  # In "10:00-11:00" the second time is no zone.
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
    rf"(?: ?\(?(?:{_OFFSET}(?![\d:-])|(?P<zone>{'|'.join(_ABBREVIATIONS)})\b)\)?)?",
    re.I | re.ASCII,
)
"""A clock time, with its zone if it has one."""


def clock_in(text: str) -> time | None:
    """The first clock time in `text`, if there is a possible one."""
    found = CLOCK.search(text)
    if not found:
        return None
    hour, minute = int(found["hour"]), int(found["minute"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].lower() == "p")
    offset = None
    if found["zone"]:
        offset = _ABBREVIATIONS[found["zone"].lower()]
    elif found["sign"]:
        offset = int(found["sign"] + "1") * (int(found["hours"]) + int(found["minutes"] or 0) / 60)
    if hour > 23 or minute > 59:
        return None
    zone = None if offset is None or abs(offset) > 14 else timezone(timedelta(hours=offset))
    return time(hour, minute, min(int(found["second"] or 0), 59), tzinfo=zone)
