"""`temps-rag search FOLDER QUESTION`: search your own files, with the reason for each hit."""

import argparse
import json
import logging
from dataclasses import asdict
from typing import TYPE_CHECKING

from temps_rag.cli import folder_options
from temps_rag.display import one_line

if TYPE_CHECKING:
    from temps_rag.cli.files.chunks import FileChunk, Place
    from temps_rag.cli.files.walk import Folder
    from temps_rag.embedding import Embedder
    from temps_rag.index import Hit
    from temps_rag.ranker import TemporalRanker

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    folder_options.add_arguments(parser)
    add = parser.add_argument
    add("question")
    add("-k", "--top-n", type=_count, default=5, metavar="N", help="how many hits to show (default: 5)")
    add("--now", metavar="DATE", help="when the question is asked, as an ISO date or time (default: now)")
    add("--json", action="store_true", help="print a JSON object for each hit")
    add(
        "--embedding-model",
        default="sentence-transformers/all-MiniLM-L6-v2",
        metavar="NAME",
        help="a sentence-transformers hub name or folder (default: %(default)s)",
    )
    add(
        "--scorer",
        choices=("combined", "calendar", "temps"),
        default="combined",
        help="(default: %(default)s)",
    )
    add("--model", metavar="NAME", help="a TEMPS model's folder or hub name (default: the bundled one)")
    reader = parser.add_mutually_exclusive_group().add_argument
    reader("--reader", metavar="NAME", help="a cross-encoder's hub name or folder, to read for relevance")
    reader(
        "--no-reader", action="store_const", const=False, dest="reader", help="rank with no relevance reader"
    )
    untimed = parser.add_mutually_exclusive_group().add_argument
    untimed("--prefer-current", action="store_true", help="with no time asked, prefer what still holds")
    untimed(
        "--half-life", type=float, metavar="DAYS", help="with no time asked, halve a score each DAYS of age"
    )
    add(
        "--device",
        help="a torch device (default: the CPU, but a GPU for another --embedding-model if there is one)",
    )


def run(arguments: argparse.Namespace) -> int:
    """Files that cannot be read are named and left out, and make the exit status 1."""
    from temps_rag.embedding import Embedder
    from temps_rag.index import TemporalIndex
    from temps_rag.index.records import full_text
    from temps_rag.ranker import TemporalRanker

    if not arguments.question.strip():
        raise ValueError("the question is empty")
    folder = folder_options.read(arguments, "search")
    ranker = TemporalRanker(
        scorer=arguments.scorer,
        model=arguments.model,
        device=arguments.device,
        day_first=_day_first(arguments, folder),
        fiscal_start=arguments.fiscal_start,
        reader=arguments.reader,
        prefer_current=arguments.prefer_current,
        half_life=arguments.half_life,
        language=arguments.language,
    )
    embedder = Embedder(arguments.embedding_model, device=arguments.device)
    index = TemporalIndex(ranker=ranker, device="cpu")  # One search does not repay a copy to the GPU.

    def search() -> list["Hit"]:
        return index.search(
            arguments.question,
            lambda text: embedder.embed_queries([text]),
            top_n=arguments.top_n,
            now=arguments.now,
        )

    search()  # While the index is empty, so that a bad question or model fails before the long part.
    chunks = folder.chunks
    index.add(
        [chunk.text for chunk in chunks],
        embedder.embed_passages([full_text(chunk.text, chunk.context) for chunk in chunks], progress=True),
        ids=[str(at) for at in range(len(chunks))],
        dates=[chunk.date for chunk in chunks],
        metadatas=[chunk.stamp() for chunk in chunks],
    )
    for rank, hit in enumerate(search(), start=1):
        chunk = chunks[int(hit.id)]
        place = _matching_place(chunk, arguments, embedder, ranker)
        print(_as_json(hit, chunk, place) if arguments.json else _as_text(rank, hit, chunk, place))
    return 1 if folder.problems else 0


def _matching_place(
    chunk: "FileChunk", arguments: argparse.Namespace, embedder: "Embedder", ranker: "TemporalRanker"
) -> "Place":
    """Where the sentence is that answers best. The sentences are ranked as the passages were."""
    if len({sentence.place for sentence in chunk.sentences}) == 1:
        return chunk.sentences[0].place
    vectors = embedder.embed_passages([sentence.text for sentence in chunk.sentences])
    scores = (vectors @ embedder.embed_queries([arguments.question])[0]).tolist()
    order = sorted(range(len(scores)), key=lambda at: -scores[at])
    (best,) = ranker.rank(
        arguments.question,
        [chunk.sentences[at].text for at in order],
        scores=[scores[at] for at in order],
        dates=[chunk.date] * len(order),
        now=arguments.now,
        top_n=1,
    )
    return chunk.sentences[order[best.index]].place


def _day_first(arguments: argparse.Namespace, folder: "Folder") -> bool | None:
    """The order for dates in running text. Where nothing shows it, the user is told what is at stake."""
    from temps_rag.documents.day_order import REMEDY, doubtful_date
    from temps_rag.times import Conventions
    from temps_rag.times.values import shown_order

    conventions = Conventions(language=arguments.language)
    for order in (folder.day_first, shown_order([arguments.question])):
        if order is not None:
            return order
    if written := doubtful_date(arguments.question, conventions):
        raise ValueError(f"the date in the question, {written!r}, {REMEDY}")
    for chunk in folder.chunks:
        if written := doubtful_date(chunk.text, conventions):
            place = one_line(f"{chunk.source}: line {chunk.line}: {written!r}")
            logger.warning("%s %s. Such dates in running text are read month first", place, REMEDY)
            break
    return None


def _as_json(hit: "Hit", chunk: "FileChunk", place: "Place") -> str:
    cited = {
        "file": chunk.source.as_posix(),
        "line": place.line,
        "page": place.page,
        "context": chunk.context,
    }
    fields = {name: value for name, value in asdict(hit).items() if name not in ("id", "metadata")}
    return json.dumps(cited | fields, default=str)


def _as_text(rank: int, hit: "Hit", chunk: "FileChunk", place: "Place") -> str:
    date = hit.date or "undated"
    if isinstance(date, dict):
        date = f"{date.get('start') or '…'} to {date.get('end') or '…'}"
    within = f", page {place.page}, line {place.line}" if place.page else f":{place.line}"
    heading = f"{chunk.source.as_posix()}{within} · {date} · score {hit.score:.3f}"
    lines = (chunk.context, hit.text, f"why: {hit.reason}")
    below = "".join(f"   {one_line(line)}\n" for line in lines if line)
    return f"{rank}. {one_line(heading)}\n{below}"


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
