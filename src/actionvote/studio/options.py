"""How the user wants the folder taught and searched. It is kept with the folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from actionvote.datasets.zones import add_zone
from actionvote.model.settings import Preset
from actionvote.results.rules import EventRules
from actionvote.video.frames import Box


@dataclass(frozen=True)
class Zone:
    """A part of the picture that is searched by itself."""

    name: str
    box: Box
    video: str | None = None
    """A key. Without one, it holds in every video that has no zones of its own."""


@dataclass(frozen=True)
class Options:
    """Those of `ActionRecognizer` and its `detect` that the page offers."""

    preset: Preset = "default"
    min_duration: float = EventRules.min_duration
    min_gap: float = EventRules.min_gap
    min_confidence: float | None = None
    """The findings hold what is refused too, so changing this needs no search."""
    zones: tuple[Zone, ...] = ()

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        zones = tuple(Zone(z["name"], tuple(z["box"]), z["video"]) for z in fields["zones"])
        return cls(**{**fields, "zones": zones}).checked()

    def checked(self) -> Self:
        """Raise `UsageError` for what a search would refuse."""
        EventRules(
            min_duration=self.min_duration, min_gap=self.min_gap, min_confidence=self.min_confidence
        )
        for video in {zone.video for zone in self.zones}:
            self.zones_of(video)
        return self

    def zones_of(self, key: str | None) -> dict[str, Box]:
        """Give the zones in which a video is searched."""
        scope, zones = key if any(z.video == key for z in self.zones) else None, dict[str, Box]()
        for zone in self.zones:
            if zone.video == scope:
                add_zone(zones, zone.name, zone.box)
        return zones

    def asked_of(self, key: str) -> dict[str, Any]:
        """Give all that bears on a video's findings, as JSON gives it back."""
        zones = {name: list(box) for name, box in self.zones_of(key).items()}
        return {"min_duration": self.min_duration, "min_gap": self.min_gap, "zones": zones}
