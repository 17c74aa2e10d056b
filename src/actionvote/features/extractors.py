"""From settings to the extractor that they mean. Only that one's kernels are imported."""

from actionvote.features.points import Extractor
from actionvote.features.settings import FeatureSettings


def new_extractor(settings: FeatureSettings) -> Extractor:
    """Make an extractor for one run of frames."""
    if settings.kind == "motion":
        from actionvote.features.motion.extractor import MotionExtractor

        return MotionExtractor()
    from actionvote.features.stip.extractor import StipExtractor

    return StipExtractor(settings.kind, hog3d=settings.hog3d)
