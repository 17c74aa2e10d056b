"""The events of the videos that a batch has finished, so that an interrupted run can resume.

An entry is a file of JSON lines in the cache folder: a video's events, and last its `Finished`.
It gets its name only when the video's outputs are made, and goes when the whole batch is done.
Like the feature cache, whatever goes wrong here costs time and nothing else.
"""

import json
import os
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from actionvote.errors import ActionVoteWarning
from actionvote.features.cache import cache_key
from actionvote.locate.results import Event, Evidence, FrameBox
from actionvote.recognizer.detector import Finished
from actionvote.runtime.files import cache_folder

KEPT_SECONDS = 30 * 24 * 3600
"""How long an interrupted batch can be resumed."""


class Journal:
    """The entries of one model and one set of options.

    Parameters
    ----------
    videos
        Those to keep entries for, each with the drawn copy that is to be made of it, if any.
    """

    def __init__(
        self, model: Path, options: Mapping[str, object], videos: Mapping[str, Path | None]
    ) -> None:
        self._folder, self._drawn = cache_folder() / "batches", videos
        self._entries: dict[str, Path] = {}
        # This file is written anew by every installation, which may find other events.
        method = _stamp(__file__), _stamp(model), sorted(options.items())
        for video, drawn in videos.items():
            with suppress(OSError, ValueError):
                key = cache_key(method, video, _stamp(video), drawn and drawn.resolve())
                self._entries[video] = self._folder / f"{key}.jsonl"

    def finished(self) -> dict[str, Iterator[Event | Finished]]:
        """Give a replay of each video that an interrupted run has finished."""
        return {
            video: _replay(entry)
            for video, entry in self._entries.items()
            if _is_sound(entry) and ((drawn := self._drawn[video]) is None or drawn.exists())
        }

    def record(self, found: Iterator[Event | Finished]) -> Iterator[Event | Finished]:
        """Pass on what is found, and note it down."""
        counts: dict[str, int] = {}
        for item in found:
            yield item
            if entry := self._entries.get(item.video):
                draft = entry.with_suffix(f".{os.getpid()}.partial")
                number = counts[item.video] = counts.get(item.video, -1) + 1
                with suppress(OSError):
                    self._folder.mkdir(parents=True, exist_ok=True)
                    with draft.open("a" if number else "w") as file:
                        file.write(_as_line(number, item))
                    if isinstance(item, Finished):
                        draft.replace(entry)

    def clear(self) -> None:
        """Forget this batch, and any that was given up long ago."""
        if not self._entries:
            return
        own = {entry.stem for entry in self._entries.values()}
        for file in self._folder.glob("*"):
            with suppress(OSError):
                too_old = file.stat().st_mtime < time.time() - KEPT_SECONDS
                if too_old or file.name.partition(".")[0] in own:
                    file.unlink()


def _stamp(name: str | Path) -> list[object]:
    """Tell one state of a file, or of a folder of images, from any other without reading it."""
    path = Path(name).resolve()
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [(file, (status := file.stat()).st_size, status.st_mtime_ns) for file in files]


def _as_line(number: int, item: Event | Finished) -> str:
    fields = asdict(item)
    fields.pop("voters", None)  # Only drawing has use for them, and that is done.
    return json.dumps([number, fields], default=lambda scalar: scalar.item()) + "\n"


def _read(entry: Path) -> Iterator[Event | Finished]:
    with entry.open() as lines:
        for expected, (number, fields) in enumerate(map(json.loads, lines)):
            if number != expected:
                raise ValueError("a line is missing")
            if "label" not in fields:
                yield Finished(**fields)
                continue
            fields["evidence"] = tuple(Evidence(**clip) for clip in fields["evidence"])
            fields["boxes"] = tuple(FrameBox(**place) for place in fields["boxes"])
            yield Event(**fields)


def _is_sound(entry: Path) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return any(isinstance(item, Finished) for item in _read(entry))
    return False


def _replay(entry: Path) -> Iterator[Event | Finished]:
    for item in _read(entry):
        if isinstance(item, Finished):
            for line in item.warnings:
                warnings.warn(line, ActionVoteWarning, stacklevel=2)
            item = replace(item, replayed=True)
        yield item
