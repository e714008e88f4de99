"""The text of a web page, by Beautiful Soup."""

import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import count

from temps_rag.cli.files.draft import Draft
from temps_rag.extras import needs_extra

with needs_extra("search"):
    from bs4 import BeautifulSoup, UnusualUsageWarning
    from bs4.element import NavigableString, PageElement, PreformattedString, Tag

_UNSEEN = frozenset("script style noscript template svg nav title select".split())
_HEADINGS = [f"h{level}" for level in range(1, 7)]
_BLOCKS = frozenset(
    """address article aside blockquote body caption dd details div dl dt figcaption figure footer form header
    button hr main ol p section summary table td th tr ul""".split()
)
_DATE_NAME = re.compile(
    r"article:published_time|(?:dc\.|dcterms\.)?(?:date|created|issued)|datepublished|pubdate"
)


def read_html(text: str) -> Draft:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UnusualUsageWarning)  # XHTML is read as HTML on purpose.
        page = BeautifulSoup(text, "html.parser")
    draft = Draft({"title": page.title.get_text()} if page.title else {})
    for meta in page.find_all("meta", content=True):
        if _DATE_NAME.fullmatch(
            str(meta.get("property") or meta.get("name") or meta.get("itemprop")).lower()
        ):
            draft.fields.setdefault("date", meta["content"])
    for time in page.find_all("time", datetime=True):
        if not re.search(r"\d{4}", time.get_text()):  # "3 days ago" was true when the page was saved.
            time.string = str(time["datetime"])
    _Writer(draft).write(page)
    return draft


class _Writer:
    """Walks with a stack of its own: unclosed tags nest thousands deep."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._run: list[str] = []
        """Text since the last block began or ended."""
        self._line = self._run_line = 1

    def write(self, page: Tag) -> None:
        stack: list[tuple[PageElement, bool]] = [(page, False)]
        while stack:
            node, closing = stack.pop()
            if isinstance(node, NavigableString):
                self._text(node)
            elif isinstance(node, Tag) and closing:
                self._edge(node, -1)
            elif isinstance(node, Tag):
                self._line = node.sourceline or self._line
                if not self._whole(node):
                    self._edge(node, +1)
                    stack += [(node, True), *((child, False) for child in reversed(node.contents))]
        self._flush()

    def _text(self, node: NavigableString) -> None:
        if not isinstance(node, PreformattedString):  # Comments, and the doctype.
            self._run_line = self._run_line if self._run else self._line
            self._run.append(node)
        self._line += node.count("\n")

    def _flush(self) -> None:
        self._draft.add("".join(self._run), self._run_line)
        self._run = []

    def _edge(self, tag: Tag, step: int) -> None:
        """At a tag's start, `step` is 1, and at its end -1."""
        if tag.name in ("br", "li", *_BLOCKS):
            self._flush()
        if tag.name in ("ul", "ol"):
            self._draft.end_paragraph()
            self._draft.lists += step
        if tag.name in _BLOCKS:
            self._draft.end_paragraph()
        elif tag.name == "li":
            self._draft.opens_item = step > 0

    def _whole(self, tag: Tag) -> bool:
        """Write a tag whose parts are not paragraphs, if `tag` is one."""
        if tag.name in _UNSEEN or tag.has_attr("hidden") or "headerlink" in tag.get_attribute_list("class"):
            return True
        # A button is a control, unless it is the dated title of a section that folds.
        if tag.name == "button" and not re.search(r"\d{4}|\d[-/.]\d\d?[-/.]\d", tag.get_text()):
            return True
        is_data = tag.name == "table" and not tag.find(["table", "ul", "ol", *_HEADINGS])
        if not (is_data or tag.name in ("pre", *_HEADINGS)):
            return False
        self._flush()
        if is_data:
            self._table(tag)
        elif tag.name == "pre":
            self._draft.code(tag.get_text(), self._line)
        else:
            self._draft.heading(int(tag.name[1]), tag.get_text().rstrip("¶#\n "), self._line)
        return True

    def _table(self, table: Tag) -> None:
        if table.caption:
            self._draft.add(table.caption.get_text(), table.caption.sourceline or self._line)
        tags = table.find_all("tr")
        rows = [(row.sourceline or self._line, cells) for row, cells in zip(tags, _grid(tags), strict=True)]
        first = table.find("tr")
        has_header = first is not None and not any(
            cell.find_parent("tr") is first for cell in first.find_all("td")
        )
        self._draft.table(rows[0][1] if has_header else (), rows[has_header:])


def _grid(rows: Sequence[Tag]) -> Iterator[list[str]]:
    """Each row's cells. One that spans rows stands in each, and one that spans columns in the first."""
    spanning: dict[int, tuple[str, int]] = {}  # By column: the text, and the last row that it reaches.
    for number, row in enumerate(rows):
        cells = {column: text for column, (text, last) in spanning.items() if last >= number}
        free = (column for column in count() if column not in cells)
        # Where end tags are left out, the parser puts the next cell or row inside this one.
        for cell in (cell for cell in row.find_all(["th", "td"]) if cell.find_parent("tr") is row):
            own = (text for text in cell.strings if text.find_parent(["th", "td"]) is cell)
            for text in [" ".join(" ".join(own).split()), *[""] * (_span(cell, "colspan") - 1)]:
                cells[column := next(free)] = text
                spanning[column] = text, number + (_span(cell, "rowspan") or len(rows)) - 1
        yield [cells.get(column, "") for column in range(max(cells, default=-1) + 1)]


def _span(cell: Tag, name: str) -> int:
    written = str(cell.get(name, "")).strip()
    return int(written) if re.fullmatch(r"[0-9]{1,3}", written) else 1
