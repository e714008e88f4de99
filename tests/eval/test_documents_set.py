"""`eval/documents_set.py`: its questions, which chunks answer them, and its tables."""

from collections import Counter

import documents_set as script
import pytest


def asked(marker, *places):
    return script.Question(question="", now="", kind="", half="", corpus="", marker=marker, places=places)


def test_the_halves_are_even_and_share_no_question():
    questions = script.read_questions()
    assert len({each.question for each in questions}) == len(questions) >= 100
    assert len(set(Counter(each.half for each in questions).values())) == 1
    kinds = [{each.kind for each in script.read_questions(half)} for half in ("tune", "report")]
    assert kinds[0] == kinds[1] >= {"first", "latest", "next", "only_time", "version"}


def test_a_chunk_answers_if_it_holds_the_marker_within_the_release(tmp_path):
    filler = "* Oil the wheel.\n" * 58
    releases = [f"## v1.{n} (2024-0{n}-01)\n\n{filler}\n* Mend the pump.\n{filler}\n" for n in (2, 1)]
    (tmp_path / "pydantic-HISTORY.md").write_text("".join(releases))
    corpus = script.read_corpus(tmp_path, "pydantic")
    pumps = [at for at, chunk in enumerate(corpus.chunks) if "pump" in chunk.page_content]
    assert [corpus.gold(asked("PUMP", day)) for day in ("2024-02-01", "2024-01-01")] == [[at] for at in pumps]
    assert set(corpus.gold(asked("", "2024-02-01"))) & set(pumps) == {pumps[0]}
    with pytest.raises(ValueError, match="no chunk answers"):
        corpus.gold(asked("pump", "2024-03-01"))


def test_tables_give_reciprocal_ranks_and_the_top_3():
    same = {"half": "report", "set": "minutes", "kind": "first", "alone": 0, "wrapped": 1 / 4}
    by_set, _, ends = script.tables([same | {"stamped too": 1}, same | {"stamped too": 1 / 2}])
    assert [by_set.rows[0][arm] for arm in script.ARMS] == [0, 0.25, 0.75]
    assert [ends.rows[0][arm] for arm in script.ARMS] == [0, 0, 1]
