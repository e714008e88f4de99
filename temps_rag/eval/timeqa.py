"""TimeQA (Chen, Wang and Wang, 2021): questions on Wikipedia articles, under the TEMPS paper's protocol."""

import hashlib
import json
import re
from dataclasses import replace
from datetime import date
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from temps_rag.embedding import cache_folder
from temps_rag.eval.data import Benchmark, CorpusEntry, Pool, Query, checksums, located
from temps_rag.files import write_whole

NOW = date(2021, 11, 9)
SOURCE = (
    "https://raw.githubusercontent.com/wenhuchen/Time-Sensitive-QA/"
    "38b05989070c1168b2bef3d5a2656afeeba763dc/dataset"
)
SHA256 = {
    "test": "70d61fcac05fa41689ac3c0d2b52563f9c2d6892e80d881be4b78910614d5fdc",
    "train": "99eec0514569ecbdea087ae3751a1e7d5ae0e45fcf82f9b4e9226f30967939b5",
}
_ALSO_IN_TEST = {"/wiki/HMAS_Cairns_(J183)", "/wiki/Helen_Clark"}
_SPAN = re.compile(r"\b(?:from|between) (?:[a-z]+ )?(\d{4}) (?:to|and) (?:[a-z]+ )?(\d{4})", re.IGNORECASE)


def _file_name(split: str) -> str:
    if split not in SHA256:
        raise ValueError(f"TimeQA has the splits 'test' and 'train', not {split!r}")
    return f"human_annotated_{split}.json"


def download(split: str = "test") -> Path:
    """The split's file from the pinned commit, verified and kept in the user's cache folder."""
    path = cache_folder() / "timeqa" / _file_name(split)
    if path.is_file() and checksums(path)[path.name] == SHA256[split]:
        return path
    url = f"{SOURCE}/{path.name}"
    try:
        with urlopen(url, timeout=60) as response:
            content = response.read()
    except (OSError, HTTPException) as error:
        raise OSError(f"cannot download {url}: {error}. Name a local copy with --data.") from error
    if (digest := hashlib.sha256(content).hexdigest()) != SHA256[split]:
        raise ValueError(f"bad checksum: {url} has SHA-256 {digest}, not {SHA256[split]}")
    write_whole(path, content)
    return path


def load(split: str = "test", path: str | Path | None = None, *, one_corpus: bool = False) -> Benchmark:
    """One query for each answer, over its article's paragraphs or, with `one_corpus`, over all of them.

    `path` is a local copy, or the folder that holds it. The train split leaves out the two articles
    that are also in the test split. A file under a published name must have the published checksum.
    """
    name = _file_name(split)
    file = download(split) if path is None else Path(path, name) if Path(path).is_dir() else Path(path)
    digests = checksums(file)
    if other := [key for key, digest in SHA256.items() if key != split and digest == digests[file.name]]:
        raise ValueError(f"{file} is TimeQA's {other[0]} file, not its {split} file; use --split {other[0]}")
    if file.name == name and digests[name] != SHA256[split]:
        raise ValueError(
            f"bad checksum: {file} has SHA-256 {digests[name]}, not {SHA256[split]}. "
            "Rename it if it is meant to differ from the published file."
        )
    with located(str(file)):
        articles = list(json.loads(file.read_bytes()))
    queries: list[Query] = []
    passages: list[CorpusEntry] = []
    for number, article in enumerate(articles):
        with located(f"{file}, article {number + 1}"):
            if split == "test" or article["link"] not in _ALSO_IN_TEST:
                pool = Pool(
                    tuple(CorpusEntry(f"a{number}p{n}", text) for n, text in enumerate(article["paras"]))
                )
                passages += pool.passages
                queries += _queries(number, article, pool, split)
    if not one_corpus:
        return Benchmark(name=f"TimeQA {split}", queries=tuple(queries), checksums=digests)
    corpus = Pool(tuple(passages))
    everywhere = tuple(replace(query, pool=corpus) for query in queries)
    return Benchmark(name=f"TimeQA {split}, one corpus", queries=everywhere, checksums=digests, pool_size=200)


def _queries(number: int, article: dict[str, Any], pool: Pool, split: str) -> list[Query]:
    answered = [
        (text, found) for text, answers in article["questions"] for found in answers if found["answer"]
    ]
    for _, found in answered:
        if not isinstance(found["para"], int):
            raise TypeError(f"an answer's 'para' must be a whole number, not {found['para']!r}")
        if found["para"] not in range(len(pool.passages)):
            raise ValueError(f"an answer is in paragraph {found['para']}, which the article does not have")
    return [
        Query(
            id=f"a{number}q{index}",
            text=text,
            pool=pool,
            gold={pool.passages[found["para"]].id: 1},
            now=NOW,
            split="test" if split == "test" else "tune",
            answer=found["answer"],
        )
        for index, (text, found) in enumerate(answered)
    ]


def mid_span(benchmark: Benchmark) -> Benchmark:
    """The questions about a span of two years or more, asked "in" its middle year instead."""
    queries = []
    for query in benchmark.queries:
        span = _SPAN.search(query.text)
        if span and int(span[2]) - int(span[1]) >= 2:
            middle = (int(span[1]) + int(span[2])) // 2
            queries.append(replace(query, text=_SPAN.sub(f"in {middle}", query.text, count=1)))
    return replace(benchmark, name=f"{benchmark.name}, asked mid-span", queries=tuple(queries))
