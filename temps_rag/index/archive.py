"""A saved index: one ZIP file, whose checksums show damage. Nothing in it is a pickle."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Protocol
from zipfile import BadZipFile, ZipFile

from temps_rag.files import replacing

FORMAT_VERSION = 2
_HEADER = "index.json"
_MALFORMED = BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, TypeError, ValueError


class Part(Protocol):
    def write(self, file: IO[bytes]) -> None: ...

    def read(self, file: IO[bytes]) -> None: ...


def write(file: IO[bytes], settings: Mapping[str, Any], parts: Mapping[str, Part]) -> None:
    with ZipFile(file, "w") as archive:
        archive.writestr(_HEADER, json.dumps({"format_version": FORMAT_VERSION, **settings}))
        for name, part in parts.items():
            with archive.open(name, "w", force_zip64=True) as member:
                part.write(member)


def save(path: Path, settings: Mapping[str, Any], parts: Mapping[str, Part]) -> None:
    """Replace `path` in one step, once the new file is whole and on disk."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder, but an index is saved as one file")
    with replacing(path) as draft, draft.open("wb") as file:
        write(file, settings, parts)


class Saved:
    """A saved index that is open for reading, with its version and checksums verified."""

    def __init__(self, file: IO[bytes], path: str) -> None:
        self._path = path
        with self.checking(OSError):  # A wrong offset makes a seek fail.
            self._archive = ZipFile(file)
            self.settings: dict[str, Any] = json.loads(self._archive.read(_HEADER))
            newer = self.settings["format_version"] > FORMAT_VERSION
        if newer:
            raise ValueError(
                f"{path} has format version {self.settings['format_version']}, newer than the "
                f"{FORMAT_VERSION} that this temps-rag reads. Upgrade temps-rag."
            )
        with self.checking(OSError):
            # Before FAISS sees any of it: it trusts the sizes that it reads.
            if name := self._archive.testzip():
                raise ValueError(f"the checksum of {name} is wrong")

    def fill(self, parts: Mapping[str, Part]) -> None:
        for name, part in parts.items():
            with self._archive.open(name) as member:
                part.read(member)

    @contextmanager
    def checking(self, *also: type[Exception]) -> Iterator[None]:
        """Report whatever a malformed file raises as damage."""
        malformed: tuple[type[Exception], ...] = (*_MALFORMED, *also)
        try:
            yield
        except malformed as error:
            raise ValueError(f"{self._path} is damaged, or is not a TemporalIndex: {error}") from error
