"""The detector and each descriptor on their own, for a video that is held in an array.

They run the code that streams files, on the frames just as they are: nothing is resized.
"""

import numpy as np

from actionvote.errors import UsageError
from actionvote.features.points import POINT, Features
from actionvote.features.settings import Hog3dPreset, check_choice
from actionvote.features.stip.scales import SCALES
from actionvote.features.stip.stages import Descriptor, Stages
from actionvote.runtime.arrays import Array, Floats, Records
from actionvote.video.reader import read_frames
from actionvote.video.source import Video, open_video

_FIELDS = "frame", "y", "x", "sigma2", "tau2"


def harris3d(video: Array) -> Records:
    """Find Harris3D space-time interest points at twelve scales.

    Parameters
    ----------
    video : (time, row, column) or (time, row, column, 3) ndarray
        Grey or RGB frames: bytes, or floats from 0 to 1.

    Returns
    -------
    points : (n,) structured ndarray
        In order of frame. ``frame``, ``y`` and ``x`` are whole numbers that index the video.
        ``sigma2`` (4, 8, ..., 128) and ``tau2`` (2 or 4) are the variances of the point's scale,
        in pixels and frames squared.

    References
    ----------
    .. [1] I. Laptev, "On space-time interest points", IJCV 64, 2005.

    Examples
    --------
    A square that appears has four corners in space and time:

    >>> video = np.zeros((40, 64, 64), np.uint8)
    >>> video[20:, 16:48, 16:48] = 255
    >>> points = harris3d(video)
    >>> points[(points["sigma2"] == 4) & (points["tau2"] == 2)][["frame", "y", "x"]].tolist()
    [(22, 19.0, 19.0), (22, 19.0, 44.0), (22, 44.0, 19.0), (22, 44.0, 44.0)]
    """
    source = _open(video)
    return _run(Stages((source.height, source.width), None), source).points


def hog(video: Array, points: Records) -> Floats:
    """Describe points by histograms of spatial gradients in 3x3x2 cells.

    Parameters
    ----------
    video : ndarray
        As for `harris3d`.
    points : (n,) structured ndarray
        With the fields and scales that `harris3d` gives, anywhere in the video and in any order.

    Returns
    -------
    descriptors : (n, 72) float32 ndarray
        A row reshapes to ``(x, y, t, direction)``, the directions being 0, 45, 90 and 135 degrees
        with y pointing down. Each cell sums to 1.
    """
    return _describe(video, points, "hog")


def hof(video: Array, points: Records) -> Floats:
    """Describe points by histograms of optical flow in 3x3x2 cells.

    Parameters
    ----------
    video, points : ndarray
        As for `hog`.

    Returns
    -------
    descriptors : (n, 90) float32 ndarray
        A row reshapes to ``(x, y, t, bin)``. The bins are: still, then down and right, down and
        left, up and left, up and right. Each cell sums to 1.
    """
    return _describe(video, points, "hof")


def hoghof(video: Array, points: Records) -> Floats:
    """Describe points by `hog` followed by `hof`, in one pass.

    Parameters
    ----------
    video, points : ndarray
        As for `hog`.

    Returns
    -------
    descriptors : (n, 162) float32 ndarray
    """
    return _describe(video, points, "hoghof")


def hog3d(video: Array, points: Records, *, preset: Hog3dPreset = "kth") -> Floats:
    """Describe points by histograms of space-time gradients.

    Parameters
    ----------
    video, points : ndarray
        As for `hog`. A point whose box leaves the video is described by the part inside.
    preset : {"kth", "default", "wang"}
        5x5x4 cells of 10 bins, 2x2x5 cells of 15, or 4x4x3 cells of 20.

    Returns
    -------
    descriptors : (n, 1000), (n, 300) or (n, 960) float32 ndarray
        A row reshapes to ``(x, y, t, bin)``. Each cell has an L2 norm under 1.

    References
    ----------
    .. [1] A. Klaser, M. Marszalek and C. Schmid, "A spatio-temporal descriptor based on
           3D-gradients", BMVC 2008.
    """
    check_choice("preset", preset, Hog3dPreset)
    return _describe(video, points, "hog3d", preset)


def _open(video: Array) -> Video:
    if not isinstance(video, np.ndarray):
        raise UsageError(f"expected a (time, row, column) array, got {type(video).__name__}")
    return open_video(video)


def _run(stages: Stages, video: Video) -> Features:
    chunks = read_frames(video, size=min(video.height, video.width))
    return Features.join([*(stages.feed(chunk.pixels) for chunk in chunks), stages.flush()])


def _describe(
    video: Array, points: Records, descriptor: Descriptor, preset: Hog3dPreset = "kth"
) -> Floats:
    source = _open(video)
    given = _checked(np.asarray(points), (len(video), source.height, source.width))
    order = np.lexsort((given["tau2"], given["sigma2"], given["frame"]))  # as they come back
    stages = Stages((source.height, source.width), descriptor, hog3d=preset, given=given[order])
    return _run(stages, source).descriptors[np.argsort(order)]


def _checked(points: Records, shape: tuple[int, int, int]) -> Records:
    """Copy points to the nearest pixel, and refuse any that the stages could not describe."""
    if points.ndim != 1 or not set(_FIELDS) <= set(points.dtype.names or ()):
        raise UsageError(f"expected points as a 1-D array with the fields {', '.join(_FIELDS)}")
    given = np.zeros(len(points), POINT)
    for name, size in zip(_FIELDS[:3], shape, strict=True):
        outside = ~((points[name] >= 0) & (points[name] < size))
        if outside.any():
            raise UsageError(
                f"expected {name} from 0 to {size - 1}, got {points[name][outside][0]}"
            )
        given[name] = np.minimum(np.rint(points[name]), size - 1)
    given["sigma2"], given["tau2"] = points["sigma2"], points["tau2"]
    unknown = given[~np.any([scale.holds(given) for scale in SCALES], axis=0)]
    if len(unknown):
        got = f"{unknown['sigma2'][0]} and {unknown['tau2'][0]}"
        raise UsageError(f"expected sigma2 among 4, 8, ..., 128 and tau2 of 2 or 4, got {got}")
    return given
