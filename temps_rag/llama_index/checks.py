"""`audit` and `evaluate`, for LlamaIndex's nodes and retrievers."""

from collections.abc import Iterable, Sequence
from typing import Any

from llama_index.core.retrievers import BaseRetriever, VectorIndexRetriever
from llama_index.core.schema import BaseNode, NodeWithScore, QueryBundle
from llama_index.core.vector_stores import SimpleVectorStore
from llama_index.core.vector_stores.utils import metadata_dict_to_node

from temps_rag.adapters.options import PoolOptions
from temps_rag.adapters.passages import Retrieved
from temps_rag.clock import Now
from temps_rag.eval.audit import audit_chunks
from temps_rag.eval.questions import Questions
from temps_rag.eval.trial import INDEX_REFUSED, UserRetriever
from temps_rag.eval.user_report import evaluate_retriever
from temps_rag.intents import Question
from temps_rag.llama_index.index import TemporalIndexRetriever
from temps_rag.llama_index.private import Private
from temps_rag.llama_index.reranker import as_passages
from temps_rag.llama_index.retriever import TemporalRetriever, _Plan
from temps_rag.llama_index.stamper import TemporalStamper, _chunk


def audit(
    chunks: Iterable[BaseNode],
    *,
    now: Now = None,
    version_key: str | None = None,
    progress: bool = True,
    **options: Any,
) -> dict[str, Any]:
    """Report what dates the chunks, how they spread over time, and what looks wrong. It needs no model.

    Args:
        chunks: Nodes as they come from the splitter, stamped or not. They are not changed.
        now: Dates after this one are in the future. None is today.
        version_key: As for the retriever. Versions that it ties together are not reported.
        progress: Whether to show a bar once the work has taken a second.
        **options: `TemporalStamper`'s: `date_key`, `day_first`, `fiscal_start` and `language`.

    Returns:
        A dict that prints as a report, with `chunks`, `documents`, `dated_share`, `dated_by`, `histogram`
        and `findings`.
    """
    stamper, given = TemporalStamper(**options), [chunks] if isinstance(chunks, BaseNode) else list(chunks)
    for each in given:
        if not isinstance(each, BaseNode):
            raise TypeError(f"can only audit a list of nodes, but got {type(each).__name__}")
    read = list(map(_chunk, given))
    return audit_chunks(
        read, stamper.date_key, stamper._conventions(), now=now, version_key=version_key, progress=progress
    )


def evaluate(
    retriever: BaseRetriever,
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
    if isinstance(retriever, TemporalIndexRetriever):
        raise TypeError(INDEX_REFUSED)
    child, own = (
        (retriever._child, dict(retriever._options))
        if isinstance(retriever, TemporalRetriever)
        else (retriever, {})
    )
    if k is not None:
        options["top_k"] = k
    ours = TemporalRetriever(child, **own | options)
    return evaluate_retriever(_Retriever(ours), questions, tune=tune, fixed=options, progress=progress)


class _Retriever(UserRetriever):
    def __init__(self, ours: TemporalRetriever) -> None:
        self.options, self.count, self._ours = ours._options, ours._options.top_k, ours

    def plan(self, options: PoolOptions, question: Question, count: int) -> _Plan:
        retriever = self._ours._with(options.model_copy(update={"top_k": count}))
        return _Plan(retriever, retriever._child, QueryBundle(question.text), question)

    def ids(self, item: NodeWithScore) -> Iterable[object]:
        return item.node_id, item.node.ref_doc_id

    def corpus(self) -> Sequence[Retrieved] | None:
        child: Any = self._ours._child
        if child.object_map:  # Its hits lead to other retrievers' nodes.
            return None
        if type(child) is VectorIndexRetriever and isinstance(Private(child).store, SimpleVectorStore):
            nodes = Private(child).index.docstore.docs.values()
        elif hasattr(child, "bm25"):
            nodes = map(metadata_dict_to_node, child.corpus)
        else:
            return None
        return as_passages([NodeWithScore(node=node) for node in nodes])
