"""`audit` and `evaluate`, for LangChain's documents and retrievers."""

from collections.abc import Iterable, Sequence
from typing import Any

from langchain_core.documents import Document
from langchain_core.runnables import Runnable, ensure_config
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.vectorstores import InMemoryVectorStore, VectorStoreRetriever

from temps_rag.adapters.options import PoolOptions
from temps_rag.adapters.passages import Retrieved
from temps_rag.adapters.plan import Plan
from temps_rag.clock import Now
from temps_rag.documents.chunks import Chunk
from temps_rag.eval.audit import audit_chunks
from temps_rag.eval.questions import Questions
from temps_rag.eval.trial import INDEX_REFUSED, UserRetriever
from temps_rag.eval.user_report import evaluate_retriever
from temps_rag.intents import Question
from temps_rag.langchain.documents import as_passages
from temps_rag.langchain.index import TemporalIndexRetriever
from temps_rag.langchain.reranker import TemporalReranker
from temps_rag.langchain.retriever import TemporalRetriever, _Plan
from temps_rag.langchain.stamper import TemporalStamper


def audit(
    chunks: Iterable[Document],
    *,
    now: Now = None,
    version_key: str | None = None,
    progress: bool = True,
    **options: Any,
) -> dict[str, Any]:
    """Report what dates the chunks, how they spread over time, and what looks wrong. It needs no model.

    Args:
        chunks: Documents as they come from the splitter, stamped or not. They are not changed.
        now: Dates after this one are in the future. None is today.
        version_key: As for the retriever. Versions that it ties together are not reported.
        progress: Whether to show a bar once the work has taken a second.
        **options: `TemporalStamper`'s: `date_key`, `day_first`, `fiscal_start` and `language`.

    Returns:
        A dict that prints as a report, with `chunks`, `documents`, `dated_share`, `dated_by`, `histogram`
        and `findings`.
    """
    stamper, given = TemporalStamper(**options), [chunks] if isinstance(chunks, Document) else list(chunks)
    for each in given:
        if not isinstance(each, Document):
            raise TypeError(f"can only audit a list of Documents, but got {type(each).__name__}")
    read = [Chunk(each.page_content, each.metadata, each.metadata.get("start_index")) for each in given]
    return audit_chunks(
        read, stamper.date_key, stamper._conventions(), now=now, version_key=version_key, progress=progress
    )


def evaluate(
    retriever: Runnable[str, list[Document]],
    questions: Questions,
    *,
    k: int | None = None,
    tune: bool = False,
    progress: bool = True,
    **options: Any,
) -> dict[str, Any]:
    """Measure a retriever on labelled questions: alone, filtered by the asked dates, and ranked by time.

    Args:
        retriever: Your own, plain or already wrapped in `TemporalRetriever`. It is not changed.
        questions: Dicts, or a JSON Lines file of them. Each has a `query` and the `relevant` ids or sources,
            and perhaps `now` and a string of `evidence` that a right chunk holds.
        k: How many results to judge. None is as many as the retriever returns.
        tune: Whether to choose `alpha`, `strict`, `prefer_current` and `half_life` on half of the
            questions, and report on the other half. An option that is passed here stays as it is.
        progress: Whether to show a bar once the work has taken a second.
        **options: `TemporalRetriever`'s, which override those of a wrapped retriever.

    Returns:
        A dict that prints as a report, with `k`, `arms`, `better`, `worse`, `notes`, `questions`,
        `tuned_options` and `tuned_on`.
    """
    child, own = _unwrapped(retriever)
    if k is not None:
        options["k"] = k
    ours = TemporalRetriever(base_retriever=child, **own | options)
    return evaluate_retriever(_Retriever(ours), questions, tune=tune, fixed=options, progress=progress)


def _unwrapped(retriever: Any) -> tuple[Any, dict[str, Any]]:
    """The user's own retriever, and the options of our component around it, if there is one."""
    if not isinstance(retriever, Runnable):
        kind = type(retriever).__name__
        raise TypeError(f"retriever must be a retriever, such as store.as_retriever(), not {kind}")
    if isinstance(retriever, TemporalIndexRetriever):
        raise TypeError(INDEX_REFUSED)
    if isinstance(retriever, TemporalRetriever):
        options = dict(retriever)
        return options.pop("base_retriever"), options
    if isinstance(reranker := getattr(retriever, "base_compressor", None), TemporalReranker):
        options = dict(reranker)
        options["k"] = options.pop("top_n")
        return dict(retriever)["base_retriever"], options  # type: ignore[call-overload]
    if isinstance(retriever, RunnableBindingBase):
        child, options = _unwrapped(retriever.bound)
        if options:
            # As in a call, what was bound is ours where we know its name, and otherwise the child's.
            metadata = retriever.config.get("metadata", {})
            options |= {name: metadata[name] for name in ("now", "during") if name in metadata}
            options |= {name: value for name, value in retriever.kwargs.items() if name in options}
            others = {name: value for name, value in retriever.kwargs.items() if name not in options}
            return retriever.model_copy(update={"bound": child, "kwargs": others}), options
    return retriever, {}


class _ReadPlan(_Plan):
    """The retriever's plan, for a question that has been read already."""

    def __init__(self, options: PoolOptions, child: Runnable, question: Question, count: int) -> None:
        self._kwargs, self.config = {}, ensure_config()
        Plan.__init__(self, options, child, question, count)


class _Retriever(UserRetriever):
    def __init__(self, ours: TemporalRetriever) -> None:
        self.options, self.count, self._child = ours, ours.k, ours.base_retriever

    def plan(self, options: PoolOptions, question: Question, count: int) -> _Plan:
        return _ReadPlan(options, self._child, question, count)

    def ids(self, item: Document) -> Iterable[object]:
        return [item.id]

    def corpus(self) -> Sequence[Retrieved] | None:
        child = self._child
        if type(child) is VectorStoreRetriever and isinstance(child.vectorstore, InMemoryVectorStore):
            return as_passages(child.vectorstore.get_by_ids(list(child.vectorstore.store)))
        return as_passages(getattr(child, "docs", ())) if hasattr(child, "vectorizer") else None
