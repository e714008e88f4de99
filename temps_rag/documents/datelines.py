"""Lines with no markup that date what follows: a dateline, a release, a meeting's title, a log's entry."""

import re

from temps_rag.documents.headings import (
    LABEL,
    MEETING,
    PUNCTUATION,
    VERSION,
    YEAR_SIGN,
    dates_in,
    heading_date,
    is_release,
    plain,
    words_beside,
)
from temps_rag.documents.lines import BULLET, Lines, StructureLine
from temps_rag.timeline.vocabulary import document_words
from temps_rag.times import Conventions

_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"\w\S*")
_FULL_DATE = re.compile(rf"(?<!\d)(?:1[5-9]|20)\d\d|\d[-/.]\d\d?[-/.]\d\d|\d{YEAR_SIGN}")
_SEPARATOR = re.compile(r"[*_\])]*(?:\s*[:|–—-][*_]*(?!\S)|(?<=\])|\t)\s*")
_EMPHASIS = re.compile(r"</?[a-z]{1,6}(?: [^<>@]{0,80})?/?>|\b_+|_+\b")
_NOTHING_MORE = re.compile(r"(?:\s*[(（][^\W\d]{1,9}[)）])?\W*")
"""At most a weekday, in brackets."""
_DATE_WITHIN = 120
_VERB = re.compile(document_words("sentence"), re.I)
_VERSION_WORD, _UNRELEASED = document_words("version"), document_words("unreleased")
_RELEASE_LEAD = re.compile(
    rf"\W*(?:(?:[\w'’]+ ){{0,2}}{document_words('changes_in')} )?(?:[\w@/.-]+ )?{_VERSION_WORD}?\W*", re.I
)
_BARE_RELEASE = re.compile(
    rf"(?:\*\*|\[)?(?:{_UNRELEASED}|(?:{_VERSION_WORD} )?v?\d+(?:\.\d+)+[a-z\d+-]*)(?:\*\*|\])?:?"
    rf"(?:\W+{_UNRELEASED}\W*)?",
    re.I,
)
_NUMBERED_ITEM = re.compile(rf"\d+\.\d+\.? +[^\W\d]+ (?!{document_words('before_date')} )")
"""Of an agenda: "4.1 Minutes of 5 February 2024"."""
_SIGNED = re.compile(r"<[^<>\s]+@[^<>\s]+>")
_PLACE = re.compile(r"\W*[A-Z]{3}[A-Z .]*(?:,? ?[A-Z][\w. ]{1,20})?(?:\([\w ]+\))?[ ,–—-]+")
_AGENCY = re.compile(r"[ *]*(?:[(/][\w ]+[)/])? ?[–—-]")
_DEBIAN = re.compile(r"[a-z0-9][\w.+-]* \([^()\s]+\) [\w .+-]+; *urgency=")
_DEBIAN_TRAILER = re.compile(r" ?-- .*> +(\S.*)")


def dateline(source: Lines, at: int, apart: bool) -> StructureLine | None:
    """The structure line that line `at` is, if any. `apart`: it does not continue the line above."""
    line, start, end = source.lines[at], source.starts[at], source.starts[at + 1]
    is_apart = apart or source.lines[at - 1].startswith("--")
    if is_apart and _BARE_RELEASE.fullmatch(line) and not heading_date(line, source.conventions):
        # Alone on a line, "3.5" is as likely a figure or a clause's number.
        is_figure = re.fullmatch(r"\d+\.\d+", line)
        return None if is_figure else StructureLine("dateline", start, end, line, style="release")
    if "urgency=" in line and _DEBIAN.match(line):
        return StructureLine("dateline", start, end, line.partition(")")[0] + ")", style="release")
    if not (_DIGIT if source.year else _FULL_DATE).search(line, 0, 2 * _DATE_WITHIN):
        return None
    if trailer := _DEBIAN_TRAILER.match(line):
        return StructureLine(
            "trailer", start, end, trailer[1], heading_date(plain(trailer[1]), source.conventions)
        )
    bullet = BULLET.match(line)
    skipped = bullet.end() if bullet and not _opens_with_day(line, source.conventions) else 0
    return _led_by_date(source, at, skipped, apart) or _titled(source, at, skipped, apart)


def _led_by_date(source: Lines, at: int, skipped: int, apart: bool) -> StructureLine | None:
    """A line that a day or a month opens, perhaps after a label, without being part of a sentence."""
    line, start, end = source.lines[at][skipped:], source.starts[at], source.starts[at + 1]
    if not _DIGIT.search(line, 0, 50):
        return None
    line = _EMPHASIS.sub(lambda found: "*" * len(found[0]), line)
    dates = dates_in(line[:_DATE_WITHIN], source.conventions, source.year)
    if not dates or not dates[0].precise:
        return None
    date = dates[0]
    before, rest = line[: date.start], line[date.end :]
    if apart and _PLACE.fullmatch(before) and _AGENCY.match(rest):
        return StructureLine("dateline", start, start, date.written, date, style="place", words="")
    if not (label := LABEL.fullmatch(before)):
        return None
    named = label["label"]
    if not (apart or skipped or (named and ":" in before)):
        return None
    if not (named or heading_date(date.written, source.conventions)):
        return None
    alone = _NOTHING_MORE.fullmatch(rest)
    # "Effective 1 April, the fee is 30" is a sentence, but "Released 1 April, codename Plum" is not.
    if named and (alone or ":" in before or not (label["effective"] or re.match(r"\s+[a-z]", rest))):
        style = next((kind for kind in ("edit", "effective") if label[kind]), named.lower())
        return StructureLine(
            "dateline", start, end if alone else start, plain(line), date, style=style, words=""
        )
    if alone:
        return StructureLine(
            "entry" if skipped else "dateline", start, end, plain(line), date, style="bare", words=""
        )
    if any(map(str.isalpha, before)):  # "On 4 March 2024 Kim left" is a sentence.
        return None
    if _SIGNED.search(rest) and len(plain(rest).split()) <= 6:  # A GNU ChangeLog or an RPM's.
        return StructureLine("dateline", start, end, plain(line), date, style="release", words=plain(rest))
    if not skipped and (titled := _titled(source, at, 0, apart)) and _opens_a_block(source, at):
        return titled
    if separator := _SEPARATOR.match(rest):
        rest = rest[separator.end() :]
    elif re.match(r"[*_]*\s+[^a-z\s]", rest) or (":" in date.written and rest[0].isspace()):
        rest = rest.lstrip("*_")
    else:
        return None
    return StructureLine("entry", start, start + len(source.lines[at]) - len(rest), date=date)


def _opens_a_block(source: Lines, at: int) -> bool:
    """Whether undated text follows, as under a title and not in a log of one-line entries."""
    below = source.line(at + 1) or source.line(at + 2)
    return bool(below) and not _FULL_DATE.search(below, 0, 20)


def _titled(source: Lines, at: int, skipped: int, apart: bool) -> StructureLine | None:
    """A release's or a meeting's title with no markup: "1.2 (2024-03-04)", "Minutes of 4 March 2024"."""
    line = plain(source.lines[at][skipped:].removeprefix("title:"))
    is_meeting = apart and not skipped and MEETING.search(line) and not _VERB.search(line)
    if len(line) > _DATE_WITHIN or not (is_meeting or VERSION.search(line)):
        return None
    date = heading_date(line, source.conventions)
    if date and (item := _NUMBERED_ITEM.match(line)) and item.end() < date.start:
        return None
    words = words_beside(line, date) if date else line
    version = VERSION.search(words)
    if version and is_release(words) and _RELEASE_LEAD.fullmatch(words[: version.start()].strip() + " "):
        after = words[version.end() :]
        # With no date that can be read, it must at least look as if it had one: "1.2 (2024-02-30)".
        fits = (
            len(_WORD.findall(after)) <= 4 if date and date.precise else re.fullmatch(r"\W+\d{4}-\S+", after)
        )
        indented = source.lines[at][0].isspace() and not apart
        is_prose_or_row = _VERB.search(after) or len(VERSION.findall(after)) > 1
        style = "release" if fits and not indented and not is_prose_or_row else ""
    else:
        style = "meeting" if is_meeting and date and date.precise and len(words.split()) <= 20 else ""
    found = StructureLine(
        "dateline", source.starts[at], source.starts[at + 1], line.strip(PUNCTUATION), date, 0, style, words
    )
    return found if style else None


def _opens_with_day(line: str, conventions: Conventions) -> bool:
    """Whether what looks like a list's number is a day: "4. März 2024"."""
    return line[0].isdigit() and any(date.start == 0 for date in dates_in(line[:_DATE_WITHIN], conventions))
