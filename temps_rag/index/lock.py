"""A lock for many readers or one writer: FAISS may be searched concurrently, but not while it changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, Lock


class SharedLock:
    """A waiting writer holds the door, so a stream of readers cannot starve it. Not re-entrant."""

    def __init__(self) -> None:
        self._door = Lock()
        self._left = Condition()
        self._readers = 0

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._door, self._left:
            self._readers += 1
        try:
            yield
        finally:
            with self._left:
                self._readers -= 1
                self._left.notify()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._door:
            with self._left:
                self._left.wait_for(lambda: not self._readers)
            yield
