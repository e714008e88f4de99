"""Reading a question takes work in proportion to its length, whatever it repeats."""

import sys

import pytest

from temps_rag import TemporalRanker


class CountingText(str):
    """Counts the characters that are sliced out of it, which no count of lines would show."""

    copied = 0

    def __getitem__(self, key):
        part = super().__getitem__(key)
        self.copied += len(part)
        return part


def work(ranker, question):
    """The lines of Python that parsing runs, and the characters that it copies."""
    text, lines = CountingText(question), 0

    def trace(frame, event, argument):
        nonlocal lines
        lines += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        ranker.parse(text, now="2021-11-09")
    finally:
        sys.settrace(before)
    return lines, text.copied


@pytest.mark.parametrize(
    "words",
    [
        "前",
        "后",
        "年",
        "春",
        "现在",
        "最新",
        "以来",
        "の前に",
        "vor der ",
        "antes de la ",
        "before ",
        "May ",
        "2020-",
        "3달 ",
    ],
)
def test_twice_the_question_is_twice_the_work(words):
    ranker = TemporalRanker(scorer="calendar")
    ranker.parse(words * 20 + "?")  # Loads the language.
    short, long = (work(ranker, words * (length // len(words)) + "?") for length in (1200, 2400))
    assert long[0] <= 2.5 * short[0]
    assert long[1] <= 2.5 * short[1] + 2000  # Detection samples up to 2,000.


@pytest.mark.parametrize(
    "words", ["第1周", "1月", "year ended ", "Friday (", "early ", "May, ", "two days before "]
)
def test_repeated_words_take_a_bounded_work_each(words):
    ranker = TemporalRanker(scorer="calendar")
    ranker.parse(words * 3 + "?")
    short, long = (work(ranker, words * count + "?")[0] for count in (20, 60))
    assert long <= 4 * short
    assert long <= 60 * 20_000
