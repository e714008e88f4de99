"""From folded text to tokens that carry their roles."""

import re
from functools import lru_cache

from temps_rag.times.lexicon.misspellings import is_slip, misspellings
from temps_rag.times.lexicon.numbers import DIGITS, NUMERALS, SAMPLES, roles_of_number
from temps_rag.times.lexicon.triggers import Triggers
from temps_rag.times.lexicon.vocabulary import Roles, Vocabulary
from temps_rag.times.word_trees import any_of

UNKNOWN = " "
"""The code of a token that has no role."""

Token = tuple[int, int, str, Roles]
"""Start, end, a character that stands for its set of roles, and the roles."""
_Entry = tuple[str, Roles, tuple[str, ...]]
"""A phrase's code and roles, and what comes next in the longer phrases that start with it."""

_NO_ENTRY: _Entry = (UNKNOWN, {}, ())
_MARKS = frozenset("year_mark month_mark day_mark unit post_decade post_week".split())
_ENDS_A_LINE = frozenset("digits date year_month day_month dot colon dash".split())
_WORD = r"[a-z]++(?![^\x00-\x7f])|[^\W\d_]++"
_WORD_WITH_SIGNS = r"(?:[^\W\d_]|[\u064b-\u065f\u0900-\u0963\u0970-\u0dff])++"
"""`re` does not count the vowel signs of Arabic and of India's scripts as letters."""
_PUNCTUATION = r"\n *\n|\.\.(?<!\.\.\.)(?!\.)|-[->]|.|\n"
_GAPS = " '-\n"
_SHORTEST_WRAPPED_LINE = 45


class Lexer:
    """Splits the words around a trigger into tokens.

    Text is first cut into atoms: numbers, punctuation, and words, or single characters where a script has no
    spaces. A token is the longest row of atoms that the vocabulary holds.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self._slips = vocabulary, misspellings(vocabulary.code)
        self.triggers = Triggers(vocabulary, self._slips)
        self.codes: dict[frozenset[str], str] = {frozenset(): UNKNOWN}
        for roles in (*map(roles_of_number, SAMPLES.split()), *vocabulary.stems.values()):
            self._code(roles)
        has_signs = any("\u0600" <= month[0] < "\u0e00" for month in vocabulary.having("month"))
        word = "[a-z]+" if not vocabulary.has_spaces else _WORD_WITH_SIGNS if has_signs else _WORD
        numerals = "" if vocabulary.has_spaces else f"[{NUMERALS}]{{2,}}|"
        if shorthand := [slip for slip in self._slips if slip[0].isdigit()]:  # "2day"
            numerals += rf"{any_of(shorthand)}\b|"
        self._atom = re.compile(f"[ ']*+({word}|{numerals}(?=[0-9])(?:{DIGITS})|{_PUNCTUATION})").match
        self._further_atom = re.compile(rf"([ '-]{{0,2}}\n? ?)({word}|\d+|.)").match
        self._entries = self._index(re.compile(rf"{word}|\d+|\S"))
        self._unlisted = lru_cache(maxsize=8192)(self._unlisted_entry)

    def _code(self, roles: Roles) -> str:
        return self.codes.setdefault(frozenset(roles), chr(ord(UNKNOWN) + len(self.codes)))

    def _index(self, atom: re.Pattern[str]) -> dict[str, _Entry]:
        """An entry for each phrase, and for each row of atoms that a phrase starts with."""
        words, has_spaces = self.vocabulary.words, self.vocabulary.has_spaces
        further: dict[str, set[str]] = {}
        for phrase in words:
            for found in () if has_spaces and phrase.isalpha() else atom.finditer(phrase):
                if found.start():
                    further.setdefault(phrase[: found.start()].rstrip(), set()).add(found[0])
        entries = {}
        for phrase in (*words, *further):
            roles = words.get(phrase, {})
            if phrase[0].isdigit() or phrase[0] in NUMERALS:
                roles = roles_of_number(phrase) | roles
            entries[phrase] = self._code(roles), roles, tuple(further.get(phrase, ()))
        return entries

    def run_around(self, text: str, folded: str, letters: str, trigger: int, floor: int) -> list[Token]:
        """The run of known tokens that holds `trigger`, between two unknown ones. It starts after `floor`."""
        start, end = self.triggers.last_unknown(folded, letters, trigger, floor)
        if self.vocabulary.stems:  # A word that no phrase holds may still be a month.
            end = start
        return self.read_on(text, folded, [(start, end, UNKNOWN, {})], trigger)

    def read_on(self, text: str, folded: str, tokens: list[Token], trigger: int = -1) -> list[Token]:
        """`tokens`, with those that follow up to an unknown one. One before `trigger` restarts the run."""
        atom, entry_of, slips, vocabulary = self._atom, self._entries.get, self._slips, self.vocabulary
        is_plain, has_particles = vocabulary.has_spaces and not vocabulary.stems, vocabulary.has_particles
        position, roles = tokens[-1][1], _NO_ENTRY[1]
        while found := atom(folded, position):
            written, (start, end) = found[1], found.span(1)
            if written in "\n-" and self._is_gap(text, folded, start, end, roles):
                position = end
                continue
            if not (entry := entry_of(written)):
                if written in slips and is_slip(text, start, end, vocabulary.code):
                    entry = self._entries[written := slips[written]]
                else:
                    entry = _NO_ENTRY if is_plain and written.isalpha() else self._unlisted(written)
            if entry[2] and folded[end : end + 16].lstrip(_GAPS).startswith(entry[2]):
                is_mark = start == position and "number" in roles and not vocabulary.has_spaces
                entry, end = self._longest(folded, written, entry, end, is_mark=is_mark)
            if has_particles:
                entry, end = self._in_whole_word(folded, entry, start, end)
            position, (code, roles, _) = end, entry
            if roles:
                tokens.append((start, end, code, roles))
            elif end <= trigger:
                tokens = [(start, end, code, roles)]
            else:
                return [*tokens, (start, end, code, roles)]
        return [*tokens, (len(folded), len(folded), UNKNOWN, {})]

    def _is_gap(self, text: str, folded: str, start: int, end: int, before: Roles) -> bool:
        """Whether it is a line break that only wraps a sentence, or the hyphen of Russian's "1-й"."""
        if (
            folded[start] == "-"
            and "digits" in before
            and folded[end].isalpha()
            and folded[start - 1].isdigit()
        ):
            ending = self._further_atom(folded, end)
            roles = self._entries.get(ending[2], _NO_ENTRY)[1] if ending else {}
            return bool(roles) and roles.keys() <= {"nth_mark", "post_decade"}
        if folded[start] != "\n" or start == 0 or end == len(text):
            return False
        if self.vocabulary.has_spaces and before and _ENDS_A_LINE.isdisjoint(before):
            return True  # As in a table's narrow cell: "Q1\n2022".
        return text[end].islower() or text.rfind("\n", max(start - _SHORTEST_WRAPPED_LINE, 0), start) < 0

    def _longest(
        self, folded: str, phrase: str, best: _Entry, end: int, *, is_mark: bool
    ) -> tuple[_Entry, int]:
        """The longest phrase that starts so. After a number a mark wins: 5日报道 has 日, and not 日报."""
        position = end
        while found := self._further_atom(folded, position):
            phrase = f"{phrase} {found[2]}" if found[1] else phrase + found[2]
            if (entry := self._entries.get(phrase)) is None:
                break
            position, (_, roles, further) = found.end(), entry
            if roles and not (is_mark and _MARKS.isdisjoint(roles) and not _MARKS.isdisjoint(best[1])):
                best, end = entry, position
            if not further:
                break
        return best, end

    def _in_whole_word(self, folded: str, entry: _Entry, start: int, end: int) -> tuple[_Entry, int]:
        """Where particles are joined to words, a syllable that only starts an unknown word is no token."""
        opens_word = not folded[start - 1].isalnum() and end - start == 1
        runs_on = folded[end : end + 1].isalpha() and folded[end] not in self._entries
        if folded[start].isalpha() and (not entry[1] or (opens_word and runs_on)):
            while folded[end].isalpha():
                end += 1
            return _NO_ENTRY, end
        return entry, end

    def _unlisted_entry(self, written: str) -> _Entry:
        """The entry of a number, or of a month's stem with an ending that no table lists."""
        stems = self.vocabulary.stems
        endings = range(1, 2 + min(len(written) // 3, 3)) if stems else ()
        inflected = (stems[written[:-n]] for n in endings if written[:-n] in stems)
        roles = roles_of_number(written) or next(inflected, {})
        code = self.codes.get(frozenset(roles), UNKNOWN)
        return _NO_ENTRY if code == UNKNOWN else (code, roles, ())
