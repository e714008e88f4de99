"""The report of a RAG run. Requests that failed are counted, and left out of every mean."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from temps_rag.eval.llm import Answer
from temps_rag.eval.metrics import ANSWER_MEASURES, score_answer
from temps_rag.eval.rag import SHOW_DATES, Request
from temps_rag.eval.report import Report, Row, Table
from temps_rag.eval.statistics import DRAWS, compare, interval
from temps_rag.ranker import TemporalRanker


def save_report(
    folder: Path,
    requests: Sequence[Request],
    answers: Mapping[str, Answer],
    failures: Mapping[str, str],
    *,
    settings: Mapping[str, Any],
    command: str,
) -> Report:
    """Write `report.md` and `report.json`, which quote nothing, and `responses.md`, which does."""
    replies = [answers.get(request.prompt.key) for request in requests]
    rows = [_row(request, reply) for request, reply in zip(requests, replies, strict=True)]
    arms = {arm: [row for row in rows if row["arm"] == arm] for arm in dict.fromkeys(r.arm for r in requests)}
    reasons = [{"prompts": count, "reason": why} for why, count in Counter(failures.values()).most_common()]
    report = Report(
        title=f"RAG on {settings['data']}: top {settings['top_k']} to {settings['model']}",
        command=command,
        about={name: value for name, value in settings.items() if name != "prompt"}
        | {"α": TemporalRanker(**settings["options"]).alpha},
        tables=[
            _summary(arms),
            _intervals(arms),
            _gains(arms),
            _kinds(arms),
            Table("Failed requests", reasons),
        ],
        queries=rows,
    )
    responses = [
        {"arm": request.arm, "question": request.query.text, "gold": request.query.answer}
        | {"response": reply and reply.text}
        | {name: row[name] for name in ANSWER_MEASURES}
        for request, reply, row in zip(requests, replies, rows, strict=True)
    ]
    report.save(folder)
    replace(report, tables=[Table("Responses", responses)]).save_markdown(folder / "responses.md")
    return report


def _row(request: Request, answer: Answer | None) -> Row:
    return {
        "arm": request.arm,
        "query": request.query.id,
        "kind": request.query.kind,
        **(score_answer(answer.text, request.query.answer) if answer else dict.fromkeys(ANSWER_MEASURES)),
        "gold given": any(passage.id in request.query.gold for passage in request.passages),
        "failed": answer is None,
        "cut": bool(answer and answer.cut),
        "finish_reason": answer and answer.finish_reason,
        "passages": [passage.id for passage in request.passages],
    }


def _scores(rows: Sequence[Row], measure: str) -> np.ndarray:
    return np.array([row[measure] for row in rows if not row["failed"]])


def _summary(arms: Mapping[str, list[Row]]) -> Table:
    table = []
    for arm, rows in arms.items():
        answered = sum(not row["failed"] for row in rows)
        table.append(
            {"arm": arm}
            | {name: float(_scores(rows, name).mean()) if answered else None for name in ANSWER_MEASURES}
            | {
                "gold given": float(np.mean([row["gold given"] for row in rows])),
                "answered": answered,
                "failed": len(rows) - answered,
                "cut": sum(row["cut"] for row in rows),
                "unfinished": sum(row["finish_reason"] == "length" for row in rows),
            }
        )
    note = (
        "Means are over answered queries. Gold given: the share of prompts with the gold passage. "
        "Cut: passages were shortened to fit the context. Unfinished: the answer reached its token limit."
    )
    return Table("Answers", table, note)


def _intervals(arms: Mapping[str, list[Row]]) -> Table:
    rows = [
        {"arm": arm} | {m: interval(_scores(rows, m)) for m in ANSWER_MEASURES} for arm, rows in arms.items()
    ]
    return Table("95% intervals", rows, f"Bootstrap, {DRAWS:,} draws.")


def _kinds(arms: Mapping[str, list[Row]]) -> Table:
    table = []
    for arm, rows in arms.items():
        for kind in sorted({row["kind"] for row in rows if row["kind"] and not row["failed"]}):
            scores = {m: _scores([row for row in rows if row["kind"] == kind], m) for m in ANSWER_MEASURES}
            means = {name: float(values.mean()) for name, values in scores.items()}
            table.append({"kind": kind, "arm": arm, "answered": len(scores["EM"])} | means)
    return Table("Answers by kind of question", sorted(table, key=lambda row: row["kind"]))


def _gains(arms: Mapping[str, list[Row]]) -> Table:
    wanted = [*((arm, "retriever") for arm in arms if arm != "retriever"), (SHOW_DATES, "combined")]
    compared = [(arm, other) for arm, other in wanted if arm in arms and other in arms]
    table = []
    for arm, other in compared:
        pairs = zip(arms[arm], arms[other], strict=True)
        both = [(ours, theirs) for ours, theirs in pairs if not (ours["failed"] or theirs["failed"])]
        for name in ANSWER_MEASURES:
            scores, baseline = (np.array([pair[side][name] for pair in both]) for side in (0, 1))
            gain = compare(scores, baseline, comparisons=len(compared) * len(ANSWER_MEASURES))
            label = arm if other == "retriever" else f"{arm}, over {other}"
            table.append({"arm": label, "measure": name, "queries": len(both)} | gain)
    return Table("Paired gains over the retriever", table, "p values are Bonferroni-corrected for all rows.")
