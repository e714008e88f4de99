"""`temps-rag eval`: a retrieval benchmark, with the paper's analysis."""

import argparse
import io
import re
import shlex
import sys
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from temps_rag.extras import needs_extra

if TYPE_CHECKING:
    from temps_rag.eval.data import Benchmark
    from temps_rag.eval.report import Report

DATA_SETS = ("timeqa", "timeqa-mid-span", "timeqa-corpus", "tempreason", "longmemeval", "beir")
ARMS = ("retriever", "rules-alone", "rules", "cross-encoder", "time-alone", "temps", "calendar", "combined")
RETRIEVERS = "bm25, minilm, mpnet, e5-base-v2, bge-large, sfr-mistral, or a model's hub name or folder"


def positive(text: str) -> int:
    """An argparse type."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, not {text}")
    return int(text)


def add_shared_arguments(parser: argparse.ArgumentParser) -> None:
    """The options that `eval/run_rag.py` has too."""
    add = parser.add_argument
    add(
        "--data", type=Path, metavar="PATH", help="the data's file or folder; TimeQA is downloaded without it"
    )
    add("--split", default="test", help="TimeQA's test or train file, or the name of a BEIR qrels file")
    add("--limit", type=positive, metavar="N", help="use a seeded sample of N queries")
    add("--seed", type=int, default=42, help="for the samples")
    add("--pool-size", type=positive, metavar="N", help="how many candidates the retriever hands on")
    add("--alpha", type=float, help="the weight of time, from 0 to 1, in place of the default")
    add("--temps-model", metavar="NAME", help="a TEMPS module's folder or hub name, in place of ours")
    reader = parser.add_mutually_exclusive_group().add_argument
    reader("--reader", metavar="NAME", help="a cross-encoder's folder or hub name, in place of the default")
    reader("--no-reader", action="store_true", help="rank without a relevance reader")
    add("--language", nargs="+", metavar="CODE", help="the texts' languages; by default they are detected")
    add("--prefer-current", action="store_true", help="put what still holds first, though no time is asked")
    add("--now", type=datetime.fromisoformat, metavar="ISO", help="BEIR: the time of queries that have none")
    add("--date-key", metavar="FIELD", help="BEIR: the field that holds a passage's date")
    order = parser.add_mutually_exclusive_group().add_argument
    order("--day-first", action="store_true", help="read 03/04/2021 as 3 April")
    order("--month-first", action="store_true", help="read 03/04/2021 as March 4")
    add("--fiscal-start", type=int, metavar="MONTH", help="the month in which the fiscal year starts")
    add(
        "--device",
        help="cpu or cuda; by default the ranker and minilm use the CPU, and other models and FAISS any GPU",
    )
    add("--out", type=Path, metavar="FOLDER", help="where results go; by default a folder in runs/")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data_set", nargs="?", default="timeqa", choices=DATA_SETS)
    add("--retriever", nargs="+", default=["minilm"], metavar="NAME", help=f"one or more of {RETRIEVERS}")
    add("--arms", nargs="+", default=["calendar", "combined"], choices=(*ARMS, "all"), help="what to compare")
    add_shared_arguments(parser)
    add("--cutoffs", nargs="+", type=positive, default=[5], metavar="K", help="for NDCG, R and P")
    add(
        "--validate", action="store_true", help="choose α on 20%% of the queries and report on the other 80%%"
    )
    add("--sweep", nargs="*", metavar="NAME", help="also plot MRR by α, for these retrievers or for all")
    parser.set_defaults(defaults=vars(parser.parse_args([])))


def run(arguments: argparse.Namespace) -> None:
    from temps_rag.eval.retrieval import Experiment, evaluate
    from temps_rag.eval.retrieval_report import save_report

    # The report needs these, and it is written only after the long work.
    with needs_extra("eval"):
        import ir_measures  # noqa: F401
        import scipy  # noqa: F401

    if arguments.validate and arguments.alpha is not None:
        raise ValueError("--validate chooses α, so it cannot go with --alpha")
    benchmark = load_benchmark(arguments)
    folder = arguments.out or Path("runs", re.sub(r"\W+", "-", benchmark.name.lower()))
    folder.mkdir(parents=True, exist_ok=True)
    experiment = Experiment(
        retrievers=arguments.retriever,
        arms=ARMS if "all" in arguments.arms else arguments.arms,
        options=ranker_options(arguments, benchmark),
        pool_size=arguments.pool_size,
        cutoffs=arguments.cutoffs,
        validate=arguments.validate,
        sweep=() if arguments.sweep is None else arguments.sweep or arguments.retriever,
        seed=arguments.seed,
        progress=True,
    )
    given = {name: value for name, value in vars(arguments).items() if name != "data_set"}
    command = command_line(f"temps-rag eval {arguments.data_set}", given, arguments.defaults)
    show(save_report(folder, benchmark, evaluate(benchmark, experiment), command), folder)


def load_benchmark(arguments: argparse.Namespace) -> "Benchmark":
    return _load(arguments).sample(arguments.limit, arguments.seed)


def _load(arguments: argparse.Namespace) -> "Benchmark":
    from temps_rag.eval import beir, longmemeval, tempreason, timeqa

    name, path = arguments.data_set, arguments.data
    if name != "beir" and (arguments.now or arguments.date_key):
        raise ValueError(f"--now and --date-key are for BEIR folders; {name} has its own dates")
    if name.startswith("timeqa"):
        benchmark = timeqa.load(arguments.split, path, one_corpus=name == "timeqa-corpus")
        return timeqa.mid_span(benchmark) if name == "timeqa-mid-span" else benchmark
    if path is None:
        raise ValueError(f"{name} needs --data; docs/evaluation.md says where to get it")
    if name == "beir":
        options = {"now": arguments.now, "date_key": arguments.date_key, "day_first": _day_first(arguments)}
        return beir.load(path, qrels=arguments.split, **options)
    if arguments.split != "test":
        raise ValueError(f"{name} has no --split; its report gives the untouched part beside the whole")
    return tempreason.load(path) if name == "tempreason" else longmemeval.load(path)


def _day_first(arguments: argparse.Namespace) -> bool | None:
    return arguments.day_first if arguments.day_first or arguments.month_first else None


def ranker_options(arguments: argparse.Namespace, benchmark: "Benchmark") -> dict[str, Any]:
    """Keywords for `TemporalRanker`. Defaults are left out, so that a new option changes no run folder."""
    options = {
        "alpha": arguments.alpha,
        "model": arguments.temps_model,
        "device": arguments.device,
        "reader": False if arguments.no_reader else arguments.reader,
        "language": arguments.language and [code for word in arguments.language for code in word.split(",")],
        "prefer_current": arguments.prefer_current or None,
        "day_first": getattr(benchmark, "day_first", _day_first(arguments)),
        "fiscal_start": arguments.fiscal_start,
    }
    if options["language"] and len(options["language"]) == 1:
        (options["language"],) = options["language"]  # Alone, a code's region sets the order of dates.
    return {name: value for name, value in options.items() if value is not None}


def command_line(program: str, given: Mapping[str, Any], defaults: Mapping[str, Any]) -> str:
    """The command that repeats a run: the options that differ from their defaults, but for `--out`."""
    words = []
    for name, value in given.items():
        if name != "out" and value != defaults.get(name, value):
            flag = f"--{name.replace('_', '-')}"
            values = [] if value is True else list(map(str, value if isinstance(value, list) else [value]))
            # After a space, argparse would take such a value for an option.
            words += [f"{flag}={value}"] if values and values[0].startswith("-") else [flag, *values]
    return f"{program} {shlex.join(words)}".strip()


def show(report: "Report", folder: Path) -> None:
    from rich.console import Console

    from temps_rag.display import one_line

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every encoding has an α.
    # A pipe or a file has no width to fold tables to.
    console = Console() if Console().is_terminal else Console(width=200)
    console.print(report)
    print(f"Saved in {one_line(str(folder))}")
