"""Files through the frameworks' real loaders, with no `date_key`."""

import mailbox
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import format_datetime

import pytest
from langchain_community.document_loaders import CSVLoader, MHTMLLoader, PyPDFLoader
from langchain_core.documents import Document
from llama_index.core import SimpleDirectoryReader
from llama_index.core.schema import NodeWithScore
from llama_index.readers.file import PagedCSVReader
from matplotlib import rc_context
from matplotlib.figure import Figure

from temps_rag import langchain as lc
from temps_rag import llama_index as li

NOTICES = {
    datetime(2018, 6, 11, 8, tzinfo=UTC): "The ferry was cancelled because of a gale.",
    datetime(2021, 11, 9, 8, tzinfo=UTC): "The ferry was cancelled because of fog.",
    datetime(2023, 2, 20, 8, tzinfo=UTC): "The ferry was cancelled because of a strike.",
}


def write_pdfs(folder, name):
    for at, (moment, text) in enumerate(NOTICES.items()):
        figure = Figure()
        figure.text(0, 0.5, text)
        with rc_context({"pdf.use14corefonts": True, "font.family": "Helvetica", "font.weight": "medium"}):
            figure.savefig(folder / name.format(at=at, day=moment.date()), metadata={"CreationDate": moment})
    return sorted(folder.iterdir())


def write_csv(folder):
    rows = "".join(f"{moment:%m/%d/%Y},{text}\r\n" for moment, text in NOTICES.items())
    (folder / "log.csv").write_text(f"date,notice\r\n{rows}")
    return folder / "log.csv"


def mails(subtype):
    for moment, text in NOTICES.items():
        mail = EmailMessage()
        mail["From"], mail["Subject"], mail["Date"] = (
            "office@example.org",
            "Sailings",
            format_datetime(moment),
        )
        mail.set_content(text, subtype=subtype)
        yield moment, mail


def langchain_pdfs(folder):
    """Dated by `creationdate`."""
    return [page for path in write_pdfs(folder, "notice{at}.pdf") for page in PyPDFLoader(path).load()]


def langchain_csv(folder):
    return CSVLoader(write_csv(folder), metadata_columns=["date"]).load()


def langchain_mails(folder):
    """Dated by the name in `source`."""
    for moment, mail in mails("html"):
        (folder / f"{moment.date()} Sailings.eml").write_bytes(mail.as_bytes())
    loaders = (MHTMLLoader(path, bs_kwargs={"features": "html.parser"}) for path in sorted(folder.iterdir()))
    return [document for loader in loaders for document in loader.load()]


def llama_index_pdfs(folder):
    """Dated by `file_name`, while `creation_date` says today."""
    write_pdfs(folder, "notice_{day}.pdf")
    return SimpleDirectoryReader(folder).load_data()


def llama_index_csv(folder):
    return PagedCSVReader().load_data(write_csv(folder))


def llama_index_mails(folder):
    """Dated by the header, which the reader puts in the text."""
    box = mailbox.mbox(folder / "inbox.mbox")
    for _, mail in mails("plain"):
        box.add(mail)
    box.close()
    return SimpleDirectoryReader(folder).load_data()


def best(loaded, question):
    if isinstance(loaded[0], Document):
        return lc.TemporalReranker().compress_documents(loaded, question)[0].page_content
    nodes = [NodeWithScore(node=document) for document in loaded]
    return li.TemporalReranker().postprocess_nodes(nodes, query_str=question)[0].node.get_content()


@pytest.mark.filterwarnings("ignore:No parser was explicitly specified")
@pytest.mark.parametrize(
    "load",
    [langchain_pdfs, langchain_csv, langchain_mails, llama_index_pdfs, llama_index_csv, llama_index_mails],
)
def test_a_loaders_documents_are_ranked_by_their_dates(load, tmp_path, caplog):
    loaded = load(tmp_path)
    assert len(loaded) == len(NOTICES)
    for moment, text in NOTICES.items():
        assert text in best(loaded, f"Why was the ferry cancelled in {moment:%B %Y}?")
    assert [record for record in caplog.records if record.name.startswith("temps_rag")] == []
