"""Exact search: every query is compared with every stored vector."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionvote.runtime.arrays import Array, Bytes, Ints
from actionvote.search.interface import Index, Metric
from actionvote.search.lists import Lists
from actionvote.search.scan import PANEL

_BLOCK_BYTES = 2**17


@dataclass(frozen=True)
class ExactIndex(Index):
    """Runs of consecutive rows, each small enough to stay in cache while all queries pass."""

    code = 0
    blocks: Lists

    @classmethod
    def build(cls, vectors: Bytes, metric: Metric) -> Self:
        """Store ``(vectors, dimension)`` bytes."""
        size = PANEL * -(-_BLOCK_BYTES // (PANEL * vectors.shape[1]))
        members = np.arange(len(vectors)) // size
        return cls(Lists.pack(vectors, members, -(-len(vectors) // size), metric))

    @classmethod
    def restore(cls, state: Mapping[str, Array]) -> Self:
        return cls(Lists.restore(state))

    def __len__(self) -> int:
        return self.blocks.size

    @property
    def dimension(self) -> int:
        return self.blocks.dimension

    def _arrays(self) -> dict[str, Array]:
        return self.blocks.arrays()

    def _nearest(self, queries: Bytes, k: int) -> Ints:
        every = np.arange(len(self.blocks), dtype=np.int32)
        return self.blocks.scan(queries, np.tile(every, (len(queries), 1)), k)
