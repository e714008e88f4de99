"""The text of reStructuredText, by Docutils."""

import re

from temps_rag.cli.files.draft import Draft
from temps_rag.extras import needs_extra

with needs_extra("search"):
    from docutils import nodes
    from docutils.core import publish_doctree

_DIRECTIVE = re.compile(r"^[ \t]*\.\. ([\w:-]+)::", re.M)
_SETTINGS = {
    # A file's directives must not pull in other files or addresses, and no docutils.conf may allow it.
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "_disable_config": True,
    # Sphinx's roles and directives are errors to Docutils. Their text is kept.
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "line_length_limit": 10**9,
}


def read_rst(text: str) -> Draft:
    draft = Draft()
    _write(publish_doctree(text, settings_overrides=_SETTINGS), draft, depth=0)
    return draft


def _write(node: nodes.Element, draft: Draft, depth: int) -> None:
    """`depth` is how many sections `node` is inside."""
    if isinstance(node, nodes.Invisible) or "system-messages" in node["classes"]:
        return
    if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
        draft.heading(depth, node.astext(), _line(node) - 1)  # Docutils gives the underline's.
    elif isinstance(node, nodes.system_message):
        for source in node.findall(nodes.literal_block):
            draft.add(_DIRECTIVE.sub(r"\1", source.astext()), node.get("line", 1))
            draft.end_paragraph()
    elif isinstance(node, nodes.FixedTextElement):
        draft.code(node.astext(), _line(node))
    elif isinstance(node, nodes.field):
        draft.add(": ".join(part.astext() for part in node.children), _line(node))
        draft.end_paragraph()
    elif isinstance(node, nodes.tgroup):
        rows = [(_line(row), [cell.astext() for cell in row.children]) for row in node.findall(nodes.row)]
        has_header = any(isinstance(part, nodes.thead) for part in node.children)
        draft.table(rows[0][1] if has_header else (), rows[has_header:])
    elif isinstance(node, nodes.TextElement):
        draft.add(node.astext(), _line(node))
        if not isinstance(node, nodes.term | nodes.line):
            draft.end_paragraph()
    else:
        is_list = isinstance(node, nodes.bullet_list | nodes.enumerated_list)
        draft.lists += is_list
        draft.opens_item |= isinstance(node, nodes.list_item)
        for child in node.children:
            if isinstance(child, nodes.Element):
                _write(child, draft, depth + isinstance(node, nodes.section))
        draft.lists -= is_list
        if not isinstance(node, nodes.definition):
            draft.end_paragraph()


def _line(node: nodes.Element) -> int:
    """Not every node knows its line, but a part of it or the node around it does."""
    known = (part.line for part in node.findall(nodes.Element) if part.line)
    return next(known, None) or (_line(node.parent) if node.parent else 1)
