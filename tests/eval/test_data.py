"""The loaders of TempReason, LongMemEval and BEIR folders."""

import gzip
import json
from datetime import date, datetime

import numpy as np
import pytest

from temps_rag.eval import beir, longmemeval, tempreason, timeqa
from temps_rag.eval.retrievers import retrieve
from temps_rag.times import day_number, read_date


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_tempreason_gold_is_the_exact_fact_and_pools_stay_in_one_split(tmp_path):
    clubs = [
        "Pelé plays for Santos from Jan, 1956 to Jan, 1974.",
        "Pelé plays for Santos Youth from Jan, 1955 to Jan, 1956.",
    ]
    chairs = "Ben Bernanke is the chair of the Federal Reserve from Feb, 2006 to Jan, 2014."
    rows = [
        {"question": "a", "answer": ["Santos"], "fact_context": " \n ".join(clubs)},
        {"question": "b", "answer": ["Ben Bernanke"], "fact_context": chairs},
        {"question": "c", "answer": ["Santos", "Santos Youth"], "fact_context": "\n".join(clubs[::-1])},
    ]
    (path := tmp_path / "l2.jsonl").write_text(lines(rows))
    queries = tempreason.load(path).queries
    assert [passage.text for passage in queries[0].pool.passages if passage.id in queries[0].gold] == clubs[
        :1
    ]
    assert [(query.split, len(query.gold)) for query in queries] == [("tune", 1), ("test", 1), ("tune", 2)]
    path.write_text(lines([rows[0], rows[1] | {"answer": ["Nobody"]}]))
    with pytest.raises(ValueError, match=r"l2\.jsonl, line 2: no line"):
        tempreason.load(path)
    path.write_text(lines([rows[0] | {"answer": "Santos Youth"}]))
    with pytest.raises(ValueError, match="'answer' a list"):
        tempreason.load(path)


def test_longmemeval_in_both_forms(tmp_path):
    turns = [{"role": "user", "content": "I ran."}, {"role": "assistant", "content": "Well done."}]
    row = {
        "question_type": "multi-session",
        "question": "When?",
        "question_date": "2023/05/30 (Tue) 23:42",
        "answer_session_ids": ["answer_1"],
        "haystack_session_ids": ["other", "answer_1"],
        "haystack_dates": ["2023/05/20 (Sat) 00:31", "2023/05/21 (Sun) 09:09"],
        "haystack_sessions": [[], turns * 2],
    }
    rows = [row | {"question_id": str(number)} for number in range(4)]
    (published := tmp_path / "s.json").write_text(json.dumps(rows))
    (packed := tmp_path / "s.jsonl.gz").write_bytes(
        gzip.compress(lines([rows[0] | {"names_time": True}]).encode())
    )
    queries = longmemeval.load(published).queries
    assert [query.split for query in queries] == ["tune", "test", "test", "tune"]
    assert (queries[0].now, queries[0].kind) == (datetime(2023, 5, 30, 23, 42), "multi-session")
    gold = queries[0].pool.passages[1]
    assert (gold.text, gold.date) == ("I ran.\nI ran.", datetime(2023, 5, 21, 9, 9))
    assert queries[0].gold == {gold.id: 1}
    assert longmemeval.load(packed).queries[0].kind == "names a time"
    published.write_text(json.dumps(rows + rows[:1]))
    with pytest.raises(ValueError, match="the query id '0' is used 2 times"):
        longmemeval.load(published)
    packed.write_bytes(packed.read_bytes()[:-20])
    with pytest.raises(ValueError, match="not a whole gzip file"):
        longmemeval.load(packed)


def summary(benchmark):
    passages = [(p.id, p.text, read_date(p.date)) for p in benchmark.queries[0].pool.passages]
    return passages, [(q.id, q.gold, q.now, q.kind, q.split) for q in benchmark.queries]


def test_beir(beir_folder):
    passages, queries = summary(beir.load(beir_folder, now=date(2024, 6, 1)))
    days = [day_number(date(2024, month, 15)) for month in (1, 2, 3)]
    assert [when and when.first for _, _, when in passages] == [*days, None]
    assert [text for _, text, _ in passages[2:]] == ["Sales\nSales report.", "The canteen menu."]
    assert queries == [
        ("q1", {"jan": 1}, date(2024, 6, 1), "month", "tune"),
        ("q2", {"feb": 2, "4": 0}, datetime(2024, 3, 20), "relative", "test"),
        ("q3", {"mar 1": 1}, date(2024, 6, 1), "month", "test"),
    ]


def test_beir_as_windows_saves_it_and_without_a_header(beir_folder):
    clean = summary(beir.load(beir_folder))
    for path in beir_folder.rglob("*.*"):
        text = path.read_text().removeprefix("query-id\tcorpus-id\tscore\n").replace("\t1\n", "\t1.0\t\n")
        text = text.replace("\t2\n", "\t2E+00\n").replace('"tune"', '"Tune"')
        path.write_bytes(text.replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert summary(beir.load(beir_folder)) == clean


def test_named_columns_may_come_in_any_order_and_beside_others(beir_folder):
    (beir_folder / "qrels" / "test.tsv").write_text("\tScore\tcorpus_id\tquery-id\tnote\n0\t2\tjan\tq1\t\n")
    assert [(query.id, query.gold) for query in beir.load(beir_folder).queries] == [("q1", {"jan": 2})]


def test_a_judgement_for_a_missing_document_is_left_out_with_a_warning(beir_folder, caplog):
    clean = summary(beir.load(beir_folder))
    with (beir_folder / "qrels" / "test.tsv").open("a") as file:
        file.write("q1\tapr\t1\nq4\tmay\t1\n")
    assert summary(beir.load(beir_folder)) == clean
    assert "line 6: the corpus has no document 'apr'. 2 such" in caplog.text


def dated(folder, *dates, **options):
    rows = [{"_id": name, "text": "", "date": day} for name, day in zip(("jan", "feb"), dates, strict=True)]
    (folder / "corpus.jsonl").write_text(lines(rows))
    benchmark = beir.load(folder, **options)
    return read_date(benchmark.queries[0].pool.passages[0].date).first, benchmark.day_first


@pytest.mark.parametrize(
    ("other", "given", "month", "order"),
    [
        ("13/04/2024", None, 4, True),
        ("04/13/2024", None, 3, False),
        ("05/06/2024", True, 4, True),
        ("05/06/2024", None, 3, None),
    ],
)
def test_a_folder_has_one_order_of_day_and_month(beir_folder, caplog, other, given, month, order):
    assert dated(beir_folder, "03/04/2024", other, day_first=given) == (
        day_number(date(2024, month, 7 - month)),
        order,
    )
    assert ("--day-first or --month-first" in caplog.text) == (order is None)


def test_orders_that_clash_are_named(beir_folder):
    with pytest.raises(ValueError, match=r"'jan' is dated '13/04/2024', with the day first, but 'feb'"):
        dated(beir_folder, "13/04/2024", "04/13/2024")
    with pytest.raises(ValueError, match="with the month first, against --day-first"):
        dated(beir_folder, "03/04/2024", "04/13/2024", day_first=True)


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("corpus.jsonl", '{"_id": "x", ', r"corpus\.jsonl, line 5: not valid JSON"),
        ("corpus.jsonl", "[1]", "line 5: expected one JSON object"),
        ("corpus.jsonl", '{"_id": "x"}', "line 5: the field 'text' is missing"),
        ("corpus.jsonl", '{"_id": "x", "text": null}', "line 5: 'text' must be a string"),
        ("corpus.jsonl", '{"_id": "jan", "text": ""}', "line 5: the id 'jan' is used twice"),
        ("queries.jsonl", '{"_id": "x", "text": "", "now": "1/2/24"}', "line 5: 'now' must be an ISO date"),
        ("qrels/test.tsv", "q9\tjan\t1", "line 6: a judgement for the unknown query 'q9'"),
        ("qrels/test.tsv", "q1,jan,1", "line 6: .* separated by tabs"),
        ("qrels/test.tsv", "q1\tfeb\t0.5", "line 6: the score must be a whole number"),
        ("qrels/test.tsv", "q1\tjan\t0", "line 6: 'jan' already has another score"),
    ],
)
def test_a_bad_beir_line_is_named(beir_folder, name, line, message):
    with (beir_folder / name).open("a") as file:
        file.write(line)
    with pytest.raises(ValueError, match=message):
        beir.load(beir_folder)


@pytest.mark.parametrize(
    ("load", "name", "count", "mrr"),
    [
        (lambda path: timeqa.load("test", path), "timeqa", 887, 0.430),
        (tempreason.load, "tempreason/l2.jsonl", 1037, 0.669),
        (tempreason.load, "tempreason/l3.jsonl", 839, 0.331),
    ],
)
def test_bm25_agrees_with_an_independent_prototype(shared_data, load, name, count, mrr):
    found = retrieve(load(shared_data / name), "bm25")
    assert len(found) == count
    assert np.mean([1 / (each.gold[0] + 1) for each in found]) == pytest.approx(mrr, abs=0.01)
