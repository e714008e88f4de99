"""Tables that a script keeps up to date in the manual."""

from pathlib import Path


def write_between(page: Path, name: str, text: str) -> None:
    """Replace what stands between the comments `<!-- name -->` and `<!-- end -->`."""
    opening, closing = f"<!-- {name} -->\n", "<!-- end -->"
    before, rest = page.read_text(encoding="utf-8").split(opening)
    page.write_text(before + opening + text + rest[rest.index(closing) :], encoding="utf-8")


def read_between(page: Path, name: str) -> str:
    """What `write_between` wrote."""
    return page.read_text(encoding="utf-8").split(f"<!-- {name} -->\n")[1].split("<!-- end -->")[0]
