"""Stores that fix their columns at the first insert: the real Milvus Lite and LanceDB."""

import lancedb
import pytest
from langchain_community.vectorstores import LanceDB
from langchain_milvus import Milvus
from llama_index.core import StorageContext, VectorStoreIndex
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters
from llama_index.vector_stores.lancedb import LanceDBVectorStore
from llama_index.vector_stores.milvus import MilvusVectorStore

from temps_rag import langchain as lc
from temps_rag import llama_index as li
from temps_rag.adapters.filters import StoreFilter
from temps_rag.documents.stamps import KEYS
from temps_rag.intents import TimeSearch
from temps_rag.times import Interval

from .children import milvus_in
from .kit import (
    DIMENSIONS,
    FARES,
    WordEmbedding,
    WordEmbeddings,
    ask,
    documents,
    fare,
    nodes,
    question,
    warnings,
    wrap,
)

UNDATED = "The ferry fare is paid on board."
RIGHT = "Accounts show that in 1996 a ferry fare came to 96 pence."
# Each batch has keys that the others lack, and the first has an undated chunk.
BATCHES = [
    [(fare(1700), {"tenant": "a"}), (UNDATED, {"tenant": "a"})],
    [("# Log\n\n## 1950-03-01\n\nThe hull was painted.", {"tenant": "a"})],
    [(fare(year), {"tenant": "a"}) for year in range(1701, 1740)],
    [(RIGHT, {"tenant": "a"}), ("What was the ferry fare in 1996? Secret.", {"tenant": "b"})],
]
OF_A = MetadataFilters(filters=[MetadataFilter(key="tenant", value="a")])


def fill_langchain(store, stamper):
    for number, batch in enumerate(BATCHES):
        chunks = stamper.transform_documents(documents(batch))
        store.add_documents(chunks, ids=[f"{number}-{chunk.id}" for chunk in chunks])
    return store


def langchain_milvus(folder, **options):
    store = Milvus(WordEmbeddings(), connection_args=milvus_in(folder))
    store = fill_langchain(store, lc.TemporalStamper(**options))
    return store.as_retriever(search_kwargs={"expr": 'tenant == "a" or tenant == "c"'})


def langchain_lancedb(folder, **options):
    store = LanceDB(lancedb.connect(folder), WordEmbeddings(), mode="append")
    store = fill_langchain(store, lc.TemporalStamper(**options))
    return store.as_retriever(search_kwargs={"filter": {"metadata.tenant": "a"}})


def fill_llama_index(store, stamper):
    context = StorageContext.from_defaults(vector_store=store)
    index = VectorStoreIndex([], storage_context=context, embed_model=WordEmbedding())
    for batch in BATCHES:
        index.insert_nodes(stamper(nodes(batch)))
    return index.as_retriever(filters=OF_A)


def llama_index_milvus(folder, **options):
    store = MilvusVectorStore(**milvus_in(folder), dim=DIMENSIONS, use_async_client=False)
    return fill_llama_index(store, li.TemporalStamper(**options))


def llama_index_lancedb(folder, **options):
    return fill_llama_index(LanceDBVectorStore(str(folder)), li.TemporalStamper(**options))


@pytest.mark.filterwarnings("ignore:No results found")
@pytest.mark.parametrize(
    "store", [langchain_milvus, langchain_lancedb, llama_index_milvus, llama_index_lancedb]
)
def test_with_all_keys_every_batch_goes_in_and_is_filtered_by_time(store, tmp_path, caplog):
    child = store(tmp_path, all_keys=True)
    assert RIGHT not in ask(wrap(child, 5, pool_size=5, time_filter=False), question(1996))
    for time_filter in (None, True):
        retriever = wrap(child, 5, pool_size=5, time_filter=time_filter)
        results = ask(retriever, question(1996))
        assert results[0] == RIGHT
        assert not any("Secret" in text for text in results)
        assert len(ask(retriever, question(1500))) >= 4  # An empty window leaves the plain answer.
    assert warnings(caplog) == []


@pytest.mark.parametrize("store", [langchain_milvus, langchain_lancedb, llama_index_lancedb])
def test_without_it_these_refuse_a_chunk(store, tmp_path):
    with pytest.raises(Exception, match="temps_"):
        store(tmp_path)


def test_llama_indexs_milvus_does_without_it(tmp_path):
    assert ask(wrap(llama_index_milvus(tmp_path), pool_size=5), question(1996))[0] == RIGHT


@pytest.mark.filterwarnings("ignore:The 'ranker_type'")
def test_a_hybrid_milvus_search_is_widened(tmp_path):
    store = Milvus(
        [WordEmbeddings(), WordEmbeddings()],
        vector_field=["one", "other"],
        connection_args=milvus_in(tmp_path),
    )
    store.add_documents(documents())
    retriever = wrap(store.as_retriever(), 30)
    for year in (1984, 1996, 2011):
        results = ask(retriever, question(year))
        assert (len(results), results[0]) == (30, fare(year))


def test_every_key_has_one_type_and_an_empty_period_matches_no_window():
    rows = [row for batch in BATCHES for row in batch]
    usual = lc.TemporalStamper().transform_documents(documents(rows))
    full = lc.TemporalStamper(all_keys=True).transform_documents(documents(rows))
    assert len({tuple((key, type(each.metadata[key])) for key in KEYS) for each in full}) == 1
    assert all(
        each.metadata.items() <= other.metadata.items() for each, other in zip(usual, full, strict=True)
    )
    assert [each.metadata for each in li.TemporalStamper(all_keys=True)(nodes(rows))][:2] == [
        each.metadata for each in full[:2]
    ]
    always = StoreFilter(TimeSearch(Interval(None, None))).on_stamps()
    assert [each.page_content for each in full if not all(it.holds(each.metadata) for it in always)] == [
        UNDATED
    ]


def test_empty_values_rank_as_absent_ones(build):
    def verdicts(**options):
        chunks = lc.TemporalStamper(**options).transform_documents(documents([*FARES[14:18], (UNDATED, {})]))
        rows = [(each.page_content, each.metadata) for each in chunks]
        return list(build(rows, top=5, scorer="calendar", show_dates=True).verdicts(question(1996)).items())

    assert verdicts(all_keys=True) == verdicts()
    assert (UNDATED, ("undated", None, None)) in verdicts(all_keys=True)
