"""The actor that a moving area belongs to: its centre, size and pace round that moment.

A point is described relative to its actor, so that neither distance from the camera nor place
in the picture matters. Only a few steps on either side are consulted: this keeps the features
of a moment independent of where reading began. `tracks` then links moments into whole tracks.
"""

import numpy as np

from actionvote.runtime.arrays import Floats, Records
from actionvote.runtime.kernels import kernel, subkernel

STEP = 2
"""Motion is measured between every second working frame."""

REACH = 3
"""How many steps before and after are pooled."""

ACTOR = np.dtype(
    [
        ("centre", np.float64, 2),
        ("spread", np.float64, 2),  # the standard deviations of its moving pixels
        ("flow", np.float64, 2),  # pixels a frame, without the camera's
        ("speed", np.float64),
    ]
)

_GAP = 0.25  # parts closer than this share of the larger one's longer side are one actor


@kernel
def pool_actors(moments: Records, camera: Floats, step: int) -> Records:
    """Return an `ACTOR` for each of the `moments` that belong to `step`.

    `moments` holds the steps within `REACH` of it, and `camera` how far the camera has carried
    the picture in each of those steps, relative to `step`.
    """
    count = len(moments)
    actors = np.zeros(count, ACTOR)
    members = np.empty(count, np.int64)
    found = 0
    for seed in range(count):
        if moments[seed]["step"] != step:
            continue
        taken = np.zeros(count, np.bool_)
        members[0], taken[seed] = seed, True
        size = visited = 1
        while visited <= size:
            member = moments[members[visited - 1]]
            visited += 1
            for other in range(count):
                if not taken[other] and _touch(member, moments[other]):
                    members[size], taken[other] = other, True
                    size += 1

        actor = actors[found]
        found += 1
        mass = 0.0
        for i in members[:size]:
            mass += moments[i]["mass"]
        for i in members[:size]:
            share = moments[i]["mass"] / mass
            actor["speed"] += share * moments[i]["speed"]
            for axis in range(2):
                actor["flow"][axis] += share * moments[i]["flow"][axis]
        for axis in range(2):
            mean = square = 0.0
            for i in members[:size]:
                part, ahead = moments[i], moments[i]["step"] - step
                carried = camera[ahead + REACH, axis] + ahead * STEP * actor["flow"][axis]
                place = part["centre"][axis] - carried
                mean += part["mass"] / mass * place
                square += part["mass"] / mass * (place**2 + part["variance"][axis])
            actor["centre"][axis] = mean
            actor["spread"][axis] = np.sqrt(max(square - mean**2, 0.0) + 2)
    return actors[:found]


@subkernel
def _touch(one: np.void, other: np.void) -> bool:
    if abs(one["step"] - other["step"]) > 2:
        return False
    a, b = one["box"], other["box"]
    longest = max(a[2] - a[0], a[3] - a[1], b[2] - b[0], b[3] - b[1])
    gap = max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3])
    return bool(gap < _GAP * longest)
