"""What all four components promise alike."""

import logging
import subprocess
import sys
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from temps_rag.arguments import MAX_QUESTION_CHARACTERS

from .kit import FARES, UNTIMED, fare, question, scores, texts, warnings

REPORTS = ["The ferry fare went up.", "The ferry fare went down.", "The ferry fare was frozen."]


def reports(key, *values):
    return [(text, {key: value}) for text, value in zip(REPORTS, values, strict=True)]


@pytest.mark.parametrize("scorer", ["combined", "calendar"])
async def test_the_asked_year_comes_first_from_anywhere_in_the_pool(build, scorer):
    pipeline = build(scorer=scorer)
    for year in range(1980, 2020, 4):
        results = pipeline.ask(question(year))
        assert len(results) == 3
        assert texts(results)[0] == fare(year)
        assert scores(results) == sorted(scores(results), reverse=True)
        assert {type(score) for score in scores(results)} == {float}
    assert texts(await pipeline.aask(question(year))) == texts(results)


def test_the_module_alone_chooses_in_a_pool_of_two(build):
    pipeline = build([(fare(1984), {}), (fare(2011), {})], scorer="temps")
    assert [texts(pipeline.ask(question(year)))[0] for year in (1984, 2011)] == [fare(1984), fare(2011)]


def test_a_question_with_no_time_keeps_the_childs_order(build):
    pipeline = build(top=2)
    assert texts(pipeline.ask(UNTIMED)) == texts(pipeline.plain(UNTIMED))[:2]


def test_with_no_count_as_many_come_back_as_the_child_was_set_to(build):
    pipeline = build(top=None, scorer="calendar")
    for query in (question(1996), UNTIMED):
        assert len(pipeline.ask(query)) == len(pipeline.plain(query))


def test_a_count_above_the_childs_is_met(build):
    pipeline = build(top=12, scorer="calendar")
    assert [len(pipeline.ask(query)) for query in (question(1996), UNTIMED)] == [12, 12]


async def test_an_empty_store_gives_nothing(build, caplog):
    pipeline = build([])
    assert pipeline.ask(question(1996)) == await pipeline.aask(question(1996)) == []
    assert warnings(caplog) == []


def test_the_child_and_its_passages_are_left_as_they_were(build):
    pipeline = build(scorer="calendar")
    before = [each.model_copy(deep=True) for each in pipeline.plain(question(1996))]
    pipeline.ask(question(1996))
    assert pipeline.plain(question(1996)) == before


def test_alpha_zero_leaves_the_order(build):
    pipeline = build(top=2, alpha=0, scorer="calendar")
    assert texts(pipeline.ask(question(1996))) == texts(pipeline.plain(question(1996)))[:2]


@pytest.mark.parametrize(
    ("key", "date_key"),
    [("published", None), ("sent", "sent"), ("sent", ["filed", "sent"]), ("sent", lambda row: row["sent"])],
)
def test_metadata_dates_stand_in_where_the_text_names_no_time(build, key, date_key):
    pipeline = build(reports(key, "1994-05-01", "2003", 1299000000), date_key=date_key, scorer="calendar")
    assert [texts(pipeline.ask(question(year)))[0] for year in (1994, 2003, 2011)] == REPORTS


def test_day_first_and_fiscal_start_reach_the_ranker(build):
    rows = reports("date", "03/04/2021", "04/03/2021", "2020-01-01")
    for day_first, first in [(True, REPORTS[0]), (False, REPORTS[1])]:
        pipeline = build(rows, day_first=day_first, scorer="calendar")
        assert texts(pipeline.ask(question("April 2021")))[0] == first
    rows = reports("date", "2020-11-15", "2021-11-15", "2015-01-01")
    for fiscal_start, first in [(10, REPORTS[0]), (1, REPORTS[1])]:
        pipeline = build(rows, fiscal_start=fiscal_start, scorer="calendar")
        assert texts(pipeline.ask(question("fiscal year 2021")))[0] == first


def test_an_unreadable_date_warns_once_and_breaks_nothing(build, caplog):
    pipeline = build(reports("date", "1994-05-01", "see above", "2011-03-01"), scorer="calendar")
    for _ in range(2):
        first, *others = texts(pipeline.ask(question(2011)))
        assert (first, {*others}) == (REPORTS[2], {*REPORTS[:2]})
    [warning] = warnings(caplog)
    assert "'date'" in warning


def test_each_component_warns_once_of_a_date_key_that_no_passage_has(build, caplog):
    for pipeline in [build(FARES[:3], date_key="sent", scorer="calendar") for _ in range(2)] * 2:
        assert texts(pipeline.ask(question(1981)))[0] == fare(1981)
    assert ["'sent'" in warning for warning in warnings(caplog)] == [True, True]


@pytest.mark.parametrize(
    "now",
    [date(1997, 6, 1), datetime(1997, 6, 1, 9), datetime(1997, 6, 1, tzinfo=UTC), "1997-06-01"],
    ids=repr,
)
def test_a_fixed_clock(build, now):
    assert texts(build(now=now, scorer="calendar").ask(question("last year")))[0] == fare(1996)


def test_a_function_as_the_clock_is_read_once_a_request(build):
    days = iter([date(1997, 6, 1), date(2005, 6, 1)])
    pipeline = build(now=lambda: next(days), scorer="calendar")
    assert [texts(pipeline.ask(question("last year")))[0] for _ in range(2)] == [fare(1996), fare(2004)]


def test_the_default_clock_is_today(build):
    last_year = date.today().year - 1
    pipeline = build([*FARES[-3:], (fare(last_year), {}), (fare(last_year + 1), {})], scorer="calendar")
    assert texts(pipeline.ask(question("last year")))[0] == fare(last_year)


def test_a_requests_clock_and_zone_outrank_the_components(build):
    rows = reports("date", "2021-11-08T12:00:00Z", "2021-11-07T20:00:00Z", "2021-11-01T12:00:00Z")
    pipeline = build(rows, now=date(2021, 11, 2), scorer="calendar")
    moment = datetime(2021, 11, 9, 2, tzinfo=UTC)
    clocks = [moment, moment.astimezone(ZoneInfo("America/Los_Angeles")), None]
    assert [texts(pipeline.ask("What happened to the fare yesterday?", now))[0] for now in clocks] == REPORTS


def test_the_fit_and_its_days_come_beside_the_reason(build):
    rows = [*reports("date", "1996-05-01", "1997-02-01", "2011-03-01"), ("The ferry fare is fair.", {})]
    pipeline = build(rows, top=4, scorer="calendar")
    verdicts = pipeline.verdicts(question(1996))
    assert [verdicts[text][0] for text, _ in rows] == ["match", "near", "clash", "undated"]
    assert verdicts[REPORTS[0]][1:] == ("1996-05-01", "1996-05-01")
    assert verdicts[rows[-1][0]][1:] == (None, None)
    assert {*pipeline.verdicts(UNTIMED).values()} == {(None, None, None)}


def test_strict_leaves_out_what_clashes_and_keeps_the_undated(build):
    rows = reports("date", "1996-05-01", "2011-03-01", None)
    pipeline = build(rows, strict=True, scorer="calendar")
    assert texts(pipeline.ask(question(1996))) == [REPORTS[0], REPORTS[2]]
    assert len(pipeline.ask(UNTIMED)) == 3
    assert build(rows[:2], strict=True, scorer="calendar").ask(question(1950)) == []


def test_a_stated_window_overrides_the_questions(build):
    pipeline, window = build(scorer="calendar"), (date(2003, 1, 1), "2003-12-31")
    for query in (question(1996), UNTIMED):
        assert texts(pipeline.ask(query, during=window))[0] == fare(2003)
    assert texts(pipeline.ask(UNTIMED, during=("2019-01-01", None)))[0] == fare(2019)
    assert texts(pipeline.ask(UNTIMED, during=(None, "1980-12-31")))[0] == fare(1980)
    assert texts(pipeline.ask(question(1996)))[0] == fare(1996)
    assert texts(build(during=window, scorer="calendar").ask(question(1996)))[0] == fare(2003)


def test_prefer_current_puts_first_what_still_holds(build):
    rows = [
        ("The ferry fare was 80 pence.", {"date": "1980-05-01"}),
        ("The ferry fare is 99 pence.", {"date": "2019-05-01"}),
    ]
    firsts = [
        texts(build(rows, prefer_current=on, scorer="calendar").ask(UNTIMED))[0] for on in (False, True)
    ]
    assert firsts == [rows[0][0], rows[1][0]]


def test_language_reaches_the_ranker(build):
    rows = reports("date", "03/04/2021", "04/03/2021", "2020-01-01")
    for language, first in [("en-GB", REPORTS[0]), (["en"], REPORTS[1])]:
        assert (
            texts(build(rows, language=language, scorer="calendar").ask(question("April 2021")))[0] == first
        )


def test_a_function_can_be_the_reader(build):
    asked = []
    pipeline = build(reader=lambda query, snippets: asked.append(query) or [0.0] * len(snippets))
    pipeline.ask(UNTIMED)
    assert asked == []
    assert texts(pipeline.ask(question(1996)))[0] == fare(1996)
    assert asked


def test_any_object_can_be_the_model(build):
    class Pence:
        """Matches a question to the fare of 84 pence, whatever it asks."""

        def encode(self, texts, anchors):
            means = np.array(
                [[0.0 if "?" in text or "1984" in text or "1996" in text else 9.0] for text in texts]
            )
            return means, np.ones_like(means)

    pipeline = build([(fare(1997), {}), (fare(1984), {})], model=Pence(), scorer="temps")
    assert texts(pipeline.ask(question(1996)))[0] == fare(1984)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"alpha": 1.5}, "alpha"),
        ({"scorer": "magic"}, "scorer"),
        ({"aplha": 0.5}, "aplha"),
        ({"top": 0}, "greater than 0"),
        ({"now": "soon"}, "now"),
        ({"now": 2021}, "now"),
        ({"date_key": 7}, "date_key"),
        ({"fiscal_start": 13}, "fiscal_start"),
        ({"language": "klingon"}, "klingon"),
        ({"reader": 7}, "reader"),
        ({"during": "2021"}, "during"),
        ({"during": ("2021-05-01", "2020-05-01")}, "during"),
        ({"model": "./no/such/folder"}, "no/such/folder"),
    ],
)
def test_a_bad_option_is_refused_at_once_by_name(build, options, cause):
    with pytest.raises((ValueError, TypeError, FileNotFoundError), match=cause):
        build([], **options)


def test_a_bad_request_is_refused_by_name(build):
    pipeline = build(FARES[:2])
    with pytest.raises(ValueError, match="now='soon'"):
        pipeline.ask(question(1996), now="soon")
    with pytest.raises(ValueError, match="during"):
        pipeline.ask(question(1996), during=("2021-05-01", "2020-05-01"))
    with pytest.raises(ValueError, match="over the limit"):
        pipeline.ask("?" * (MAX_QUESTION_CHARACTERS + 1))


def test_logs_above_debug_hold_no_question_or_passage(build, caplog):
    caplog.set_level(logging.INFO)
    build(reports("date", "1994", "illegible", None)).ask(question(1994))
    assert warnings(caplog)
    assert "ferry" not in caplog.text


@pytest.mark.parametrize(("module", "extra"), [("langchain", "langchain"), ("llama_index", "llama-index")])
def test_a_missing_framework_says_what_to_install(module, extra):
    code = f"import sys; sys.modules.update(langchain_core=None, llama_index=None); import temps_rag.{module}"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert f'pip install ".[{extra}]"' in result.stderr
