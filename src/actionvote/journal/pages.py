"""A page of the journal: one video's results, as an archive.

Their outlines are in its manifest. Boxes, voters and curves are arrays, to be taken alone.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from actionvote.journal.recipe import Recipe
from actionvote.results.types import (
    VOTER,
    Curves,
    Event,
    Evidence,
    Finished,
    FrameBox,
    Prediction,
    Unnamed,
)
from actionvote.runtime.archive import Archive, write_archive
from actionvote.runtime.arrays import Array, Records
from actionvote.runtime.stamps import Stamp

JournalItem = Event | Finished | Prediction

_TYPES = {kind.__name__: kind for kind in (Event, Finished, Prediction)}
_ARRAYS = ("boxes", "voters", "curves")
_BOX = np.dtype([("frame", "<i8"), ("time", "<f8"), ("box", "<f8", 4), ("centre", "<f8", 2)])


class PageDraft:
    """Gathers a video's results, in far less memory than they take as objects."""

    def __init__(self) -> None:
        self._outlines: list[object] = []
        self._boxes: list[Records] = [np.zeros(0, _BOX)]
        self._voters: list[Records] = [np.zeros(0, VOTER)]
        self._curves: tuple[Curves, ...] = ()

    def add(self, result: JournalItem) -> None:
        boxes: tuple[FrameBox, ...] = ()
        voters = self._voters[0]
        if isinstance(result, Finished):
            self._curves = result.curves
        else:
            boxes, voters = result.boxes, result.voters
        self._boxes.append(np.array([(at.frame, at.time, at.box, at.centre) for at in boxes], _BOX))
        self._voters.append(voters)
        fields = {k: v for k, v in vars(result).items() if k not in _ARRAYS}
        self._outlines.append(
            json.loads(json.dumps([type(result).__name__, fields], default=_plain))
        )

    def write(self, path: Path, recipe: Recipe, video: Stamp) -> None:
        counts = [list(map(len, parts)) for parts in zip(self._boxes, self._voters, strict=True)]
        manifest = {
            "recipe": asdict(recipe),
            "video": asdict(video),
            "outlines": self._outlines,
            "rows": np.cumsum(counts, axis=0).tolist(),
            "curves": [(own.zone, own.step) for own in self._curves],
        }
        arrays: dict[str, Array] = {
            "boxes": np.concatenate(self._boxes),
            "voters": np.concatenate(self._voters),
            **{f"curves{number}": own.probabilities for number, own in enumerate(self._curves)},
        }
        write_archive(path, manifest, arrays, durable=False)


class JournalPage:
    """An open page, which stays valid when its file goes. Damage raises `InputError`."""

    def __init__(self, path: Path, *, verify: bool = True) -> None:
        self.path = path
        self._archive = archive = Archive(path, kind="page of the journal")
        with archive.refusing_damage():
            self.recipe = Recipe(**archive.manifest["recipe"])
            self.video = Stamp(**archive.manifest["video"])
            self._rows = archive.manifest["rows"]
            self._curves = archive.manifest["curves"]
        self._boxes, self._voters = (archive.array(n, verify=verify) for n in ("boxes", "voters"))

    def outlines(self) -> list[JournalItem]:
        """Give the results without their boxes, voters and curves."""
        with self._archive.refusing_damage():
            return [_restore(*outline) for outline in self._archive.manifest["outlines"]]

    def details(self, number: int) -> tuple[Records, Records]:
        """Give one result's boxes and voters, as arrays."""
        boxes, voters = map(slice, *self._rows[number : number + 2])
        return self._boxes[boxes], self._voters[voters]

    def curves(self) -> tuple[Curves, ...]:
        """Give those of the video's `Finished`."""
        return tuple(
            Curves(zone, step, self._archive.array(f"curves{number}").copy())
            for number, (zone, step) in enumerate(self._curves)
        )

    def results(self) -> Iterator[JournalItem]:
        """Yield the results as they were added."""
        for number, result in enumerate(self.outlines()):
            if isinstance(result, Finished):
                yield replace(result, curves=self.curves())
            else:
                boxes, voters = self.details(number)
                yield replace(result, boxes=tuple(map(_frame_box, boxes)), voters=voters.copy())


def _plain(value: Any) -> object:
    return value.item() if isinstance(value, np.generic) else asdict(value)


def _restore(kind: str, fields: dict[str, Any]) -> JournalItem:
    fields = {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}
    if "evidence" in fields:
        fields["evidence"] = tuple(Evidence(**clip) for clip in fields["evidence"])
    if "unnamed" in fields:
        fields["unnamed"] = Unnamed(**fields["unnamed"])
    result: JournalItem = _TYPES[kind](**fields)
    return result


def _frame_box(record: np.void) -> FrameBox:
    box, centre = (tuple(record[name].tolist()) for name in ("box", "centre"))
    return FrameBox(int(record["frame"]), float(record["time"]), box, centre)
