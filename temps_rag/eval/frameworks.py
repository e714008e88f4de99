"""A query's top passages through each framework's `TemporalReranker`, as a user's pipeline gets them."""

from collections.abc import Mapping
from typing import Any

from temps_rag.eval.pools import LabelledPool
from temps_rag.extras import needs_extra


def _langchain(found: LabelledPool, top_n: int, options: Mapping[str, Any]) -> list[int]:
    with needs_extra("langchain"):
        from langchain_core.documents import Document

    from temps_rag.langchain import TemporalReranker

    documents = [
        Document(id=str(position), page_content=passage.text, metadata={"score": score, "date": passage.date})
        for position, (passage, score) in enumerate(zip(found.candidates, found.scores or (), strict=True))
    ]
    reranker = TemporalReranker(top_n=top_n, now=found.now, **options)
    return [int(str(document.id)) for document in reranker.compress_documents(documents, found.query)]


def _llama_index(found: LabelledPool, top_n: int, options: Mapping[str, Any]) -> list[int]:
    with needs_extra("llama-index"):
        from llama_index.core.schema import NodeWithScore, TextNode

    from temps_rag.llama_index import TemporalReranker

    nodes = [
        NodeWithScore(node=TextNode(id_=str(position), text=p.text, metadata={"date": p.date}), score=score)
        for position, (p, score) in enumerate(zip(found.candidates, found.scores or (), strict=True))
    ]
    reranker = TemporalReranker(top_n=top_n, now=found.now, **options)
    return [int(node.node_id) for node in reranker.postprocess_nodes(nodes, query_str=found.query)]


# By distribution name without its "-core". Each gives positions among the candidates, best first.
FRAMEWORKS = {"langchain": _langchain, "llama-index": _llama_index}
