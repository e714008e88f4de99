"""The codes that name languages."""

import re
from collections.abc import Iterable
from functools import cache

from temps_rag.text.stop_words import QUESTION_WORDS

MAIN = tuple(QUESTION_WORDS)
"""The languages with full support."""
ALIASES = {"tl": "fil", "iw": "he", "in": "id"}


def language_codes(language: str | Iterable[str] | None) -> tuple[str, ...] | None:
    """`language=` as a tuple of bare codes: "pt-BR" is ("pt",). ValueError for a code that CLDR lacks."""
    if language is None:
        return None
    given = language.split(",") if isinstance(language, str) else language
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise TypeError(f"language must be a code or a list of codes, not {language!r}")
    codes = tuple(dict.fromkeys(map(_bare_code, given)))
    if not codes:
        raise ValueError("language must name at least one language, or be None to detect it")
    return codes


def _bare_code(tag: object) -> str:
    code = re.split("[-_]", tag.strip().lower())[0] if isinstance(tag, str) else ""
    code = ALIASES.get(code, code)
    if code in MAIN or code in cldr_languages():
        return code
    raise ValueError(
        f"unknown language {tag!r}. Full support: {', '.join(MAIN)}. "
        f"Basic support: {', '.join(sorted(cldr_languages() - set(MAIN)))}"
    )


def regional_day_first(tag: str) -> bool | None:
    """Whether the region of a tag such as "en-GB" puts the day first; None if it names no known region."""
    if "," in tag or not re.search("[-_]", tag):
        return None
    from babel import Locale, UnknownLocaleError

    try:
        pattern = Locale.parse(tag.strip().replace("-", "_")).date_formats["short"].pattern
    except (UnknownLocaleError, ValueError):
        return None
    return None if pattern.startswith("y") else pattern.index("d") < pattern.index("M")


@cache
def cldr_languages() -> frozenset[str]:
    """The code of every language that Babel has data for."""
    from babel.localedata import locale_identifiers

    return frozenset(name for name in locale_identifiers() if "_" not in name)
