"""From folded text to tokens. Only the words around a trigger are split up, since most text holds no time."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from temps_rag.times.lexicon.misspellings import is_slip, misspellings
from temps_rag.times.lexicon.numbers import DIGITS, NUMERALS, SAMPLES, roles_of_number
from temps_rag.times.lexicon.spelling import shape_of
from temps_rag.times.lexicon.vocabulary import Roles, Vocabulary
from temps_rag.times.word_trees import any_of

UNKNOWN = " "
"""The code of a token that has no role."""

Token = tuple[int, int, str, Roles]
"""Start, end, a character that stands for its set of roles, and the roles."""

_TRIGGERS = """
    month month_short weekday weekday_in_short named_weekday season holiday quarter quarter_short half unit
    units named named_then part_of now year_mark month_mark day_mark post_bc post_ad bc ad decade century
    counted counting_alone hundreds week_label fiscal_word year_word recently year_on_year weekends weekdays
    seasons length post_week
""".split()
"""Every time holds a number that looks like a date, or a word with one of these roles."""
_LIKE_A_DATE = r"""[0-9] (?<![0-9][0-9]) (?:
      [0-9]{3}                                                          # 1994
    | [0-9]? (?:[/-][0-9] | \.\ ?[0-9]+\. | \ [0-9][0-9]?\ [0-9]{2} | ['-]?%s\b)  # 3/4, 3.4., 3 4 21, 3rd
    | (?<=[a-z]\ [0-9]) [0-9]{2} (?![.,][0-9])                          # in 476
    | (?<='[0-9]) [0-9]                                                 # '98
)"""
_MARKS = frozenset("year_mark month_mark day_mark unit post_decade post_week".split())

# `re` does not count the vowel signs of Arabic and of India's scripts as letters.
_WORD = r"[a-z]++(?![^\x00-\x7f])|(?:[^\W\d_]|[\u064b-\u065f\u0900-\u0963\u0970-\u0dff])++"
_PUNCTUATION = r"\n *\n|\.\.(?<!\.\.\.)(?!\.)|-[->]|.|\n"
_GAP = r"([ '-]{0,2}\n? ?)"
_SPACED_REACH, _UNSPACED_REACH = 60, 12
_SHORTEST_WRAPPED_LINE = 45


class _Entry(NamedTuple):
    code: str
    roles: Roles
    goes_on: bool
    """Whether a longer phrase starts with it."""


_NO_ENTRY = _Entry(UNKNOWN, {}, False)


class Lexer:
    """Finds where a time may be in one language's text, and splits the words there into tokens.

    Text is first cut into atoms: numbers, punctuation, and words, or single characters where a script has no
    spaces. A token is the longest row of atoms that the vocabulary holds.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self._slips = vocabulary, misspellings(vocabulary.code)
        self.codes: dict[frozenset[str], str] = {frozenset(): UNKNOWN}
        for roles in (*map(roles_of_number, SAMPLES.split()), *vocabulary.stems.values()):
            self._code(roles)
        word = _WORD if vocabulary.has_spaces else "[a-z]+"
        first = [slip for slip in self._slips if slip[0].isdigit()]  # "2day"
        own = rf"{any_of(first)}\b|" if first else "" if vocabulary.has_spaces else f"[{NUMERALS}]{{2,}}|"
        self._atom = re.compile(f"[ ']*+({word}|{own}(?=[0-9])(?:{DIGITS})|{_PUNCTUATION})").match
        self._further_atom = re.compile(rf"{_GAP}({word}|\d+|.)").match
        self._entries = self._index(re.compile(rf"{word}|\d+|\S"))
        self._number = lru_cache(maxsize=8192)(self._number_entry)
        self._index_triggers()

    def _code(self, roles: Roles) -> str:
        return self.codes.setdefault(frozenset(roles), chr(0x100 + len(self.codes)))

    def _index(self, atom: re.Pattern[str]) -> dict[str, _Entry]:
        """An entry for each phrase, and for each row of atoms that a phrase starts with."""
        words, has_spaces = self.vocabulary.words, self.vocabulary.has_spaces
        longer = (phrase for phrase in words if not (has_spaces and phrase.isalpha()))
        starts = {phrase[: found.end()] for phrase in longer for found in [*atom.finditer(phrase)][:-1]}
        entries = {}
        for phrase in (*words, *starts):
            roles = words.get(phrase, {})
            if phrase[0].isdigit() or phrase[0] in NUMERALS:
                roles = roles_of_number(phrase) | roles
            entries[phrase] = _Entry(self._code(roles), roles, phrase in starts)
        return entries

    def _index_triggers(self) -> None:
        vocabulary = self.vocabulary
        endings = [mark for mark in vocabulary.having("nth_mark", "post_decade") if mark.isalpha()]
        numbers = _LIKE_A_DATE % (any_of(endings) or "(?!)")
        triggers = set(vocabulary.having(*_TRIGGERS))
        if vocabulary.has_spaces:
            self._known = frozenset(_letters(shape_of(" ".join([*vocabulary.words, *self._slips]))).split())
            single = {phrase for phrase in triggers if phrase.isalpha()}
            for words in (_letters(shape_of(phrase)).split() for phrase in sorted(triggers - single)):
                if words and single.isdisjoint(words):
                    single.add(max(words, key=lambda word: (word not in vocabulary.stop_words, len(word))))
            slips = " ".join(slip for slip, word in self._slips.items() if word in single)
            self._trigger_words = frozenset(single.union(_letters(shape_of(slips)).split()))
        else:
            self._known = frozenset("".join(vocabulary.words) + NUMERALS + "abcdefghijklmnopqrstuvwxyz")
            letters = triggers.intersection(self._known)
            numbers += "|" + any_of(word for word in triggers if len(word) == 1 or letters.isdisjoint(word))
            self._trigger_words = frozenset()
        self._find_triggers = re.compile(numbers, re.VERBOSE).finditer

    def triggers(self, folded: str, shape: str) -> tuple[list[int], str]:
        """The offsets at which a time may be, in order, and the text's words with all else blanked."""
        found, letters, position = (
            [match.start() for match in self._find_triggers(folded)],
            _letters(shape),
            0,
        )
        if self._trigger_words:
            for word in filter(self._trigger_words.__contains__, letters.split()):
                position = letters.find(f" {word} ", position) + 1
                found.append(position)
            found.sort()
        return found, letters

    def run_around(self, text: str, folded: str, letters: str, trigger: int, floor: int) -> list[Token]:
        """The run of known tokens that holds `trigger`, between two unknown ones. It starts after `floor`."""
        start = self._last_unknown(folded, letters, trigger, floor)
        tokens: list[Token] = [(start, start, UNKNOWN, {})]
        for token in self.tokens_from(text, folded, start):
            if token[2] != UNKNOWN:
                tokens.append(token)
            elif token[1] <= trigger:
                tokens = [token]
            else:
                tokens.append(token)
                break
        return tokens

    def _last_unknown(self, folded: str, letters: str, trigger: int, floor: int) -> int:
        """The start of the last word before `trigger` that no phrase holds. No token can span that."""
        known = self._known
        if not self.vocabulary.has_spaces and not self.vocabulary.has_particles:
            low = max(trigger - _UNSPACED_REACH, floor)
            unknown = (
                at for at in range(trigger - 1, low, -1) if folded[at] not in known and folded[at].isalpha()
            )
            return next(unknown, low)
        low = trigger - (_SPACED_REACH if self.vocabulary.has_spaces else _UNSPACED_REACH)
        low = floor if low <= floor else max(folded.rfind(" ", floor, low), floor, low - _SPACED_REACH)
        for word in reversed(letters[low:trigger].split()) if self.vocabulary.has_spaces else ():
            if word not in known:
                return max(letters.rfind(f" {word} ", low, trigger + 1) + 1, low)
        return low

    def tokens_from(self, text: str, folded: str, position: int) -> Iterator[Token]:
        """The tokens from an offset on. The last is an unknown one at the text's end."""
        atom, entries, vocabulary = self._atom, self._entries.get, self.vocabulary
        roles: Roles = {}
        while found := atom(folded, position):
            written, (start, end) = found[1], found.span(1)
            is_mark = not vocabulary.has_spaces and start == position and "number" in roles
            if (entry := entries(written)) is None:
                if written == "\n" and (
                    _is_wrapped(text, start) or (vocabulary.has_spaces and _is_open(roles))
                ):
                    position = end
                    continue
                if written in self._slips and is_slip(text, start, end, vocabulary.code):
                    written = self._slips[written]
                    entry = self._entries[written]
                elif vocabulary.stems or not written.isalpha() or not vocabulary.has_spaces:
                    entry = self._number(written)
                else:
                    entry = _NO_ENTRY
            if written == "-" and "digits" in roles and start == position and self._is_ending(folded, end):
                position = end  # Russian "1-й" is English "1st".
                continue
            if entry.goes_on:
                entry, end = self._longest(folded, written, entry, end, is_mark=is_mark)
            if vocabulary.has_particles:
                entry, end = self._in_whole_word(folded, entry, start, end)
            code, roles, _ = entry
            position = end
            yield start, end, code, roles
        yield len(folded), len(folded), UNKNOWN, {}

    def _is_ending(self, folded: str, position: int) -> bool:
        found = self._further_atom(folded, position) if folded[position].isalpha() else None
        roles = self._entries.get(found[2], _NO_ENTRY).roles if found else {}
        return roles.keys() <= {"nth_mark", "post_decade"} and bool(roles)

    def _longest(
        self, folded: str, phrase: str, best: _Entry, end: int, *, is_mark: bool
    ) -> tuple[_Entry, int]:
        """The longest phrase that starts so. After a number a mark wins: 5日报道 has 日, and not 日报."""
        position = end
        while found := self._further_atom(folded, position):
            phrase = f"{phrase} {found[2]}" if found[1] else phrase + found[2]
            if (entry := self._entries.get(phrase)) is None:
                break
            position = found.end()
            loses_mark = is_mark and _MARKS.isdisjoint(entry.roles) and not _MARKS.isdisjoint(best.roles)
            if entry.roles and not loses_mark:
                best, end = entry, position
            if not entry.goes_on:
                break
        return best, end

    def _in_whole_word(self, folded: str, entry: _Entry, start: int, end: int) -> tuple[_Entry, int]:
        """Where particles are joined to words, a syllable that only starts an unknown word is no token."""
        opens_word = not folded[start - 1].isalnum() and end - start == 1
        runs_on = folded[end : end + 1].isalpha() and folded[end] not in self._entries
        if folded[start].isalpha() and (not entry.roles or (opens_word and runs_on)):
            while folded[end].isalpha():
                end += 1
            return _NO_ENTRY, end
        return entry, end

    def _number_entry(self, written: str) -> _Entry:
        """The entry of a number, or of a month's stem with an ending that no table lists."""
        stems = self.vocabulary.stems
        endings = range(1, 2 + min(len(written) // 3, 3)) if stems else ()
        roles = roles_of_number(written) or next(
            (stems[written[:-n]] for n in endings if written[:-n] in stems), {}
        )
        return _Entry(self.codes.get(frozenset(roles), UNKNOWN), roles, False)


def _letters(shape: str) -> str:
    return shape.replace("0", " ")


def _is_open(roles: Roles) -> bool:
    """Whether a line that ends in such a token may well go on, as in a table's narrow cell: "Q1\\n2022"."""
    return bool(roles) and roles.keys().isdisjoint(
        ("digits", "date", "year_month", "day_month", "dot", "colon", "dash")
    )


def _is_wrapped(text: str, position: int) -> bool:
    """Whether the line break at `position` only wraps a sentence."""
    if position == 0 or position + 1 >= len(text):
        return False
    is_long = text.rfind("\n", max(position - _SHORTEST_WRAPPED_LINE, 0), position) < 0
    return is_long or text[position + 1].islower() or text[position - 1] == ","
