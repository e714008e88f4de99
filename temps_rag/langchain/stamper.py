"""The ingestion step that keeps each chunk's dates, and lets a vector store filter by time."""

from collections.abc import Sequence
from typing import Any

from langchain_core.documents import BaseDocumentTransformer, Document

from temps_rag.adapters.options import ReadingOptions
from temps_rag.documents.chunks import Chunk
from temps_rag.documents.stamping import stamp_all
from temps_rag.documents.stamps import without_stamp


class TemporalStamper(ReadingOptions, BaseDocumentTransformer):
    """Returns copies of chunks with their dates in the metadata.

    Run it after the splitter, on all of a document's chunks at once: a heading's date is carried to the
    chunks that follow it and have the same `source`.
    """

    def transform_documents(self, documents: Sequence[Document], **kwargs: Any) -> list[Document]:
        documents = list(documents)
        chunks = [
            Chunk(each.page_content, each.metadata, each.metadata.get("start_index")) for each in documents
        ]
        stamps = stamp_all(chunks, self.date_key, self._conventions(), self._warned.dates)
        return [
            document.model_copy(update={"metadata": without_stamp(document.metadata) | stamp})
            for document, stamp in zip(documents, stamps, strict=True)
        ]
