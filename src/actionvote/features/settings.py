"""Which features to extract. Imports nothing heavy, so that the command line can name them."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from actionvote.errors import UsageError
from actionvote.video.colour import Colour

if TYPE_CHECKING:
    from actionvote.video.reading import Reading

FeatureKind = Literal["motion", "hog", "hof", "hoghof", "hog3d"]
Hog3dPreset = Literal["kth", "default", "wang"]

SIZES = range(32, 2161)

FIRST_LOOK, LOOK_PERIOD, _CYCLE = 6, 20, 1500  # working frames
COLOUR = Colour(
    frozenset([*range(FIRST_LOOK, _CYCLE, LOOK_PERIOD), FIRST_LOOK + LOOK_PERIOD // 2]), _CYCLE, 360
)
"""The pictures that looks are taken at. They begin closer together, for the sake of short clips."""
LOOK_REACH = 6
"""The points of this many frames on either side say what moves in such a picture. Its looks are
dated that much later, so they delay nothing."""
LOOK_CONTEXT = LOOK_PERIOD + 2 * LOOK_REACH
"""Frames before a look's date on whose pictures and points it depends."""
LOOKS_VERSION = 2
"""Raise it when new looks no longer compare with old ones."""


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
    looks
        Whether the appearance preset's network looks at the pictures too.
    """

    kind: FeatureKind
    size: int
    hog3d: Hog3dPreset = "kth"
    looks: bool = False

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
        family, colour = self.family, COLOUR if self.looks else None
        return {"size": self.size, "detail": family.detail, "blend": family.blend, "colour": colour}

    @property
    def extractor(self) -> str:
        """Name the extractor with its version and settings. Only equal names mix."""
        layout = f" hog3d={self.hog3d}" if self.kind == "hog3d" else ""
        name = f"actionvote {self.family.name} v{self.family.version} size={self.size}{layout}"
        return f"{name} looks={LOOKS_VERSION}" if self.looks else name


def without_looks(extractor: str) -> str:
    """Name the extractor that gives the same features, but no looks."""
    return extractor.partition(" looks=")[0]


def settings_in(extractor: str) -> dict[str, int | str]:
    """Read ``size`` and ``hog3d`` back from a `FeatureSettings.extractor`, where it has them."""
    found = re.findall(r" (size|hog3d)=(\w{1,9})", extractor)
    return {name: int(value) if value.isdecimal() else value for name, value in found}
