"""`temps-rag eval`, from the command line to its files."""

import json

import ir_measures
import numpy as np
import pytest

from temps_rag import TemporalRanker
from temps_rag.cli import main
from temps_rag.cli.eval import ARMS
from temps_rag.eval import timeqa
from temps_rag.eval.analysis import tables
from temps_rag.eval.arms import Ordering, rerank
from temps_rag.eval.retrieval import ALPHAS, Experiment, Outcome, evaluate
from temps_rag.eval.retrievers import retrieve


def run(*words):
    return main(["eval", *map(str, words)])


def test_every_arm_on_two_retrievers(timeqa_file, tmp_path, read_tables, capsys):
    out = tmp_path / "out"
    assert run("--data", timeqa_file, "--retriever", "bm25", "minilm", "--arms", "all", "--out", out) == 0
    saved = read_tables(out)
    rows = {(row["retriever"], row["arm"]): row for row in saved["All queries (8)"]}
    assert list(rows) == [(retriever, arm) for retriever in ("bm25", "all-MiniLM-L6-v2") for arm in ARMS]
    assert rows["bm25", "retriever"]["MRR"] < 0.5 < 0.9 < rows["bm25", "calendar"]["MRR"]
    assert rows["bm25", "rules-alone"]["MRR"] > 0.9
    assert (rows["bm25", "rules"]["α"], rows["bm25", "time-alone"]["α"]) == ("0.6", "1")
    assert rows["bm25", "cross-encoder"]["MRR"] == rows["all-MiniLM-L6-v2", "cross-encoder"]["MRR"]
    assert len(saved["queries"]) == 8 * len(rows)
    qrels = list(ir_measures.read_trec_qrels(str(out / "trec" / "qrels.txt")))
    for (retriever, arm), row in rows.items():
        trec = ir_measures.read_trec_run(str(out / "trec" / f"{retriever}.{arm}.run"))
        assert (ir_measures.RR @ 100).calc_aggregate(qrels, trec) == pytest.approx(row["MRR"])
    assert "NDCG@5" in capsys.readouterr().out
    assert "prime minister" in (out / "cases.md").read_text()
    assert "prime minister" not in (out / "report.md").read_text() + (out / "report.json").read_text()


def test_an_arm_is_one_rank_call_under_the_protocol(timeqa_file):
    found = retrieve(timeqa.load(path=timeqa_file), "bm25")
    ranker = TemporalRanker(scorer="calendar", alpha=0.3)
    for each, ranking in zip(found, rerank("calendar", found, {"alpha": 0.3}), strict=True):
        results = ranker.rank(each.query, each.texts, scores=each.scores, now="2021-11-09")
        assert ranking.order.tolist() == [result.index for result in results]


def test_own_data_with_dates_kinds_and_a_sweep(beir_folder, tmp_path, read_tables):
    out = tmp_path / "out"
    options = "--retriever", "bm25", "--arms", "calendar", "rules", "--cutoffs", 1, "--sweep"
    assert run("beir", "--data", beir_folder, *options, "--out", out) == 0
    saved = read_tables(out)
    assert [row["R@1"] for row in saved["All queries (3)"][:2]] == pytest.approx([1 / 3, 1])
    assert saved["Untouched by tuning (2)"][1]["MRR"] == 1
    for part in ("month (2)", "month, untouched (1)", "relative (1)"):
        assert saved[f"MRR by part: {part}"][0]["after"] == 1
    sweep = saved["MRR by α"][0]
    assert (sweep["0"], sweep["1"]) == (saved["All queries (3)"][0]["MRR"], 1)
    assert (out / "alpha.png").read_bytes().startswith(b"\x89PNG")
    assert "q3 0 mar%201 1\n" in (out / "trec" / "qrels.txt").read_text()
    command = json.loads((out / "report.json").read_text())["command"]
    assert command == (
        f"temps-rag eval beir --retriever bm25 --arms calendar rules --data {beir_folder} --cutoffs 1 --sweep"
    )


def test_a_sweep_gives_what_separate_runs_give(timeqa_file):
    benchmark = timeqa.load(path=timeqa_file)
    both = Experiment(retrievers=["bm25", "minilm"], arms=["calendar"], sweep=["BM25"])
    baseline, swept, _, unswept = evaluate(benchmark, both)
    assert baseline.sweep == unswept.sweep == {}
    for alpha in (0.0, 0.3, 1.0):
        alone = Experiment(retrievers=["bm25"], arms=["calendar"], options={"alpha": alpha})
        assert swept.sweep[alpha] == evaluate(benchmark, alone)[1].mrr


def test_alpha_is_chosen_on_queries_that_are_not_reported(timeqa_file):
    benchmark = timeqa.load(path=timeqa_file)
    _, outcome = evaluate(benchmark, Experiment(retrievers=["bm25"], arms=["rules"], validate=True, seed=3))
    held_out = benchmark.sample(1, 3)
    assert {query.id for query in outcome.queries} == {q.id for q in benchmark.queries} - {
        held_out.queries[0].id
    }
    _, swept = evaluate(held_out, Experiment(retrievers=["bm25"], arms=["rules"], sweep=["bm25"]))
    assert swept.sweep[outcome.alpha] == max(swept.sweep.values()) > swept.sweep[ALPHAS[0]]


def test_the_module_table_counts_runs_and_changes(timeqa_file):
    benchmark = timeqa.load(path=timeqa_file)
    asked = {"queries": benchmark.queries[:4], "found": retrieve(benchmark, "bm25")[:4]}

    def outcome(arm, mrr, orders, used):
        rankings = [
            Ordering(np.array(list(map(int, order))), ran) for order, ran in zip(orders, used, strict=True)
        ]
        scores = {"MRR": np.array(mrr)}
        return Outcome(retriever="r", arm=arm, alpha=1, rankings=rankings, scores=scores, **asked)

    calendar = outcome("calendar", [1, 0.5, 1 / 6, 0], ["0123456"] * 4, [False] * 4)
    orders = ["0123465", "1023456", "0123546", "0123456"]
    combined = outcome("combined", [1, 1, 0.2, 0], orders, [True, True, True, False])
    rows = {table.title: table.rows for table in tables([calendar, combined])}
    assert list(rows["What the module does"][0].values())[2:] == [4, 3, 2, 1]
    (paired,) = rows["Paired gains in MRR"]
    assert (paired["against"], paired["rank 1"], paired["top 5"]) == ("calendar", "+1 -0", "+1 -0")
    assert paired["gain"] == pytest.approx((0.5 + 0.2 - 1 / 6) / 4)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "line 6: a judgement for the unknown query"),
        (["--split", "dev"], "dev.tsv"),
        (["--split", "whole", "--alpha", "2"], "alpha"),
        (["--split", "whole", "--sweep", "minilm"], "not among the retrievers"),
        (["--split", "whole", "--validate"], "at least five"),
    ],
)
def test_bad_input_gives_one_message_and_keeps_results(beir_folder, tmp_path, capsys, words, message):
    out, qrels = tmp_path / "out", beir_folder / "qrels" / "test.tsv"
    command = "beir", "--data", beir_folder, "--retriever", "bm25", "--arms", "calendar", "--out", out
    assert run(*command) == 0
    before = {path: path.read_bytes() for path in out.rglob("*.*")}
    qrels.with_stem("whole").write_text(qrels.read_text())
    qrels.write_text(qrels.read_text() + "q9\tjan\t1\n")
    capsys.readouterr()
    assert run(*command, *words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in out.rglob("*.*")} == before
