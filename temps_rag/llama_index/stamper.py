"""The ingestion step that lets a vector store filter by time."""

import asyncio
from collections.abc import Sequence
from typing import Any

from llama_index.core.schema import BaseNode, MetadataMode, TransformComponent
from pydantic import BaseModel, ConfigDict

from temps_rag.adapters.options import ReadingOptions
from temps_rag.adapters.stamps import KEYS, stamped


class TemporalStamper(TransformComponent, ReadingOptions):
    """Returns copies of nodes with their period in the metadata, hidden from prompts and embeddings.

    Put it after the splitter.
    """

    model_config = ConfigDict(extra="forbid")

    # The inherited one deletes what it cannot pickle, such as a lambda date_key, from this very object.
    __getstate__ = BaseModel.__getstate__

    @classmethod
    def class_name(cls) -> str:
        return "TemporalStamper"

    def __call__(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[BaseNode]:
        dates = self._dates([node.metadata for node in nodes])
        return [self._stamped(node, date) for node, date in zip(nodes, dates, strict=True)]

    async def acall(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[BaseNode]:
        return await asyncio.to_thread(self, nodes)

    def _stamped(self, node: BaseNode, date: object) -> BaseNode:
        metadata = stamped(node.metadata, node.get_content(MetadataMode.NONE), date, self._conventions())
        hidden = {
            field: list(dict.fromkeys([*getattr(node, field), *KEYS]))
            for field in ("excluded_embed_metadata_keys", "excluded_llm_metadata_keys")
        }
        return node.model_copy(update={"metadata": metadata, **hidden})
