"""A LlamaIndex query engine and chat engine that know time: Qdrant, MiniLM and a local LLM.

pip install ".[llama-index]" llama-index-vector-stores-qdrant llama-index-embeddings-huggingface
python integrations/llama_index_engine.py "Where did the Skerry ferry sail from in 1996?"
"""

import json
import sys
from pathlib import Path
from typing import Any

from llama_index.core import Document, StorageContext, VectorStoreIndex
from llama_index.core.base.embeddings.base import BaseEmbedding
from llama_index.core.chat_engine.types import BaseChatEngine, ChatMode
from llama_index.core.llms import LLM, CompletionResponse, CompletionResponseGen, CustomLLM, LLMMetadata
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.embeddings.huggingface import HuggingFaceEmbedding
from llama_index.vector_stores.qdrant import QdrantVectorStore
from qdrant_client import QdrantClient
from transformers import pipeline

from temps_rag.llama_index import TemporalReranker, TemporalRetriever, TemporalStamper

NOTICES = Path(__file__).with_name("ferry_notices.jsonl")  # of an invented ferry line


def load_documents() -> list[Document]:
    rows = map(json.loads, NOTICES.read_text(encoding="utf-8").splitlines())
    return [Document(text=row.pop("text"), metadata=row) for row in rows]


def build_index(embed_model: BaseEmbedding) -> VectorStoreIndex:
    store = QdrantVectorStore("notices", client=QdrantClient(":memory:"))
    return VectorStoreIndex.from_documents(
        load_documents(),
        storage_context=StorageContext.from_defaults(vector_store=store),
        transformations=[SentenceSplitter(), TemporalStamper()],
        embed_model=embed_model,
    )


def build_query_engine(index: VectorStoreIndex, llm: LLM) -> RetrieverQueryEngine:
    """With the retriever, which widens the pool by itself."""
    # The LLM needs a notice's date to read its "this year".
    retriever = TemporalRetriever(index.as_retriever(), top_k=2, show_dates=True)
    return RetrieverQueryEngine.from_args(retriever, llm=llm)


def build_chat_engine(index: VectorStoreIndex, llm: LLM) -> BaseChatEngine:
    """With the reranker, which needs a wide pool from the index."""
    reranker = TemporalReranker(top_n=2, show_dates=True)
    return index.as_chat_engine(ChatMode.CONTEXT, llm, similarity_top_k=50, node_postprocessors=[reranker])


class LocalLLM(CustomLLM):
    """Small enough for a laptop, and often wrong. Any LlamaIndex LLM goes in its place."""

    generator: Any

    @property
    def metadata(self) -> LLMMetadata:
        return LLMMetadata(context_window=2048, num_output=24)

    def complete(self, prompt: str, formatted: bool = False, **kwargs: Any) -> CompletionResponse:
        chat = [{"role": "user", "content": prompt}]
        [result] = self.generator(chat, max_new_tokens=self.metadata.num_output, do_sample=False)
        return CompletionResponse(text=result["generated_text"][-1]["content"])

    def stream_complete(self, prompt: str, formatted: bool = False, **kwargs: Any) -> CompletionResponseGen:
        text = self.complete(prompt).text
        yield CompletionResponse(text=text, delta=text)


def main(question: str = "Where did the Skerry ferry sail from in 1996?") -> None:
    index = build_index(HuggingFaceEmbedding("sentence-transformers/all-MiniLM-L6-v2"))
    llm = LocalLLM(
        generator=pipeline("text-generation", "HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32")
    )
    response = build_query_engine(index, llm).query(question)
    for node in response.source_nodes:
        print(f"{node.score:.2f} {node.text}")
    print(f"Answer: {response}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
