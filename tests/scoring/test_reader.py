"""The relevance reader, as the ranker uses it."""

import math

import pytest

from temps_rag import TemporalRanker

QUERY = "Who led the firm in 1996?"
PASSAGES = [f"{name} led the firm in 1996." for name in ("Al", "Bo", "Cy")]


def likes(name, scale=lambda score: score):
    return lambda question, texts: [scale(float(name in text)) for text in texts]


def order(passages=PASSAGES, query=QUERY, **options):
    return [
        each.index for each in TemporalRanker(**options).rank(query, passages, scores=[0.5] * len(passages))
    ]


@pytest.mark.parametrize(
    "scale", [float, lambda x: 1e6 * x - 7, lambda x: x / 1e6, lambda x: 1 / (1 + math.exp(-x))]
)
def test_a_reader_decides_among_equals_on_any_scale(scale):
    ranker, plain = TemporalRanker(reader=likes("Cy", scale)), TemporalRanker(reader=likes("Cy"))
    assert ranker.rank(QUERY, PASSAGES) == plain.rank(QUERY, PASSAGES)
    assert order(reader=likes("Cy", scale))[0] == 2


@pytest.mark.parametrize("given", [[math.nan] * 3, [1.0], None, "abc"])
def test_a_reader_that_fails_to_score_is_no_reader(given):
    assert order(reader=lambda question, texts: given) == order(reader=False)


@pytest.mark.parametrize(
    ("query", "options"),
    [("Who led the firm?", {}), (QUERY, {"scorer": "calendar"}), (QUERY, {"scorer": "temps"})],
)
def test_it_is_not_called_in_vain(query, options):
    assert order(query=query, reader=lambda *_: 1 / 0, **options)[0] in range(3)


def test_it_sees_a_few_short_snippets_with_their_subject():
    seen = []

    def reader(question, texts):
        seen.extend(texts)
        return [0] * len(texts)

    filler = "The weather was mild and the harvest was good. " * 200
    passages = [f"Ada Brandt is an engineer. {filler}She led the firm in 1996. {filler}"] * 50
    TemporalRanker(reader=reader).rank(QUERY, passages)
    assert 2 <= len(seen) <= 20
    assert all(len(text) < 700 and "Ada Brandt" in text and "She led the firm" in text for text in seen)


@pytest.mark.parametrize(
    "odd", ["", " ", "!!! ??? ###", "日本語の文です。", "word " * 100_000, "\ud800"], ids=range(6)
)
def test_odd_passages_are_never_lost(odd):
    assert sorted(order([odd, *PASSAGES, odd])) == [0, 1, 2, 3, 4]


def test_only_a_named_reader_reads_other_languages():
    query, passages = (
        "Wer leitete die Firma 1996?",
        [f"{name} leitete die Firma 1996." for name in ("Al", "Bo")],
    )
    assert order(passages, query, reader=likes("Bo")) == [1, 0]
    assert not any(each.used_module for each in TemporalRanker().rank(query, passages))


def test_a_wrong_name_is_named():
    with pytest.raises(OSError, match="no-such-reader"):
        TemporalRanker(reader="no-such-reader").load()


def recording(seen):
    def reader(question, texts):
        seen.append((question, texts))
        return [0] * len(texts)

    return reader


def test_it_is_given_the_topic_without_the_time():
    TemporalRanker(reader=recording(seen := [])).rank(QUERY, PASSAGES)
    assert [question for question, _ in seen] == ["Who led the firm?"]


def test_nothing_is_read_where_one_passage_is_far_ahead():
    crops = ["wheat", "barley", "oat", "rye", "apple", "grape", "hop"]
    verdicts = ["good", "poor", "late", "early", "wet", "small", "lost"]
    passages = [
        PASSAGES[0],
        *(f"The {crop} harvest of 1900 was {how}." for crop in crops for how in verdicts),
    ]
    TemporalRanker(reader=recording(seen := [])).rank(QUERY, passages, scores=[9] + [1] * 49)
    assert seen == []


def test_contributions_show_why_a_passage_lost():
    passages = ["Al led the firm in 2011.", "Bo led the firm from 1994 to 1998."]
    winner, loser = (each.contributions for each in TemporalRanker().rank(QUERY, passages))
    assert max(winner, key=lambda name: winner[name] - loser[name]) == "time_fit"
    assert loser["clash"] < winner["clash"] == 0
    assert TemporalRanker().rank("Who led the firm?", passages)[0].contributions == {}


def test_the_module_scores_every_shortlisted_passage():
    passages = [f"Al led the firm in {year}." for year in range(1990, 2000)]
    assert all(each.used_module for each in TemporalRanker().rank(QUERY, passages))


@pytest.mark.parametrize("scale", [lambda x: 1000 * x, lambda x: x - 50])
def test_the_scale_of_the_scores_changes_nothing(scale):
    passages, scores = [*PASSAGES, "Di led the firm in 2011.", "The firm makes glass."], [8, 6, 2, 1, -9]
    plain, scaled = (
        TemporalRanker().rank(QUERY, passages, scores=list(map(f, scores))) for f in (float, scale)
    )
    assert [each.contributions for each in scaled] == [pytest.approx(each.contributions) for each in plain]
