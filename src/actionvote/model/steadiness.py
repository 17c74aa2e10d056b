"""Noticing footage on which the appearance preset is likely to help."""

import numpy as np

from actionvote.model.model import Model

_LAG = 3  # steps
_MOST_CELLS = 0.3  # a quantile: an actor seldom changes more than the rest of them
_UNSTEADY = 3.5  # in an edge's byte steps; a fixed camera's noise gives 1 or 2
_MANY = 0.4  # of the footage


def is_unsteady(model: Model) -> bool:
    """Whether much of the taught footage is hand-held or edited: all over it, edges change."""
    unsteady = []
    for timeline in model.timelines():
        if len(grids := timeline.footage.features.edges["grid"]) > _LAG:
            change = np.abs(grids[_LAG:].astype(np.int16) - grids[:-_LAG]).mean(axis=3)
            unsteady.append(np.quantile(change, _MOST_CELLS, axis=(1, 2)).mean() > _UNSTEADY)
    return bool(unsteady) and bool(np.mean(unsteady) >= _MANY)
