"""Each language: languages.txt, each rule's example, and the rows of docs/languages.md."""

import json
import random
import re
import shutil
import subprocess
import sys
import unicodedata
from datetime import date
from pathlib import Path

import pytest
from babel.dates import format_date

from temps_rag import find_times, languages
from temps_rag.times import Conventions, read_date, read_number, scan, support
from temps_rag.times.lexicon.checks import Check
from temps_rag.times.lexicon.tables import vocabulary_of
from temps_rag.times.rules import RULES
from temps_rag.times.scanner import grammar_of

HERE = Path(__file__).parent
DOCS = (HERE.parents[1] / "docs" / "languages.md").read_text(encoding="utf-8")
FORMAT = (Path(languages.__file__).parent / "README.md").read_text(encoding="utf-8")
FULL = ["en", "ru", "ko", "es", "de", "fr", "pt", "it", "nl", "zh", "ja"]


def _cases():
    for line in (HERE / "languages.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            language = line[1:-1]
        elif line and not line.startswith("#"):
            text, days = line.split(" | ")
            yield language, text.replace("\\n", "\n"), days.removesuffix("-")


CASES = list(_cases())
ROWS = re.findall(r"(?m)^\|[^|]+\| (\w\w) \| `(.+)` \| (.+) \|$", DOCS)


@pytest.mark.parametrize(("language", "text", "days"), CASES + [rule.example for rule in RULES] + ROWS)
def test_texts_and_their_days(reads, language, text, days):
    reads(text, days.replace("nothing", ""), language=language)


def test_the_docs_rows_are_found():
    assert len(ROWS) > 15


def test_nearly_all_are_read_alike_when_the_language_is_detected():
    same = [
        find_times(text, "2021-11-09") == find_times(text, "2021-11-09", language=code)
        for code, text, _ in CASES
    ]
    assert sum(same) >= 0.97 * len(same)


def test_the_order_of_day_and_month(reads):
    reads("Se firmó el 03/04/2021.", "2021-04-03")
    reads("Se firmó el 03/04/2021.", "2021-03-04", day_first=False)
    reads("Se firmó el 03/04/2021.", "2021-03-04", language="en")
    reads("Se firmó el 03/04/2021 y el 12/25/2021.", "2021-03-04 2021-12-25")
    reads("It was signed on 03/04/2021.", "2021-03-04", language=["es", "en"])
    reads("03/04/2021", "2021-04-03", language="en-GB")


def test_english_rules_read_no_other_language(reads):
    reads("Llegó ayer, el tres de mayo, 2020.", "2020", language="en")


def test_stored_dates():
    for value in ("3. März 2020", "3 de marzo de 2020", "2020年3月3日", "令和2年3月3日", "3 марта 2020 г."):
        assert read_date(value) == read_date("2020-03-03")
    assert read_date("03.04.2020", Conventions(language="de")) == read_date("2020-04-03")


def test_a_heading_dates_what_follows(reads):
    reads("## 3. März 2020\nGestern fiel der Server aus.", "2020-03-03 2020-03-02")
    reads("# 2020年3月3日\n昨天服务器宕机了。", "2020-03-03 2020-03-02")


def test_fiscal_years(reads):
    reads("im zweiten Quartal des Geschäftsjahres 2021", "2021-01/2021-03", fiscal_start=10)
    reads("2021年度第1四半期", "2021-04/2021-06", language="ja")
    quarters = Conventions(fiscal_start=10, fiscal_quarters=True, language="de")
    assert scan("im 2. Quartal 2021", None, quarters)[0][2:4] == read_date(("2021-01", "2021-03"))


@pytest.mark.parametrize(
    ("text", "words", "days"),
    [
        ("于２０２０年３月４日发布", "２０２０年３月４日", "2020-03-04"),
        ("تم في \u200f٠٤\u200f/٠٣\u200f/٢٠٢٠\u200f هنا", "٠٤\u200f/٠٣\u200f/٢٠٢٠", "2020-03-04"),
        ("Ele\u0301 a e\u0301te\u0301 vu le 4 fe\u0301vrier 2020.", "4 fe\u0301vrier 2020", "2020-02-04"),
        ("Il est ne\u0301 cet e\u0301te\u0301, ici.", "cet e\u0301te\u0301", "2021-06/2021-08"),
        ("Das war am 4. Okto\xadber 2020.", "4. Okto\xadber 2020", "2020-10-04"),
        ("It shipped \u200eon 20\u200e20-03-04.", "20\u200e20-03-04", "2020-03-04"),
        ("İZMİR'DE 4 NİSAN 2020 İÇİN BİR ŞEY", "4 NİSAN 2020", "2020-04-04"),
        ("Llego el 4 de marzo del ano pasado", "4 de marzo del ano pasado", "2020-03-04"),
        ("WAS WAR IM MAERZ 2020?", "MAERZ 2020", "2020-03"),
    ],
)
def test_text_as_people_type_it(reads, text, words, days):
    reads(text, days)
    assert [text[slice(*each.span)] for each in find_times(text, "2021-11-09")] == [words]


def test_decomposed_text_reads_as_composed():
    for language, text, _ in CASES:
        found = {}
        for form in ("NFC", "NFD"):
            times = find_times(unicodedata.normalize(form, text), "2021-11-09", language=language)
            found[form] = [(unicodedata.normalize("NFC", each.text), each.first_day) for each in times]
        assert found["NFC"] == found["NFD"]


@pytest.mark.parametrize("language", ["uk", "pl", "cs", "nb", "el", "tr", "ar", "fa", "hi", "id", "hu", "lt"])
def test_dates_as_cldr_writes_them(reads, language):
    assert support(language) == "basic"
    for width in ("full", "long", "medium"):
        reads(format_date(date(2020, 3, 4), width, language), "2020-03-04", language=language)


@pytest.fixture
def folder_of_languages(tmp_path, monkeypatch):
    """A copy of the package's folder, to add to. With it comes a function that forgets what was read."""

    def forget():
        for cached in (languages.table, languages.codes_with, vocabulary_of, grammar_of):
            cached.cache_clear()

    shutil.copytree(languages._ROOT, tmp_path / "languages")
    monkeypatch.setattr(languages, "_ROOT", tmp_path / "languages")
    yield tmp_path / "languages", forget
    forget()


def test_a_new_language_as_the_docs_add_it(reads, folder_of_languages):
    folder, forget = folder_of_languages
    text = "Hon var ordförande från 1994 till 1998, och är här sedan i förrgår."
    reads(text, "1994 1998 2021-11-07")
    (table,) = re.findall(r"(?s)```toml\n# sv/times.toml\n(.*?)```", FORMAT)
    (folder / "sv" / "times.toml").write_text(table, encoding="utf-8")
    forget()
    assert support("sv") == "full"
    reads(text, "1994/1998 2021-11-07/..")
    reads("Vad hände i slutet av förra året?", "2020-11/2020-12")


def test_the_forms_that_users_reported():
    for line in (HERE / "forms.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        found = [[str(each.first_day), str(each.last_day)] for each in find_times(row["text"], row["anchor"])]
        assert found == row["expected"], row["text"]


CHECKS = [(code, check) for code in FULL for check in languages.table(code, "times").get("check", ())]


@pytest.mark.parametrize(("language", "entry"), CHECKS, ids=[check["example"] for _, check in CHECKS])
def test_each_check_decides_its_example(monkeypatch, language, entry):
    held, holds = [], Check.holds
    monkeypatch.setattr(
        Check, "holds", lambda check, *rest: holds(check, *rest) and not held.append(check._entry)
    )
    find_times(entry["example"], "2021-11-09", language=language)
    assert entry in held


@pytest.mark.parametrize("language", FULL)
def test_checks_and_hooks_name_real_rules(language):
    vocabulary = vocabulary_of(language)
    assert {*vocabulary.checks, *vocabulary.hooks.checks} <= {rule.name for rule in RULES}


@pytest.mark.parametrize(
    ("words", "language", "value"),
    [("Twenty-one", "en", 21), ("half a", "en", 0.5), ("einem", "de", 1), ("fuenf", "de", 5),
     ("十二", "zh", 12), ("трёх", "ru", 3), ("두", "ko", 2), ("12", "pl", 12),
     ("May", "en", None), ("", "en", None)],
)  # fmt: skip
def test_number_words(words, language, value):
    assert read_number(words, language) == value


def test_a_full_language_loads_without_babel():
    program = (
        "import sys; from temps_rag import find_times\n"
        f"for code in {FULL}: find_times('2020-03-04', language=code)\n"
        "assert 'babel' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_no_language_has_no_support():
    assert [support(code) for code in ("en", "de", "xx", "../de")] == ["full", "full", "none", "none"]


@pytest.mark.parametrize("language", FULL)
def test_the_docs_name_every_role_of_the_tables(language):
    tables = languages.table(language, "times")
    assert {*tables, *tables["words"], *tables["patterns"]} - set(re.findall(r"`\[*(\w+)\]*`", FORMAT)) - {
        "words"
    } == set()


NUMBERS = """
    0 00 1 5 13 31 32 99 450 0000 1900 2020 9999 99999 1,5 9.29 3.4. 3/4 2020-03 31.2.2020 1.1.00
    十 三十 〇 九千九百
"""


@pytest.mark.parametrize("language", [*FULL, "pl", "hu"])
def test_no_text_raises_or_gives_spans_out_of_order(language):
    rng = random.Random(0)
    by_role = {}
    for word, roles in vocabulary_of(language).words.items():
        for role in roles:
            by_role.setdefault(role, []).append(word)
    kinds = [*by_role.values(), *[[*NUMBERS.split(), "9" * 5000]] * (len(by_role) // 4)]
    texts = [text for code, text, _ in CASES if code == language]
    gaps = ["", " "] if language in ("zh", "ja") else [" "] * 9 + ["", "\n", "\n\n", "-", "\u200f", "\u0301"]
    for _ in range(1500):
        text = rng.choice(texts)
        for _ in range(rng.randint(1, 4)):
            place = rng.randint(0, len(text))
            words = (rng.choice(gaps) + rng.choice(rng.choice(kinds)) for _ in range(rng.randint(1, 4)))
            text = text[:place] + "".join(words) + rng.choice(gaps) + text[place + rng.randint(0, 6) :]
        conventions = Conventions(fiscal_start=rng.randint(1, 12), fiscal_quarters=rng.random() < 0.3)
        anchor, floor = rng.choice([None, 18940, 18940, -719162, 2932896]), 0
        for mention in scan(text, anchor, conventions, question=rng.random() < 0.3, language=language):
            assert floor <= mention.start < mention.end <= len(text), text
            assert mention.first is None or mention.last is None or mention.first <= mention.last, text
            floor = mention.end
