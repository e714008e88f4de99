"""`temps-rag demo`: a dense retriever over a made-up glassworks' archive, before and after time."""

import argparse
import json
from collections.abc import Sequence
from datetime import date
from importlib.resources import files
from typing import get_args

from rich.console import Console
from rich.table import Table
from rich.text import Text

from temps_rag.display import one_line
from temps_rag.ranker import ScorerName, TemporalRanker

_NOW = date(2025, 11, 4)
_QUESTIONS = (
    "Who ran the Halden Glassworks in 1996?",
    "Why was the furnace stopped last week?",
    "What did the latest safety inspection find?",
    "Who ran the glassworks after Tobias Renk?",
    "What gives glass its colour?",
)
_SHOWN = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", nargs="*", help="a question of your own about the archive")
    parser.add_argument("--scorer", choices=get_args(ScorerName), default="combined")


def run(arguments: argparse.Namespace) -> None:
    lines = files(__package__).joinpath("demo.jsonl").read_text(encoding="utf-8").splitlines()
    corpus = [json.loads(line) for line in lines]
    questions = [" ".join(arguments.question)] if arguments.question else _QUESTIONS
    ranker, console = TemporalRanker(scorer=arguments.scorer), Console()
    console.print(f"{len(corpus)} passages about a made-up glassworks. Today is {_NOW}.\n", highlight=False)
    for question, scores in zip(questions, _similarities(questions, corpus), strict=True):
        order = sorted(range(len(corpus)), key=lambda position: -scores[position])
        pool = [corpus[position] for position in order]
        results = ranker.rank(
            question,
            [passage["text"] for passage in pool],
            scores=[scores[position] for position in order],
            dates=[passage.get("date") for passage in pool],
            now=_NOW,
            top_n=_SHOWN,
        )
        title = Text(one_line(question), style="bold")
        table = Table("", "Before: MiniLM", "After: with time", title=title, expand=True, show_lines=True)
        table.columns[1].ratio = table.columns[2].ratio = 1
        for place, result in enumerate(results):
            after = _shown(pool[result.index]).append(f"\n{result.reason}", style="green")
            table.add_row(str(place + 1), _shown(pool[place]), after)
        console.print(table, "")


def _similarities(questions: Sequence[str], corpus: Sequence[dict[str, str]]) -> list[list[float]]:
    """Cosines from the module's own backbone, a sentence encoder, so that the demo needs no extra."""
    from temps_rag.model.sentences import SentenceEncoder

    vectors = SentenceEncoder().encode([*questions, *(passage["text"] for passage in corpus)])
    return (vectors[: len(questions)] @ vectors[len(questions) :].T).tolist()


def _shown(passage: dict[str, str]) -> Text:
    return Text.assemble((f"{passage['date']}  " if "date" in passage else "", "cyan"), passage["text"])
