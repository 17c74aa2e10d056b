"""The actor that a moving area belongs to: its centre, size and pace round that moment.

A point is described relative to its actor, so that neither distance from the camera nor place
in the picture matters. Only a few strides on either side are consulted: this keeps the features
of a moment independent of where reading began. `Tracker` then links them into whole tracks.
"""

import numpy as np

from actionvote.features.motion.layout import STRIDE
from actionvote.runtime.arrays import Floats, Records
from actionvote.runtime.kernels import subkernel

REACH = 3
"""How many strides before and after are pooled."""

ACTOR = np.dtype(
    [
        ("centre", np.float64, 2),
        ("spread", np.float64, 2),  # the standard deviations of its moving pixels
        ("radius", np.float64),  # the length of `spread`: about a third of a walker's height
        ("flow", np.float64, 2),  # pixels a frame, without the camera's
        ("speed", np.float64),
    ]
)

_SLIGHT = 0.05  # of the other's mass
_LEVEL = 0.35  # of the longest side, by which the tops and bottoms of two arms may differ
_MIRRORED = 0.2  # of their speeds, by which their flows may differ from mirror images
_GAP = 0.25  # areas closer than this share of their longest side are one actor


@subkernel
def pool_actor(moments: Records, seed: int, carried: Floats) -> np.void:
    """Return the `ACTOR` made of ``moments[seed]`` and of all areas that are joined to it.

    `carried` is how far the camera has moved the picture, from `REACH` strides before the seed's.
    """
    stride = moments[seed]["stride"]
    members = np.empty(len(moments), np.int64)
    taken = np.zeros(len(moments), np.uint8)
    members[0], taken[seed] = seed, 1
    size, visited, mass = 1, 0, 0.0
    while visited < size:
        member = moments[members[visited]]
        mass += member["mass"]
        visited += 1
        for other in range(len(moments)):
            near = abs(moments[other]["stride"] - stride) <= REACH
            if near and not taken[other] and _touch(member, moments[other]):
                members[size], taken[other] = other, 1
                size += 1

    actor: np.void = np.zeros(1, ACTOR)[0]
    for i in members[:size]:
        share = moments[i]["mass"] / mass
        actor["speed"] += share * moments[i]["speed"]
        for axis in range(2):
            actor["flow"][axis] += share * moments[i]["flow"][axis]
    blur = 2 * moments[seed]["unit"] ** 2
    for axis in range(2):
        mean = square = 0.0
        for i in members[:size]:
            area, ahead = moments[i], moments[i]["stride"] - stride
            travel = carried[REACH + ahead, axis] + ahead * STRIDE * actor["flow"][axis]
            place = area["centre"][axis] - travel
            mean += area["mass"] / mass * place
            square += area["mass"] / mass * (place * place + area["variance"][axis])
        actor["centre"][axis] = mean
        actor["spread"][axis] = np.sqrt(max(square - mean * mean, 0.0) + blur)
    actor["radius"] = np.hypot(actor["spread"][0], actor["spread"][1])
    return actor


@subkernel
def _touch(one: np.void, other: np.void) -> bool:
    a, b = one["box"], other["box"]
    longest = max(max(a[2] - a[0], a[3] - a[1]), max(b[2] - b[0], b[3] - b[1]))
    gap = max(max(a[0] - b[2], b[0] - a[2]), max(a[1] - b[3], b[1] - a[3]))
    if abs(one["stride"] - other["stride"]) > 2 or gap >= _GAP * longest:
        return False
    ahead = (other["stride"] - one["stride"]) * STRIDE * (one["flow"][0] + other["flow"][0]) / 2
    if max(a[0] + ahead - b[2], b[0] - a[2] - ahead) < 0:
        return True
    # Side by side are two bodies, unless one is slight or they mirror each other, as arms do.
    if min(one["mass"], other["mass"]) < _SLIGHT * max(one["mass"], other["mass"]):
        return True
    unlike = np.hypot(one["flow"][0] + other["flow"][0], one["flow"][1] - other["flow"][1])
    level = abs(a[1] - b[1]) + abs(a[3] - b[3]) < _LEVEL * longest
    return bool(level and unlike < _MIRRORED * (one["speed"] + other["speed"]))
