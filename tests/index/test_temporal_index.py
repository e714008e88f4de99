import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pytest

from temps_rag.index import TemporalIndex
from temps_rag.ranker import TemporalRanker

AXIS = [1, 0, 0]
IN_1996 = "Who managed the mill in 1996?"


def ids(hits):
    return [hit.id for hit in hits]


def test_time_outranks_similarity_and_says_why(mill):
    first, *_ = mill.search(IN_1996, AXIS)
    assert (first.id, first.metadata) == ("ilse", {"tenant": "b", "tags": ["x"]})
    assert first.text == "Ilse Varga managed the mill from 1990 to 2003."
    assert "1990 to 2003" in first.reason


def test_the_default_ranker_searches():
    index = TemporalIndex()
    texts = ["Piet managed the mill from 2004 to 2011.", "Ilse managed the mill from 1990 to 2003."]
    _, ilse = index.add(texts, [[1, 0.1, 0], [1, 0.2, 0]])
    assert index.search(IN_1996, AXIS)[0].id == ilse


def test_a_question_with_no_time_is_plain_cosine_search(mill):
    hits = mill.search("Who managed the mill?", [5, 0, 0], top_n=2)
    assert ids(hits) == ["piet", "ilse"]
    assert [hit.score for hit in hits] == pytest.approx([1.01**-0.5, 1.04**-0.5])
    assert hits[0].temporal is None


@pytest.mark.parametrize(
    ("query", "embedded"),
    [
        (IN_1996, "Who managed the mill?"),
        ("Who managed the mill?",) * 2,
        ("in 1996?",) * 2,
        ("Who was manager before Piet Osei?",) * 2,
    ],
)
def test_time_words_are_not_embedded(mill, query, embedded):
    seen = []
    mill.search(query, lambda text: seen.append(text) or AXIS)
    assert seen == [embedded] == [mill.search_text(query)]


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (None, None),
        (date(2020, 3, 4), "2020-03-04"),
        ("March 4, 2020", "2020-03-04"),
        (2015, {"start": "2015-01-01", "end": "2015-12-31"}),
        (("2019-05", None), {"start": "2019-05-01", "end": None}),
        (datetime(2020, 3, 4, 9, 30), "2020-03-04T09:30:00"),
        ("2020-03-04T00:00:00+09:00", "2020-03-04T00:00:00+09:00"),
        (1583314200, 1583314200),
        (Decimal(1583314200), "2020-03-04T09:30:00+00:00"),
        ([b"2020-03-04T09:30:00"], "2020-03-04T09:30:00"),
        ("9999-12-31T23:59:59Z", None),
        (("2019-05-01T08:00:00Z", b"9999-12-31T23:59:59Z"), {"start": "2019-05-01", "end": None}),
        (np.datetime64("2020-03-04"), "2020-03-04"),
    ],
)
def test_dates_keep_their_precision(index, given, shown):
    index.add(["a"], [AXIS], dates=[given])
    assert index.search("a", AXIS)[0].date == shown


def test_an_unreadable_date_is_undated_with_one_warning(index, caplog):
    index.add(["a", "b"], [AXIS, AXIS], dates=["soonish", "whenever"])
    assert [hit.date for hit in index.search(IN_1996, AXIS)] == [None, None]
    assert len(caplog.records) == 1
    assert "soonish" in caplog.text


def test_a_heading_lends_its_time(index):
    contexts = ["The mill in 2004", "The mill in 1996"]
    index.add(["Piet was manager.", "Ilse was manager."], [[1, 0.1, 0], [1, 0.2, 0]], contexts=contexts)
    assert index.search(IN_1996, AXIS)[0].text == "Ilse was manager."


def test_text_and_metadata_come_back_as_they_went_in(index):
    text, id_ = 'naïve \0 \ud800 "x"\n', "'; DROP TABLE passages; \ud800"
    index.add([text], [AXIS], ids=[id_], metadatas=[{"on": date(2020, 1, 2), "n": np.int64(3)}])
    index.search("x", AXIS)[0].metadata.clear()
    (hit,) = index.search("x", AXIS)
    assert (hit.id, hit.text, hit.metadata) == (id_, text, {"on": "2020-01-02", "n": 3})


def test_the_callers_vectors_are_not_changed(index):
    vectors = np.array([[3, 4, 0]], dtype=np.float32)
    index.add(["a"], vectors)
    assert vectors.tolist() == [[3, 4, 0]]


def test_delete_and_add_again(mill):
    assert mill.delete(["ilse", "ilse", "nobody"]) == 1
    assert (len(mill), "ilse" in mill, "piet" in mill) == (2, False, True)
    assert "ilse" not in ids(mill.search(IN_1996, AXIS))
    mill.add(["Ruth managed the mill from 1978 to 1989."], [[1, 0.3, 0]], ids=["ilse"])
    assert mill.search("Who managed the mill in 1980?", AXIS)[0].text.startswith("Ruth")


def test_an_empty_index_finds_nothing(index):
    assert index.add([], []) == []
    assert index.search(IN_1996, AXIS) == []
    assert index.delete(["a"]) == 0


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"vectors": [[1, 0], [0, 1]]}, ValueError, "size 2, but this index holds vectors of size 3"),
        ({"vectors": [AXIS, [1, 0]]}, ValueError, "all of one size"),
        ({"vectors": [AXIS]}, ValueError, "expected 2 vectors"),
        ({"vectors": [AXIS, [0, 0, 0]]}, ValueError, "vector 1 is all zeros"),
        ({"vectors": [[np.nan, 0, 0], AXIS]}, ValueError, "vector 0 .* not finite"),
        ({"ids": ["new", "piet"]}, ValueError, "duplicate id 'piet'"),
        ({"ids": ["new", "new"]}, ValueError, "duplicate id 'new'"),
        ({"ids": ["new", 7]}, TypeError, r"ids\[1\] must be a str"),
        ({"dates": [None]}, ValueError, "dates has length 1"),
        ({"texts": "ab"}, TypeError, "texts must be a list"),
        ({"texts": ["a", None]}, TypeError, r"texts\[1\]"),
        ({"texts": ["a", "b" * 1_000_001]}, ValueError, "over the limit"),
        ({"metadatas": [{}, {"x": {1}}]}, TypeError, "'other' cannot be stored as JSON: it holds a set"),
    ],
)
def test_a_bad_batch_names_the_cause_and_adds_nothing(mill, change, error, message):
    before = mill.search(IN_1996, AXIS)
    with pytest.raises(error, match=message):
        mill.add(**{"texts": ["a", "b"], "vectors": [AXIS, AXIS], "ids": ["new", "other"]} | change)
    assert (len(mill), "new" in mill) == (3, False)
    assert mill.search(IN_1996, AXIS) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [({"vector": [1, 0]}, "size 2"), ({"top_n": -1}, "top_n"), ({"pool_size": 10**6}, "pool_size")],
)
def test_a_bad_search_names_the_cause(mill, change, message):
    with pytest.raises(ValueError, match=message):
        mill.search(**{"query": IN_1996, "vector": AXIS} | change)


def test_an_unknown_device_is_refused():
    with pytest.raises(ValueError, match="device must be"):
        TemporalIndex(device="tpu")


def test_the_rankers_conventions_read_the_passages():
    index = TemporalIndex(ranker=TemporalRanker(scorer="calendar", day_first=True))
    index.add(["a"], [AXIS], dates=["03/04/2020"])
    assert index.search("a", AXIS)[0].date == "2020-04-03"


def test_a_written_date_is_in_the_order_of_its_passages_language(index):
    texts = ["The meeting about the new fares was held.", "Se celebró la reunión sobre las nuevas tarifas."]
    index.add(texts, [AXIS, [1, 1, 0]], dates=["03/04/2020"] * 2)
    assert [hit.date for hit in index.search("a", AXIS)] == ["2020-03-04", "2020-04-03"]


def test_a_window_overrides_the_question_and_hits_say_how_they_fit(mill):
    first, second, *_ = mill.search(IN_1996, AXIS, during=("2006", "2007"))
    assert (first.id, first.fit, str(first.first_day), str(first.last_day)) == (
        "piet",
        "match",
        "2004-01-01",
        "2011-12-31",
    )
    assert second.fit == "clash"
    with pytest.raises(ValueError, match="reversed"):
        mill.search(IN_1996, AXIS, during=("2007", "2006"))


def test_strict_and_prefer_current_are_the_rankers():
    index = TemporalIndex(ranker=TemporalRanker(scorer="calendar", strict=True, prefer_current=True))
    index.add(
        ["The day pass costs $5.", "The day pass costs $6."],
        [AXIS, [1, 0.1, 0]],
        dates=["2019-01-05", "2023-01-05"],
    )
    assert index.search("What did the day pass cost in 2012?", AXIS) == []
    assert index.search("What does the day pass cost?", AXIS)[0].text == "The day pass costs $6."


def test_a_stamp_and_a_fiscal_year_in_the_metadata_are_read(index):
    stamps = [{"temps_version": 2, "temps_sections": f"{year}-03-04/{year}-03-04"} for year in (2021, 2019)]
    index.add(["The wheel was fixed."] * 2, [AXIS, [1, 0.1, 0]], ids=["new", "old"], metadatas=stamps)
    assert index.search("Was the wheel fixed in March 2019?", AXIS)[0].id == "old"
    index.add(["Sales rose in fiscal 2023."], [[0, 1, 0]], metadatas=[{"fiscal_start": 10}])
    assert str(index.search("Did sales rise in November 2022?", [0, 1, 0])[0].first_day) == "2022-10-01"


def test_searches_hold_while_other_threads_write(mill, tmp_path):
    def write(number):
        added = mill.add([f"Note {n}." for n in range(20)], np.full((20, 3), [0, 0, 1]))
        mill.save(tmp_path / f"{number}")
        assert mill.delete(added) == 20
        return "ilse"

    def work(number):
        return write(number) if number % 5 == 0 else mill.search(IN_1996, AXIS)[0].id

    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(work, range(200))) == {"ilse"}
    assert len(mill) == 3


def test_importing_the_package_leaves_faiss_alone():
    check = "import sys, temps_rag; sys.exit('faiss' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
