"""What both frameworks' stampers do."""

from collections.abc import Sequence
from typing import Any

from temps_rag.adapters.options import ReadingOptions
from temps_rag.documents.chunks import Chunk
from temps_rag.documents.stamping import stamp_all
from temps_rag.documents.stamps import EMPTY, without_stamp


class StamperOptions(ReadingOptions):
    all_keys: bool = False
    """Whether every chunk gets every key of the stamp, with an empty value where there is nothing to hold.
    For stores with a fixed schema, such as Milvus and LanceDB."""

    def _stamped(self, chunks: Sequence[Chunk]) -> list[dict[str, Any]]:
        """Each chunk's metadata, with a new stamp in place of any that it had."""
        stamps = stamp_all(chunks, self.date_key, self._conventions(), self._warn_once)
        empty = dict(EMPTY) if self.all_keys else {}
        return [
            without_stamp(chunk.metadata) | empty | stamp for chunk, stamp in zip(chunks, stamps, strict=True)
        ]
