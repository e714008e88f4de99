"""Retrievers that run in this process, each built from rows of text and metadata."""

import chromadb
from langchain_classic.retrievers import EnsembleRetriever, ParentDocumentRetriever
from langchain_community.retrievers import BM25Retriever, TFIDFRetriever
from langchain_community.vectorstores import FAISS
from langchain_core.stores import InMemoryStore
from langchain_text_splitters import CharacterTextSplitter
from llama_index.core import VectorStoreIndex
from llama_index.core.llms import MockLLM
from llama_index.core.retrievers import QueryFusionRetriever
from llama_index.retrievers import bm25

from .kit import (
    WordEmbedding,
    WordEmbeddings,
    documents,
    memory_index,
    memory_store,
    nodes,
)


def parents(rows):
    child = ParentDocumentRetriever(
        vectorstore=memory_store([]), docstore=InMemoryStore(), child_splitter=CharacterTextSplitter()
    )
    child.add_documents(documents(rows))
    return child


def fusion(rows):
    given = nodes(rows)
    members = (
        bm25.BM25Retriever.from_defaults(nodes=given),
        VectorStoreIndex(given, embed_model=WordEmbedding()).as_retriever(),
    )
    return QueryFusionRetriever(members, MockLLM(), mode="reciprocal_rerank", num_queries=1, use_async=False)


def milvus_in(folder):
    """The arguments that connect to a Milvus Lite. Without `db_name`, its client takes one from the path."""
    return {"uri": str(folder / "milvus.db"), "db_name": "default"}


CHILDREN = {
    "bm25": lambda rows: BM25Retriever.from_documents(documents(rows)),
    "tfidf": lambda rows: TFIDFRetriever.from_documents(documents(rows)),
    "memory": lambda rows: memory_store(rows).as_retriever(),
    "faiss": lambda rows: FAISS.from_documents(documents(rows), WordEmbeddings()).as_retriever(),
    "parents": parents,
    "ensemble": lambda rows: EnsembleRetriever(
        retrievers=[CHILDREN[name](rows) for name in ("bm25", "memory")]
    ),
    "llama_bm25": lambda rows: bm25.BM25Retriever.from_defaults(nodes=nodes(rows)),
    "llama_memory": lambda rows: memory_index(rows).as_retriever(),
    "llama_fusion": fusion,
}


def chroma_client():
    return chromadb.EphemeralClient(chromadb.Settings(anonymized_telemetry=False))
