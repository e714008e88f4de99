"""No text makes the grammar raise, or gives spans and days out of order."""

import gzip
import json
import os
import random
import re
from pathlib import Path

import pytest

from temps_rag.times import Conventions, scan

WHOLE = bool(os.environ.get("TEMPS_RAG_READ_ALL"))
"""Set it to read every shared text and fifty times as many splices, which takes some minutes."""

HERE = Path(__file__).parent
FILES = (HERE / "test_grammar.py", HERE / "test_readings.py", HERE.parents[1] / "docs" / "dates.md")
SOURCES = "\n".join(path.read_text(encoding="utf-8") for path in FILES)
PHRASES = [
    line.split()
    for line in re.findall(r"(?m)(?:^(?=.* (?:\||=>))|`)([^|`=\n]+)", SOURCES.replace("¶", " "))
    if line.split()
]
NUMBERS = "0 00 1 9.29 0.5 1,200 1,2 31 32 99 000 0000 9999 2020 1900 00000 123456789 0th 99th '99 ½ ² ٣ 1e9"
NUMBERS = [*NUMBERS.split(), "9" * 400, "1." + "9" * 400, "1" + ",000" * 1500, "half a", "a few", "a dozen"]
GAPS = [" "] * 12 + [
    "",
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\t",
    ", ",
    ". ",
    "-",
    "/",
    ".",
    ",",
    " | ",
    "'",
    "\u00a0",
]
ANCHORS = [None, 18940, 18940, 11016, -719162, 2932896]


def check(text, anchor, conventions, question):
    floor = 0
    for mention in scan(text, anchor, conventions, question=question):
        assert floor <= mention.start < mention.end <= len(text), text
        assert (mention.first, mention.last) != (None, None), text
        assert mention.first is None or mention.last is None or mention.first <= mention.last, text
        assert all(abs(day or 0) < 2**31 for day in (mention.first, mention.last)), text
        floor = mention.end


def splice(rng):
    """Pieces of real time phrases, with odd numbers for some words and odd gaps between them."""
    words = []
    for phrase in rng.choices(PHRASES, k=rng.randint(1, 4)):
        start = rng.choice([0, rng.randrange(len(phrase))])
        words += phrase[start : start + rng.randint(1, 8)]
    words = [rng.choice(NUMBERS) if rng.random() < 0.12 else word for word in words]
    text = "".join(rng.choice(GAPS) + word for word in words)[rng.randint(0, 1) :]
    return rng.choice([str, str, str.lower, str.upper, str.title])(text)


@pytest.mark.parametrize("seed", range(50 if WHOLE else 1))
def test_spliced_numbers_line_breaks_and_time_words(seed):
    assert len(PHRASES) > 100
    rng = random.Random(seed)
    for _ in range(10_000):
        conventions = Conventions(
            day_first=rng.random() < 0.5, fiscal_start=rng.randint(1, 12), fiscal_quarters=rng.random() < 0.3
        )
        check(splice(rng), rng.choice(ANCHORS), conventions, rng.random() < 0.3)


@pytest.mark.parametrize("number", NUMBERS, ids=lambda number: number[:9])
def test_an_odd_number_in_each_place_of_each_phrase(number):
    for words in PHRASES:
        for place in range(len(words)):
            check(" ".join([*words[:place], number, *words[place + 1 :]]), 18940, Conventions(), False)


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)


def texts_of(path):
    """Every string of a data file, or in a quick run an even sample of them."""
    if path.suffix == ".pdf":
        pages = pytest.importorskip("pypdf").PdfReader(path).pages
        return [page.extract_text() for page in (pages if WHOLE else pages[3:4])]
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        if ".jsonl" in path.suffixes:
            lines = file.readlines()
            texts = [*strings([json.loads(line) for line in lines[:: 1 if WHOLE else len(lines) // 60 + 1]])]
        else:
            texts = [*strings(json.load(file))] if path.suffix == ".json" else [file.read()]
    return texts if WHOLE else texts[:: len(texts) // 600 + 1]


def test_the_shared_texts(shared_data):
    paths = [path for path in sorted(shared_data.rglob("*.*")) if path.is_file()]
    assert paths
    for path in paths:
        for text in dict.fromkeys(texts_of(path)):
            check(text, 18940, Conventions(), len(text) < 300)
            if WHOLE:
                check(text, None, Conventions(), False)
