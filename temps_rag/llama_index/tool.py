"""A retriever as an agent's tool that takes a window of days."""

from typing import Any

from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import MetadataMode, NodeWithScore, QueryBundle
from llama_index.core.tools import FunctionTool

from temps_rag.adapters.options import During
from temps_rag.adapters.tool import BadArgumentError, Found, ToolArguments, read_arguments, report
from temps_rag.llama_index.retriever import ClockedRetriever, TemporalRetriever


def temporal_tool(retriever: BaseRetriever, name: str, description: str) -> FunctionTool:
    """A search tool with the arguments `query`, and optional ISO days `start` and `end`.

    It returns text with each passage's date and source, and says so when nothing covers the window. A bad
    date comes back to the agent as a message.

    Args:
        retriever: A `TemporalRetriever` or a `TemporalIndexRetriever`. Any other is wrapped in the former.
        name: The tool's name.
        description: What the model is told that the tool searches.
    """
    timed = retriever if isinstance(retriever, ClockedRetriever) else TemporalRetriever(retriever)
    timed = timed._with(timed._options.model_copy(update={"show_dates": True}))

    def within(window: During) -> ClockedRetriever:
        return timed.with_during(window) if window else timed

    def search(query: str, start: str | None = None, end: str | None = None) -> str:
        try:
            window = read_arguments(str(query), start, end)
        except BadArgumentError as error:
            return str(error)
        return _answer(within(window).explain(str(query)), window)

    async def asearch(query: str, start: str | None = None, end: str | None = None) -> str:
        try:
            window = read_arguments(str(query), start, end)
        except BadArgumentError as error:
            return str(error)
        return _answer(await within(window)._aexplain(QueryBundle(str(query))), window)

    return FunctionTool.from_defaults(
        search, name=name, description=description, fn_schema=ToolArguments, async_fn=asearch
    )


def _answer(explained: list[tuple[NodeWithScore, Any]], window: During) -> str:
    found = [
        Found(
            each.node.get_content(MetadataMode.NONE),
            each.metadata,
            each.node.ref_doc_id or each.node_id,
            result.fit,
            *(None if day is None else str(day) for day in (result.first_day, result.last_day)),
        )
        for each, result in explained
    ]
    return report(found, window)
