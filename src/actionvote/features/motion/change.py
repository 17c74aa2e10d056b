"""Which parts of the picture changed between two frames, camera and lighting aside.

This is the only work that touches every pixel, so it runs at half resolution. Everything
later looks at the areas found here, and a still scene costs nothing more.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from actionvote.runtime.arrays import Array, Bytes, Floats, Ints
from actionvote.runtime.kernels import kernel, subkernel

TILE = 4
"""The side of a tile of the change map, in pixels."""

MOST_AREAS = 12
"""Only the largest areas are kept, which bounds the work on rain or foliage."""

_FEWEST_TILES = 3
_JITTER = 0.08  # half-resolution pixels that an edge may shift without counting as change
_NOISE_SIGMAS = 4.0
_MOST_GRAIN = 8.0  # grey levels; past this, fine change is a textured thing that moves
_FEWEST_AGREEING = 0.2  # of the grid
_HEAVY_NOISE = 8.0
_BLACK, _WHITE = 6, 249  # letterbox bars and burnt-out sky say nothing about the noise
_GRID = 16  # pixels between the points that measure the camera's motion


@dataclass(frozen=True)
class Change:
    """Two frames made comparable, and where they differ."""

    before: Bytes
    after: Bytes
    """The later frame, warped to undo the camera's motion."""
    camera: Floats
    """How far the camera's motion carried the middle of the picture, ``(x, y)`` in pixels."""
    gain: float
    """What `after` must be multiplied by to be as bright as `before`."""
    threshold: float
    """The difference in grey levels that noise does not reach."""
    tiles: Bytes
    """1 for each tile that changed."""

    def areas(self) -> Ints:
        """Return a box ``(x1, y1, x2, y2)`` round each cluster of changed tiles, largest first."""
        if np.count_nonzero(self.tiles) < _FEWEST_TILES:
            return np.zeros((0, 4), np.int32)
        # Growing by a tile joins limbs to their body and leaves the flow a margin to work in.
        grown = cv2.dilate(self.tiles, np.ones((3, 3), np.uint8))
        count, labels, stats, _ = cv2.connectedComponentsWithStats(grown)
        return _cluster_boxes(self.tiles, labels, stats, count) * TILE


def find_change(before: Bytes, after: Bytes, *, zoom: float = 1) -> Change:
    """Compare two grey frames ``(row, column)``, of `zoom` times the working size."""
    steady = _compare(before, after, np.zeros(2))
    everywhere = _is_everywhere(steady.tiles)
    # A finely textured scene that moves as a whole can pass for heavy noise.
    if not everywhere and steady.threshold < _HEAVY_NOISE:
        return steady
    camera = _camera_motion(before, after, _grid(*before.shape, round(_GRID * zoom)))
    if camera is None:
        return steady
    height, width = before.shape
    # What the camera left behind keeps the earlier frame's pixels, and so shows no change.
    warped = before.copy()
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cv2.warpAffine(after, camera, (width, height), warped, flags, cv2.BORDER_TRANSPARENT)
    # So do logos and letterbox bars, which the camera does not move.
    difference = cv2.absdiff(before, after)
    cv2.copyTo(before, np.less_equal(cv2.blur(difference, (5, 5)), 1).view(np.uint8), warped)
    # A large actor also changes most of the picture, but undoing its motion spoils the rest.
    # True noise falls by up to a fifth, merely from being interpolated.
    allowed = 0.95 if everywhere else 0.6
    if cv2.norm(before, warped, cv2.NORM_L1) > allowed * cv2.norm(difference, cv2.NORM_L1):
        return steady
    middle = np.array([width / 2, height / 2, 1])
    return _compare(before, warped, camera @ middle - middle[:2])


def _compare(before: Bytes, after: Bytes, camera: Floats) -> Change:
    tiles, gain, threshold = _changed_tiles(before, after)
    return Change(before, after, camera, float(gain), float(threshold), tiles)


def _is_everywhere(tiles: Bytes) -> bool:
    """Whether the change is spread as only the camera's own motion would spread it."""
    if np.count_nonzero(tiles) < 0.02 * tiles.size:
        return False
    zones = cv2.resize(tiles.astype(np.float32), (4, 4), interpolation=cv2.INTER_AREA)
    return bool(np.count_nonzero(zones) >= 9)


def _camera_motion(before: Bytes, after: Bytes, grid: Floats) -> Floats | None:
    """Fit the shift, turn and zoom that most of a grid of points agree on."""
    if len(grid) < 12:
        return None
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.03)
    moved, status, _ = cv2.calcOpticalFlowPyrLK(
        before, after, grid, np.empty_like(grid), winSize=(8, 8), maxLevel=2, criteria=stop
    )
    found = status.ravel() > 0
    if found.sum() < 8:
        return None
    matrix, agree = cv2.estimateAffinePartial2D(
        grid[found], moved[found], ransacReprojThreshold=0.5, maxIters=60
    )
    # Before a plain wall only the actor can be followed, and its motion is not the camera's.
    if matrix is None or np.count_nonzero(agree) < _FEWEST_AGREEING * len(grid):
        return None
    return np.asarray(matrix, dtype=np.float64)


@lru_cache(maxsize=8)
def _grid(height: int, width: int, gap: int) -> Floats:
    rows, columns = np.mgrid[gap // 2 : height : gap, gap // 2 : width : gap]
    return np.stack([columns.ravel(), rows.ravel()], axis=1).astype(np.float32)


@kernel
def _changed_tiles(before: Bytes, after: Bytes) -> tuple[Bytes, np.float32, np.float32]:
    rows, columns = before.shape[0] // 2, before.shape[1] // 2
    old = np.empty((rows, columns), np.float32)
    new = np.empty((rows, columns), np.float32)
    for source, half in ((before, old), (after, new)):
        for y in range(rows):
            top, bottom, line = source[2 * y], source[2 * y + 1], half[y]
            for x in range(columns):
                total = np.int32(top[2 * x]) + top[2 * x + 1] + bottom[2 * x] + bottom[2 * x + 1]
                line[x] = np.float32(total) * np.float32(0.25)
    gain, threshold = _light_and_noise(before, after, old, new)

    tiles = np.zeros(((rows + 1) // 2, (columns + 1) // 2), np.uint8)
    changed = np.zeros(columns + 1, np.uint8)
    for y in range(1, rows - 1):
        above, line, below, later = old[y - 1], old[y], old[y + 1], new[y]
        for x in range(columns - 2):
            edge = abs(line[x + 2] - line[x]) + abs(below[x + 1] - above[x + 1])
            gap = abs(line[x + 1] - gain * later[x + 1])
            changed[x + 1] = gap > threshold + np.float32(_JITTER / 2) * edge
        marks = tiles[y // 2]
        for x in range(len(marks)):
            marks[x] |= changed[2 * x] | changed[2 * x + 1]
    return tiles, gain, threshold


@subkernel
def _light_and_noise(
    before: Bytes, after: Bytes, old: Floats, new: Floats
) -> tuple[np.float32, np.float32]:
    """Return the gain and the threshold, from quantiles, which see past the actor."""
    rows, columns = old.shape
    ratios = np.zeros(1024, np.int32)
    brightness, count = 0.0, 0
    for y in range(0, rows, 2):
        for x in range(0, columns, 2):
            if _BLACK < old[y, x] < _WHITE or old[y, x] != new[y, x]:
                ratios[min(int(256 * (old[y, x] + 1) / (new[y, x] + 1) + 0.5), 1023)] += 1
                brightness += old[y, x]
                count += 1
    gain = np.float32(_quantile(ratios, count // 2) / 256 if count else 1.0)
    gaps, grains = np.zeros(256, np.int32), np.zeros(256, np.int32)
    for y in range(0, rows, 2):
        for x in range(0, columns, 2):
            if _BLACK < old[y, x] < _WHITE or old[y, x] != new[y, x]:
                gaps[min(int(8 * abs(old[y, x] - gain * new[y, x]) + 0.5), 255)] += 1
                grains[min(abs(_grain(before, y, x) - _grain(after, y, x)), 255)] += 1
    # The lower quartile of |noise| is 0.32 sigma, and holds up when most of the picture moves.
    sigma = _quantile(gaps, count // 4) / 8 / 0.32
    floor = min(max(brightness / max(count, 1) / 30, 1.5), 4.0)
    # Flat sky hides from that how grass shimmers. Noise changes the finest grain as much as the
    # means, and an actor hardly does, so here a high quantile is safe: 1.44 sigma.
    grain = _quantile(grains, int(0.85 * count)) / 4 / 1.44
    noise = max(_NOISE_SIGMAS * sigma, min(_NOISE_SIGMAS * grain, _MOST_GRAIN))
    return gain, np.float32(max(floor, noise))


@subkernel
def _grain(frame: Bytes, y: int, x: int) -> int:
    """The chequerboard part of a square of four pixels, which their mean leaves out."""
    top, bottom = frame[2 * y], frame[2 * y + 1]
    return int(np.int32(top[2 * x]) + bottom[2 * x + 1] - top[2 * x + 1] - bottom[2 * x])


@subkernel
def _quantile(histogram: Ints, rank: int) -> int:
    for value in range(len(histogram)):
        rank -= histogram[value]
        if rank < 0:
            return value
    return 0


@kernel
def _cluster_boxes(tiles: Bytes, labels: Array, stats: Array, count: int) -> Ints:
    sizes = np.zeros(count, np.int32)
    for y in range(tiles.shape[0]):
        for x in range(tiles.shape[1]):
            sizes[labels[y, x]] += tiles[y, x]
    boxes = np.zeros((MOST_AREAS, 4), np.int32)
    kept = 0
    while kept < MOST_AREAS:
        largest = 0
        for label in range(count):
            if sizes[label] > sizes[largest]:
                largest = label
        if sizes[largest] < _FEWEST_TILES:
            break
        sizes[largest] = 0
        x1, y1 = stats[largest, 0], stats[largest, 1]
        x2, y2 = x1 + stats[largest, 2], y1 + stats[largest, 3]
        # A cluster whose middle lies in a larger one's box is described along with it.
        inside = False
        for box in boxes[:kept]:
            inside |= 2 * box[0] <= x1 + x2 <= 2 * box[2] and 2 * box[1] <= y1 + y2 <= 2 * box[3]
        if not inside:
            boxes[kept, 0], boxes[kept, 1], boxes[kept, 2], boxes[kept, 3] = x1, y1, x2, y2
            kept += 1
    return boxes[:kept]
