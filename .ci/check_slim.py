"""Run where temps-rag-slim and its extras are installed: does each way in work with no torch?"""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.schema import TextNode

from temps_rag import TemporalIndex, cli, langchain, llama_index

QUESTION = "Who led the firm in 1996?"
TEXTS = ["She has led the firm since 2011.", "He led the firm from 1994 to 1998."]


def command(*words: str) -> tuple[int, str]:
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(printed):
        return cli.main(words), printed.getvalue()


assert not any(map(find_spec, ["torch", "transformers", "sentence_transformers"]))

documents = langchain.TemporalStamper().transform_documents([Document(text) for text in TEXTS])
store = InMemoryVectorStore.from_documents(documents, DeterministicFakeEmbedding(size=4))
found = langchain.TemporalRetriever(base_retriever=store.as_retriever()).invoke(QUESTION)
assert found[0].page_content == TEXTS[1], found

nodes = llama_index.TemporalStamper()([TextNode(text=text) for text in TEXTS])
child = VectorStoreIndex(nodes, embed_model=MockEmbedding(4)).as_retriever()
assert llama_index.TemporalRetriever(child).retrieve(QUESTION)[0].text == TEXTS[1]

labelled = [{"query": QUESTION, "relevant": [found[0].id]}]
assert langchain.audit(documents, progress=False)["dated_share"] == 1
assert langchain.evaluate(store.as_retriever(), labelled, progress=False)["arms"]
labelled = [{"query": QUESTION, "relevant": [nodes[1].node_id]}]
assert llama_index.audit(nodes, progress=False)["dated_share"] == 1
assert llama_index.evaluate(child, labelled, progress=False)["arms"]

index = TemporalIndex()
index.add(TEXTS, [[1, 1], [1, 0.9]])
assert index.search(QUESTION, [1, 1])[0].text == TEXTS[1]

with TemporaryDirectory() as folder:
    for number, text in enumerate(TEXTS):
        Path(folder, f"{number}.md").write_text(text, encoding="utf-8")
    status, said = command("search", folder, QUESTION, "--json", "-k", "1")
    assert (status, json.loads(said.splitlines()[-1])["file"]) == (0, "1.md"), said

    for words, remedy in [
        (["train", folder], "pip install torch transformers"),
        (["search", folder, QUESTION, "--device", "cuda"], "pip install "),
        (
            ["search", folder, QUESTION, "--embedding-model", "owner/model"],
            "pip install sentence-transformers",
        ),
        (["eval", "beir", "--data", folder], 'pip install "./slim[eval]"'),
    ]:
        status, said = command(*words)
        assert status == 1 and remedy in said, said
