"""What comes round again (weekdays, seasons, days of the month), and the words that say which one."""

from temps_rag.times.context import (
    beside,
    from_story,
    this_one,
    weekday_and_day,
    within,
)
from temps_rag.times.days import civil, index_of, months, one_day, unit_at, weekday
from temps_rag.times.languages.en.grammar import Match, Pattern, Reader, Rule
from temps_rag.times.languages.en.sentences import tense
from temps_rag.times.languages.en.words import MONTHS, ORDINAL, SEASONS, WEEKDAYS, number, word_set
from temps_rag.times.reading import Term
from temps_rag.times.story import story

_OWNER = Pattern(r"(?P<word> (?:of|in) )|~(?P<mark>[,/-])~| |(?=')")
_LAST_OR_NEXT = Pattern(r" (?P<step>last|next)(?=~[.,;)]|\s*\Z)")
_NEXT_YEAR = Pattern(r"~[-/]~(?P<y>\d\d\d\d|\d\d)")
_CUES = word_set("on by until till since before after from last next this due for through to and or every")
_SEASON_CUES = word_set("in during since until till by before after over through throughout from for")
_DAY_CUES = word_set("on by until till since before after from between")
_AFTER_A_DAY = word_set(
    "the a an at and to or but he she they it we i you when with after in that as for was is there so"
)
_RECURRING = frozenset({*MONTHS, *WEEKDAYS, *SEASONS, "q", "h", "christmas", "easter"})
_NOT_NAMES = word_set("i the in on at a an we he she it they")


def owner_at(reader: Reader, position: int, grain: str) -> Term | None:
    """The year, month or week that the words from `position` put a time in: " of 1994", " last week"."""
    link = _OWNER.match(reader.folded, position)
    if (
        link
        and (word := reader.following(link.end())) in _RECURRING
        and not (grain == "month" and word in MONTHS)
    ):
        return None  # Spares a long list of months or weekdays from being read as nested.
    owner = link and reader.inner(link.end())
    if not (link and owner and owner.grain == grain and owner.form == "period" and not owner.slack):
        return None
    return None if reader.folded.startswith("'s", owner.end) and not link["word"] else owner


def complete(term: Term, reader: Reader) -> Term:
    """Extend a recurring term over "of 1994", "last year" or "next week"."""
    assert term.place
    owner = owner_at(reader, term.end, term.cycle)
    if owner and owner.place is None:
        digits = reader.folded[owner.start : owner.end].isdigit()
        if digits and term.grain in ("month", "day") and "," in reader.folded[term.end : owner.start]:
            return term  # The rules for written dates have turned this number down.
        days = owner.days and within(term, owner.days)
        return Term(
            owner.end, days, term.grain, anchored=owner.anchored, start=term.start, fiscal=term.fiscal
        )
    if not term.weak and (found := _LAST_OR_NEXT.match(reader.folded, term.end)):
        term.end = found.end()
        return _stepped(term, found["step"], reader)
    return term


def _which(match: Match, reader: Reader) -> Term | None:
    term = reader.inner(match.end())
    if term is None or (term.start != match.end() and match["step"] != "that"):
        return None
    step = match["step"].split()[-1]
    if not term.place:  # "this Friday, 15 June 2018"
        is_date = term.grain == "day" and not term.anchored and reader.shape[term.start] != "0"
        return term if is_date and step in ("this", "last", "next") else None
    written = reader.text[term.start : term.end]
    if term.weak and written in ("may", "march", "mar", "sat", "sun", "wed"):
        if step in ("this", "that") and (written != "march" or not reader.question):
            return None
        if reader.previous(match.start()) in _OWNERS:
            return None
    if step == "that" and not (term.grain in ("season", "month") and _is_pointing(match, term, reader)):
        return None
    previous = reader.previous(match.start())
    if term.cycle == "month" or (term.cycle == "year" and step == "following" and previous != "the"):
        return None
    if term.cycle == "year" and reader.folded[term.start : term.start + 3] in WEEKDAYS:
        step = "this"  # "next Friday, 12 May"
    if step in ("last", "next") and previous in _OWNERS and reader.following(term.end) in ("of", "in"):
        return Term(term.end)  # "the last Friday of the month"
    if step in ("following", "preceding", "previous", "that", "same") or (step, previous) == ("next", "the"):
        if (told := reader.focus) and told.days:
            return from_story(
                term, {"that": 0, "same": 0, "preceding": -1, "previous": -1}.get(step, 1), told
            )
        if step in ("that", "same"):
            return Term(term.end)
    return _stepped(term, step, reader)


_OWNERS = word_set("the his her their its our my your every each")


def _is_pointing(match: Match, term: Term, reader: Reader) -> bool:
    """Whether "that" points, as in "later that summer", and is no conjunction."""
    previous = reader.previous(match.start())
    return (
        not previous.isalpha()
        or previous in _SEASON_CUES | {"later", "earlier", "of"}
        or (not reader.following(term.end).isalpha())
    )


def _stepped(term: Term, step: str, reader: Reader) -> Term:
    assert term.place
    anchor, days = reader.anchor, None
    if anchor is not None and step == "this":
        days = this_one(term, anchor, tense(reader, term.start, term.end))
    elif anchor is not None:
        direction = -1 if step in ("last", "past", "previous", "preceding") else 1
        # Nobody calls yesterday "last Monday", or tomorrow "next Wednesday".
        skip = term.cycle == "week" and step not in ("past", "coming", "upcoming")
        days = beside(term, anchor + direction * skip, direction)
        if skip and step != "last" and weekday(anchor) < 5:
            days = term.place(index_of(anchor, "week") + direction)
    return Term(term.end, days, term.grain, anchored=True, start=term.start)


def _is_name(reader: Reader, start: int, end: int) -> bool:
    """Whether the word is part of a name: "the Sunday Times", "Bloody Sunday", "the Winter Olympics"."""
    text, previous = reader.text, reader.previous(start)
    if previous in _EPITHETS and text[start - len(previous) - 1].isupper():
        return True
    following = reader.following(end)
    if text[end] != " " or not text[end + 1].isupper() or following in _NOT_NAMES or following in MONTHS:
        return False
    if previous in (".", "\n", '"'):
        return text[end + 2].islower()
    return previous == "the" or (previous not in _CUES and following in _TITLES)


_TITLES = word_set("times telegraph herald night mirror post express school league")
_EPITHETS = word_set("bloody black super ash palm holy maundy shrove cyber sheffield good whit man patch")


def _weekday(match: Match, reader: Reader) -> Term | None:
    start, word = match.start(), match["weekday"]
    previous, wanted = reader.previous(start), WEEKDAYS[word]
    # "A Friday statement" is dated; "on a Friday" is not.
    is_any = previous in ("every", "each", "any", "per") or (previous == "a" and not _runs_on(match, reader))
    is_any = is_any or (previous in ("0st", "0nd", "0rd", "0th") and not reader.depth)
    if is_any or _is_name(reader, start, match.end("weekday")):
        return Term(match.end())
    weak = False
    if not word.endswith("day") and word not in ("tues", "thurs", "fri"):
        is_word = word in ("sat", "sun", "wed", "mon", "weds")
        weak = previous not in _CUES or (
            is_word and (previous not in ("on", "until", "by") or _runs_on(match, reader))
        )
    return Term(
        match.end(), weak=weak, cycle="week", place=lambda week: (unit_at(week, "week")[0] + wanted,) * 2
    )


def _runs_on(match: Match, reader: Reader) -> bool:
    following = reader.following(match.end())
    return following == "-" or (following.isalpha() and following not in _AFTER_A_DAY)


def _weekday_and_day(match: Match, reader: Reader) -> Term | None:
    """ "Friday the 13th": the nearest such day."""
    day, wanted = number(match["day"]), WEEKDAYS[match["weekday"]]
    if _runs_on(match, reader) or reader.following(match.end()) in ("/", ":") or reader.anchor is None:
        return None
    told = story(reader, match.start(), match.end())
    centre = told.days[0] if told and told.days else reader.anchor
    days = weekday_and_day(wanted, day, centre)
    return days and Term(match.end(), days, anchored=told.anchored if told else True)


def _week_then_weekday(match: Match, reader: Reader) -> Term | None:
    if reader.anchor is None:
        return Term(match.end())
    step = {"this": 0, "next": 1}.get(match["step"], -1)
    day = unit_at(index_of(reader.anchor, "week") + step, "week")[0] + WEEKDAYS[match["weekday"]]
    return Term(match.end(), (day, day), anchored=True)


def _day_of_month(match: Match, reader: Reader) -> Term | None:
    day, start = number(match["nth"]), match.start()
    if day > 31 or (
        reader.previous(start) != "the"
        and not (
            reader.depth
            and reader.words_before(start, 12)[:1] != ["0000"]
            and reader.previous(start) in ("and", "to", "-")
        )
    ):
        return None
    term = Term(match.end(), cycle="month", place=lambda index: one_day(index // 12, index % 12 + 1, day))
    if reader.following(match.end()) == "of":
        return term if owner_at(reader, match.end(), "month") else None
    if not match[0][0].isdigit() or _runs_on(match, reader):
        return None
    is_listed = reader.previous(start - 4) == "and" and reader.focus and reader.focus.grain == "day"
    return term if reader.depth or is_listed or reader.previous(start - 4) in _DAY_CUES else None


def _season(match: Match, reader: Reader) -> Term | None:
    start, end, month = match.start(), match.end(), SEASONS[match["season"]]
    term = Term(end, None, "season", True, place=lambda year: months(year, month, 3))
    if owner := owner_at(reader, end, "year"):
        is_event = match["season"] == "fall" and reader.previous(start) in ("a", "sharp", "the", "to", "will")
        if is_event and reader.following(end) == "in":
            return None
        if owner.days and month == 12 and (later := _NEXT_YEAR.match(reader.folded, owner.end)):
            year = civil(owner.days[0])[0]
            if int(later["y"]) in (year + 1, (year + 1) % 100):
                return Term(later.end(), months(year, 12, 3), "season")
        return term
    if reader.depth:
        return None if reader.following(end) == "of" or _is_name(reader, start, end) else term
    # "In summer" is every summer; "in the summer" is one, if a story or a past tense says which.
    is_cued = reader.before_the(start) in _SEASON_CUES
    if not (is_cued or reader.previous(start) in ("by", "until", "since")) or _runs_on(match, reader):
        return term if reader.following(end) in ("and", "to", "or", "-") else None
    term.weak = not tense(reader, start, end)
    return term


def _year_then_season(match: Match, reader: Reader) -> Term | None:
    if not reader.text[match.start("season")].islower() or match["season"] == "fall":
        return None  # The 2010 Winter Olympics were not in December.
    return Term(match.end(), months(int(match["year"]), SEASONS[match["season"]], 3), "season")


_STEPS = "this last next past previous preceding following coming upcoming that same"

RULES = (
    Rule(
        "week, then weekday",
        ("next week on Wednesday", "2021-11-17"),
        word_set("this last next previous"),
        r"(?P<step>[a-z]+) week(?:~[,-]~| )(?:on )?<weekday>",
        _week_then_weekday,
    ),
    Rule(
        "last, this or next one",
        ("last spring", "2021-03-01/2021-05-31"),
        word_set(_STEPS),
        r"(?P<step>(?:this (?=(?:past|coming|upcoming|last|next)\b))?[a-z]+) (?=\w)(?!the\b|\d{4})",
        _which,
    ),
    Rule(
        "weekday and day of the month",
        ("Friday the 12th", "2021-11-12"),
        WEEKDAYS,
        r"<weekday>,? (?:the )?<day>",
        _weekday_and_day,
    ),
    Rule(
        "weekday",
        ("It failed on Friday night.", "2021-11-05"),
        WEEKDAYS,
        r"<weekday>(?: <:daypart>)?",
        _weekday,
    ),
    Rule(
        "day of the month",
        ("It came on the 5th.", "2021-11-05"),
        ORDINAL,
        r"<nth>(?: day(?= of))?",
        _day_of_month,
    ),
    Rule("season", ("the summer of 1969", "1969-06-01/1969-08-31"), SEASONS, r"<season>", _season),
    Rule(
        "year, then season",
        ("in 2019 spring", "2019-03-01/2019-05-31"),
        {"0000"},
        r"(?<=in\x20)<year> <season>",
        _year_then_season,
    ),
)
