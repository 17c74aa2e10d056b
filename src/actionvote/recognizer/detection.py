"""The recogniser's methods that say when things happen."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from actionvote.features.extraction import Extraction
from actionvote.features.request import Source
from actionvote.features.settings import FeatureSettings
from actionvote.locate.results import Event
from actionvote.locate.rules import EventRules
from actionvote.recognizer.detector import Detector
from actionvote.recognizer.model import Model
from actionvote.runtime.progress import Progress
from actionvote.video.frames import Box


@dataclass(frozen=True)
class Recording:
    """All that was found in one video."""

    video: str
    events: list[Event]
    """In order of start."""
    duration: float
    """Seconds."""
    warnings: tuple[str, ...]


class Detecting(ABC):
    """Events in recordings, in live sources, and in pictures that come from Python."""

    @property
    @abstractmethod
    def model(self) -> Model: ...

    @abstractmethod
    def _extraction(self, settings: FeatureSettings) -> Extraction: ...

    def detect(
        self,
        source: Source,
        *,
        boxes: bool = False,
        region: Box | None = None,
        min_duration: float | None = None,
        min_gap: float | None = None,
        still: bool = False,
        progress: Progress | None = None,
    ) -> list[Event]:
        """Find who does what and when in a recording. The events are in order of start."""
        rules = EventRules(still=still)
        given = {"min_duration": min_duration, "min_gap": min_gap}
        rules = EventRules(still=still, **{k: v for k, v in given.items() if v is not None})
        detector = Detector(self.model, rules, boxes, region)
        found = detector.scan(
            [source], self._extraction(self.model.settings.features), progress=progress
        )
        return sorted((e for e in found if isinstance(e, Event)), key=lambda e: (e.start, e.track))
