"""Where `asks_time` is False, no way in changes anything, unless `during` or an option asks for it."""

from random import Random

import pytest

from temps_rag import TemporalIndex, TemporalRanker

from .kit import embed, scores, stamped, texts

WORDS = """ferry fare recipe Mai Tai may march Mars mars gaz facture April june August Rezept der die la de
receta mayo marzo sun sat wed second minute spring fall first last current present final model 2000 1080
v2.3 10/20 3.11 Q how what why is the for 渡轮 票价 フェリー паром 페리 ?""".split()
PASSAGES = [
    "Im Mai 2021 wurde das Rezept für den Mai Tai geändert, und die Gäste waren zufrieden.",
    "Der Mai Tai ist ein Cocktail mit Rum, und das Rezept ist nicht schwer.",
    "La facture de gaz de mars 2022 est plus élevée que la précédente.",
    "La facture de gaz est payée par la société tous les mois.",
    "La receta de mayo de 2020 lleva más aceite que las otras.",
    "In March 1996 the ferry fare was 96 pence.",
    "The ferry fare rose yesterday.",
    "The first model was sold last spring.",
    "2019年渡轮票价上涨了。",
    "A recipe for the ferry's canteen.",
]
NOW = "2024-06-01"


def trials(seed, count):
    """Questions that show no sign of time, each with a pool that is full of it."""
    random, ranker = Random(seed), TemporalRanker()
    queries = [
        "Mai Tai recipe",
        *(" ".join(random.sample(WORDS, random.randint(1, 5))) for _ in range(4 * count)),
    ]
    untimed = [query for query in queries if not ranker.asks_time(query, now=NOW)][:count]
    assert len(untimed) == count
    for query in untimed:
        pool = random.sample(PASSAGES, random.randint(2, 7))
        yield (
            query,
            [(text, {"date": f"{random.randint(2019, 2024)}-0{random.randint(3, 5)}-11"}) for text in pool],
        )


@pytest.mark.parametrize("scorer", ["combined", "calendar", "temps"])
def test_rank(scorer):
    ranker = TemporalRanker(scorer=scorer, strict=True)
    for query, rows in trials(0, 100):
        given = [1 / (1 + at) for at in range(len(rows))]
        dates = [metadata["date"] for _, metadata in rows]
        results = ranker.rank(query, [text for text, _ in rows], scores=given, dates=dates, now=NOW)
        assert [(each.index, each.score, each.temporal) for each in results] == [
            (at, score, None) for at, score in enumerate(given)
        ], query


def test_the_components(build):
    for number, (query, rows) in enumerate(trials(1, 25)):
        pipeline = build(stamped(rows) if number % 2 else rows, top=None, now=NOW, strict=True)
        results, plain = pipeline.ask(query), pipeline.plain(query)
        assert texts(results) == texts(plain), query
        if hasattr(plain[0], "score"):
            assert scores(results) == scores(plain), query


def test_the_index():
    for query, rows in trials(2, 40):
        index, passages = TemporalIndex(), [text for text, _ in rows]
        index.add(passages, list(map(embed, passages)), dates=[metadata["date"] for _, metadata in rows])
        cosines = {
            text: sum(a * b for a, b in zip(embed(text), embed(query), strict=True)) for text in passages
        }
        hits = index.search(query, embed, now=NOW)
        assert [hit.text for hit in hits] == sorted(passages, key=cosines.get, reverse=True), query
        assert [hit.score for hit in hits] == pytest.approx([cosines[hit.text] for hit in hits], abs=1e-5)


GAS = [
    (f"Facture de gaz : {euros} euros.", {"date": f"2024-0{month}-11"})
    for month, euros in enumerate((71, 64, 58, 40), 1)
]


def test_every_way_in_agrees_on_a_month_among_keywords(build):
    assert TemporalRanker().asks_time("facture gaz mars", now=NOW)
    assert texts(build(GAS, now=NOW).ask("facture gaz mars"))[0] == GAS[2][0]


def test_a_window_changes_the_order_all_the_same(build):
    for month in (1, 4):
        results = build(GAS, scorer="calendar").ask(
            "facture gaz", during=(f"2024-0{month}", f"2024-0{month}")
        )
        assert texts(results)[0] == GAS[month - 1][0]
