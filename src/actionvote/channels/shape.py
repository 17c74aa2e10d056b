"""What the actor and the picture look like, moving or not: their edges in 4 x 4 cells.

The actor's cells follow its box, which stays where it last moved. The picture's cells need no
actor to have been found, and so tell a pose that is held from the first frame.
"""

import numpy as np

from actionvote.actors.observations import Observations
from actionvote.channels.channel import Channel
from actionvote.runtime.arrays import Bytes, Floats
from actionvote.runtime.kernels import kernel

_SIDE = 4
_GROWTH = 1.3  # what moved is only a part of the actor
_SMALLEST = 0.2  # of the picture


def _observe(seen: Observations) -> list[Floats]:
    edges, geometry = seen.snippet.features.edges, seen.snippet.geometry
    if len(edges) == 0:
        return []
    rows = np.searchsorted(edges["frame"], seen.steps["frame"]).clip(max=len(edges) - 1)
    grids = edges["grid"][rows]
    boxes = seen.steps["box"] / np.array([geometry.width, geometry.height] * 2, np.float64)
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    reach = np.maximum(_GROWTH * (boxes[:, 2:] - boxes[:, :2]), _SMALLEST) / 2
    actor = np.hstack([centres - reach, centres + reach])
    return [pool_cells(grids, own) for own in (actor, np.tile([0.0, 0, 1, 1], (len(grids), 1)))]


def pool_cells(grids: Bytes, boxes: Floats) -> Floats:
    """Average each grid over the cells of its box, which is in shares of the picture."""
    pooled = np.zeros((len(grids), _SIDE, _SIDE, grids.shape[3]), np.float32)
    _pool(grids, np.nan_to_num(boxes).clip(0, 1).reshape(len(grids), 4), pooled)
    return pooled.reshape(len(grids), -1)


@kernel
def _pool(grids: Bytes, boxes: Floats, pooled: Floats) -> None:
    rows, columns = grids.shape[1], grids.shape[2]
    for step in range(len(grids)):
        x1, y1 = boxes[step, 0] * columns, boxes[step, 1] * rows
        width = (boxes[step, 2] * columns - x1) / _SIDE
        height = (boxes[step, 3] * rows - y1) / _SIDE
        for row in range(_SIDE):
            top = y1 + row * height
            for column in range(_SIDE):
                left, cell = x1 + column * width, pooled[step, row, column]
                for y in range(int(top), min(int(top + height) + 1, rows)):
                    tall = (min(y + 1, top + height) - max(y, top)) / (height + 1e-9)
                    for x in range(int(left), min(int(left + width) + 1, columns)):
                        wide = (min(x + 1, left + width) - max(x, left)) / (width + 1e-9)
                        for turn in range(len(cell)):
                            cell[turn] += tall * wide * grids[step, y, x, turn]


# All components are kept: what was never taught must stay far from all that was.
SHAPE = Channel("shape", 1, _observe, components=64, weight=0.6, scenic=True)
