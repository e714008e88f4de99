"""A passage's own date, where its text quotes a mail, stamps its lines or says how long it holds."""

import logging
import random
import re
from math import isnan

import numpy as np
import pytest

from temps_rag import TemporalRanker
from temps_rag.adapters.dated_text import with_dates
from temps_rag.documents import as_candidates
from temps_rag.documents.chunks import Chunk
from temps_rag.documents.outline import outline
from temps_rag.documents.stamping import stamp_all
from temps_rag.scoring.candidate import Candidate
from temps_rag.scoring.pool import read_pool
from temps_rag.timeline.passage import COLUMNS, date_row
from temps_rag.times import Conventions, find_dates, read_date
from temps_rag.warn import WarnOnce

NOW = "2026-09-17T12:00+00:00"


def iso(days):
    return "/".join(dict.fromkeys(".." if day is None else str(np.datetime64(int(day), "D")) for day in days))


def pool(query, candidates):
    return read_pool(TemporalRanker().parse(query, now=NOW), candidates, Conventions())


def read(text, date=None, query="What is the latest on the roof?"):
    return pool(query, [Candidate(text, date)])[0]


def dates(passage):
    return [iso(days) for days in passage.dates]


def named(passage):
    return [iso(row[:2]) for row in passage.rows]


def stamped(texts, date=None):
    metadata = {"source": "a.txt", "date": date}
    stamps = stamp_all([Chunk(text, metadata) for text in texts], None, Conventions(), WarnOnce("temps_rag"))
    return as_candidates(
        texts, [metadata | stamp for stamp in stamps], None, Conventions(), WarnOnce("temps_rag")
    )


QUOTES = [
    "On Tue, 3 Mar 2026 at 09:12, Otto <otto@example.com> wrote:\n> {}",
    "On Tue, Mar 3, 2026 at 9:12\u202fAM Otto Berg <\notto@example.com> wrote:\n\n> {}\n>\n> Otto",
    "On 3 March 2026, May wrote:\r\n> {}\r\n",
    "> On Mar 3, 2026, at 9:12 AM, Otto wrote:\n>\n> {}",
    "On 3 March 2026 at 09:12, Otto wrote:\n{}",
    "2026-03-03 9:12 GMT+01:00 Otto <otto@example.com>:\n> {}",
    "-----Original Message-----\nFrom: Otto\nSent: Tuesday, March 3, 2026 9:12 AM\nSubject: Leak\n\n{}",
    "---------- Forwarded message ---------\nFrom: Otto\nDate: Tue, 3 Mar 2026 at 09:12\nTo: Kim\n\n{}",
    "Begin forwarded message:\n\n> From: Otto\n> Date: 3 March 2026 at 09:12:00 GMT\n>\n> {}",
    "**From:** Otto\n**Sent:** 03 March 2026 09:12\n**Subject:** Leak\n\n{}",
    "Von: Otto\nGesendet: Dienstag, 3. März 2026 09:12\nBetreff: Leck\n\n{}",
    "Am 03.03.2026 um 09:12 schrieb Otto:\n> {}",
    "Le mar. 3 mars 2026 à 09:12, Otto a écrit :\n> {}",
    "El mar, 3 mar 2026 a las 9:12, Otto escribió:\n> {}",
    "Em ter., 3 de mar. de 2026 às 09:12, Otto escreveu:\n> {}",
    "Il giorno mar 3 mar 2026 alle ore 09:12 Otto ha scritto:\n> {}",
    "Op di 3 mrt 2026 om 09:12 schreef Otto:\n> {}",
    "вт, 3 мар. 2026 г. в 09:12, Otto <otto@example.com>:\n> {}",
    "Otto 于2026年3月3日周二 上午9:12写道：\n> {}",
    "2026年3月3日(火) 9:12 Otto <otto@example.com>:\n> {}",
    "2026년 3월 3일 (화) 오전 9:12, Otto님이 작성:\n> {}",
]


@pytest.mark.parametrize("quote", QUOTES)
def test_a_quote_has_its_own_date_and_the_reply_keeps_its_own(quote):
    text = "Thanks, the gate is fixed as of today.\n\n" + quote.format("The roof leaked yesterday.")
    for candidate in (Candidate(text, "2026-09-10"), *stamped([text], "2026-09-10")):
        (roof,), (gate,) = (
            pool(f"What is the latest on the {each}?", [candidate]) for each in ("roof", "gate")
        )
        assert (dates(roof), dates(gate)) == (["2026-03-03"], ["2026-09-10"])
        assert named(roof) == ["2026-09-10", "2026-03-02"]
        assert isnan(roof.clock) and roof.is_event and not gate.is_event
        assert candidate.sections == ()


@pytest.mark.parametrize(("sent", "quoted"), [("2025-08-13", "2025-08-12"), ("2025-12-09", "2025-12-08")])
def test_the_replys_date_settles_the_order_of_its_quotes(sent, quoted):
    text = "Thanks.\n\nOn 12/08/2025 Otto wrote:\n> The roof leaks."
    assert dates(read(text, sent)) == [quoted]
    assert [dates(each) for each in pool("What is the latest?", stamped([text], sent))] == [[sent]]


def test_nested_quotes_and_answers_between_them():
    text = (
        "On 5 March 2026, Kim wrote:\n> The gate sticks.\n>\n> On 3 March 2026, Otto wrote:\n"
        "> > The roof leaks.\n\nThe hinge is ordered.\n\n> The lamp too.\n\nThe bulb is here."
    )
    wanted = {"gate": "03-05", "roof": "03-03", "hinge": "03-09", "lamp": "03-05", "bulb": "03-09"}
    for word, day in wanted.items():
        assert dates(read(text, "2026-03-09", f"What is the latest on the {word}?")) == [f"2026-{day}"]


def test_a_reply_with_a_new_figure_is_the_latest_word():
    text = "The roof is now 9,400.\n\nOn 2 June 2026, Otto wrote:\n> Our quote for the slate roof is 8,000."
    assert dates(read(text, "2026-09-10", "What is the latest quote for the slate roof?")) == ["2026-09-10"]


def test_a_chunk_cut_from_the_middle_of_a_quote_has_the_quotes_date():
    texts = [
        "Thanks.\n\nOn 3 March 2026, Otto wrote:\n> Hello.",
        "> The roof leaked yesterday.",
        "Bye for now.",
    ]
    passages = pool("What is the latest on the roof?", stamped(texts, "2026-09-10"))
    assert [dates(each) for each in passages] == [["2026-09-10"], ["2026-03-03"], ["2026-09-10"]]
    assert named(passages[1]) == ["2026-03-02"]


@pytest.mark.parametrize(
    "text",
    [
        "Thanks.\n\nOtto wrote:\n> The roof leaks.",
        "> The roof leaks.",
        "On 31/02/2026 Otto wrote:\n> The roof leaks.",
        "On 4 March 1861, Lincoln wrote:\nThe roof leaks.",
        "From: Otto\nDate: soon\n\nThe roof leaks.",
    ],
)
def test_a_quote_with_no_date_is_plain_text(text):
    assert dates(read(text, "2026-09-10")) == ["2026-09-10"]


@pytest.mark.parametrize(
    "line",
    [
        "[21/08/2026, 3:34 PM] Kim: {}",
        "\u200e[21.08.26, 15:34:00] Kim: {}",
        "8/21/26, 3:34\u202fPM - Kim: {}",
        "21/8/26, 3:34 p. m. - Kim: {}",
        "[21/08/2026,\xa03:34\xa0PM]\xa0Kim: {}",
        "[3:34 PM, 21/08/2026] Kim: {}",
        "[21-Aug-26 03:34 PM] kim\n{}",
        "[Aug 21, 2026, 3:34 PM] Kim: {}",
        "2026-08-21 15:34 <kim> {}",
        "2026-08-21T15:34:00Z Kim: {}",
        "Kim, [21.08.2026 15:34]\n{}",
        "Kim — 21/08/2026 3:34 PM\n{}",
        "[2026/8/21 下午3:34:00] Kim: {}",
        "2026년 8월 21일 오후 3:34, Kim : {}",
    ],
)
def test_a_chat_stamp_dates_its_line_to_the_minute_and_anchors_its_words(line):
    text = line.format("the roof man comes tomorrow")
    for candidate in (Candidate(text), Candidate(text, "2026-09-15"), *stamped([text], "2026-09-15")):
        (passage,) = pool("What is the latest on the roof?", [candidate])
        assert (dates(passage), named(passage)) == (["2026-08-21"], ["2026-08-22"])
        assert passage.clock * 24 * 60 == pytest.approx(15 * 60 + 34)


def test_a_run_of_chat_lines_is_placed_by_those_on_the_topic():
    text = "[01/08/2026, 09:00] Kim: the roof leaks\n[02/08/2026, 12:00] Lee: lunch?\n\nor tea"
    roof, tea = (read(text, query=f"What is the latest on {each}?") for each in ("the roof", "tea"))
    assert (dates(roof), roof.clock, dates(tea), tea.clock) == (["2026-08-01"], 0.375, ["2026-08-02"], 0.5)
    assert sorted(dates(read(text, query="What happened last month?"))) == ["2026-08-01", "2026-08-02"]


def test_other_lines_settle_the_order_of_a_chat_stamp():
    lines = ["[03/08/2026, 09:00] Kim: the roof leaks", "[21/08/2026, 09:00] Kim: fixed"]
    for candidates in (list(map(Candidate, lines)), stamped(lines)):
        assert dates(pool("What is the latest on the roof?", candidates)[0]) == ["2026-08-03"]


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("Roof policy, revision C. Effective date: 2026-11-01. Staff may go up.", "2026-11-01"),
        ("# Roof policy\n\n| **Effective** | 1 November 2026 |\n\nStaff may go up.", "2026-11-01"),
        ("The roof rate is 45 cents, backdated to 1 January 2026.", "2026-01-01"),
        ("The roof rate is 45 cents, with effect from 1 January 2026.", "2026-01-01"),
        ("Valid from: 2026-01-01\nValid to: 2026-12-31\nThe roof is open.", "2026-01-01/2026-12-31"),
        ("The roof pass is valid from 1 March to 31 May 2027.", "2027-03-01/2027-05-31"),
        ("The roof fee is frozen until June 2027.", "2026-07-06/2027-06-30"),
        ("Until Friday the deputy is minding the roof.", "2026-07-06/2026-07-10"),
        ("The roof code is valid for 7 days.", "2026-07-06/2026-07-13"),
        ("The roof code is good for two months.", "2026-07-06/2026-09-06"),
        ("The roof code gives 10% off. It expires on 5 August 2026.", "2026-07-06/2026-08-05"),
        ("The roof code expires in 30 days.", "2026-07-06/2026-08-05"),
        ("Der Code für das Dach ist 7 Tage gültig.", "2026-07-06/2026-07-13"),
        ("Die Regel für das Dach tritt am 1. November 2026 in Kraft.", "2026-11-01"),
        ("El código de la tienda es válido por 7 días.", "2026-07-06/2026-07-13"),
        ("Le tarif est de 30 euros et entre en vigueur le 1 novembre 2026.", "2026-11-01"),
        ("本办法自2026年11月1日起施行。", "2026-11-01"),
        ("このコードは7日間有効です。", "2026-07-06/2026-07-13"),
        # None of these limits the text.
        ("Roof passes are valid for 30 days.", "2026-07-06"),
        ("The roof pass is valid for 30 days from purchase.", "2026-07-06"),
        ("The roof was free until 2019.", "2026-07-06"),
        ("The roof coating was effective in May 2020.", "2026-07-06"),
        ("The roof is slate. The cafe is shut until Friday.", "2026-07-06"),
        ("The roof is slate. Fees rise with effect from 1 May 2027.", "2026-07-06"),
        ("Valid from: 2026-12-31\nValid to: 2026-01-01\nThe roof is open.", "2026-07-06"),
    ],
)
def test_a_text_holds_for_as_long_as_it_says(text, holds):
    assert dates(read(text, "2026-07-06")) == [holds]


def test_until_starts_at_the_texts_date():
    passage = read("The roof is slate. The fee is frozen until 2027.", "2025-11-03")
    assert (dates(passage), named(passage)) == (["2025-11-03"], ["2025-11-03/2027-12-31"])


def test_a_validity_as_long_as_a_month_is_no_date():
    for passage in (
        read("The roof code is valid for 30 days.", "2026-03-01"),
        read("Open.", ("2025", "2025-12")),
    ):
        assert not date_row(passage.dates[0])[COLUMNS.index("is_period")]


@pytest.mark.parametrize(
    "query", ["Which roof rule was announced in July?", "Which roof pass expires in May?"]
)
def test_a_question_may_ask_for_the_day_of_publication_or_expiry(query):
    passage = read("Roof rule. Effective date: 2026-11-01. It expires on 5 May 2027.", "2026-07-06", query)
    assert (dates(passage), named(passage)) == (["2026-07-06"], ["2026-11-01", "2027-05-05"])


BODY = "Staff may go up. " * 100


@pytest.mark.parametrize(
    "texts",
    [
        ["# Roof\n\nEffective date: 1 November 2026\n\nLast updated: 3 July 2026", BODY, "## Fees\n\nNone."],
        ["Roof policy\n\nPublished: 3 July 2026\nEffective date: 1 November 2026", BODY, "# Fees\n\nNone."],
        ["Roof policy, revision C. Effective date: 2026-11-01. Read it.", BODY],
        ["# Roof", BODY, "*Effective November 1, 2026*"],
    ],
)
@pytest.mark.parametrize("published", [None, "2026-07-06"])
def test_an_effective_date_dates_every_chunk_of_its_document(texts, published):
    assert {iso(days) for each in stamped(texts, published) for days in each.sections or [()]} == {
        "2026-11-01"
    }


def test_the_effective_date_of_one_item_does_not_date_the_minutes():
    texts = [
        "# Board meeting\n\nDate: 3 July 2026\n\n## Fees\n\nEffective date: 1 May 2027\n\nUp.",
        "## Roof\n\nIt leaks.",
    ]
    assert [iso(days) for days in stamped(texts)[1].sections] == ["2026-07-03"]


@pytest.mark.parametrize(
    ("keys", "holds"),
    [
        ({"effective_date": "2026-11-01"}, "2026-11-01"),
        ({"Effective From": "2026-11-01"}, "2026-11-01"),
        ({"validFrom": "2026-11-01", "validUntil": "2027-03"}, "2026-11-01/2027-03-31"),
        ({"valid_from": "2026-11-01", "valid_to": None}, "2026-11-01/.."),
        ({"valid_from": "2026-11-01", "valid_to": "present"}, "2026-11-01/.."),
        ({"effective_date": "2026-11-01", "expiry_date": "2027-01-31"}, "2026-11-01/2027-01-31"),
        ({"valid_to": "2026-12-31"}, "2026-07-06/2026-12-31"),
        ({"expires": "2026-12-31"}, "2026-07-06"),
        ({"effective": True}, "2026-07-06"),
    ],
)
def test_keys_of_validity_outrank_the_day_of_publication(keys, holds):
    assert iso(read_date(find_dates([{"date": "2026-07-06"} | keys])[0])) == holds


@pytest.mark.parametrize(("date_key", "dated"), [(None, "2026-07-06"), (("valid_from", "valid_to"), None)])
def test_a_validity_that_ends_before_it_starts_gets_one_warning(caplog, date_key, dated):
    rows = [{"date": "2026-07-06", "valid_from": "2026", "valid_to": end} for end in ("2024", "2025")]
    with caplog.at_level(logging.WARNING):
        assert find_dates(rows, date_key, warn=WarnOnce("temps_rag")) == [dated] * 2
    assert ["'valid_to' is before its 'valid_from'" in message for message in caplog.messages] == [True]


def test_any_mixture_of_headers_is_read_in_order_and_loses_no_text():
    chance = random.Random(0)
    lines = "\n".join(QUOTES[:10]).format(*["The roof leaked yesterday."] * 10).split("\n")
    lines += [
        "",
        "# 4 May 2026",
        "```",
        "[03/08/2026, 3:34 PM] Kim: roof",
        "Date: 9999-12-31",
        "From: Kim",
    ] * 2
    lines += ["Effective date: 1 May 2026", "valid for 999 years", "until Friday", "Kim, [21.08.2026 25:61]"]
    for _ in range(400):
        text = "\n".join(chance.choice(["", "", "> ", "  "]) + line for line in chance.choices(lines, k=8))
        date = chance.choice([None, "2026-09-10", "2026", ("2020", None)])
        for candidate in (Candidate(text, date), *stamped([text], date)):
            starts = pool("What is the latest on the roof?", [candidate])[0].rows[:, -2].tolist()
            assert starts == sorted(starts)
            shown = with_dates(candidate, Conventions())
            assert re.sub(r" \(\d{4}-[-\d to]*\)", "", shown).endswith(text)
        sections = outline(text, read_date(date), Conventions())
        assert "".join(text[each.start : each.end] for each in sections) == text
        assert all(each.start <= each.body <= each.end for each in sections)


@pytest.mark.parametrize(("now", "kept"), [("2026-09-17", {0, 1, 2}), ("2026-11-02", {3, 4})])
def test_the_chunks_of_a_version_stay_together_whatever_their_own_dates(now, kept):
    texts = [
        "The roof is open.",
        "The roof fee is 5, with effect from 1 May 2025.",
        "On 3 March 2023, Otto wrote:\n> The roof is safe.",
        "Roof rules. Effective date: 2026-11-01.",
        "The roof is shut.",
    ]
    given = ["2024-01-01"] * 3 + ["2026-08-30"] * 2
    ranked = TemporalRanker(scorer="calendar").rank(
        "Roof rules", texts, dates=given, versions=["a"] * 5, now=now
    )
    assert {each.index for each in ranked} == kept
