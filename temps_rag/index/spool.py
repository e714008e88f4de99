"""Bytes kept in temporary files, which a process may go on using after it forks."""

import os
import weakref
from collections.abc import Iterable
from tempfile import TemporaryFile
from threading import Lock
from typing import IO

Place = tuple[int, int, int]
"""The number of a file, and an offset and a length in it."""


class Spool:
    """Nothing that is written is ever changed, and a file is written by one process alone: the one that
    made it. So a forked worker reads what it inherited as it was, and its own additions stay its own.

    Any number of threads may read, or one may append.
    """

    def __init__(self) -> None:
        self._files: list[IO[bytes]] = []
        self._writer: int | None = None
        self._end = 0
        self._seeking = Lock()
        self.size = 0
        """How many bytes have been appended."""

    def append(self, blobs: Iterable[bytes]) -> list[Place]:
        """Keep `blobs`, and say where each is."""
        try:
            if self._writer != os.getpid():
                self._files.append(TemporaryFile(buffering=0))  # noqa: SIM115  It lives as long as the spool.
                weakref.finalize(self, self._files[-1].close)
                self._writer, self._end = os.getpid(), 0
            number, end, places = len(self._files) - 1, self._end, []
            with open(self._files[-1].fileno(), "r+b", closefd=False) as file:
                file.seek(end)
                for blob in blobs:
                    places.append((number, end, len(blob)))
                    end += file.write(blob)
        except OSError as error:
            raise OSError(
                f"cannot keep the index's texts in the temporary folder (TMPDIR): {error}"
            ) from error
        self.size += end - self._end
        self._end = end
        return places

    def read(self, number: int, offset: int, length: int) -> bytes:
        file = self._files[number]
        if hasattr(os, "pread"):  # Forked processes share a file's position, and this does not use it.
            return os.pread(file.fileno(), length, offset)
        with self._seeking:  # Windows, which has neither `pread` nor `fork`.
            file.seek(offset)
            return file.read(length)
