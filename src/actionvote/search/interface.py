"""What all indexes have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, Literal, Self

import numpy as np

from actionvote.errors import UsageError
from actionvote.runtime.arrays import Array, Bytes, Ints

Metric = Literal["l1", "l2"]

FAR = 2**31 - 1
"""The distance that goes with row -1."""

_BATCH = 16384


class Index(ABC):
    """Finds the stored byte vectors that are nearest to each query."""

    code: ClassVar[int]
    """Names the kind of index in a saved state."""

    @abstractmethod
    def __len__(self) -> int:
        """How many vectors are stored."""

    @property
    @abstractmethod
    def dimension(self) -> int:
        """Values in a vector."""

    def search(self, queries: Bytes, k: int) -> tuple[Ints, Ints]:
        """Find each query's `k` nearest stored vectors.

        Runs on the calling thread, and may be called from several at once. A query's result
        does not depend on the other queries.

        Parameters
        ----------
        queries
            Bytes, ``(queries, dimension)``.
        k
            How many neighbours, at least 1.

        Returns
        -------
        rows
            int32, ``(queries, k)``: nearest first, equal distances by lower row, and -1 where
            fewer than `k` were found.
        distances
            int32, ``(queries, k)``: L1, or L2 squared; `FAR` where the row is -1.
        """
        if queries.dtype != np.uint8 or queries.shape[1:] != (self.dimension,):
            raise UsageError(
                f"expected queries as bytes of shape (n, {self.dimension}), "
                f"got {queries.dtype} of shape {queries.shape}"
            )
        if k < 1:
            raise UsageError(f"expected at least 1 neighbour, got {k}")
        rows, distances = (np.empty((len(queries), k), np.int32) for _ in range(2))
        for start in range(0, len(queries), _BATCH):
            batch = slice(start, start + _BATCH)
            rows[batch], distances[batch] = split_keys(self._nearest(queries[batch], int(k))[:, :k])
        return rows, distances

    def state(self) -> dict[str, Array]:
        """Return plain arrays from which `restore_index` makes an index with the same answers."""
        return {"kind": np.array([self.code]), **self._arrays()}

    @classmethod
    @abstractmethod
    def restore(cls, state: Mapping[str, Array]) -> Self:
        """Take back a `state`. Raises `ValueError` where it does not fit together."""

    @abstractmethod
    def _arrays(self) -> dict[str, Array]: ...

    @abstractmethod
    def _nearest(self, queries: Bytes, k: int) -> Ints:
        """Return `k` or more sorted keys for each query, as `no_keys` describes them."""


def no_keys(queries: int, count: int) -> Ints:
    """Return keys that stand for no neighbour. A key is ``distance << 32 | row``."""
    return np.full((queries, count), FAR << 32 | 0xFFFFFFFF, np.int64)


def split_keys(keys: Ints) -> tuple[Ints, Ints]:
    """Return the rows and the distances that keys hold."""
    return keys.astype(np.int32), (keys >> 32).astype(np.int32)


def saved_array(
    state: Mapping[str, Array], name: str, dtype: type[np.generic], *shape: int | None
) -> Array:
    """Take an array from a saved state without copying it. ``None`` allows any length."""
    if name not in state:
        raise ValueError(f"the array {name} is missing")
    array = np.asarray(state[name])
    fits = array.ndim == len(shape) and all(
        wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=True)
    )
    if array.dtype != dtype or not fits:
        raise ValueError(
            f"expected {name} as {np.dtype(dtype)} of shape {shape}, "
            f"got {array.dtype} of shape {array.shape}"
        )
    return array
