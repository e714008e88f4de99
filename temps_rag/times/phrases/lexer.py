"""From text to tokens, and patterns over their roles."""

import re
from collections.abc import Callable
from functools import lru_cache

from temps_rag.times.phrases.numbers import DIGITS, NUMERAL, SAMPLES, roles_of_number
from temps_rag.times.phrases.vocabulary import Roles, Vocabulary
from temps_rag.times.word_trees import any_of

UNKNOWN = " "
"""The code of a token that has no role."""

_LETTER = r"(?:[^\W\d_]|[\u064b-\u065f\u0900-\u0963\u0970-\u0dff])"
"""`re` does not count the vowel signs of Arabic and of India's scripts as letters."""
_TRIGGERS = """
    month month_short weekday weekday_in_short named_weekday season holiday quarter quarter_short half unit
    units named named_then part_of now year_mark month_mark day_mark post_bc post_ad decade century counted
    counting_alone hundreds
""".split()
"""Every time holds a number that looks like a date, or a word with one of these roles."""
_SHORTEST_WRAPPED_LINE = 45
_ELEMENT = re.compile(r"(?:(?P<name>\w+):)?(?P<roles>[\w|]+)(?P<repeat>[?*]?)")

Token = tuple[int, int, str, Roles]
"""Start, end, a character that stands for its set of roles, and the roles."""


class Lexer:
    """Finds where a time may be in one language's folded text, and splits the words there into tokens."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._codes: dict[frozenset[str], str] = {frozenset(): UNKNOWN}
        for number in SAMPLES.split():
            self._code(roles_of_number(number))
        self._entries = {}
        for word, roles in vocabulary.words.items():
            if re.fullmatch(f"{NUMERAL}+", word):
                roles = roles_of_number(word) | roles
            self._entries[word] = self._code(roles), roles
        for roles in vocabulary.stems.values():
            self._code(roles)
        self._entry = lru_cache(maxsize=8192)(self._new_entry)

        words = _tree(list(vocabulary.words))
        triggers = _tree(vocabulary.having(*_TRIGGERS))
        if vocabulary.has_spaces:
            ends = "" if vocabulary.has_particles else f"(?:(?!{_LETTER})|(?<!{_LETTER}))"
            token = rf"{words}{ends}(?:(?!\d)|(?<!\d))|{DIGITS}|{_LETTER}+"
            triggers = rf"(?<![^\W\d_]){triggers}{ends}|\d0(?:er|s)"
        else:
            ends = r"(?:(?![a-z])|(?<![a-z]))(?:(?!\d)|(?<!\d))"
            # After a number, 日 is the day even where it could start a longer word, as in 5日报道.
            marks = _tree(vocabulary.having("year_mark", "month_mark", "day_mark", "unit", "post_decade"))
            token = rf"{NUMERAL}{{2,}}|(?<=\d|{NUMERAL}){marks}|{words}{ends}|{DIGITS}|[a-z]+"
        self._tokens = re.compile(rf" *+({token}|\n *\n|.|\n)").finditer
        self.find_trigger = re.compile(rf"\d(?:\d\d\d|[./-]\d| \d\d? \d\d)|{triggers}").search
        self._reach = 48 if vocabulary.has_spaces else 10
        # Without spaces, a letter that no word holds is an unknown token, whatever stands beside it.
        letters = re.escape("".join(sorted(set("".join(vocabulary.words)))))
        self._to_last_unknown = re.compile(rf"(?s:.*)(?=[^\W\d_a-z{letters}])(?!{NUMERAL})").match

    def _code(self, roles: Roles) -> str:
        return self._codes.setdefault(frozenset(roles), chr(0x100 + len(self._codes)))

    def _new_entry(self, written: str) -> tuple[str, Roles]:
        if known := self._entries.get(" ".join(written.replace("-", " ").split())):
            return known
        roles: Roles = {}
        if "0" <= written[0] <= "9" or re.fullmatch(f"{NUMERAL}+", written):
            roles = roles_of_number(written)
        elif stems := self.vocabulary.stems:
            endings = range(1, 2 + min(len(written) // 3, 3))
            roles = next((stems[written[:-n]] for n in endings if written[:-n] in stems), roles)
        return self._codes.get(frozenset(roles), UNKNOWN), roles

    def tokens_around(self, folded: str, text: str, trigger: int, floor: int) -> list[Token]:
        """The run of known tokens that holds `trigger`, between two unknown ones. It starts after `floor`."""
        start = trigger - self._reach
        if start <= floor:
            start = floor
        elif self.vocabulary.has_spaces:
            start = max(folded.rfind(" ", floor, start), floor, start - self._reach)
        if not self.vocabulary.has_spaces and (known := self._to_last_unknown(folded, start, trigger)):
            start = known.end()
        tokens: list[Token] = [(start, start, UNKNOWN, {})]
        entries, entry = self._entries.get, self._entry
        for match in self._tokens(folded, start):
            written = match[1]
            code, roles = entries(written) or entry(written)
            token = (*match.span(1), code, roles)
            if code != UNKNOWN:
                tokens.append(token)
            elif written == "\n" and _is_wrapped(text, token[0]):
                continue
            elif token[1] <= trigger:
                tokens = [token]
            else:
                return [*tokens, token]
        return [*tokens, (len(folded), len(folded), UNKNOWN, {})]

    def codes_of(self, roles: str) -> str:
        """The codes of the tokens that have any of `roles`, which are written "a|b"."""
        wanted = set(roles.split("|"))
        return "".join(code for own, code in self._codes.items() if not wanted.isdisjoint(own))

    def compile(self, pattern: str) -> tuple[Callable[[str, int], re.Match[str] | None], set[str]]:
        """A pattern's `match` over a string of codes, and the codes that it can start with.

        A pattern is a row of elements such as `day`, `month|month_short`, `of?`, `the*` and `n:count|few`.
        Each is a group, named as it says or else for its first role.
        """
        source, starts, is_open, names = "", set(), True, set()
        for element in _ELEMENT.finditer(pattern):
            codes, name = self.codes_of(element["roles"]), element["name"] or element["roles"].split("|")[0]
            if is_open:
                starts |= set(codes)
                is_open = bool(element["repeat"])
            if not codes and not element["repeat"]:
                return re.compile("(?!)").match, set()
            body = f"[{codes or '.'}]" + element["repeat"].replace("*", "{0,3}")
            source += body if name in names else f"(?P<{name}>{body})"
            names.add(name)
        return re.compile(source).match, starts


def _tree(words: list[str]) -> str:
    return any_of(words).replace("\\ ", r"[ \n-]{1,2}") if words else "(?!)"


def _is_wrapped(text: str, position: int) -> bool:
    """Whether the line break at `position` only wraps a sentence."""
    if position == 0 or position + 1 >= len(text):
        return False
    is_long = text.rfind("\n", max(position - _SHORTEST_WRAPPED_LINE, 0), position) < 0
    return is_long or text[position + 1].islower()
