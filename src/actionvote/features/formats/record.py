"""One video's entry in a feature file."""

from dataclasses import dataclass

from actionvote.errors import UsageError
from actionvote.features.points import Features
from actionvote.runtime.arrays import Array
from actionvote.video.frames import Box, Geometry

HOG_LENGTH, HOF_LENGTH = 72, 90
LENGTHS = {
    "points": (0,),
    "hog": (HOG_LENGTH,),
    "hof": (HOF_LENGTH,),
    "hoghof": (HOG_LENGTH + HOF_LENGTH,),
    "hog3d": (300, 960, 1000),
}
"""How many values the descriptors of Harris3D points may have."""

MAX_FRAME = 10_000_000
MAX_SIDE = 65_536


@dataclass(frozen=True)
class FeatureRecord:
    """The features of one video, and what made them.

    Attributes
    ----------
    name : str
        The video.
    features : Features
    kind : str
        ``motion``, ``hog``, ``hof``, ``hoghof``, ``hog3d``, or ``points`` without descriptors.
    extractor : str
        The program and its settings, such as ``stipdet 2.0``. Only equal ones may be mixed.
    width, height : int
        The size of the frames in which the points were found.
    region : (x1, y1, x2, y2), optional
        The source pixels that those frames show, where they are not the source's own.
    """

    name: str
    features: Features
    kind: str
    extractor: str
    width: int
    height: int
    region: Box | None = None

    @property
    def geometry(self) -> Geometry:
        """The way from the points' pixels to the source's."""
        return Geometry(self.region or (0, 0, self.width, self.height), self.width, self.height)

    def descriptors_for(self, kind: str) -> Array:
        """Return the descriptors, or HOG or HOF out of HOGHOF. Others raise `UsageError`."""
        descriptors = self.features.descriptors
        if kind == self.kind:
            return descriptors
        if self.kind == "hoghof" and kind in ("hog", "hof"):
            return descriptors[:, :HOG_LENGTH] if kind == "hog" else descriptors[:, HOG_LENGTH:]
        raise UsageError(f"{self.name}: expected {kind} features, got {self.kind}")
