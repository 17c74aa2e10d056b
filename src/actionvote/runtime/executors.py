"""One interface for doing work in this thread, in several, or on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from actionvote.errors import UsageError
from actionvote.runtime.ordering import Item, Result, in_order
from actionvote.runtime.threads import count_jobs, single_threaded_libraries


class Executor(Protocol):
    """Applies a function to items, and keeps both their order and its own memory in bounds."""

    @property
    def workers(self) -> int: ...

    @property
    def local(self) -> bool:
        """Whether the work is done in this process."""

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield the results in order, taking items only a little ahead of the consumer."""


class Inline:
    """Does the work in the caller's thread."""

    workers = 1
    local = True

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return map(function, items)


@dataclass(frozen=True)
class Threads:
    """Does the work in a pool of threads. Decoder and kernels release the GIL."""

    pool: ThreadPoolExecutor
    workers: int
    local = True

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return in_order((self.pool.submit(function, item).result for item in items), self.workers)


@contextmanager
def open_executor(*, jobs: int | None = None, scheduler: str | None = None) -> Iterator[Executor]:
    """Provide workers for the length of a block. Tasks not begun by its end are dropped.

    Parameters
    ----------
    jobs
        Threads on this machine; ``None`` is one for each core.
    scheduler
        The address of a Dask scheduler whose workers do the work instead.
    """
    workers = count_jobs(jobs)
    with single_threaded_libraries():
        if scheduler is not None:
            try:
                from actionvote.runtime.cluster import open_cluster
            except ModuleNotFoundError as error:
                raise UsageError(
                    "a scheduler needs Dask: pip install 'actionvote[cluster]'"
                ) from error
            with open_cluster(scheduler) as cluster:
                yield cluster
        elif workers == 1:
            yield Inline()
        else:
            pool = ThreadPoolExecutor(workers, thread_name_prefix="actionvote")
            try:
                yield Threads(pool, workers)
            finally:
                pool.shutdown(cancel_futures=True)
