"""Keeping the libraries to one thread each, so that ``jobs`` alone says how many cores work."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

import cv2
from threadpoolctl import ThreadpoolController

from actionvote.errors import UsageError

_lock = threading.Lock()
_users = 0
_limits = ExitStack()
_limited: ThreadpoolController | None = None


def count_jobs(jobs: int | None) -> int:
    """Return `jobs`, or for ``None`` and -1 the number of cores that this process may use."""
    if jobs is None or jobs == -1:
        if sys.platform == "linux":
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if jobs < 1:
        raise UsageError(f"expected jobs of 1 or more, got {jobs}")
    return jobs


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    """Hold OpenCV, BLAS and OpenMP to one thread, which also fixes the order of their sums.

    It reaches the libraries imported so far: enter it again after importing another. The limits
    belong to the whole process, so they end when the last of their users leaves.
    """
    global _users, _limited
    with _lock:
        pools = _loaded_pools(len(sys.modules))
        if _users == 0 or pools is not _limited:
            _limits.callback(cv2.setNumThreads, cv2.getNumThreads())
            cv2.setNumThreads(1)
            _limits.enter_context(pools.limit(limits=1))
            _limited = pools
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _limits.close()


@lru_cache(maxsize=1)
def _loaded_pools(modules: int) -> ThreadpoolController:
    """Finding the pools takes milliseconds, and only an import can add one."""
    return ThreadpoolController()
