"""The script that runs the record sets through the LangChain pipeline."""

import gzip
import json
import runpy
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "eval" / "records_set.py"


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(SCRIPT))


@pytest.fixture
def folder(tmp_path):
    """Seventy statements, of which the asked one is the wordiest, so that BM25 ranks it last."""
    documents = [
        {
            "id": str(year),
            "title": "Fees",
            "date": f"{year}-03-01",
            "text": f"The fee is {year - 1900} pence.",
        }
        for year in range(1950, 2020)
    ]
    documents[46]["text"] += " Members pay at the harbour office."
    asked = {
        "query": "What was the fee in March 1996?",
        "now": "2020-01-01",
        "gold": ["1996"],
        "kind": "named",
    }
    rows = [
        asked | {"id": "a", "split": "tune", "evidence": "96\npence", "window": ["1996-03-01", "1996-03-31"]},
        asked | {"id": "b", "split": "test", "evidence": "not there", "window": None},
    ]
    (own := tmp_path / "bulletins").mkdir()
    (own / "documents.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, documents)).encode()))
    (own / "questions.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return own


def test_the_table_has_each_split_with_its_baselines(script, folder, capsys):
    script["main"]([str(folder.parent), "--sets", "bulletins", "--scorer", "calendar"])
    rows = [line.split(" | ")[1:7] for line in capsys.readouterr().out.splitlines() if "bulletins" in line]
    assert rows == [
        ["tune", "1", "0.000", "1.000", "1.000", "1.000"],
        ["test", "1", "0.000", "0.000", "0.000", "0.000"],
        ["both", "2", "0.000", "0.500", "0.500", "0.500"],
    ]


def test_a_pool_is_what_the_ranker_was_given(script, folder):
    [pool] = script["pools"](folder, "tune", scorer="calendar")
    assert (pool.query, pool.now) == ("What was the fee in March 1996?", "2020-01-01")
    assert len(pool.candidates) == len(pool.scores)
    assert [pool.candidates[at].date for at in pool.gold] == ["1996-03-01"]
