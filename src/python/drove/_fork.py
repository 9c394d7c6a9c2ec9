"""Keeps a forked child from waiting for OpenMP threads that it does not have.

libgomp needs no help. LLVM's and Intel's runtimes keep idle workers for the whole process, and
scikit-learn turns off the handler by which a child forgets them and their locks.
"""

import ctypes
import os
import threading
import time
from collections import deque

MOST_WAIT_SECONDS = 1.0


class ForkGuard:
    def __init__(self, library: ctypes.CDLL) -> None:
        self.library = library
        self.has_workers = False
        self.has_lost_workers = False
        self.leaving: deque[int] = deque(maxlen=64)

        if hasattr(library, "kmp_get_blocktime"):
            os.register_at_fork(before=self.await_leavers, after_in_child=self.in_child)

    def enter(self) -> None:
        """On a new thread, before it calls the library."""
        self.has_workers = True
        if self.has_lost_workers:
            self.library.omp_set_max_active_levels(0)  # for this thread alone

    def leave(self) -> None:
        self.leaving.append(threading.get_native_id())

    def await_leavers(self) -> None:
        """A thread hands back its workers, under a lock, after Python has seen it end."""
        deadline = time.monotonic() + MOST_WAIT_SECONDS

        for thread in self.leaving.copy():
            while (
                os.path.exists(f"/proc/self/task/{thread}")
                and time.monotonic() < deadline
            ):
                time.sleep(0.001)

    def in_child(self) -> None:
        handler = os.environ.get("KMP_INIT_AT_FORK", "true").lower()

        if self.has_workers and handler not in ("1", "true", "on", "yes"):
            self.has_lost_workers = True
