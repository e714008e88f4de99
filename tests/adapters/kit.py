"""A small corpus, quick embeddings, and the four components behind one interface."""

import re
import zlib
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from langchain_classic.retrievers import ContextualCompressionRetriever
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import VectorStoreIndex
from llama_index.core.base.embeddings.base import BaseEmbedding
from llama_index.core.schema import TextNode

from temps_rag import langchain as lc
from temps_rag import llama_index as li

DIMENSIONS = 256
YEARS = range(1980, 2020)
UNTIMED = "What was the ferry fare?"


def question(year):
    return f"What was the ferry fare in {year}?"


def fare(year):
    return f"In {year} the ferry fare was {year - 1900} pence."


FARES = [(fare(year), {"n": year}) for year in YEARS]
# More like any question than a passage that answers one is, so that they fill the plain pool.
DECOYS = [(f"What was the ferry fare in {year}? Lost.", {}) for year in range(1960, 1966)]


@cache
def _vector(text):
    """A bag of words that, like a dense model, is blind to dates: numbers only add a little noise."""
    vector = np.random.default_rng(zlib.crc32(text.encode())).normal(0, 0.002, DIMENSIONS)
    for word in re.findall("[a-z]+", text.lower()):
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    return vector / np.linalg.norm(vector)


def embed(text):
    return _vector(text).tolist()


class WordEmbeddings(Embeddings):
    def embed_documents(self, texts):
        return [embed(text) for text in texts]

    def embed_query(self, text):
        return embed(text)


class WordEmbedding(BaseEmbedding):
    def _get_query_embedding(self, query):
        return embed(query)

    async def _aget_query_embedding(self, query):
        return embed(query)

    def _get_text_embedding(self, text):
        return embed(text)


def documents(rows=FARES):
    return [Document(text, id=str(at), metadata=dict(metadata)) for at, (text, metadata) in enumerate(rows)]


def nodes(rows=FARES):
    return [
        TextNode(text=text, metadata=dict(metadata), excluded_embed_metadata_keys=list(metadata))
        for text, metadata in rows
    ]


def stamped(rows):
    results = lc.TemporalStamper().transform_documents(documents(rows))
    return [(each.page_content, each.metadata) for each in results]


def memory_store(rows=FARES):
    return InMemoryVectorStore.from_documents(documents(rows), WordEmbeddings())


def memory_index(rows=FARES, **options):
    return VectorStoreIndex(nodes(rows), embed_model=WordEmbedding(), **options)


def texts(results):
    return [each.page_content if isinstance(each, Document) else each.text for each in results]


def scores(results):
    return [
        each.metadata["relevance_score"] if isinstance(each, Document) else each.score for each in results
    ]


def warnings(caplog):
    ours = (record for record in caplog.records if record.name.startswith("temps_rag"))
    return [record.getMessage() for record in ours if record.levelname == "WARNING"]


@dataclass
class Pipeline:
    """A component behind its child, asked in its framework's own way."""

    component: Any
    child: Any

    def ask(self, query, now=None, during=None):
        component = self._at(now)
        if during and hasattr(component, "with_during"):
            component = component.with_during(*during)
        if isinstance(component, li.TemporalReranker):
            return component.postprocess_nodes(self.child.retrieve(query), query_str=query)
        if isinstance(component, li.TemporalRetriever):
            return component.retrieve(query)
        return component.invoke(query, {"metadata": {"now": now, "during": during}})

    async def aask(self, query, now=None):
        component = self._at(now)
        if isinstance(component, li.TemporalReranker):
            return await component.apostprocess_nodes(await self.child.aretrieve(query), query_str=query)
        if isinstance(component, li.TemporalRetriever):
            return await component.aretrieve(query)
        return await component.ainvoke(query, {"metadata": {"now": now}})

    def verdicts(self, query):
        """Each result's text, with its fit and its first and last day."""
        if isinstance(self.component, lc.TemporalRetriever | lc.TemporalReranker):
            keys = "temporal_fit", "temporal_first_day", "temporal_last_day"
            return {each.page_content: tuple(map(each.metadata.get, keys)) for each in self.ask(query)}
        given = [self.child.retrieve(query)] if isinstance(self.component, li.TemporalReranker) else []
        return {
            node.text: tuple(
                None if it is None else str(it) for it in (result.fit, result.first_day, result.last_day)
            )
            for node, result in self.component.explain(*given, query)
        }

    def plain(self, query):
        return self.child.retrieve(query) if hasattr(self.child, "retrieve") else self.child.invoke(query)

    def _at(self, now):
        if isinstance(self.component, lc.TemporalReranker):
            return ContextualCompressionRetriever(base_compressor=self.component, base_retriever=self.child)
        return self.component.with_now(now) if now and hasattr(self.component, "with_now") else self.component


def langchain_retriever(rows=FARES, top=3, **options):
    child = memory_store(rows).as_retriever()
    return Pipeline(lc.TemporalRetriever(base_retriever=child, k=top, **options), child)


def langchain_reranker(rows=FARES, top=3, **options):
    child = memory_store(rows).as_retriever(search_kwargs={"k": 50})
    return Pipeline(lc.TemporalReranker(top_n=top, **options), child)


def llama_index_retriever(rows=FARES, top=3, **options):
    child = memory_index(rows).as_retriever()
    return Pipeline(li.TemporalRetriever(child, top_k=top, **options), child)


def llama_index_reranker(rows=FARES, top=3, **options):
    child = memory_index(rows).as_retriever(similarity_top_k=50)
    return Pipeline(li.TemporalReranker(top_n=top, **options), child)


BUILDERS = [langchain_retriever, langchain_reranker, llama_index_retriever, llama_index_reranker]


def wrap(child, count=None, **options):
    options = {"scorer": "calendar"} | options
    if hasattr(child, "invoke"):
        return lc.TemporalRetriever(base_retriever=child, k=count, **options)
    return li.TemporalRetriever(child, count, **options)


def ask(retriever, query):
    return texts(retriever.invoke(query) if hasattr(retriever, "invoke") else retriever.retrieve(query))


async def aask(retriever, query):
    return texts(await (getattr(retriever, "ainvoke", None) or retriever.aretrieve)(query))
