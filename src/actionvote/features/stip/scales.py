"""The twelve scales, and the image pyramid that they lie on.

Each level is the one before, blurred by ``[1 2 1] / 4`` on both axes, rounded to whole grey
values and halved. Time is never subsampled. On each of three levels, the spatial variances 4 and 8
pair with the temporal variances 2 and 4.
"""

from typing import NamedTuple

from actionvote.features.stip.lanes import LANES, evens, floor, load, spread, store
from actionvote.features.stip.planes import MAX_RADIUS, new_planes, repeat_columns, repeat_rows
from actionvote.runtime.arrays import Bytes, Floats, Mask, Records
from actionvote.runtime.kernels import kernel

LEVELS = 3
SPATIAL_VARIANCES = (4, 8)
TEMPORAL_VARIANCES = (2, 4)

STEP = 16
"""The most frames that pass through a stage at once."""
DELAY = 16
"""How many later frames a point needs: 6 to smooth, 1 for Lt, 8 to integrate, 1 to compare."""
PATCH_RADIUS = 8
"""How many frames HOG and HOF reach to either side of a point."""


class Scale(NamedTuple):
    """A pyramid level, and variances in its pixels and in frames."""

    level: int
    s2: int
    tau2: int

    @property
    def sigma2(self) -> int:
        """The spatial variance in pixels of the full picture."""
        return self.s2 << 2 * self.level

    def holds(self, points: Records) -> Mask:
        """Mark the points that are of this scale."""
        marked: Mask = (points["sigma2"] == self.sigma2) & (points["tau2"] == self.tau2)
        return marked


SCALES = tuple(
    Scale(level, s2, tau2)
    for level in range(LEVELS)
    for s2 in SPATIAL_VARIANCES
    for tau2 in TEMPORAL_VARIANCES
)


class Pyramid:
    """The newest frames at every level, and at one more, on which the flow starts."""

    def __init__(self, height: int, width: int) -> None:
        self.levels = [
            new_planes(STEP + 1, max(height >> n, 1), max(width >> n, 1), spare_rows=MAX_RADIUS)
            for n in range(LEVELS + 1)
        ]
        self.start = self.stop = 0
        """The frames that came last, counted from the first."""

    def push(self, pixels: Bytes) -> None:
        """Take up to `STEP` frames: none, once the video has ended."""
        self.start, self.stop = self.stop, self.stop + len(pixels)
        full = self.levels[0]
        slot = self.start % len(full)
        before_end = pixels[: len(full) - slot]
        full[slot : slot + len(before_end)] = before_end
        full[: len(pixels) - len(before_end)] = pixels[len(before_end) :]
        _reduce(tuple(self.levels), self.start, self.stop)


@kernel
def _reduce(levels: tuple[Floats, ...], start: int, stop: int) -> None:
    for t in range(start, stop):
        for level in range(len(levels)):
            grey = levels[level]
            slot = t % len(grey)
            height, width = grey.shape[1:]
            if level > 0:
                finer = levels[level - 1]
                for y in range(height):
                    for x in range(0, width, LANES):
                        low = high = spread(0)
                        for dy in range(-1, 2):
                            for dx in range(-1, 2):
                                weight = (2 - abs(dy)) * (2 - abs(dx))
                                low += weight * load(finer, (slot, 2 * y + dy, 2 * x + dx))
                                high += weight * load(finer, (slot, 2 * y + dy, 2 * x + dx + LANES))
                        store(grey, (slot, y, x), floor((evens(low, high) + 8) * 0.0625))
            repeat_columns(grey, slot, 0, height)
            repeat_rows(grey, slot, MAX_RADIUS, -LANES, width + LANES)
