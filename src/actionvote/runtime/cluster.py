"""The executor interface on a Dask cluster.

Functions and items travel as bytes, so only the workers need actionvote. A function, with any
model bound into it, is sent once. It is the result of a task, not scattered data, so the scheduler
can make it again when the worker that held it dies.
"""

import logging
import operator
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache, partial
from importlib import metadata
from typing import Any

from distributed import Client, KilledWorker
from distributed.comm.addressing import get_address_host_port

from actionvote.errors import ClusterError, UsageError
from actionvote.runtime.ordering import Item, Result, in_order
from actionvote.runtime.threads import single_threaded_libraries

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
"""How long a cluster may be without any worker."""

_log = logging.getLogger(__name__)


class Cluster:
    """Does the work on a scheduler's workers. Dask repeats the tasks of one that dies."""

    local = False

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self.workers = self._count_threads()

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        shared = self._submit(pickle.loads, pickle.dumps(partial(_call, _version(), function)))
        futures = (self._submit(operator.call, shared, pickle.dumps(item)) for item in items)
        return in_order((partial(self._result, future) for future in futures), self.workers)

    def _submit(self, *call: object) -> Any:
        with self._explaining(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(*call, pure=False)

    def _result(self, future: Any) -> Any:
        with self._explaining():
            while True:
                try:
                    return future.result(timeout=WORKER_SECONDS)
                except TimeoutError:
                    self._count_threads()

    def _count_threads(self) -> int:
        """Count the workers' threads, waiting a while if there are none."""
        with self._explaining():
            if not self._client.nthreads():
                _log.info("waiting for a worker to join %s", self._address)
                try:
                    self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
                except TimeoutError:
                    raise ClusterError(f"{self._address}: the scheduler has no workers") from None
            return max(sum(self._client.nthreads().values()), 1)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except ImportError as error:
            cause = f"a worker lacks {error.name}; install actionvote on every worker"
            raise ClusterError(f"{self._address}: {cause}") from error
        except KilledWorker as error:
            cause = "one task killed several workers in turn; they may be short of memory"
            raise ClusterError(f"{self._address}: {cause}") from error
        except (OSError, CancelledError) as error:
            raise ClusterError(f"{self._address}: the scheduler was lost") from error


@contextmanager
def open_cluster(address: str) -> Iterator[Cluster]:
    """Connect to a scheduler for the length of a block."""
    try:
        get_address_host_port(address)
    except ValueError as error:
        raise UsageError(f"expected a scheduler as tcp://HOST:PORT, got {address!r}") from error
    try:
        client: Any = Client(  # type: ignore[no-untyped-call]
            address, timeout=CONNECT_SECONDS, set_as_default=False
        )
    except OSError as error:
        raise ClusterError(f"{address}: no Dask scheduler answers there") from error
    try:
        yield Cluster(client, address)
    finally:
        client.close()


def _call(version: str, function: Callable[[Item], Result], item: bytes) -> Result:
    if version != _version():
        raise ClusterError(f"a worker has actionvote {_version()}, and this machine {version}")
    with single_threaded_libraries():
        return function(pickle.loads(item))


@cache
def _version() -> str:
    return metadata.version("actionvote")
