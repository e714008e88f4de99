"""LongMemEval (Wu et al., 2025): questions over dated chat sessions."""

import json
import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from temps_rag.eval.data import Benchmark, CorpusEntry, Pool, Query, checksums, located, read_records


def load(path: str | Path) -> Benchmark:
    """Each question over its sessions; a passage is a session's user turns. Every third row is for tuning.

    Reads the published JSON list, or the same rows as JSON Lines. A row's `names_time` flag, where it
    has one, is its kind; otherwise its `question_type` is.
    """
    file = Path(path)
    if file.suffix == ".json":
        with located(str(file)):
            rows = [_query(row) for row in json.loads(file.read_bytes())]
    else:
        rows = read_records(file, _query)
    queries = tuple(replace(query, split="test" if index % 3 else "tune") for index, query in enumerate(rows))
    return Benchmark(name="LongMemEval", queries=queries, checksums=checksums(file))


def _query(row: dict[str, Any]) -> Query:
    sessions = zip(row["haystack_sessions"], row["haystack_dates"], strict=True)
    # Numbered afresh: the published ids repeat within a row, and give the answer away.
    passages = tuple(
        CorpusEntry(
            f"s{index}", "\n".join(t["content"] for t in turns if t["role"] == "user"), _moment(stamp)
        )
        for index, (turns, stamp) in enumerate(sessions)
    )
    ids = row["haystack_session_ids"]
    if unknown := sorted(set(row["answer_session_ids"]) - set(ids)):
        raise ValueError(f"the answer is in the unknown session {unknown[0]!r}")
    kinds: dict[object, str] = {True: "names a time", False: "others"}
    return Query(
        id=str(row["question_id"]),
        text=row["question"],
        pool=Pool(passages),
        gold={passages[ids.index(session)].id: 1 for session in row["answer_session_ids"]},
        now=_moment(row["question_date"]),
        kind=kinds.get(row.get("names_time"), row.get("question_type")),
        answer=str(row.get("answer", "")),
    )


def _moment(stamp: str) -> datetime:
    return datetime.strptime(re.sub(r" \(\w+\)", "", stamp), "%Y/%m/%d %H:%M")
