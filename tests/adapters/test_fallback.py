"""A question with a time never fails where the user's own request works."""

import pytest
from langchain_core.retrievers import BaseRetriever
from llama_index.core import retrievers
from llama_index.core.schema import NodeWithScore

from temps_rag.adapters.private import PrivateName
from temps_rag.llama_index.private import Private

from . import hosted
from .kit import (
    DECOYS,
    FARES,
    aask,
    ask,
    documents,
    fare,
    memory_index,
    nodes,
    question,
    stamped,
    warnings,
    wrap,
)

ROWS = FARES[14:18]


def langchain_child(error, most):
    class Capped(BaseRetriever):
        k: int = 4

        def _get_relevant_documents(self, query, *, run_manager):
            if self.k > most:
                raise error
            return documents(ROWS)

    return Capped()


def llama_index_child(error, most):
    class Capped(retrievers.BaseRetriever):
        def _retrieve(self, query_bundle):
            if self.top_k > most:
                raise error
            return [NodeWithScore(node=node) for node in nodes(ROWS)]

    child = Capped()
    child.top_k = 4
    return child


@pytest.fixture(params=[langchain_child, llama_index_child])
def capped(request):
    """A retriever that raises an error if it is asked for more than so many."""
    return request.param


@pytest.mark.parametrize("kind", [ValueError, RuntimeError, KeyError, Warning])
async def test_where_only_the_wide_request_fails_the_users_own_is_ranked(capped, kind, caplog):
    retriever = wrap(capped(kind("top_k must be at most 10"), 10))
    assert ask(retriever, question(1996))[0] == fare(1996)
    assert (await aask(retriever, question(1997)))[0] == fare(1997)
    [warning] = warnings(caplog)
    assert "lower pool_size" in warning
    assert "at most 10" in warning


@pytest.mark.parametrize(
    ("error", "most"), [(ConnectionResetError("no answer"), 10), (RuntimeError("broken"), 0)]
)
async def test_an_outage_raises_and_so_does_a_failure_of_the_users_own_request(capped, error, most, caplog):
    retriever = wrap(capped(error, most))
    with pytest.raises(type(error)) as sync:
        ask(retriever, question(1996))
    with pytest.raises(type(error)) as awaited:
        await aask(retriever, question(1996))
    assert sync.value is awaited.value is error
    assert warnings(caplog) == []


TENANT = stamped([(text, {"tenant": "a"}) for text, _ in DECOYS + FARES])


def test_an_unfamiliar_error_from_the_filter_warns_unless_the_user_insists(caplog):
    child = hosted.langchain_mongodb(hosted.Service(TENANT, RuntimeError("no such column")))
    assert ask(wrap(child), question(1996))[0] == fare(1996)
    [warning] = warnings(caplog)
    assert "no such column" in warning
    with pytest.raises(RuntimeError, match="no such column"):
        ask(wrap(child, time_filter=True), question(1996))


def test_a_store_that_goes_down_between_requests_raises_whatever_it_calls_that(caplog):
    class Failing(hosted.Service):
        def search(self, *arguments):
            if self.answers:
                raise RuntimeError("code 7")
            return super().search(*arguments)

    with pytest.raises(RuntimeError, match="code 7"):
        ask(wrap(hosted.langchain_mongodb(Failing(TENANT))), question(1996))
    assert warnings(caplog) == []


@pytest.mark.parametrize("name", ["store", "store_kwargs", "mode", "hybrid_top_k", "filters", "index"])
def test_a_private_name_that_is_gone_leaves_the_plain_request(name, monkeypatch, caplog):
    monkeypatch.setattr(Private, name, PrivateName("_renamed"))
    mode = "mmr" if name == "filters" else "default"
    child = memory_index(stamped(ROWS * 2)).as_retriever(similarity_top_k=7, vector_store_query_mode=mode)
    retriever = wrap(child, 3, pool_size=5)
    assert [ask(retriever, question(year))[0] for year in (1995, 1996)] == [fare(1995), fare(1996)]
    [warning] = warnings(caplog)
    assert "VectorIndexRetriever has no _renamed" in warning
