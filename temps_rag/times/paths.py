"""The date in a file's name or a URL."""

import re
from functools import lru_cache
from urllib.parse import unquote

from temps_rag.languages import table
from temps_rag.times.days import months, one_day, years
from temps_rag.times.interval import Conventions, Interval
from temps_rag.times.scanner import scan
from temps_rag.times.word_trees import any_of

_MAX_LENGTH = 2000
_MONTHS = {
    name: int(month) for month, names in table("en", "times")["month"].items() for name in names.split(", ")
}
_YEAR = r"(?:19|20)\d\d"
_HOST_OR_QUERY = re.compile(r"^[a-z][a-z0-9+.-]*://[^/]*|[?#].*", re.I)
_IDENTIFIER = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{20,}"  # A UUID or a hash,
    r"|(?:img|dsc|scan)[-_ ]?\d{4}(?=\.)|\d{4}\.\d{4,5}",  # a camera's counter or an arXiv number.
    re.I,
)
_DAY = re.compile(rf"(?<![\d.])({_YEAR})([-_./]?)(\d\d)\2(\d\d)(?:(?:[01]\d|2[0-3])[0-5]\d(?:\d\d)?)?(?!\d)")
# The file's name may supply the last part: "2022/11/29.md", "2022/11-29 standup.md", "2022/november.md".
_FOLDERS = re.compile(
    rf"(?:^|/)({_YEAR})(?=/)(?:/(0?[1-9]|1[0-2]|{any_of(_MONTHS)})"
    r"(?:(?:/|(?<=\d\d)-(?=\d\d))(\d\d?)(?=/|\.[a-z]|\Z|(?<=\d\d)[_ ]+[a-z])|(?=/)|(?<=[a-z])(?=\.|\Z)))?",
    re.I,
)
_MONTH = re.compile(rf"(?<![\d.])({_YEAR})[-_](0[1-9]|1[0-2])(?![-_.]?\d)")
_NUMBERED = re.compile(
    r"/(?:issues?|pulls?|tickets?|ids?|items?|pages?|posts?/id|users?|products?|rfc)/\d+", re.I
)


@lru_cache(maxsize=4096)
def date_in_path(path: str, conventions: Conventions) -> Interval | None:
    """The narrowest date in the file's name or its folders; the name wins a tie."""
    path = _HOST_OR_QUERY.sub("", path[-_MAX_LENGTH:].replace("\\", "/")) if "://" in path else path
    path = _NUMBERED.sub("/x", _IDENTIFIER.sub("x", unquote(path[-_MAX_LENGTH:]).replace("\\", "/")))
    name = re.sub(r"\.[a-z]\w{0,4}$", "", path.rstrip("/").rpartition("/")[2], flags=re.I)
    found = [days for days in (_in_name(name, conventions), _in_folders(path)) if days]
    return Interval(*min(found, key=lambda days: days[1] - days[0])) if found else None


def _in_name(name: str, conventions: Conventions) -> tuple[int, int] | None:
    if day := _DAY.search(name):
        return one_day(int(day[1]), int(day[3]), int(day[4]))
    if month := _MONTH.search(name):
        return months(int(month[1]), int(month[2]))
    words = re.sub(r"(?<=\d)_(?=\d)", "-", name)
    words = re.sub(r"[_+]|(?<!\d)[-.]|[-.](?!\d)|(?<=[a-z]{4})(?=\d{4}\b)", " ", words)
    for mention in scan(words, None, conventions, question=True):
        if mention.first is not None and mention.last is not None:
            return mention.first, mention.last
    return None


def _in_folders(path: str) -> tuple[int, int] | None:
    folders = path.rpartition("/")[0] + "/"
    if day := _DAY.search(folders):
        return one_day(int(day[1]), int(day[3]), int(day[4]))
    if month := _MONTH.search(folders):
        return months(int(month[1]), int(month[2]))
    if not (found := _FOLDERS.search(path)):
        return None
    if not found[2]:
        return years(int(found[1]))
    number = _MONTHS.get(found[2].lower()) or int(found[2])
    return (found[3] and one_day(int(found[1]), number, int(found[3]))) or months(int(found[1]), number)
