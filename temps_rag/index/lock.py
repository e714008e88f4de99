"""A lock for many readers or one writer: FAISS may be searched concurrently, but not while it changes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, Lock
from weakref import WeakSet


class SharedLock:
    """A waiting writer holds the door, so a stream of readers cannot starve it. Not re-entrant.

    A fork waits for a writer to finish. The child starts with no readers, whose threads it does not have.
    """

    def __init__(self) -> None:
        self._reset()
        with _registering:
            _live.add(self)

    def _reset(self) -> None:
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


_live: WeakSet[SharedLock] = WeakSet()
_held: list[SharedLock] = []
_registering = Lock()


def _before_fork() -> None:
    _registering.acquire()
    for lock in list(_live):
        lock._door.acquire()
        _held.append(lock)


def _after_fork(*, child: bool) -> None:
    while _held:
        lock = _held.pop()
        lock._door.release()
        if child:
            lock._reset()
    _registering.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=lambda: _after_fork(child=False),
        after_in_child=lambda: _after_fork(child=True),
    )
