"""The text of a PDF, by pypdf."""

import logging
from pathlib import Path

from temps_rag.cli.files.draft import Draft
from temps_rag.extras import needs_extra

with needs_extra("search"):
    from pypdf import PdfReader
    from pypdf.errors import DependencyError, FileNotDecryptedError

logger = logging.getLogger(__name__)

_SCANNED = "as a scan does: run it through OCR first, with ocrmypdf for example"


def read_pdf(path: Path) -> Draft:
    """ValueError, with the cause, for a file that is encrypted, scanned or damaged."""
    try:
        reader = PdfReader(path)
        pages = [page.extract_text() for page in reader.pages]
        pictured = [n for n, text in enumerate(pages) if not text.strip() and len(reader.pages[n].images)]
        about = dict(reader.metadata or {})
        title, exported = (
            about[key].get_object() if key in about else None for key in ("/Title", "/CreationDate")
        )
    except (FileNotDecryptedError, DependencyError) as error:
        raise ValueError("it is encrypted: save a copy that has no password") from error
    except OSError:
        raise
    except Exception as error:  # On a damaged file pypdf raises nearly every kind.
        raise ValueError(f"it is damaged, or not a PDF ({error})") from error
    if not any(map(str.strip, pages)):
        raise ValueError(f"it holds no text, {_SCANNED}")
    if pictured:
        message = "%s: %d page(s), from page %d on, hold pictures and no text, %s"
        logger.warning(message, path.name, len(pictured), pictured[0] + 1, _SCANNED)
    draft = Draft(exported=str(exported) if isinstance(exported, str) else None)
    # Programs fill the title with a serial number as often as people do with words.
    if isinstance(title, str) and any(map(str.isalpha, title)):
        draft.fields["title"] = str(title)
    for number, text in enumerate(pages, start=1):
        for line, words in enumerate(text.split("\n"), start=1):
            draft.add(words, line, number)
            if not words.strip():
                draft.end_paragraph()
        draft.end_paragraph()
    return draft
