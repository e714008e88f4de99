"""A LangChain chain that answers from the passages of the asked time: Chroma, MiniLM and a local LLM.

pip install ".[langchain]" langchain-chroma langchain-huggingface langchain-text-splitters
pip install sentence-transformers
python integrations/langchain_chain.py "Where did the Skerry ferry sail from in 1996?"
"""

import json
import sys
from pathlib import Path
from uuid import uuid4

from chromadb import Settings
from langchain_chroma import Chroma
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import Runnable, RunnableParallel, RunnablePassthrough
from langchain_huggingface import ChatHuggingFace, HuggingFaceEmbeddings, HuggingFacePipeline
from langchain_text_splitters import RecursiveCharacterTextSplitter

from temps_rag.langchain import TemporalRetriever, TemporalStamper

NOTICES = Path(__file__).with_name("ferry_notices.jsonl")  # of an invented ferry line
PROMPT = ChatPromptTemplate.from_template("{context}\n\nAnswer from the notices above. {question}")


def load_documents() -> list[Document]:
    rows = map(json.loads, NOTICES.read_text(encoding="utf-8").splitlines())
    return [Document(row.pop("text"), metadata=row) for row in rows]


def as_context(documents: list[Document]) -> str:
    return "\n".join(document.page_content for document in documents)


def build_chain(embeddings: Embeddings, llm: BaseChatModel) -> Runnable:
    """From a question to {"question", "documents", "answer"}."""
    chunks = RecursiveCharacterTextSplitter(chunk_size=500, chunk_overlap=50).split_documents(
        load_documents()
    )
    store = Chroma(uuid4().hex, embeddings, client_settings=Settings(anonymized_telemetry=False))
    store.add_documents(TemporalStamper().transform_documents(chunks))

    # The LLM needs a notice's date to read its "this year".
    retriever = TemporalRetriever(base_retriever=store.as_retriever(), k=2, show_dates=True)

    with_context = RunnablePassthrough.assign(context=lambda step: as_context(step["documents"]))
    found = RunnableParallel(question=RunnablePassthrough(), documents=retriever)
    return found.assign(answer=with_context | PROMPT | llm | StrOutputParser())


def main(question: str = "Where did the Skerry ferry sail from in 1996?") -> None:
    embeddings = HuggingFaceEmbeddings(model_name="sentence-transformers/all-MiniLM-L6-v2")
    # Small enough for a laptop, and often wrong. Any chat model goes in its place.
    generator = HuggingFacePipeline.from_model_id(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "text-generation",
        model_kwargs={"dtype": "float32"},
        pipeline_kwargs={"max_new_tokens": 24, "do_sample": False, "return_full_text": False},
    )
    result = build_chain(embeddings, ChatHuggingFace(llm=generator)).invoke(question)
    for document in result["documents"]:
        print(f"{document.metadata['relevance_score']:.2f} {document.page_content}")
        print(f"     {document.metadata.get('temporal_reason', 'no time asked')}")
    print(f"Answer: {result['answer']}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
