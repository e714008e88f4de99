"""Draw docs/quality-cost.svg from the tables of docs/results.md and docs/performance.md.

python eval/draw_chart.py
"""

from pathlib import Path

import matplotlib.pyplot as plt
from pages import read_between

DOCS = Path(__file__).parents[1] / "docs"
WHOLE_POOL = "MiniLM-L6 on the whole pool"
# For each column of the results: its label, its row in the table of speeds, and whether it is ours.
POINTS = {
    "BM25": ("BM25 alone", None, False),
    "Date filter": ("A date filter", None, False),
    "Cross-encoder": ("A cross-encoder", WHOLE_POOL, False),
    "Filter, then cross-encoder": ("Filter, then\ncross-encoder", WHOLE_POOL, False),
    "`calendar`": ("calendar", "`calendar`", True),
    "With TinyBERT": ("TinyBERT", "TinyBERT as the reader", True),
    "Default": ("temps-rag", "default", True),
    "Cross-encoder, then default": ("Cross-encoder, then temps-rag", WHOLE_POOL, True),
}


def rows(page: str, name: str) -> list[list[str]]:
    lines = read_between(DOCS / page, name).splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("| ")]


def main() -> None:
    head, *_, means = rows("results.md", "alternatives")
    quality = dict(zip(head, means, strict=True))
    speeds = {name: cell.replace(",", "") for name, cell, *_ in reversed(rows("performance.md", "speed"))}
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "temps-rag"})
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for column, (label, row, is_ours) in POINTS.items():
        cost = float(speeds[row]) if row else 0.0
        cost += float(speeds["default"]) if is_ours and row == WHOLE_POOL else 0
        point, colour = (cost, float(quality[column])), "#0b62a4" if is_ours else "#555555"
        axes.plot(*point, "o", color=colour)
        offset, align = ((-7, 0), "right") if row else ((7, 0), "left")
        axes.annotate(label, point, offset, textcoords="offset points", ha=align, va="center", color=colour)
    axes.set_xscale("symlog", linthresh=1)
    axes.set_xticks([0, 1, 10, 100, 1000], ["0", "1", "10", "100", "1,000"])
    axes.set(
        xlabel="Added CPU milliseconds a question, on TimeQA pools",
        ylabel="Mean MRR on sets left out of the fit",
    )
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "quality-cost.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
