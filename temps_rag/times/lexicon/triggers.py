"""Where a time may be. Most text holds none, so it is searched for triggers before any of it is split up."""

import re

from temps_rag.times.lexicon.numbers import NUMERALS
from temps_rag.times.lexicon.spelling import shape_of
from temps_rag.times.lexicon.vocabulary import Vocabulary
from temps_rag.times.word_trees import any_of

_ROLES = """
    month month_short weekday weekday_in_short named_weekday weekdays weekends season seasons holiday
    quarter quarter_short half unit units length named named_then part_of now recently year_on_year
    year_mark month_mark day_mark year_word fiscal_word week_label post_week bc ad post_bc post_ad
    decade century hundreds counted counting_alone
""".split()
"""Every time holds a word with one of these roles, or a number that looks like a date."""
_LIKE_A_DATE = r"""0 (?<!00) (?:
      (000) (?!0) (?:(?<![/\#]0000) | (?=[-/.]0|[-qh]))      # 1994, unless it ends a link
    | 0{7} (?!0)                                            # 19940304
    | (?<!0\.0) 0? (?:[/-]0 | \.\ ?00?\.(?!0(?!0)))         # 3/4 and 3.4., but not version 1.3.4
    | 0? (?:\ 00?\ 00 | ['-]?%s\b)                          # 3 4 21, 3rd
    | 00 (?:\.00?\.0 | /00?/0 | s\b)                        # 114.3.20, 870s
    | (?<=[a-z]\ 0) (00) (?![.,]?0)                         # in 476
    | (?<='0) 0                                             # '98
)"""
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_SPACED_REACH, _UNSPACED_REACH, _LONGEST_PHRASE = 60, 12, 30


class Triggers:
    """One language's triggers, and the way back from one to where its expression may start."""

    def __init__(self, vocabulary: Vocabulary, slips: dict[str, str]) -> None:
        self._has_spaces, self._has_particles = vocabulary.has_spaces, vocabulary.has_particles
        endings = [mark for mark in vocabulary.having("nth_mark", "post_decade") if mark.isalpha()]
        pattern, phrases = _LIKE_A_DATE % (any_of(endings) or "(?!)"), set(vocabulary.having(*_ROLES))
        self._cues = frozenset(vocabulary.having("at", "since", "until", "before", "after", "between"))
        self._phrases: dict[str, list[str]] = {}
        """By each trigger word, the shapes of the phrases that it must be part of; none if it is enough."""
        if vocabulary.has_spaces:
            self._known = frozenset(_words(" ".join([*vocabulary.words, *slips])))
            alone = {phrase for phrase in phrases if phrase.isalpha()}
            alone.update(_words(" ".join(slip for slip, word in slips.items() if word in alone)))
            for phrase in phrases - alone:
                if (words := _words(phrase)) and alone.isdisjoint(words):
                    rarest = max(words, key=lambda word: (word not in vocabulary.stop_words, len(word)))
                    self._phrases.setdefault(rarest, []).append(shape_of(phrase))
            self._words = frozenset(alone.union(self._phrases))
        else:
            self._known = frozenset("".join(vocabulary.words) + NUMERALS + "abcdefghijklmnopqrstuvwxyz")
            letters = phrases & self._known
            needed = (phrase for phrase in phrases if phrase in letters or letters.isdisjoint(phrase))
            pattern += "|" + any_of(map(_with_zeros, needed))
        self._find = re.compile(pattern, re.VERBOSE).finditer

    def find(self, folded: str, shape: str) -> tuple[list[int], str]:
        """The offsets of the triggers in order, and the text with all but its letters blanked."""
        found, letters = [], shape.replace("0", " ")
        for match in self._find(_with_zeros(folded)):
            at = match.start()
            is_no_year = match.lastindex == 1 and not "10" <= folded[at : at + 2] <= "21"
            is_count = (
                match.lastindex == 2 and letters[letters.rfind(" ", 0, at - 1) + 1 : at - 1] not in self._cues
            )
            if not (is_no_year or is_count):
                found.append(at)
        at = 0
        if self._has_spaces:
            for word in filter(self._words.__contains__, letters.split()):
                at = letters.find(word, at + 1)  # With spaces round it, the search would be much slower.
                while letters[at - 1] != " " or letters[at + len(word)] != " ":
                    at = letters.find(word, at + 1)
                if word in self._phrases:
                    near = shape[max(at - _LONGEST_PHRASE, 0) : at + _LONGEST_PHRASE]
                    if not any(map(near.__contains__, self._phrases[word])):
                        continue
                found.append(at)
            found.sort()
        return found, letters

    def last_unknown(self, folded: str, letters: str, trigger: int, floor: int) -> tuple[int, int]:
        """The span of the last word before `trigger` that no phrase holds, so that no token can cross it.

        It is empty, and at `floor` or later, if there is no such word within reach.
        """
        known, low = self._known, trigger - (_SPACED_REACH if self._has_spaces else _UNSPACED_REACH)
        if low <= floor:
            low = floor
        elif self._has_spaces or self._has_particles:
            low = max(folded.rfind(" ", low - _SPACED_REACH if low > _SPACED_REACH else 0, low), floor)
            low = max(low, trigger - 2 * _SPACED_REACH)
        if self._has_spaces:
            for word in reversed(letters[low:trigger].split()):
                if word not in known and (at := letters.rfind(f" {word} ", low, trigger + 1)) >= 0:
                    return at + 1, at + 1 + len(word)
        elif not self._has_particles:
            for at in range(trigger - 1, low, -1):
                if folded[at] not in known and folded[at].isalpha():
                    return at, at + 1
        return low, low


def _with_zeros(folded: str) -> str:
    """Every digit as 0, since `re` finds one given character much faster than any of ten."""
    return folded.encode(errors="replace").translate(_ZEROS).decode()


def _words(folded: str) -> list[str]:
    return shape_of(folded).replace("0", " ").split()
