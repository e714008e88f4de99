"""MkDocs hooks. The pages are written to be read in the repository, so their links start from there."""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[1]
TOP_PAGES = {"README.md": "index.md", "CONTRIBUTING.md": "contributing.md"}
"""Pages from outside docs/, and their names in the site."""

_LINK = re.compile(r"(?P<image>!?)\[(?P<label>[^\]]*)\]\((?!\w+:|#)(?P<target>[^)#\s]+)(?P<anchor>#[^)]*)?\)")
_CODE_BLOCK = re.compile(r"(^```.*?^```)", re.M | re.S)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the top pages, and the pictures from outside docs/ that any page shows."""
    for path, name in TOP_PAGES.items():
        files.append(File.generated(config, name, abs_src_path=str(ROOT / path)))
    pictures = {
        _in_repository(page, link["target"])
        for page in files.documentation_pages()
        for link in _LINK.finditer(page.content_string)
        if link["image"]
    }
    for path in pictures:
        if not path.startswith("docs/"):
            files.append(File.generated(config, path, abs_src_path=str(ROOT / path)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """Point links at the site's own pages. A link to source code or data becomes its path."""

    def relink(link: re.Match[str]) -> str:
        path, label = _in_repository(page.file, link["target"]), link["label"]
        if not (link["image"] or path.startswith("docs/") or path in TOP_PAGES):
            return f"`{path}`" if label.strip("`/") == path else f"{label} (`{path}`)"
        name = TOP_PAGES.get(path, path.removeprefix("docs/"))
        target = posixpath.relpath(name, posixpath.dirname(page.file.src_uri) or ".")
        return f"{link['image']}[{label}]({target}{link['anchor'] or ''})"

    parts = _CODE_BLOCK.split(markdown)
    parts[::2] = [_LINK.sub(relink, prose) for prose in parts[::2]]
    return "".join(parts)


def _in_repository(page: File, target: str) -> str:
    """The path from the repository's root of what `page` links to."""
    return posixpath.relpath(Path(str(page.abs_src_path)).parent.joinpath(target).as_posix(), ROOT.as_posix())
