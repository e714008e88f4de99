"""What a retrieval experiment leaves behind: its report, worked cases, TREC files and plot."""

import re
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from temps_rag.eval.analysis import cases, label, query_rows, tables
from temps_rag.eval.data import Benchmark
from temps_rag.eval.metrics import qrels_of, trec_qrels, trec_run
from temps_rag.eval.report import Report, versions
from temps_rag.eval.retrieval import Outcome
from temps_rag.extras import needs_extra
from temps_rag.files import write_whole


def save_report(folder: Path, benchmark: Benchmark, outcomes: Sequence[Outcome], command: str) -> Report:
    moments = {str(query.now) for query in benchmark.queries}
    report = Report(
        title=f"Retrieval on {benchmark.name}",
        command=command,
        about={
            "SHA-256": benchmark.checksums,
            "now": moments.pop() if len(moments) == 1 else "each query's own",
            "versions": versions("torch", "transformers", "sentence-transformers", "bm25s", "ir-measures"),
        },
        tables=tables(outcomes),
        queries=query_rows(outcomes),
    )
    worked = replace(report, title=f"Wins and losses on {benchmark.name}", tables=cases(outcomes))
    if swept := [outcome for outcome in outcomes if outcome.sweep]:
        write_whole(folder / "alpha.png", _plot(swept))
    else:
        (folder / "alpha.png").unlink(missing_ok=True)  # An earlier run's, which the report would not match.
    write_whole(folder / "trec" / "qrels.txt", trec_qrels(qrels_of(outcomes[0].queries)))
    for outcome in outcomes:
        tag = re.sub(r"[^\w.-]", "_", "{retriever}.{arm}".format(**label(outcome)))
        write_whole(folder / "trec" / f"{tag}.run", trec_run(outcome.run, tag))
    worked.save_markdown(folder / "cases.md")
    report.save(folder)
    return report


def _plot(outcomes: Sequence[Outcome]) -> bytes:
    """MRR against α, one panel for each retriever."""
    with needs_extra("eval"):
        from matplotlib.figure import Figure

    retrievers = list(dict.fromkeys(outcome.retriever for outcome in outcomes))
    figure = Figure(figsize=(4.5 * len(retrievers), 3.5), layout="constrained")
    panels = figure.subplots(1, len(retrievers), sharey=True, squeeze=False)[0]
    for outcome in outcomes:
        panel = panels[retrievers.index(outcome.retriever)]
        panel.plot(list(outcome.sweep), list(outcome.sweep.values()), marker="o", label=outcome.arm)
        panel.set_title(label(outcome)["retriever"], parse_math=False)
        panel.set_xlabel("α, the weight of time")
        panel.grid(True, alpha=0.3)
    panels[0].set_ylabel("MRR")
    panels[0].legend()
    figure.savefig(image := BytesIO(), format="png", dpi=110)
    return image.getvalue()
