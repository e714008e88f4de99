"""The ingestion step that keeps each node's dates, and lets a vector store filter by time."""

import asyncio
from collections.abc import Sequence
from typing import Any, Self
from uuid import uuid4

from llama_index.core.schema import BaseNode, MetadataMode, TransformComponent
from pydantic import ConfigDict

from temps_rag.adapters.stamper import StamperOptions
from temps_rag.documents.chunks import Chunk
from temps_rag.documents.stamps import FORMAT, KEYS

_CACHE_KEY = "cache_key"


class TemporalStamper(TransformComponent, StamperOptions):
    """Returns copies of nodes with their dates in the metadata, hidden from prompts and embeddings.

    Put it after the splitter: a heading's date is carried to the following nodes of the same document.
    """

    model_config = ConfigDict(extra="forbid")

    # LlamaIndex's own deletes what it cannot pickle, such as a lambda date_key, from this very object.
    __getstate__ = StamperOptions.__getstate__
    __setstate__ = StamperOptions.__setstate__

    @classmethod
    def class_name(cls) -> str:
        return "TemporalStamper"

    def to_dict(self, **kwargs: Any) -> dict[str, Any]:
        """The options and the stamp's format, which an ingestion cache takes for this step's key.

        Nothing shows whether a function still does what it did, so a key that holds one never matches.
        """
        options = super().to_dict(**kwargs)
        if not self.all_keys:  # so that what was cached before there was this option is still found
            options.pop("all_keys", None)
        return options | {_CACHE_KEY: uuid4().hex if callable(self.date_key) else FORMAT}

    @classmethod
    def from_dict(cls, data: dict[str, Any], **kwargs: Any) -> Self:
        return super().from_dict({key: value for key, value in data.items() if key != _CACHE_KEY}, **kwargs)

    def __call__(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[BaseNode]:
        metadatas = self._stamped(list(map(_chunk, nodes)))
        return [_with_hidden_stamp(node, metadata) for node, metadata in zip(nodes, metadatas, strict=True)]

    async def acall(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[BaseNode]:
        return await asyncio.to_thread(self, nodes)


def _chunk(node: BaseNode) -> Chunk:
    source, previous = node.source_node, node.prev_node
    return Chunk(
        node.get_content(MetadataMode.NONE),
        node.metadata,
        start=getattr(node, "start_char_idx", None),
        parent=source.node_id if source else None,
        id=node.node_id,
        previous=previous.node_id if previous else None,
    )


def _with_hidden_stamp(node: BaseNode, metadata: dict[str, Any]) -> BaseNode:
    hidden = {
        field: list(dict.fromkeys([*getattr(node, field), *KEYS]))
        for field in ("excluded_embed_metadata_keys", "excluded_llm_metadata_keys")
    }
    return node.model_copy(update={"metadata": metadata, **hidden})
