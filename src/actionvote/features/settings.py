"""Which features to extract. Imports nothing heavy, so that the command line can name them."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from actionvote.errors import UsageError

if TYPE_CHECKING:
    from actionvote.features.motion.extractor import MotionExtractor
    from actionvote.features.stip.extractor import StipExtractor

FeatureKind = Literal["motion", "hog", "hof", "hoghof", "hog3d"]
Hog3dPreset = Literal["kth", "default", "wang"]

MOTION_SIZE = 120
PAPER_SIZE = 144
"""KTH and Weizmann pass unchanged."""
SIZES = range(32, 2161)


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
    def blend(self) -> bool:
        """Whether slow sources are read with mixed frames: repeated ones are corners in time."""
        return self.kind != "motion"

    @property
    def extractor(self) -> str:
        """Name the extractor with its version and settings. Only equal names mix."""
        if self.kind == "motion":
            from actionvote.features.motion import extractor as motion

            return f"actionvote motion v{motion.VERSION} size={self.size}"
        from actionvote.features.stip import extractor as stip

        layout = f" hog3d={self.hog3d}" if self.kind == "hog3d" else ""
        return f"actionvote harris3d v{stip.VERSION} size={self.size}{layout}"

    def new_extractor(self) -> "MotionExtractor | StipExtractor":
        """Make an extractor for one run of frames."""
        if self.kind == "motion":
            from actionvote.features.motion.extractor import MotionExtractor

            return MotionExtractor()
        from actionvote.features.stip.extractor import StipExtractor

        return StipExtractor(self.kind, hog3d=self.hog3d)


def settings_in(extractor: str) -> dict[str, int | str]:
    """Read ``size`` and ``hog3d`` back from a `FeatureSettings.extractor`, where it has them."""
    found = re.findall(r" (size|hog3d)=(\w{1,9})", extractor)
    return {name: int(value) if value.isdecimal() else value for name, value in found}
