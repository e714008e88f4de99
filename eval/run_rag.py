"""Question answering from the top passages, with and without time. On TimeQA: the paper's RAG table.

    python eval/run_rag.py --serve vllm      # start vLLM with Qwen2.5-7B-Instruct, run, and stop it
    python eval/run_rag.py --llm-url URL     # use a server that is already running
    python eval/run_rag.py --in-process --model google/flan-t5-base    # no server, and no GPU

Run the same command again to resume. docs/evaluation.md has the details.
"""

import argparse
import shlex
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from temps_rag.cli.eval import (
    RETRIEVERS,
    add_shared_arguments,
    command_line,
    load_benchmark,
    positive,
    ranker_options,
    show,
)
from temps_rag.display import one_line

if TYPE_CHECKING:
    from temps_rag.eval.rag import Model

ARMS = ["no-passages", "retriever", "time-alone", "temps", "calendar", "combined", "gold"]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--data-set", default="timeqa", choices=("timeqa", "longmemeval", "beir"), help="default: timeqa")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--in-process", action="store_true", help="run a text-to-text --model here, with no server")
    where(
        "--serve", choices=("vllm", "transformers"), help="start this server at --llm-url, and stop it after"
    )
    add("--serve-flags", metavar="FLAGS", help='more flags for it: --serve-flags="--data-parallel-size 4"')
    add("--llm-url", default="http://127.0.0.1:8000/v1", metavar="URL", help="default: %(default)s")
    add("--model", default="Qwen/Qwen2.5-7B-Instruct", metavar="NAME", help="default: %(default)s")
    add("--retriever", default="e5-base-v2", metavar="NAME", help=f"{RETRIEVERS}; default: %(default)s")
    add("--framework", default="langchain", choices=("langchain", "llama-index"), help="whose reranker runs")
    add("--arms", nargs="+", choices=[*ARMS, "show-dates"], help="default: all that suit the data")
    add("--top-k", type=positive, default=5, metavar="K", help="passages for each question")
    add("--max-tokens", type=positive, default=32, metavar="N", help="the longest answer")
    add("--context-tokens", type=positive, metavar="N", help="default: what the server states, else 8192")
    add("--concurrency", type=positive, default=16, metavar="N", help="requests under way at once")
    add("--retries", type=int, default=5, metavar="N", help="after a lost connection, a 429 or a 5xx")
    add("--timeout", type=positive, default=600, metavar="SECONDS", help="for one request")
    add_shared_arguments(parser)
    return parser


def run(arguments: argparse.Namespace, command: str) -> int:
    from temps_rag.eval import rag
    from temps_rag.eval.rag_report import save_report
    from temps_rag.eval.retrievers import full_name
    from temps_rag.eval.run_folder import open_run
    from temps_rag.eval.server import server_command, serving

    benchmark = load_benchmark(arguments)
    pipeline = rag.Pipeline(
        retriever=full_name(arguments.retriever),
        framework=arguments.framework,
        top_k=arguments.top_k,
        pool_size=arguments.pool_size,
        options=ranker_options(arguments, benchmark),
    )
    arms = arguments.arms or ARMS + [rag.SHOW_DATES] * rag.is_dated(benchmark)
    folder = arguments.out or Path("runs", "rag")
    requests = None
    with ExitStack() as stack:
        if arguments.serve:
            where = arguments.serve, arguments.model, arguments.llm_url
            server_command(*where)
            # Before the server starts, so that the retriever has the whole GPU and has left it by then.
            requests = rag.plan(benchmark, pipeline, arms, progress=True)
            log, flags = folder / "server.log", shlex.split(arguments.serve_flags or "")
            print(f"Starting {arguments.serve}; its log is {one_line(str(log))}", file=sys.stderr)
            stack.enter_context(serving(*where, log, context_tokens=arguments.context_tokens, flags=flags))
        model = _model(arguments)
        given = {name: getattr(arguments, name) for name in ("serve_flags", "limit", "seed")}
        settings = rag.settings_of(benchmark, pipeline, model) | given
        answers = stack.enter_context(open_run(folder, settings))
        requests = requests or rag.plan(benchmark, pipeline, arms, progress=True)
        prompts = [request.prompt for request in requests]
        failures = rag.ask(model, prompts, answers, concurrency=arguments.concurrency, progress=True)
        report = save_report(folder, requests, answers.by_key, failures, settings=settings, command=command)
    show(report, folder)
    if failures:
        raise OSError(f"{len(failures)} of the requests failed and were not scored; run again to retry them")
    return 0


def _model(arguments: argparse.Namespace) -> "Model":
    from temps_rag.eval.llm import ChatModel
    from temps_rag.eval.local_model import LocalModel

    sizes = {"max_tokens": arguments.max_tokens, "context_tokens": arguments.context_tokens}
    if arguments.in_process:
        return LocalModel(arguments.model, device=arguments.device, **sizes)
    patience = {"retries": arguments.retries, "timeout": arguments.timeout}
    return ChatModel(arguments.llm_url, arguments.model, **sizes, **patience)


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    arguments = parser.parse_args(argv)
    if arguments.serve_flags and not arguments.serve:
        parser.error("--serve-flags needs --serve")
    if arguments.retries < 0:
        parser.error("--retries cannot be negative")
    command = command_line("python eval/run_rag.py", vars(arguments), vars(parser.parse_args([])))
    try:
        return run(arguments, command)
    except (ValueError, OSError, ImportError) as error:
        print(f"run_rag: {one_line(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("run_rag: stopped; the same command resumes", file=sys.stderr)
        return 130


if __name__ == "__main__":
    # Like Ctrl-C, these stop the run and its server at once. Under nohup, SIGHUP stays ignored.
    for stop in signal.Signals:
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)
    sys.exit(main())
