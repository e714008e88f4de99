"""What keeps a forked worker from waiting for threads that only its parent had."""

import os
import sys
from contextlib import AbstractContextManager
from functools import cache
from threading import RLock


def process_lock() -> AbstractContextManager[bool]:
    """A lock that no other thread holds at a fork, which waits for it. It lives as long as the process."""
    lock = RLock()
    if sys.platform != "win32":
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
    return lock


@cache
def guard_torch() -> None:
    """Give torch one thread in forked children. Once a parent has used OpenMP, a child that does hangs."""
    import torch

    if sys.platform != "win32":
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
