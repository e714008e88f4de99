"""A retriever as an agent's tool that takes a window of days."""

from langchain_core.documents import Document
from langchain_core.runnables import Runnable
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.configurable import DynamicRunnable
from langchain_core.tools import BaseTool, StructuredTool, ToolException

from temps_rag.adapters.options import AskingOptions, During
from temps_rag.adapters.tool import BadArgumentError, Found, ToolArguments, read_arguments, report
from temps_rag.langchain.documents import FIRST_DAY, FIT, LAST_DAY
from temps_rag.langchain.retriever import TemporalRetriever


def temporal_tool(retriever: Runnable[str, list[Document]], name: str, description: str) -> BaseTool:
    """A search tool with the arguments `query`, and optional ISO days `start` and `end`.

    It returns text with each passage's date and source, and says so when nothing covers the window. A bad
    date comes back to the agent as a message. The documents are the `artifact` of its `ToolMessage`.

    Args:
        retriever: A `TemporalRetriever` or a `TemporalIndexRetriever`. Any other is wrapped in the former.
        name: The tool's name.
        description: What the model is told that the tool searches.
    """
    timed = retriever if _is_ours(retriever) else TemporalRetriever(base_retriever=retriever)

    def search(query: str, start: str | None = None, end: str | None = None) -> tuple[str, list[Document]]:
        window = _window(query, start, end)
        return _answer(timed.invoke(query, during=window, show_dates=True), window)

    async def asearch(
        query: str, start: str | None = None, end: str | None = None
    ) -> tuple[str, list[Document]]:
        window = _window(query, start, end)
        return _answer(await timed.ainvoke(query, during=window, show_dates=True), window)

    return StructuredTool(
        name=name,
        description=description,
        func=search,
        coroutine=asearch,
        args_schema=ToolArguments,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )


def _is_ours(retriever: Runnable) -> bool:
    if isinstance(retriever, RunnableBindingBase):
        return _is_ours(retriever.bound)
    if isinstance(retriever, DynamicRunnable):
        return _is_ours(retriever.default)
    return isinstance(retriever, AskingOptions)


def _window(query: str, start: str | None, end: str | None) -> During:
    try:
        return read_arguments(query, start, end)
    except BadArgumentError as error:
        raise ToolException(str(error)) from None


def _answer(documents: list[Document], window: During) -> tuple[str, list[Document]]:
    found = [
        Found(each.page_content, each.metadata, each.id, *map(each.metadata.get, (FIT, FIRST_DAY, LAST_DAY)))
        for each in documents
    ]
    return report(found, window), documents
