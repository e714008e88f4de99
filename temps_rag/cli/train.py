"""`temps-rag train`: build the data, and train or adapt the TEMPS module."""

import argparse
from pathlib import Path

from temps_rag.extras import needs_torch
from temps_rag.train.settings import RECIPES, load_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="where the model goes; a stopped run goes on from here")
    parser.add_argument("--recipe", choices=RECIPES, default="ours", help="default: ours")
    parser.add_argument("--settings", type=Path, metavar="TOML", help="settings to lay over the recipe's")
    parser.add_argument("--seed", type=int)
    parser.add_argument(
        "--text", type=Path, action="append", default=[], metavar="PATH",
        help="prose to learn from: a .txt, .md, .jsonl or .jsonl.gz file, or a folder; may be repeated",
    )  # fmt: skip
    timeqa = parser.add_mutually_exclusive_group()
    timeqa.add_argument(
        "--data", type=Path, help="a local copy of the TimeQA train file; by default it is downloaded"
    )
    timeqa.add_argument("--no-timeqa", action="store_true", help="train without TimeQA")
    parser.add_argument(
        "--start-from", metavar="MODEL", help="adapt a model: 'bundled', a folder or a hub name"
    )
    parser.add_argument("--device", help="default: CUDA where there is one")


def run(arguments: argparse.Namespace) -> None:
    from temps_rag.eval import timeqa
    from temps_rag.train.corpus import build_corpus

    settings = load_settings(arguments.recipe, arguments.settings, seed=arguments.seed)
    with needs_torch("Training"):
        from temps_rag.train.loop import train
    corpus = build_corpus(
        arguments.text, None if arguments.no_timeqa else timeqa.load("train", arguments.data)
    )

    figures = train(
        settings, corpus, arguments.folder, start_from=arguments.start_from, device=arguments.device
    )
    if figures is not None:
        print(f"Saved in {arguments.folder}. On held-out data:")
        for name, value in figures.items():
            print(f"  {name:<16}{value:.3f}")
