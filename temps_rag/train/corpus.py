"""Real text for training: prose that the rules tag, and the TimeQA train questions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from temps_rag.eval import timeqa
from temps_rag.eval.data import Benchmark, Pool, Query, read_records
from temps_rag.model.windows import opening_words, question_window, surroundings, window
from temps_rag.timeline.passage import anchor_of, role_of
from temps_rag.times import Interval, Mention, day_number, find_dates, read_date, scan
from temps_rag.train.examples import Example, Group, label

_SUFFIXES = (".txt", ".md", ".jsonl", ".jsonl.gz")
_SENTENCE = re.compile(r"[A-Z][^.!?]{25,}")
_PROSE_PER_TEXT = 12

Document = tuple[str, Interval | None]


@dataclass
class Corpus:
    """Windows around times, sentences with none, and articles with labelled questions."""

    dated: list[Example] = field(default_factory=list)
    undated: list[str] = field(default_factory=list)
    articles: list[Group] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)


def build_corpus(texts: Sequence[Path], questions: Benchmark | None) -> Corpus:
    """Raises ValueError if `texts` are given and hold nothing to learn from."""
    corpus = Corpus(sources=[path.name for path in texts])
    for path in texts:
        before = len(corpus.dated)
        _add_prose(corpus, _documents(path))
        if len(corpus.dated) == before:
            raise ValueError(f"the corpus {path} is empty: no {', '.join(_SUFFIXES)} text in it names a time")
    if questions:
        asked: dict[Pool, list[Query]] = defaultdict(list)
        for query in (*questions.queries, *timeqa.mid_span(questions).queries):
            asked[query.pool].append(query)
        corpus.articles = [group for pool, queries in asked.items() if (group := _article(pool, queries))]
        _add_prose(corpus, ((passage.text, None) for pool in asked for passage in pool.passages))
        corpus.sources.append(questions.name)
    return corpus


def _documents(path: Path) -> Iterator[Document]:
    if not path.exists():
        raise FileNotFoundError(f"the corpus {path} does not exist")
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.name.lower().endswith(_SUFFIXES[2:]):
            yield from read_records(file, _document)
        elif file.name.lower().endswith(_SUFFIXES) and not file.name.startswith("LICENSE"):
            try:
                yield file.read_text(encoding="utf-8-sig"), None
            except UnicodeDecodeError as error:
                raise ValueError(f"{file} is not UTF-8 text: {error}") from error


def _document(record: dict[str, Any]) -> Document:
    return str(record["text"]), read_date(find_dates([record])[0])


def _add_prose(corpus: Corpus, documents: Iterable[Document]) -> None:
    for text, date in documents:
        corpus.dated += [example for example in _windows(text, anchor_of(date)) if example.mention]
        for sentence in _SENTENCE.findall(text)[:_PROSE_PER_TEXT]:
            example = label(opening_words(sentence), 0)
            if example and not example.mention:
                corpus.undated.append(example.text)


def _windows(text: str, anchor: int | None, roles: dict[Mention, int] | None = None) -> list[Example]:
    """Each window, labelled by what the rules read in it alone: that is all that the module sees."""
    found, mentions = [], scan(text, anchor)
    for mention, near in zip(mentions, surroundings(text, mentions), strict=True):
        role = (roles or {}).get(mention) or int(np.sign(role_of(text, mention, near))) or None
        found.append(label(window(text, mention, near), anchor, role))
    return [example for example in found if example]


def _article(pool: Pool, queries: Sequence[Query]) -> Group | None:
    passages = pool.passages
    positions = {passage.id: position for position, passage in enumerate(pool.passages)}
    questions, gold = [], []
    roles: dict[int, dict[Mention, int]] = defaultdict(dict)
    for query in queries:
        today = day_number(query.now)
        if len(mentions := scan(query.text, today, question=True)) == 1:
            asked = mentions[0]
            questions.append(Example(question_window(query.text, asked), today, asked))
            gold.append(positions[next(iter(query.gold))])
            roles[gold[-1]] |= _roles(asked, scan(passages[gold[-1]].text, None))
    windows = [
        _windows(passage.text, None, roles.get(position))
        or [Example(opening_words(passage.text), None, None)]
        for position, passage in enumerate(passages)
    ]
    return Group(questions, windows, gold) if questions else None


def _roles(asked: Mention, mentions: Sequence[Mention]) -> dict[Mention, int]:
    """In the answer's paragraph, the asked range's first date starts the state and its last ends it."""

    def meets(mention: Mention, end: tuple[int, int] | None) -> bool:
        return bool(end and mention.opening and mention.opening[0] <= end[1] and end[0] <= mention.opening[1])

    return {mention: meets(mention, asked.opening) - meets(mention, asked.closing) for mention in mentions}
