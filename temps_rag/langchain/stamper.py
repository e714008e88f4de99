"""The ingestion step that lets a vector store filter by time."""

from collections.abc import Sequence
from typing import Any

from langchain_core.documents import BaseDocumentTransformer, Document

from temps_rag.adapters.options import ReadingOptions
from temps_rag.adapters.stamps import stamped


class TemporalStamper(ReadingOptions, BaseDocumentTransformer):
    """Returns copies of documents with their period in the metadata. Run it after the splitter."""

    def transform_documents(self, documents: Sequence[Document], **kwargs: Any) -> list[Document]:
        documents = list(documents)
        dates = self._dates([document.metadata for document in documents])
        return [self._stamped(document, date) for document, date in zip(documents, dates, strict=True)]

    def _stamped(self, document: Document, date: object) -> Document:
        metadata = stamped(document.metadata, document.page_content, date, self._conventions())
        return document.model_copy(update={"metadata": metadata})
