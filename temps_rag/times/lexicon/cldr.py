"""What Unicode's CLDR knows of a language's dates, by way of Babel."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from os.path import commonprefix
from typing import Any, cast

from babel import Locale
from babel.core import get_global
from babel.dates import tokenize_pattern
from babel.localedata import LocaleDataDict, load, locale_identifiers
from babel.numbers import get_territory_currencies

from temps_rag.times.lexicon.spelling import key
from temps_rag.times.lexicon.vocabulary import Vocabulary

_UNITS = ("day", "week", "month", "quarter", "year")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MEASURES = (
    "length-meter length-kilometer length-mile length-foot length-centimeter length-millimeter mass-kilogram "
    "mass-gram mass-tonne volume-liter area-hectare area-square-meter energy-kilocalorie power-watt "
    "duration-hour duration-minute duration-second digital-megabyte digital-gigabyte"
).split()
_BESIDE_A_WEEK = re.compile(r"'?([^\W\d_]{2,})'?\.?\sw(?!\w)(?!\.)|(?<!\w)w\.?\s'?([^\W\d_]{2,})")
_UNSPACED = ("\u0e00", "\u109f"), ("\u1780", "\u17ff"), ("\u3040", "\u9fff")
"""The scripts that put no spaces between words: Thai to Burmese, Khmer, and those of East Asia."""


def add_writing(vocabulary: Vocabulary, code: str) -> None:
    """The order of its dates, its spacing, and the measures and currencies that make a number an amount."""
    locale = Locale(code)
    short, long = (_fields(locale.date_formats[width].pattern) for width in ("short", "long"))
    march = locale.months["format"]["wide"][3]
    order = long if short[0] == "y" else short  # Sweden writes 2021-03-04, but also 4/3/2021.
    vocabulary.day_first = order.index("d") < order.index("M")
    vocabulary.year_first = long[0] == "y"
    vocabulary.has_spaces = not any(low <= letter <= high for letter in march for low, high in _UNSPACED)
    vocabulary.months_have_capitals = not march.islower()
    data = _data(code)
    for measure in _MEASURES:
        for forms in data["unit_patterns"].get(measure, {}).values():
            after = (key(form.partition("{0}")[2]).rstrip(".") for form in _strings(forms))
            vocabulary.add("quantity", True, (word for word in after if len(word) > 1 or word == "m"))
    territory = get_global("likely_subtags").get(code, "").rpartition("_")[2]
    for currency in ("USD", "EUR", *get_territory_currencies(territory)):
        names = [key(name).split() for name in _strings(data["currency_names_plural"].get(currency, {}))]
        ends = {word for name in names for word in (name[0], name[-1]) if len(word) > 3}
        vocabulary.add("quantity", True, ends if vocabulary.has_spaces else ())


def add_names(vocabulary: Vocabulary, code: str) -> None:
    """Its months and weekdays."""
    locale = Locale.parse(code)
    if locale.months["format"]["wide"][1] == "M01":  # What CLDR falls back on.
        return
    for role, names in (("month", locale.months), ("weekday", locale.days)):
        for width, suffix in (("wide", ""), ("abbreviated", "_short")):
            for context in ("format", "stand-alone"):
                for number, name in names[context][width].items():
                    word = key(name).rstrip(".")
                    if not re.fullmatch(r"m?\d+", word) and role not in vocabulary.words.get(word, ()):
                        vocabulary.add(role + suffix, number, [word])


def add_basics(vocabulary: Vocabulary, code: str) -> None:
    """For a language with no tables: its quarters, "last week", "3 days ago", and the words in its dates."""
    locale, fields = Locale(code), _data(code)["date_fields"]
    for regional in sorted(locale_identifiers()):  # The Levant has other months, and Serbian two scripts.
        if regional.startswith(f"{code}_") and vocabulary.has_spaces:
            add_names(vocabulary, regional)
    for word in vocabulary.having("month"):
        if not word[-1].isdigit():
            vocabulary.stems[word[:-1]] = {"month_short": vocabulary.words[word]["month"]}
    for width, role in (("wide", "quarter"), ("abbreviated", "quarter_short")):
        for number, name in locale.quarters["format"][width].items():
            vocabulary.add(role, number, [] if key(name).rstrip(".").isdigit() else [key(name).rstrip(".")])
    for unit in _UNITS:
        _add_named(vocabulary, unit, fields[unit])
    for unit in (*_UNITS, "hour"):
        _add_counted(vocabulary, unit, fields[unit])
    for number, name in enumerate(_WEEKDAYS):
        relative = fields.get(name, {}).get("relative", {})
        for step, phrase in relative.items():
            is_plain = "weekday" in vocabulary.words.get(key(phrase), ())
            vocabulary.add("named_weekday", (number, step), [] if is_plain else [key(phrase)])
        vocabulary.add("weekday", number, _shared_word(relative))
    vocabulary.add("year_mark", True, _shared_word(fields["year"].get("relative", {})))
    vocabulary.add("week_label", True, [key(name) for name in _week_names(locale)])
    skeletons = (locale.datetime_skeletons.get(name) for name in ("y", "d", "yMMMM", "MMMMd"))
    for pattern in filter(None, (locale.date_formats["long"], locale.date_formats["full"], *skeletons)):
        _add_literals(vocabulary, pattern.pattern)


def _week_names(locale: Locale) -> list[str]:
    """The word that CLDR writes beside a week's number: Swedish "vecka 12"."""
    pattern = getattr(locale.datetime_skeletons.get("yw"), "pattern", "")
    return [before or after for before, after in _BESIDE_A_WEEK.findall(pattern)][:1]


def add_month_cases(vocabulary: Vocabulary, endings: list[str]) -> None:
    """Give each month's stem the `endings` of the case that follows "in", which CLDR does not list."""
    forms: dict[int, list[str]] = {}
    for word in vocabulary.having("month"):
        forms.setdefault(vocabulary.words[word]["month"], []).append(word)
    for month, words in forms.items():
        stems = {stem for word in words for stem in (word, word[:-1], word[:-2], word[:-3]) if len(stem) > 2}
        shared = len(commonprefix(words[:2]))  # noqa: RUF071, these are no paths
        long_enough = (stem for stem in stems if len(stem) >= min(shared, min(map(len, words)) - 2))
        vocabulary.add("month", month, (stem + ending for stem in long_enough for ending in endings))


def _add_named(vocabulary: Vocabulary, unit: str, field: Mapping[str, Any]) -> None:
    named = {step: key(phrase) for step, phrase in field.get("relative", {}).items()}
    for step, phrase in named.items():
        # Hindi has one word for yesterday and tomorrow.
        is_clear = list(named.values()).count(phrase) == 1
        joined = phrase.replace(" ", "") if phrase[1:2] == " " else phrase  # Swedish "i går" or "igår"
        vocabulary.add("named", (unit, step), [phrase, joined] if is_clear else [])


def _add_counted(vocabulary: Vocabulary, unit: str, field: Mapping[str, Any]) -> None:
    for tense, direction in (("past", -1), ("future", 1)):
        for template in _strings(field.get(tense, {})):
            before, number, after = template.partition("{0}")
            if number and before not in ("+", "-"):
                before, after = key(before), key(after).rstrip(".")
                vocabulary.counted.setdefault((before, after), (unit, direction))
                vocabulary.add("counting", before, [before])
                vocabulary.add("counted", after, [after])
                vocabulary.add("counting_alone", True, [] if after else [before])


def _shared_word(relative: Mapping[int, str]) -> list[str]:
    """The noun of "last year", "this year" and "next year", in the case that a time takes."""
    counts = Counter(key(phrase).split()[-1] for phrase in relative.values())
    return [word for word, count in counts.items() if count == 3]


def _add_literals(vocabulary: Vocabulary, pattern: str) -> None:
    tokens: list[Any] = []
    for kind, value in tokenize_pattern(pattern):
        if kind == "chars" and tokens and isinstance(tokens[-1], str):
            tokens[-1] += str(value)
        else:
            tokens.append(value)
    for field, literal, following in zip(tokens, tokens[1:], [*tokens[2:], None], strict=False):
        if not isinstance(literal, str):
            continue
        if following and following[0] in "ML" and literal[-1].isalpha():  # Hebrew joins "in" to the month.
            _add_month_forms(vocabulary, key(literal).split()[-1] + "{}")
            literal = literal.rpartition(" ")[0] + " "
        word, is_joined = key(literal).strip(",.، "), not literal[0].isspace()
        if field[0] in "ML" and literal[0].isalpha():
            _add_month_forms(vocabulary, "{}" + word)
        elif field[0] == "d" and literal[0] == ".":
            vocabulary.add("nth_mark", True, ["."])
        elif field[0] == "y" and (is_joined or following is None or vocabulary.year_first):
            vocabulary.add("year_mark", True, [word])
        elif field[0] == "d" and (is_joined or vocabulary.year_first):
            vocabulary.add("day_mark" if vocabulary.year_first else "nth_mark", True, [word])
        else:
            vocabulary.add("the" if field[0] in "Ec" else "of", True, [word])


def _add_month_forms(vocabulary: Vocabulary, template: str) -> None:
    for word in vocabulary.having("month"):
        vocabulary.add("month", vocabulary.words[word]["month"], [template.replace("{}", word)])


def _data(code: str) -> Any:
    """All of a locale's data. `Locale` has no property for units or relative words."""
    return LocaleDataDict(cast(Any, load(code)))


def _fields(pattern: str) -> list[str]:
    letters = [value[0].replace("L", "M") for kind, value in tokenize_pattern(pattern) if kind == "field"]
    return [letter for letter in letters if letter in "yMd"]


def _strings(forms: object) -> Iterator[str]:
    if isinstance(forms, str):
        yield forms
    elif isinstance(forms, Mapping):
        for form in forms.values():
            yield from _strings(form)
