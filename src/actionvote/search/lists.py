"""Vectors sorted into lists and packed for the scan kernel, whose checking wrapper this is."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Self

import numpy as np

from actionvote.errors import UsageError
from actionvote.runtime.arrays import Array, Bytes, Ints
from actionvote.search.interface import Metric, no_keys, saved_array
from actionvote.search.scan import KEYS, PANEL, SLICE, scan_lists

_CACHE_LINE = 64
_PANELS_AT_ONCE = 256


@dataclass(frozen=True)
class Lists:
    """Lists of byte vectors, each filling whole panels."""

    dimension: int
    panels: Bytes
    """``(panels, slices, PANEL, values in a slice)``, padded with zeros."""
    biases: Ints
    """``(panels, PANEL)``: each vector's own term in an L2 distance."""
    rows: Ints
    """``(panels, PANEL)``: each vector's row as it was given, or -1 for padding."""
    starts: Ints
    """``(lists + 1,)``: each list's first panel, then the number of panels."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def size(self) -> int:
        """How many vectors there are in all."""
        return int(np.count_nonzero(self.rows >= 0))

    @property
    def metric(self) -> Metric:
        return "l1" if self.panels.shape[3] == SLICE["l1"] else "l2"

    @classmethod
    def pack(cls, vectors: Bytes, members: Ints, count: int, metric: Metric) -> Self:
        """Make `count` lists, with ``vectors[i]`` in list ``members[i]``."""
        sizes = np.bincount(members, minlength=count)
        starts = np.concatenate([[0], np.cumsum(-(-sizes // PANEL))])
        shifts = starts[:-1] * PANEL - (np.cumsum(sizes) - sizes)
        slots = np.arange(len(vectors)) + np.repeat(shifts, sizes)
        rows = np.full((starts[-1], PANEL), -1, np.int32)
        rows.reshape(-1)[slots] = np.argsort(members, kind="stable")

        size = SLICE[metric]
        panels = _aligned_bytes(len(rows), -(-vectors.shape[1] // size), PANEL, size)
        biases = np.zeros_like(rows)
        for start in range(0, len(rows), _PANELS_AT_ONCE):
            part = slice(start, start + _PANELS_AT_ONCE)
            values = _padded(vectors.take(rows[part], axis=0), size)
            # A slice moves as one wide integer, which is several times faster than its bytes.
            panels[part].view(f"u{size}")[..., 0] = values.view(f"u{size}").swapaxes(1, 2)
            if metric == "l2":
                wide = values.astype(np.int32)
                biases[part] = np.einsum("psv,psv->ps", wide, wide - 254)
        return cls(vectors.shape[1], panels, biases, rows, starts)

    def scan(self, queries: Bytes, probes: Ints, k: int) -> Ints:
        """Find each query's `k` least keys in the lists that it probes.

        Parameters
        ----------
        queries
            ``(queries, dimension)``.
        probes
            ``(queries, any)``: distinct list numbers, or -1 for none.
        k
            How many neighbours.

        Returns
        -------
        keys
            ``(queries, k or more)``, sorted. Only the first `k` count.
        """
        if queries.shape[1] != self.dimension:
            raise UsageError(f"expected {self.dimension} values a vector, got {queries.shape[1]}")
        if len(probes) != len(queries) or (probes >= len(self)).any():
            raise ValueError("the probes do not fit the queries and the lists")
        values = _padded(queries, SLICE[self.metric])
        biases = np.zeros(len(queries), np.int32)
        if self.metric == "l2":
            biases = np.einsum("qv,qv->q", values, values, dtype=np.int32)
            values = 127 - values  # wraps round, to be read as signed
        stored = map(_read_only, (self.panels, self.biases, self.rows, self.starts))
        panels, stored_biases, rows, starts = stored
        probes = _read_only(probes.astype(np.int32, copy=False))
        keys = no_keys(len(queries), -(-k // KEYS) * KEYS)
        scan_lists(panels, stored_biases, rows, starts, values, biases, probes, k, keys)
        return keys

    def arrays(self, prefix: str = "") -> dict[str, Array]:
        """Return the arrays that `restore` takes."""
        return {
            f"{prefix}dimension": np.array([self.dimension]),
            f"{prefix}panels": self.panels,
            f"{prefix}biases": self.biases,
            f"{prefix}rows": self.rows,
            f"{prefix}starts": self.starts,
        }

    @classmethod
    def restore(cls, state: Mapping[str, Array], prefix: str = "") -> Self:
        """Take back `arrays`, checking all that the kernel relies on to stay within them."""
        dimension = saved_array(state, f"{prefix}dimension", np.int64, 1).item()
        panels = saved_array(state, f"{prefix}panels", np.uint8, None, None, PANEL, None)
        count, slices, _, size = panels.shape
        biases = saved_array(state, f"{prefix}biases", np.int32, count, PANEL)
        rows = saved_array(state, f"{prefix}rows", np.int32, count, PANEL)
        starts = saved_array(state, f"{prefix}starts", np.int64, None)
        if dimension < 1 or size not in SLICE.values() or slices != -(-dimension // size):
            raise ValueError(f"panels of shape {panels.shape} cannot hold {dimension} values")
        if not len(starts) or starts[0] or starts[-1] != count or (starts[1:] < starts[:-1]).any():
            raise ValueError("the index's lists do not tile its panels")
        if rows.min(initial=-1) < -1 or rows.max(initial=-1) != np.count_nonzero(rows >= 0) - 1:
            raise ValueError("the index's rows do not number its vectors")
        return cls(dimension, panels, biases, rows, starts)


def _padded(vectors: Bytes, size: int) -> Bytes:
    """Copy vectors, with zeros after each up to a whole number of slices."""
    *outer, dimension = vectors.shape
    padded = np.zeros((*outer, -(-dimension // size) * size), np.uint8)
    padded[..., :dimension] = vectors
    return padded


def _aligned_bytes(*shape: int) -> Bytes:
    """Allocate from the start of a cache line, so that no load straddles two."""
    spare = np.empty(prod(shape) + _CACHE_LINE, np.uint8)
    start = -spare.ctypes.data % _CACHE_LINE
    return spare[start : start + prod(shape)].reshape(shape)


def _read_only(array: Array) -> Array:
    """Give fresh and memory-mapped arrays one Numba type, so that the kernel compiles once."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
