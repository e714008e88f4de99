import subprocess
import sys

import pytest

from temps_rag.text.language import detect_language
from temps_rag.times import Conventions

ENGLISH = [
    "Who was the mayor in 1995?",
    "gas bill March vs July",
    "Q3 2021",
    "- La liturgia del desorden (Hiperión, Madrid, 1978)",
    "- Shiroi Yoru (白い夜) (February 17, 2005)",
    "File:Троицкая церковь.jpg|thumb|Holy Trinity Church (1914)",
    "Was it raised in 2019?",
    "Niko will leave a comment.",
    "",
    "| Revenue | 2019 | 2018 |\n| Europe | 1,200 | 1,150 |",
    "Tour de France winner 2019",
    "Rio de Janeiro olympics",
    "São Paulo office lease",
    "van der Waals forces",
    "de facto standard",
    "café receipts June",
    "Smith et al. 2019",
    "Die Hard sequel",
    "Mai Nguyen onboarding",
    "Xi Jinping (习近平) spoke in 2019",
    "She wrote “Le Moyen Âge et ses chansons” in 1996, and it was her last book.",
]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("es", "¿Qué decidimos ayer?"),
        ("es", "que decidimos ayer"),
        ("es", "ventas marzo 2021"),
        ("de", "Wer war 2015 Trainer?"),
        ("de", "Was kostete Strom 2019?"),
        ("de", "- Das Budget wurde 2019 erhöht"),
        ("es", "- El servidor se cayó ayer"),
        ("de", "Im August 2021 kostete der Strom 35 Cent."),
        ("de", "Umsatz Mai 2021"),
        ("de", "WAS HABEN WIR GESTERN BESCHLOSSEN?"),
        ("fr", "Qui e\u0301tait maire en 1995 ?"),
        ("pt", "Quem era o prefeito em 1995?"),
        ("it", "Chi era sindaco nel 1995?"),
        ("nl", "Wie was burgemeester in 1995?"),
        ("zh", "iPhone 15 Pro Max 何时发布"),
        ("ja", "先週の会議"),
        ("ja", "令和3年度予算"),
        ("ru", "отчёт за март 2021"),
        ("uk", "Що було вчора?"),
        ("pl", "Co było wczoraj?"),
        ("id", "Apa yang terjadi kemarin?"),
        ("ko", "어제 뭐 했어?"),
        ("ar", "ماذا حدث أمس؟"),
        ("th", "เมื่อวานเกิดอะไรขึ้น"),
    ],
)
def test_short_texts(language, text):
    assert detect_language(text) == language


def test_english_needs_no_library():
    program = (
        "import sys; from temps_rag.text.language import detect_language\n"
        f"print(set(map(detect_language, {ENGLISH!a})), {{'py3langid', 'babel'}} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "{'en'} set()"


def test_the_choice_can_be_narrowed():
    assert detect_language("Who was the mayor?", ["de"]) == "de"
    assert detect_language("Quem era o prefeito?", ["en", "es"]) == "es"
    assert detect_language("03/04/2021", ["fr", "de"]) == "fr"
    assert detect_language("03/04/2021", ["fr", "en"]) == "en"
    assert detect_language("昨天", ["fr", "de"]) in ("fr", "de")


def test_a_text_that_shows_no_language_takes_the_likely_one():
    assert detect_language("Umsatz 2021", likely="de") == "de"
    assert detect_language("2018年12月", likely="ja") == "ja"
    assert detect_language("What was the revenue?", likely="de") == "en"
    assert detect_language("¿Qué decidimos ayer?", likely="de") == "es"


def test_conventions_take_a_code_or_a_list():
    assert Conventions(language="DE") == Conventions(language=["de"])
    assert Conventions(language=["pt-BR", "ru", "pt_PT"]).codes == ("pt", "ru")
    assert len({Conventions(language=["de", "fr"]), Conventions(language="de, fr")}) == 1


def test_a_region_gives_the_order_of_dates():
    assert [Conventions(language=tag).day_first for tag in ("en-GB", "en_US", "en")] == [True, False, None]
    assert Conventions(language="en-GB", day_first=False).day_first is False


@pytest.mark.parametrize("language", ["xx", "german", ["de", "qq"], "", [3]])
def test_an_unknown_code_lists_what_is_supported(language):
    with pytest.raises(
        ValueError, match=r"unknown language .*Full support: en, es, .*Basic support: .* sv, "
    ):
        Conventions(language=language)
