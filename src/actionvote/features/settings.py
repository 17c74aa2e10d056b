"""Which features to extract. Imports nothing heavy, so that the command line can name them."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from actionvote.errors import UsageError

if TYPE_CHECKING:
    from actionvote.video.reading import Reading

FeatureKind = Literal["motion", "hog", "hof", "hoghof", "hog3d"]
Hog3dPreset = Literal["kth", "default", "wang"]

SIZES = range(32, 2161)


@dataclass(frozen=True)
class Family:
    """What the kinds of feature from one extractor have in common."""

    name: str
    version: int
    """Raise it when new descriptors no longer compare with old ones, which models then refuse."""
    size: int
    """The usual short side of a working frame."""
    detail: int
    """The short side at which small movement is looked for, if the source has it."""
    blend: bool
    """Whether slow sources are read with mixed frames: repeated ones are corners in time."""
    dense: bool
    """Whether points cover all that moves. They then come with blobs and edges, their descriptors
    are projected for the search, and heads can learn from them."""


MOTION = Family("motion", 1, 120, detail=360, blend=False, dense=True)
HARRIS3D = Family("harris3d", 1, 144, detail=0, blend=True, dense=False)
"""At this size KTH and Weizmann pass unchanged."""


def family_of(kind: str) -> Family:
    """Name the family of a kind of feature."""
    return MOTION if kind == MOTION.name else HARRIS3D


def check_choice(name: str, value: object, choices: object) -> None:
    """Raise `UsageError` unless `value` is one of the `Literal` type `choices`."""
    if value not in get_args(choices):
        raise UsageError(f"expected {name} among {', '.join(get_args(choices))}, got {value!r}")


@dataclass(frozen=True)
class FeatureSettings:
    """All that decides which features a video gives.

    Attributes
    ----------
    kind
        ``motion``, or a descriptor of Harris3D points.
    size
        The most pixels that a working frame has on its short side.
    hog3d
        The layout of the ``hog3d`` descriptor.
    """

    kind: FeatureKind
    size: int
    hog3d: Hog3dPreset = "kth"

    def __post_init__(self) -> None:
        check_choice("features", self.kind, FeatureKind)
        check_choice("hog3d", self.hog3d, Hog3dPreset)
        if type(self.size) is not int or self.size not in SIZES:
            raise UsageError(f"expected a size from {SIZES[0]} to {SIZES[-1]}, got {self.size!r}")

    @property
    def family(self) -> Family:
        return family_of(self.kind)

    @property
    def reading(self) -> "Reading":
        """How pictures are to be read for these features."""
        return {"size": self.size, "detail": self.family.detail, "blend": self.family.blend}

    @property
    def extractor(self) -> str:
        """Name the extractor with its version and settings. Only equal names mix."""
        layout = f" hog3d={self.hog3d}" if self.kind == "hog3d" else ""
        return f"actionvote {self.family.name} v{self.family.version} size={self.size}{layout}"


def settings_in(extractor: str) -> dict[str, int | str]:
    """Read ``size`` and ``hog3d`` back from a `FeatureSettings.extractor`, where it has them."""
    found = re.findall(r" (size|hog3d)=(\w{1,9})", extractor)
    return {name: int(value) if value.isdecimal() else value for name, value in found}
