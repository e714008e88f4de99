import numpy as np
import pytest

AXIS = np.eye(8)[0]
IN_1996 = "Which club did Ilse Varga coach in 1996?"
ANSWER = "She coached Lindau from 1994 to 1998."
ARTICLE = [("Ilse Varga is a coach.", 0.9)] * 4 + [(ANSWER, 0.3)] + [("Ilse Varga won a cup.", 0.85)] * 4
OTHERS = [("She coached Aalen from 1994 to 1998.", cosine) for cosine in np.linspace(0.2, 0.4, 400)]


@pytest.fixture
def found(index, around):
    def found(passages, query=IN_1996, where=None, **columns):
        texts, cosines = zip(*passages, strict=True)
        index.add(texts, around(np.array(cosines)), **columns)
        return [hit.text for hit in index.search(query, AXIS, top_n=100, where=where)]

    return found


def test_a_passage_that_names_nobody_borrows_from_those_around_it(found):
    texts = found(ARTICLE + OTHERS)
    assert texts.index(ANSWER) < texts.index(OTHERS[0][0])


def test_passages_far_apart_lend_nothing(found):
    assert ANSWER not in found([(ANSWER, 0.3), *OTHERS[:100], *ARTICLE[:4], *OTHERS[100:]])


@pytest.mark.parametrize(("column", "value"), [("contexts", "Another page"), ("dates", "2020-01-01")])
def test_another_document_lends_nothing(found, column, value):
    assert ANSWER not in found(ARTICLE + OTHERS, **{column: [None] * 4 + [value] + [None] * 404})


def test_what_a_filter_hides_lends_nothing(found):
    metadatas = [{"shown": not text.startswith("Ilse")} for text, _ in ARTICLE + OTHERS]
    assert ANSWER not in found(ARTICLE + OTHERS, where=lambda fields: fields["shown"], metadatas=metadatas)


def test_a_question_with_no_time_borrows_nothing(found):
    assert ANSWER not in found(ARTICLE + OTHERS, "Which club did Ilse Varga coach?")
