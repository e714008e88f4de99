"""Every private name of LlamaIndex's that we use, apart from the methods that our own classes override."""

from typing import Any

from llama_index.core.retrievers import BaseRetriever

from temps_rag.adapters.private import PrivateName, PrivateView

SIZES = "_similarity_top_k", "similarity_top_k", "_top_k", "top_k"
"""Where retrievers keep how many nodes they return."""
NODE_CONTENT = "_node_content"
"""The key under which a store's row holds the node as JSON."""


class Private(PrivateView):
    # VectorIndexRetriever
    index = PrivateName("_index")
    store = PrivateName("_vector_store")
    mode = PrivateName("_vector_store_query_mode")
    store_kwargs = PrivateName("_kwargs")
    filters = PrivateName("_filters")
    node_ids = PrivateName("_node_ids")
    doc_ids = PrivateName("_doc_ids")
    sparse_top_k = PrivateName("_sparse_top_k")
    hybrid_top_k = PrivateName("_hybrid_top_k")
    # TransformRetriever
    transform = PrivateName("_query_transform")
    inner = PrivateName("_retriever")
    # QueryFusionRetriever
    members = PrivateName("_retrievers")
    write_queries = PrivateName("_get_queries")
    awrite_queries = PrivateName("_aget_queries")
    # AutoMergingRetriever
    leaves = PrivateName("_vector_retriever")
    # VectorIndexAutoRetriever
    build_retriever = PrivateName("_build_retriever_from_spec")


def has_own_async(retriever: BaseRetriever) -> bool:
    """If not, it inherits a method that blocks the event loop."""
    return type(retriever)._aretrieve is not BaseRetriever._aretrieve


def to_elasticsearch_filter(filters: Any) -> Any:
    from llama_index.vector_stores.elasticsearch.base import _to_elasticsearch_filter

    return _to_elasticsearch_filter(filters)
