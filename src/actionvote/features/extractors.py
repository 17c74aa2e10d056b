"""From settings to the extractor that they mean. Only that one's kernels are imported."""

from typing import TYPE_CHECKING

from actionvote.features.points import Extractor
from actionvote.features.settings import FeatureSettings

if TYPE_CHECKING:
    from actionvote.features.appearance.looker import Looker


def new_extractor(settings: FeatureSettings) -> Extractor:
    """Make an extractor for one run of frames."""
    if settings.kind == "motion":
        from actionvote.features.motion.extractor import MotionExtractor

        return MotionExtractor()
    from actionvote.features.stip.extractor import StipExtractor

    return StipExtractor(settings.kind, hog3d=settings.hog3d)


def new_looker(settings: FeatureSettings, wanted: range) -> "Looker | None":
    """Make a looker for one run of frames, if these features have looks."""
    if not settings.looks:
        return None
    from actionvote.features.appearance.looker import Looker

    return Looker(wanted)
