"""Finding taught clips that show the same footage, also when one was encoded again.

Each clip is compared with the few whose mean descriptors are nearest. In a copy, a point's most
similar point lies at the same time and place; in another take of the action it seldom does.
"""

from collections.abc import Sequence

import numpy as np

from actionvote.model.bags import Bag, TaughtClip
from actionvote.model.clips import FEW_POINTS
from actionvote.search.index import build_index
from actionvote.video.frames import RATE

CANDIDATES = 3
TWIN_SHARE = 1 / 3
"""Re-encoded clips mostly have more, and other takes mostly under a fifth."""

_SAME_FRAME = 1.5
# Working pixels. Interest points keep their places through encoding, and need the narrow limit:
# those of two people who move in step are often within the wide one.
_SAME_PLACE_DENSE, _SAME_PLACE_SPARSE = 3.0, 1.25
_COMPARED = 500  # a clip's first points


def find_duplicates(bags: Sequence[Bag], *, dense: bool = True) -> list[list[TaughtClip]]:
    """Return the sets of two or more clips that show the same footage, in the order given."""
    sets = duplicate_numbers(bags, dense=dense)
    return [[bags[number].clip for number in numbers] for numbers in sets]


def duplicate_numbers(bags: Sequence[Bag], *, dense: bool) -> list[list[int]]:
    """Return the same sets, as places in `bags`. `dense` is that of the features' family."""
    near = _SAME_PLACE_DENSE if dense else _SAME_PLACE_SPARSE
    first: dict[tuple[str, str], int] = {}
    sets = np.array([first.setdefault(bag.clip.identity, n) for n, bag in enumerate(bags)])
    distinct = [n for n in first.values() if bags[n].clip.points >= FEW_POINTS]
    if len(distinct) > 1:
        means = np.array([bags[n].descriptors.mean(axis=0).round() for n in distinct], np.uint8)
        nearest, _ = build_index(means, metric="l1").search(means, CANDIDATES + 1)
        for one, rows in zip(distinct, nearest, strict=True):
            for other in (distinct[row] for row in rows if row >= 0):
                if sets[one] == sets[other]:
                    continue
                if _twin_share(bags[one], bags[other], near) >= TWIN_SHARE:
                    sets[sets == sets[other]] = sets[one]
    members: dict[int, list[int]] = {}
    for number, own_set in enumerate(sets.tolist()):
        members.setdefault(own_set, []).append(number)
    return [numbers for numbers in members.values() if len(numbers) > 1]


def _twin_share(one: Bag, other: Bag, near: float) -> float:
    index = build_index(other.descriptors[:_COMPARED], metric="l1", kind="exact")
    rows, _ = index.search(one.descriptors[:_COMPARED], 1)
    ours, theirs = one.points[:_COMPARED], other.points[rows[:, 0]]
    shift = ((one.clip.start or 0) - (other.clip.start or 0)) * RATE
    same_time = abs(ours["frame"] - theirs["frame"] - shift) <= _SAME_FRAME
    same_place = np.hypot(ours["x"] - theirs["x"], ours["y"] - theirs["y"]) <= near
    return float(np.mean(same_time & same_place))
