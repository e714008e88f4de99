"""One way to make chunks and retrievers in both frameworks, so that each test runs in both."""

import re
from types import SimpleNamespace

import pytest
from langchain_community.retrievers import BM25Retriever
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import TextNode
from llama_index.retrievers import bm25

from temps_rag import langchain as lc
from temps_rag import llama_index as li


class Opaque(BaseRetriever):
    def __init__(self, inner):
        super().__init__()
        self.search = inner.retrieve

    def _retrieve(self, query_bundle):
        return self.search(query_bundle)


LANGCHAIN = SimpleNamespace(
    audit=lc.audit,
    evaluate=lc.evaluate,
    chunk=lambda text, id=None, **metadata: Document(text, id=id, metadata=metadata),
    stamp=lc.TemporalStamper().transform_documents,
    keyword=lambda chunks, k: BM25Retriever.from_texts(
        [each.page_content for each in chunks],
        [each.metadata for each in chunks],
        [each.id for each in chunks],
        k=k,
        preprocess_func=lambda text: re.findall(r"\w+", text.lower()),
    ),
    opaque=lambda retriever: RunnableLambda(lambda query: retriever.invoke(query)),
    wrap=lambda retriever, **options: lc.TemporalRetriever(base_retriever=retriever, **options),
    sources=lambda retriever, query: [each.metadata["source"] for each in retriever.invoke(query)],
)
LLAMA_INDEX = SimpleNamespace(
    audit=li.audit,
    evaluate=li.evaluate,
    chunk=lambda text, id=None, **metadata: TextNode(
        text=text,
        metadata=metadata,
        excluded_embed_metadata_keys=list(metadata),
        **({"id_": id} if id else {}),
    ),
    stamp=li.TemporalStamper(),
    keyword=lambda chunks, k: bm25.BM25Retriever.from_defaults(nodes=chunks, similarity_top_k=k),
    opaque=Opaque,
    wrap=li.TemporalRetriever,
    sources=lambda retriever, query: [each.metadata["source"] for each in retriever.retrieve(query)],
)


@pytest.fixture(params=[LANGCHAIN, LLAMA_INDEX], ids=["langchain", "llama_index"])
def kit(request):
    return request.param
