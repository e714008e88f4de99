"""Where a question's words stand in a pool."""

from temps_rag.timeline.passage import Passage, rows_of
from temps_rag.timeline.table import Timeline
from temps_rag.timeline.wording import Texts, Wording


def coverage(*texts):
    passages = [Passage(text, "", rows_of(text, None, ())) for text in texts]
    return Wording(["roof", "repair"], "en", Texts(Timeline(passages))).coverage.tolist()


def test_two_words_in_a_row_count_for_more():
    together, apart = coverage("The roof repair is done.", "Repair of the roof is done.")
    assert together > apart


def test_words_do_not_pair_across_passages():
    first, second, _ = coverage("We saw the roof", "Repair the gate", "Nothing")
    assert first == second
