"""Writing files so that an interruption leaves the old version whole."""

from pathlib import Path
from tempfile import TemporaryDirectory


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, making its folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
