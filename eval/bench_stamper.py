"""How long stamping takes on one core, as the number of chunks grows.

    python eval/bench_stamper.py DOCUMENTS_FOLDER --chunks 10000 100000 1000000

The text is that of `documents_set.py`'s changelogs and minutes, cut by LangChain's recursive splitter and
repeated. Each size is stamped in one call: as many documents, and as a single one.
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any

from langchain_core.documents import Document
from langchain_text_splitters import RecursiveCharacterTextSplitter
from llama_index.core.schema import TextNode

from temps_rag import langchain as lc
from temps_rag import llama_index as li

FRAMEWORKS: dict[str, tuple[Callable[[str, dict[str, str]], Any], Callable[[Any], Sequence[Any]]]] = {
    "langchain": (
        lambda text, about: Document(text, metadata=about),
        lc.TemporalStamper().transform_documents,
    ),
    "llama-index": (lambda text, about: TextNode(text=text, metadata=about), li.TemporalStamper()),
}


def chunks(split: dict[str, list[str]], single: bool) -> Iterator[tuple[str, dict[str, str]]]:
    for copy in count():
        for name, texts in split.items():
            yield from ((text, {"source": "all.md" if single else f"copy{copy}/{name}"}) for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path)
    add("--chunks", type=int, nargs="+", default=[3_000, 30_000])
    add("--size", type=int, default=1000, help="most characters in a chunk (default: %(default)s)")
    add("--frameworks", nargs="+", choices=FRAMEWORKS, default=list(FRAMEWORKS))
    add("--shapes", nargs="+", choices=("many", "one"), default=["many", "one"])
    arguments = parser.parse_args()
    splitter = RecursiveCharacterTextSplitter(chunk_size=arguments.size, chunk_overlap=arguments.size // 5)
    paths = sorted(path for path in arguments.folder.rglob("*") if path.suffix in (".md", ".rst"))
    if not paths:
        parser.error(f"{arguments.folder} holds no .md or .rst file")
    split = {path.name: splitter.split_text(path.read_text(encoding="utf-8")) for path in paths}
    print("| framework | documents | chunks | characters a chunk | CPU seconds | minutes a million |")
    print("|---" * 6 + "|")
    for framework in arguments.frameworks:
        make, stamp = FRAMEWORKS[framework]
        stamp([make(*row) for row in islice(chunks(split, single=False), 1000)])  # Compiles the grammar.
        for shape in arguments.shapes:
            for size in arguments.chunks:
                rows = list(islice(chunks(split, shape == "one"), size))
                given, mean = [make(*row) for row in rows], sum(len(text) for text, _ in rows) / size
                started = time.process_time()
                stamp(given)
                seconds = time.process_time() - started
                cells = (
                    framework,
                    shape,
                    f"{size:,}",
                    f"{mean:.0f}",
                    f"{seconds:.1f}",
                    f"{seconds / size / 6e-5:.1f}",
                )
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
