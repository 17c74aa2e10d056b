"""The paper's features as a stream: Harris3D points, each with its descriptor."""

import math
import threading

from actionvote.features.points import Features
from actionvote.features.settings import Hog3dPreset, check_choice
from actionvote.features.stip.scales import DELAY
from actionvote.features.stip.stages import Descriptor, Stages, mirror_of
from actionvote.video.frames import Frames

_spare = threading.local()
"""Each thread's last stages. Fresh memory would add a third to the time that a short clip takes."""
_MAX_SPARE_PIXELS = 1 << 16


class StipExtractor:
    """Finds Harris3D points at twelve scales and describes them, in bounded memory.

    It is an `Extractor`, and learns the picture's size from its first frames. Points are ordered
    by frame, then scale, row and column.

    Parameters
    ----------
    descriptor : {"hog", "hof", "hoghof", "hog3d"}
    hog3d : {"kth", "default", "wang"}
        The layout of HOG3D.

    Attributes
    ----------
    mirror : ndarray of int
        ``descriptors[:, mirror]`` describes the mirrored video, but for the rounding of cell edges.
    """

    context = delay = DELAY

    def __init__(self, descriptor: Descriptor, *, hog3d: Hog3dPreset = "kth") -> None:
        check_choice("descriptor", descriptor, Descriptor)
        check_choice("hog3d", hog3d, Hog3dPreset)
        self._descriptor, self._hog3d = descriptor, hog3d
        self._stages: Stages | None = None
        self.mirror = mirror_of(descriptor, hog3d)

    def feed(self, frames: Frames) -> Features:
        """Take the next frames, and return the snippet that they complete."""
        if self._stages is None:
            shape = frames.pixels.shape[1:]
            self._key = shape, self._descriptor, self._hog3d
            spare = vars(_spare).pop("stages", {}).get(self._key)
            self._stages = spare or Stages(shape, self._descriptor, hog3d=self._hog3d)
            self._stages.restart(frames.start)
        return self._stages.feed(frames.pixels)

    def flush(self) -> Features:
        """Return the rest, up to the last frame fed. Call it once, after at least one feed."""
        assert self._stages is not None
        stages, self._stages = self._stages, None
        rest = stages.flush()
        if math.prod(self._key[0]) <= _MAX_SPARE_PIXELS:
            _spare.stages = {self._key: stages}
        return rest
