"""Writing files and folders so that an interruption leaves the old version whole."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

_SCRATCH = ".saving-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path at which to write a file or a folder. It takes the place of `path` when the block ends well.

    A link keeps its target, a file keeps its permissions, and missing parents are made. A file is replaced
    in one step; an old folder is moved aside first. What killed saves left beside `path` is cleared.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with _saving_in(path.parent), TemporaryDirectory(dir=path.parent, prefix=_SCRATCH) as scratch:
        draft = Path(scratch, f"new{path.suffix}")
        yield draft
        for file in filter(Path.is_file, [draft, *draft.rglob("*")]):
            with file.open("r+b") as written:
                os.fsync(written.fileno())
        if path.is_dir() and draft.is_dir():
            path.replace(Path(scratch, "old"))
        elif path.is_file():
            shutil.copymode(path, draft)
        draft.replace(path)


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace the file `path` in one step. Text is written as UTF-8."""
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def _saving_in(folder: Path) -> Iterator[None]:
    """Every live save shares a lock on its folder, so whoever can hold it alone finds only dead drafts."""
    if sys.platform == "win32":  # A folder cannot be locked there.
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Another save is under way, or the file system has no locks.
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for dead in folder.glob(f"{_SCRATCH}*"):
                shutil.rmtree(dead, ignore_errors=True)
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_SH)
        yield
    finally:
        os.close(handle)
