"""One of each thing that users pickle, built with only what every release accepts.

A release makes its own fixture: `PYTHONPATH=RELEASE python specimens.py ../fixtures/pickles_vN.zip`.
"""

import inspect
import pickle
import sys
from datetime import date
from functools import partial
from operator import itemgetter
from zipfile import ZIP_DEFLATED, ZipFile

from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.schema import NodeWithScore, TextNode

from temps_rag import TemporalIndex, TemporalRanker, find_times
from temps_rag import langchain as lc
from temps_rag import llama_index as li

# Only `day_first=True` puts the second in April, and only `now` says which April is meant.
TEXTS = ["The ferry left North Pier on 04/03/2020.", "The ferry left the Marina on 03/04/2020."]
QUESTION, NOW = "Which pier did the ferry leave last month?", date(2020, 5, 10)
READING = {"day_first": True, "fiscal_start": 4}
RANKING = {"scorer": "calendar", "alpha": 0.9, **READING}
ASKING = {"now": NOW, "date_key": "sent"}


def documents():
    return [Document(text) for text in TEXTS]


def nodes():
    return [TextNode(text=text, id_=text) for text in TEXTS]


def index(**ranking):
    built = TemporalIndex(ranker=TemporalRanker(**ranking))
    built.add(TEXTS, [[1, 1, 1, 1], [1, 1, 1, 0.9]], ids=["march", "april"])
    return built


def _rank(ranker):
    return ranker.rank(QUESTION, TEXTS, now=NOW)


def _search(index):
    return index.search(QUESTION, [1, 1, 1, 1], now=NOW)


def _invoke(retriever):
    return [each.page_content for each in retriever.invoke(QUESTION)]


def _retrieve(retriever):
    return [each.text for each in retriever.retrieve(QUESTION)]


def _stamp_days(chunks):
    return [value for value in chunks[0].metadata.values() if isinstance(value, int)]


def _langchain_child():
    return InMemoryVectorStore.from_documents(documents(), DeterministicFakeEmbedding(size=4)).as_retriever()


def _llama_index_child():
    # Not the default splitter: to unpickle that, tiktoken downloads its vocabulary.
    stamper = li.TemporalStamper()
    return VectorStoreIndex(nodes(), embed_model=MockEmbedding(4), transformations=[stamper]).as_retriever()


def _ranker(**options):
    return partial(TemporalRanker, **options), lambda ranker: [TEXTS[each.index] for each in _rank(ranker)]


def specimens(ranking):
    """For each name, how to build the object, and how to use it."""
    return {
        "ranker": _ranker(**ranking),
        "ranker_default": _ranker(),
        "ranker_temps": _ranker(scorer="temps", device="cpu", **READING),
        "index": (partial(index, **ranking), lambda index: [hit.text for hit in _search(index)]),
        "langchain_reranker": (
            partial(lc.TemporalReranker, top_n=1, **ranking, **ASKING),
            lambda reranker: [doc.page_content for doc in reranker.compress_documents(documents(), QUESTION)],
        ),
        "langchain_retriever": (
            lambda: lc.TemporalRetriever(base_retriever=_langchain_child(), k=1, **ranking, **ASKING),
            _invoke,
        ),
        "langchain_index_retriever": (
            lambda: lc.TemporalIndexRetriever(
                index=index(**ranking), embeddings=DeterministicFakeEmbedding(size=4), k=1, **ASKING
            ),
            _invoke,
        ),
        "langchain_stamper": (
            partial(lc.TemporalStamper, date_key=itemgetter("sent"), **READING),
            lambda stamper: _stamp_days(
                stamper.transform_documents([Document("We sail.", metadata={"sent": "03/04/2020"})])
            ),
        ),
        "llama_index_reranker": (
            partial(li.TemporalReranker, top_n=1, **ranking, **ASKING),
            lambda reranker: [
                each.text
                for each in reranker.postprocess_nodes(
                    [NodeWithScore(node=node) for node in nodes()], query_str=QUESTION
                )
            ],
        ),
        "llama_index_retriever": (
            lambda: li.TemporalRetriever(_llama_index_child(), 1, **ranking, **ASKING),
            _retrieve,
        ),
        "llama_index_index_retriever": (
            lambda: li.TemporalIndexRetriever(index(**ranking), MockEmbedding(4), top_k=1, **ASKING),
            _retrieve,
        ),
        "llama_index_stamper": (
            partial(li.TemporalStamper, date_key="sent", **READING),
            lambda stamper: _stamp_days(
                stamper([TextNode(text="We sail.", metadata={"sent": "03/04/2020"})])
            ),
        ),
        "results": (
            lambda: [
                _rank(TemporalRanker(**ranking))[0],
                _search(index(**ranking))[0],
                *find_times("in 1996"),
            ],
            repr,
        ),
    }


def pickled(build, use):
    """After a call, when the object holds whatever it builds on first use."""
    specimen = build()
    use(specimen)
    return pickle.dumps(specimen)


LATER_RANKING = {"language": "en", "reader": False, "strict": True, "prefer_current": True}

if __name__ == "__main__":
    known = inspect.signature(TemporalRanker).parameters
    ranking = RANKING | {name: value for name, value in LATER_RANKING.items() if name in known}
    with ZipFile(sys.argv[1], "w", ZIP_DEFLATED) as fixture:
        for name, (build, use) in specimens(ranking).items():
            fixture.writestr(name, pickled(build, use))
