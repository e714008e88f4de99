"""The RAG loop: retrieve, rerank through a framework, and give the top passages to a model."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any

from tqdm.auto import tqdm

from temps_rag.eval.arms import RANKERS, prepare
from temps_rag.eval.data import Benchmark, Passage, Query
from temps_rag.eval.frameworks import FRAMEWORKS
from temps_rag.eval.llm import ChatModel, RequestFailed
from temps_rag.eval.prompt import TEMPLATE, Prompt
from temps_rag.eval.report import versions
from temps_rag.eval.retrievers import Candidates, retrieve
from temps_rag.eval.run_folder import Answers
from temps_rag.extras import needs_extra
from temps_rag.ranker import TemporalRanker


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
    passages: Sequence[Passage]

    @property
    def prompt(self) -> Prompt:
        return Prompt(self.query.text, tuple(passage.text for passage in self.passages))


def settings_of(benchmark: Benchmark, pipeline: Pipeline, model: ChatModel) -> dict[str, Any]:
    """All that must stay the same for a run to resume. Arms may change, since answers are kept by prompt."""
    libraries = "torch", "transformers", "sentence-transformers", "openai", f"{pipeline.framework}-core"
    return {
        "data": benchmark.name,
        "SHA-256": benchmark.checksums,
        **asdict(pipeline),
        "model": model.name,
        "server": "vLLM" if model.is_vllm else "not vLLM",
        "max_tokens": model.max_tokens,
        "context_tokens": model.context_tokens,
        "versions": versions(*libraries),
        "prompt": TEMPLATE,
    }


def plan(
    benchmark: Benchmark, pipeline: Pipeline, arms: Sequence[str], progress: bool = False
) -> list[Request]:
    """Choose each query's passages under each arm."""
    prepare(arms, pipeline.options)
    device = pipeline.options.get("device")
    found = retrieve(
        benchmark, pipeline.retriever, pool_size=pipeline.pool_size, device=device, progress=progress
    )
    # Query by query, so that the arms share what the ranker has cached of its pool.
    return [
        Request(arm, each.query, _passages(arm, each, pipeline))
        for each in tqdm(found, desc="ranking", unit="query", disable=not progress)
        for arm in dict.fromkeys(arms)
    ]


def _passages(arm: str, found: Candidates, pipeline: Pipeline) -> list[Passage]:
    if arm == "no-passages":
        return []
    if arm == "gold":
        return found.query.relevant
    if arm == "retriever":
        return found.passages[: pipeline.top_k]
    positions = FRAMEWORKS[pipeline.framework](found, pipeline.top_k, {**pipeline.options, **RANKERS[arm]})
    return [found.passages[position] for position in positions]


def ask(
    model: ChatModel, prompts: Iterable[Prompt], answers: Answers, *, concurrency: int, progress: bool = False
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

    pool = ThreadPoolExecutor(concurrency)
    try:
        futures = as_completed([pool.submit(ask_one, key) for key in pending])
        done = len(distinct) - len(pending)
        for future in tqdm(
            futures, "answers", len(distinct), initial=done, unit="prompt", disable=not progress
        ):
            future.result()
    finally:
        # On an interruption, requests under way still finish and are saved.
        pool.shutdown(cancel_futures=True)
    return failures
