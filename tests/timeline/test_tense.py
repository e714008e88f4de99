"""Reports of events and statements that hold on, in every fully supported language."""

import pytest

from temps_rag.timeline.passage import BEGINNING, COLUMNS, END, STATE, read_times
from temps_rag.timeline.tense import is_event
from temps_rag.times import Conventions

EVENTS = {
    "en": """The pump failed.; I bought a sofa.; The trustees voted to sell the annexe.
        Fixed a leak in the roof.
        Booking was down for two days, so we gave refunds.; The pump failed and is being repaired.
        Delivery review: we agreed on the budget.; I've just finished the report.; At 9 am the lift broke.""",
    "de": """Die Pumpe fiel aus.; Ich habe ein Sofa gekauft.; Die Pumpe ist ausgefallen.
        Das Dach wurde repariert.""",
    "es": "La bomba falló.; Compré un sofá.; Hemos vendido el anexo.; Los socios votaron a favor.",
    "fr": "La pompe est tombée en panne.; J'ai acheté un canapé.; Le conseil s’est réuni.",
    "it": "La pompa si è rotta.; Ho comprato un divano.; Il consiglio votò la vendita.",
    "nl": "De pomp viel uit.; Ik heb een bank gekocht.; Het dak werd gerepareerd.",
    "pt": "A bomba falhou.; Comprei um sofá.; Os sócios votaram a venda.",
    "ru": "Насос сломался.; Я купил диван.; Ремонт стоил 900 рублей.",
    "zh": "水泵坏了。; 我买了一张沙发。; 机房发生故障。",
    "ja": "ポンプが故障した。; ソファを買いました。",
    "ko": "펌프가 고장났다.; 소파를 샀습니다.",
}
STATES = {
    "en": """Fee: 30; The fee remains 30.; The updated fee is 25.; Updated fee: 25; | Supplier | Goods |
        Kim became chair.; We switched to Postgres.; Kim was appointed treasurer.
        The bank raised the rate to 4%.
        Items purchased online are refundable.; Dogs are not allowed.
        If you were charged twice, write to us.; Services provided by Weftly
        United Mills
        The Board decided to leave the cash rate at 1.5 per cent.; Sparkline cleans the offices for us.
        If you paid by card, we will refund you. You must ask in writing. Fees may apply.""",
    "de": """Die Gebühr beträgt 30 Euro.; Miete: 900; Brandt wurde Bürgermeister.
        Die Gebühr wurde auf 35 erhöht.""",
    "es": """La tarifa es de 30 euros.; Café: 2 euros; La tarifa subió a 35 euros.
        Ana fue nombrada directora.""",
    "fr": """Le tarif est de 30 euros.; Forfait : 30; Le tarif est passé à 35 euros.
        Les chiens sont interdits.""",
    "it": "La tariffa è di 30 euro.; Anna è diventata direttrice.; I cani sono vietati.",
    "nl": "Het tarief bedraagt 30 euro.; Anna werd directeur.; Honden zijn niet toegestaan.",
    "pt": "A tarifa é de 30 euros.; Museu: 5 euros; A tarifa subiu para 35 euros.",
    "ru": "Тариф составляет 30 рублей.; Правила отдела; Анна стала директором.; Банк повысил ставку до 4%.",
    "zh": "费用是30元。; 费用：30元; 费用上调到了35元。; 为了安全，必须戴头盔。",
    "ja": "料金は30円です。; 料金：30円; 料金を35円に変更しました。",
    "ko": "요금은 30원입니다.; 요금: 30원; 요금을 35원으로 인상했다.",
    "pl": "Pompa się zepsuła.",
}


def cases(texts):
    return [(code, text.strip()) for code in texts for text in texts[code].replace("\n", ";").split(";")]


@pytest.mark.parametrize(("language", "text"), cases(EVENTS))
def test_a_report_of_an_event(language, text):
    assert is_event(text, language)


@pytest.mark.parametrize(("language", "text"), cases(STATES))
def test_anything_else_is_no_event(language, text):
    assert not is_event(text, language)


@pytest.mark.parametrize(
    ("language", "text", "role"),
    [
        ("en", "She was appointed in 1990.", STATE),
        ("en", "The left-wing paper won in 1990.", 0),
        ("de", "Brandt wurde 1990 Bürgermeister.", STATE),
        ("de", "Die Brücke wurde 1990 zerstört.", 0),
        ("de", "Die Schule wurde 1990 gegründet.", BEGINNING),
        ("es", "Ana fue nombrada directora en 1990.", STATE),
        ("fr", "Elle a quitté le club en 1990.", END),
        ("it", "Divenne sindaco nel 1990.", STATE),
        ("nl", "Hij werd in 1990 burgemeester.", STATE),
        ("pt", "Tornou-se prefeito em 1990.", STATE),
        ("ru", "В 1990 году он стал мэром.", STATE),
        ("zh", "他于1990年出任市长。", STATE),
        ("ja", "1990年に市長を辞任した。", END),
        ("ko", "1990년에 시장으로 취임했다.", STATE),
    ],
)
def test_the_verb_beside_a_time_gives_its_role(language, text, role):
    assert read_times(text, None, Conventions(), language)[:, COLUMNS.index("role")].tolist() == [role]
