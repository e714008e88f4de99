"""The ingestion step that keeps each chunk's dates, and lets a vector store filter by time."""

from collections.abc import Sequence
from typing import Any

from langchain_core.documents import BaseDocumentTransformer, Document

from temps_rag.adapters.stamper import StamperOptions
from temps_rag.documents.chunks import Chunk


class TemporalStamper(StamperOptions, BaseDocumentTransformer):
    """Returns copies of chunks with their dates in the metadata.

    Run it after the splitter, on all of a document's chunks at once: a heading's date is carried to the
    chunks that follow it and have the same `source`.
    """

    def transform_documents(self, documents: Sequence[Document], **kwargs: Any) -> list[Document]:
        documents = list(documents)
        chunks = [
            Chunk(each.page_content, each.metadata, each.metadata.get("start_index")) for each in documents
        ]
        return [
            document.model_copy(update={"metadata": metadata})
            for document, metadata in zip(documents, self._stamped(chunks), strict=True)
        ]
