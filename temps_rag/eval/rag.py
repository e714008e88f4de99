"""The RAG loop: retrieve, rerank through a framework, and give the top passages to a model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from multiprocessing.pool import ThreadPool
from typing import Any

from tqdm.auto import tqdm

from temps_rag.adapters.dated_text import with_dates
from temps_rag.eval.arms import RANKERS, prepare
from temps_rag.eval.data import Benchmark, CorpusEntry, Query
from temps_rag.eval.frameworks import FRAMEWORKS
from temps_rag.eval.llm import ChatModel, RequestFailed
from temps_rag.eval.local_model import LocalModel
from temps_rag.eval.pools import LabelledPool
from temps_rag.eval.prompt import Prompt
from temps_rag.eval.report import versions
from temps_rag.eval.retrievers import retrieve
from temps_rag.eval.run_folder import Answers
from temps_rag.extras import needs_extra
from temps_rag.ranker import TemporalRanker
from temps_rag.scoring.candidate import Candidate

Model = ChatModel | LocalModel

SHOW_DATES = "show-dates"
"""The arm that takes `combined`'s passages, and words them as `show_dates=True` does."""


@dataclass(frozen=True, kw_only=True)
class Pipeline:
    """How the passages for a question are chosen."""

    retriever: str
    framework: str = "langchain"
    top_k: int = 5
    pool_size: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keywords for `TemporalRanker`."""

    def __post_init__(self) -> None:
        # Bad options and a missing framework fail here, before a server is started.
        TemporalRanker(**self.options)
        with needs_extra(self.framework):
            version(f"{self.framework}-core")


@dataclass(frozen=True)
class Request:
    """One query under one arm."""

    arm: str
    query: Query
    passages: Sequence[CorpusEntry]
    tell_today: bool = False
    """On dated data every arm is told the day of the question, without which "last week" means nothing."""

    @property
    def prompt(self) -> Prompt:
        today = f"Today is {self.query.now:%Y-%m-%d}. " if self.tell_today else ""
        return Prompt(today + self.query.text, tuple(passage.text for passage in self.passages))


def is_dated(benchmark: Benchmark) -> bool:
    pools = {query.pool for query in benchmark.queries}
    return any(passage.date is not None for pool in pools for passage in pool.passages)


def settings_of(benchmark: Benchmark, pipeline: Pipeline, model: Model) -> dict[str, Any]:
    """All that must stay the same for a run to resume. Arms may change, since answers are kept by prompt."""
    libraries = "torch", "transformers", "sentence-transformers", "openai", f"{pipeline.framework}-core"
    return {
        "data": benchmark.name,
        "SHA-256": benchmark.checksums,
        **asdict(pipeline),
        "model": model.name,
        "server": model.server,
        "max_tokens": model.max_tokens,
        "context_tokens": model.context_tokens,
        "versions": versions(*libraries),
        "prompt": model.template,
    }


def plan(
    benchmark: Benchmark, pipeline: Pipeline, arms: Sequence[str], progress: bool = False
) -> list[Request]:
    """Choose each query's passages under each arm."""
    if unanswered := [query.id for query in benchmark.queries if not query.answer]:
        raise ValueError(f"{benchmark.name}: the query {unanswered[0]!r} has no 'answer' to score against")
    prepare(["combined" if arm == SHOW_DATES else arm for arm in arms], pipeline.options)
    dated = is_dated(benchmark)
    device = pipeline.options.get("device")
    found = retrieve(
        benchmark, pipeline.retriever, pool_size=pipeline.pool_size, device=device, progress=progress
    )
    # Query by query, so that the arms share what the ranker has cached of its pool.
    return [
        Request(arm, query, _passages(arm, query, pool, pipeline), dated)
        for query, pool in zip(
            tqdm(benchmark.queries, "ranking", unit="query", disable=not progress), found, strict=True
        )
        for arm in dict.fromkeys(arms)
    ]


def _passages(arm: str, query: Query, found: LabelledPool, pipeline: Pipeline) -> list[CorpusEntry]:
    if arm == "no-passages":
        return []
    if arm == "gold":
        return query.relevant
    if arm == "retriever":
        return [query.pool.by_id[id] for id in found.ids[: pipeline.top_k]]
    if arm == SHOW_DATES:
        conventions = TemporalRanker(**pipeline.options).conventions
        return [
            replace(passage, text=with_dates(Candidate(passage.text, passage.date), conventions))
            for passage in _passages("combined", query, found, pipeline)
        ]
    positions = FRAMEWORKS[pipeline.framework](found, pipeline.top_k, {**pipeline.options, **RANKERS[arm]})
    return [query.pool.by_id[found.ids[position]] for position in positions]


def ask(
    model: Model, prompts: Iterable[Prompt], answers: Answers, *, concurrency: int, progress: bool = False
) -> dict[str, str]:
    """Ask each distinct prompt that has no answer yet, saving answers as they arrive.

    Returns, by prompt key, why each request that failed for good did so. Resuming asks those again.
    """
    distinct = {prompt.key: prompt for prompt in prompts}
    pending = [key for key in distinct if key not in answers.by_key]
    failures = {}

    def ask_one(key: str) -> None:
        try:
            answers.add(key, model.answer(distinct[key]))
        except RequestFailed as error:
            failures[key] = str(error)

    # Unlike an executor, this pool waits for no request under way, so an interruption stops the run at once.
    with ThreadPool(concurrency) as pool:
        # A model in this process stays on this thread: torch aborts if Python exits while it computes.
        asked = (map if isinstance(model, LocalModel) else pool.imap_unordered)(ask_one, pending)
        done = len(distinct) - len(pending)
        for _ in tqdm(asked, "answers", len(distinct), initial=done, unit="prompt", disable=not progress):
            pass
    return failures
