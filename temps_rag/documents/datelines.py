"""Lines with no markup that date what follows: a dateline, a release, a mail's header, a log's entry."""

import re
from email import message_from_string

from temps_rag.documents.headings import (
    LABEL,
    LONGEST_HEADING,
    MEETING,
    PUNCTUATION,
    VERSION,
    dates_in,
    heading_date,
    is_release,
    plain,
    words_beside,
)
from temps_rag.documents.lines import BULLET, Lines, StructureLine
from temps_rag.times import Conventions

_DIGIT = re.compile(r"\d")
_FULL_DATE = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d|\d[-/.]\d\d?[-/.]\d\d|\d年")
_SEPARATOR = re.compile(r"[*_\])]*(?:\s*[:|–—-][*_]*(?!\S)|(?<=\])|\t)\s*")
_EMPHASIS = re.compile(r"</?[a-z]{1,6}(?: [^<>@]{0,80})?/?>|\b_+|_+\b")
_NOTHING_MORE = re.compile(r"(?:\s*[(（][^\W\d]{1,9}[)）])?\W*")
"""At most a weekday, in brackets."""
_DATE_WITHIN = 120
_VERB = re.compile(
    r"\b(?:is|are|was|were|will|ha[sd]|have|we|i|this|that|which|moved|postponed|scheduled|see)\b", re.I
)
_RELEASE_LEAD = re.compile(
    r"\W*(?:(?:[\w'’]+ ){0,2}(?:changes|changelog|new|news|notes) (?:in|for|with|of|between) )?"
    r"(?:[\w@/.-]+ )?(?:version|release)?\W*",
    re.I,
)
_BARE_RELEASE = re.compile(
    r"(?:\*\*|\[)?(?:unreleased|(?:version |release )?v?\d+(?:\.\d+)+[a-z\d+-]*)(?:\*\*|\])?:?"
    r"(?:\W+unreleased\W*)?",
    re.I,
)
_NUMBERED_ITEM = re.compile(r"\d+\.\d+\.? +[^\W\d]+ (?!on )")
"""Of an agenda: "4.1 Minutes of 5 February 2024"."""
_SIGNED = re.compile(r"<[^<>\s]+@[^<>\s]+>")
_PLACE = re.compile(r"\W*[A-Z]{3}[A-Z .]*(?:,? ?[A-Z][\w. ]{1,20})?(?:\([\w ]+\))?[ ,–—-]+")
_AGENCY = re.compile(r"[ *]*(?:[(/][\w ]+[)/])? ?[–—-]")
_ATTRIBUTION = re.compile(r"On ([^\n]{8,200}?(?:\n[^\n]{0,100}?)?)wrote:\s*>")
_DEBIAN = re.compile(r"[a-z0-9][\w.+-]* \([^()\s]+\) [\w .+-]+; *urgency=")
_DEBIAN_TRAILER = re.compile(r" ?-- .*> +(\S.*)")
_MAIL_FIELD = re.compile(r"[!-9;-~]+:|[ \t]|From ")
_MAIL_START = re.compile(
    r"(?:from|date|sent|subject|to|message-id|return-path|received|delivered-to):|From ", re.I
)
_LONGEST_MAIL_HEADER = 200


def dateline(source: Lines, at: int, apart: bool) -> StructureLine | None:
    """The mark that line `at` is, if any. `apart`: it does not continue the line above."""
    line, start, end = source.lines[at], source.starts[at], source.starts[at + 1]
    if apart or source.lines[at - 1].startswith("--"):
        if mail := _mail(source, at):
            return mail
        if _BARE_RELEASE.fullmatch(line) and not heading_date(line, source.conventions):
            # Alone on a line, "3.5" is as likely a figure or a clause's number.
            return (
                None
                if re.fullmatch(r"\d+\.\d+", line)
                else StructureLine("dateline", start, end, line, style="release")
            )
    if "urgency=" in line and _DEBIAN.match(line):
        return StructureLine("dateline", start, end, line.partition(")")[0] + ")", style="release")
    if not (_DIGIT if source.year else _FULL_DATE).search(line, 0, 2 * _DATE_WITHIN):
        return None
    if trailer := _DEBIAN_TRAILER.match(line):
        return StructureLine(
            "trailer", start, end, trailer[1], heading_date(plain(trailer[1]), source.conventions)
        )
    if quoted := _ATTRIBUTION.match(source.text, start):
        date = next((date for date in dates_in(quoted[1], source.conventions) if date.precise), None)
        return date and StructureLine("entry", start, start, date=date)
    bullet = BULLET.match(line)
    skipped = bullet.end() if bullet and not _opens_with_day(line, source.conventions) else 0
    return _led_by_date(source, at, skipped, apart) or _titled(source, at, skipped, apart)


def _mail(source: Lines, at: int) -> StructureLine | None:
    first = at + source.lines[at].startswith("--")  # "-----Original Message-----"
    if not _MAIL_START.match(source.line(first)):
        return None
    most = min(first + _LONGEST_MAIL_HEADER, len(source.lines))
    end = next((n for n in range(first, most) if not _MAIL_FIELD.match(source.lines[n])), most)
    mail = message_from_string("\n".join(source.lines[first:end]))
    written = plain(str(mail["date"] or mail["sent"] or ""))
    if not (mail["from"] or mail["subject"]) or not (date := heading_date(written, source.conventions)):
        return None
    subject = re.sub(r"(?i)^(?:(?:re|fwd?):\s*)+", "", plain(str(mail["subject"] or "")))
    sender = re.sub(r"(?<=\S)\s*<.*", "", str(mail["from"] or "")[:LONGEST_HEADING]).strip('" \t')
    words = ". ".join(filter(None, [subject, sender and f"From {sender}"]))
    return StructureLine(
        "dateline", source.starts[at], source.starts[end], words, date, style="mail", words=words
    )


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
    if named and (alone or ":" in before or not re.match(r"\s+[a-z]", rest)):
        style = "edit" if label["edit"] else named.lower()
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
        fits = len(after.split()) <= 4 if date and date.precise else re.fullmatch(r"\W+\d{4}-\S+", after)
        indented = source.lines[at][0].isspace() and not apart
        is_prose_or_row = _VERB.search(after) or len(VERSION.findall(after)) > 1
        style = "release" if fits and not indented and not is_prose_or_row else ""
    else:
        style = "meeting" if is_meeting and date and date.precise and len(words.split()) <= 20 else ""
    mark = StructureLine(
        "dateline", source.starts[at], source.starts[at + 1], line.strip(PUNCTUATION), date, 0, style, words
    )
    return mark if style else None


def _opens_with_day(line: str, conventions: Conventions) -> bool:
    """Whether what looks like a list's number is a day: "4. März 2024"."""
    return line[0].isdigit() and any(date.start == 0 for date in dates_in(line[:_DATE_WITHIN], conventions))
