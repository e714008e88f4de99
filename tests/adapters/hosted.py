"""Hosted stores: each one's real integration class, over a stand-in for its client that opens no socket."""

import json
import operator
import re
from dataclasses import dataclass, field
from functools import reduce
from unittest.mock import AsyncMock, MagicMock, patch

import numpy as np
from azure.search.documents import SearchClient
from elastic_transport import ApiResponseMeta
from elasticsearch import BadRequestError
from elasticsearch.helpers.vectorstore import AsyncDenseVectorStrategy, DenseVectorStrategy
from langchain_community.vectorstores import AzureSearch
from langchain_elasticsearch import ElasticsearchStore
from langchain_mongodb import MongoDBAtlasVectorSearch
from llama_index.core import VectorStoreIndex
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters
from llama_index.core.vector_stores.utils import node_to_metadata_dict
from llama_index.vector_stores import azureaisearch, elasticsearch, mongodb

from temps_rag.documents.stamps import FIRST, LAST

from .kit import WordEmbedding, WordEmbeddings, embed, nodes

COMPARISONS = {
    "eq": operator.eq,
    "lte": operator.le,
    "gte": operator.ge,
    "in": lambda value, values: value in values,
}


@dataclass
class Service:
    """Searches its rows, and keeps its answers."""

    rows: list
    error: Exception | None = None
    """What it raises for a time filter."""
    answers: list = field(default_factory=list)

    def search(self, vector, k, filter, passes):
        if self.error and FIRST in str(filter):
            raise self.error
        kept = [row for row in self.rows if not filter or passes(filter, row[1])]
        scored = sorted(((float(np.dot(embed(text), vector)), text, meta) for text, meta in kept), key=score)
        self.answers.append(scored[::-1][:k])
        return self.answers[-1]


def score(row):
    return row[0]


def holds(conditions, value):
    return value is not None and all(COMPARISONS[op.lstrip("$")](value, to) for op, to in conditions.items())


def mql(filter, row):
    [(key, value)] = filter.items()
    if key in ("$and", "$or"):
        return (all if key == "$and" else any)(mql(each, row) for each in value)
    return holds(value, reduce(dict.get, key.split("."), row))


def query_dsl(filter, metadata):
    if isinstance(filter, list):
        return all(query_dsl(each, metadata) for each in filter)
    [(kind, clause)] = filter.items()
    [(path, conditions)] = clause.items()
    key = re.fullmatch(r"metadata\.(\w+)(\.keyword)?", path)[1]
    if kind != "range":
        conditions = {"in": conditions} if kind == "terms" else {"eq": conditions["value"]}
    return holds(conditions, metadata.get(key))


def odata(filter, metadata):
    """Its `and`, `or` and brackets are Python's."""
    python = filter.replace(" eq ", " == ").replace(" le ", " <= ").replace(" ge ", " >= ")
    return eval(python, {}, {FIRST: np.nan, LAST: np.nan} | metadata)


def as_node(text, metadata):
    [node] = nodes([(text, metadata)])
    node.id_ = f"{text} {metadata}"
    return node_to_metadata_dict(node)


def elasticsearch_client(service, stored=lambda text, metadata: dict(metadata), mock=MagicMock):
    def search(*, size, knn=None, retriever=None, **_):
        if retriever:  # hybrid search
            [_, knn], window = retriever["rrf"]["retrievers"], retriever["rrf"].get("rank_window_size", 10)
            knn = knn["knn"]
            if size > window:
                message = (
                    f"[rrf] requires [rank_window_size: {window}] be greater than or equal to [size: {size}]"
                )
                raise BadRequestError(message, ApiResponseMeta(400, "1.1", {}, 0, None), {})
        assert size <= knn["k"] <= knn["num_candidates"] <= 10_000
        rows = service.search(knn["query_vector"], size, knn["filter"], query_dsl)
        sources = [
            (at, {"text": text, "content": text, "metadata": stored(text, row)}) for at, text, row in rows
        ]
        return {"hits": {"hits": [{"_id": str(it), "_score": at, "_source": it} for at, it in sources]}}

    client = MagicMock(search=mock(side_effect=search))
    client.options.return_value = client
    return client


def mongo_collection(service, nested):
    def aggregate(pipeline):
        stage = pipeline[0]["$vectorSearch"]
        passes = (lambda filter, row: mql(filter, {"metadata": row})) if nested else mql
        return [
            {"_id": f"{text} {row}", "text": text, "score": at}
            | ({"metadata": as_node(text, row)} if nested else row)
            for at, text, row in service.search(
                stage["queryVector"], stage["limit"], stage.get("filter"), passes
            )
        ]

    return MagicMock(aggregate=aggregate)


class AzureResults(list):
    def get_answers(self):
        return None


def azure_client(service, stored=lambda text, metadata: metadata):
    def search(*, vector_queries, top, filter, **_):
        rows = service.search(vector_queries[0].vector, top, filter, odata)
        return AzureResults(
            {
                "id": f"{text} {row}",
                "content": text,
                "metadata": json.dumps(stored(text, row)),
                "@search.score": at,
                "@search.reranker_score": at if rank < 50 else None,  # it reranks only so many
            }
            for rank, (at, text, row) in enumerate(rows)
        )

    return MagicMock(SearchClient, search=search, _client=MagicMock())


def langchain_elasticsearch(service, hybrid=False, **options):
    strategy = DenseVectorStrategy(hybrid=hybrid)
    store = ElasticsearchStore(
        "fares", embedding=WordEmbeddings(), client=elasticsearch_client(service), strategy=strategy
    )
    own = [{"term": {"metadata.tenant.keyword": {"value": "a"}}}]
    return store.as_retriever(search_kwargs={"filter": own}, **options)


def langchain_mongodb(service):
    store = MongoDBAtlasVectorSearch(mongo_collection(service, nested=False), WordEmbeddings())
    return store.as_retriever(search_kwargs={"pre_filter": {"tenant": {"$eq": "a"}}, "include_scores": True})


def langchain_azure(service, search_type="hybrid"):
    store = object.__new__(AzureSearch)  # its constructor builds a client of its own
    vars(store).update(client=azure_client(service), embedding_function=WordEmbeddings(), embed_query=embed)
    store.search_type, store.semantic_configuration_name = search_type, "default"
    return store.as_retriever(search_kwargs={"filters": "tenant eq 'a' or tenant eq 'c'"})


def of_a(*others, condition="and"):
    filters = [MetadataFilter(key="tenant", value=name) for name in ("a", *others)]
    return MetadataFilters(filters=filters, condition=condition)


def retriever_on(store, **options):
    return VectorStoreIndex.from_vector_store(store, WordEmbedding()).as_retriever(**options)


def llama_index_elasticsearch(service, hybrid=False, **options):
    client, strategy = (
        elasticsearch_client(service, as_node, AsyncMock),
        AsyncDenseVectorStrategy(hybrid=hybrid),
    )
    with patch("nest_asyncio.apply"):  # it would patch the loop of every later test
        store = elasticsearch.ElasticsearchStore("fares", client, retrieval_strategy=strategy)
    return retriever_on(store, **options or {"filters": of_a()})


def llama_index_elasticsearch_with_es_filter(service):
    own = [{"term": {"metadata.tenant.keyword": {"value": "a"}}}]
    return llama_index_elasticsearch(service, vector_store_kwargs={"es_filter": own})


def llama_index_mongodb(service):
    client = MagicMock()
    client["db"].__getitem__.return_value = mongo_collection(service, nested=True)
    return retriever_on(mongodb.MongoDBAtlasVectorSearch(client, MagicMock()), filters=of_a())


def llama_index_azure(service, stamp_fields=(FIRST, LAST), **options):
    whole = azureaisearch.MetadataIndexFieldType.INT32
    fields = {"tenant": "tenant"} | {key: (key, whole) for key in stamp_fields}
    keys = "id", "content", "vector", "metadata", "doc_id"
    client = azure_client(service, as_node)
    store = azureaisearch.AzureAISearchVectorStore(client, *keys, filterable_metadata_field_keys=fields)
    return retriever_on(store, filters=of_a("c", condition="or"), **options)
