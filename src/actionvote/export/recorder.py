"""Clips of events as they are found, also from live sources."""

import os
import re
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Self

import PIL.Image

from actionvote.datasets.zones import Zones
from actionvote.errors import ActionVoteWarning, InputError, OutputError
from actionvote.export.clips import MARGIN, ClipFolder, crop, write_clip
from actionvote.export.overlay import Overlay
from actionvote.results.types import Event, LabelledRange
from actionvote.runtime.arrays import Bytes
from actionvote.runtime.files import StrPath, replacing
from actionvote.runtime.progress import OnError, passing_to
from actionvote.video.sound import samples_from
from actionvote.video.tape import Excerpt, Tape

_WAITING_BYTES = 512 << 20
_REVISED = 5  # seconds by which an event may turn out to have begun before its start said


class ClipRecorder:
    """Cuts a clip of each event of the `watch` or `follow` that is given it as `recorder`.

    A live source's are written by a thread of their own, each with a still beside it. Use it as a
    context, which waits for the last ones. The parameters are those of `save_clips`, but that a
    clip that cannot be made never raises: without `on_error` it gives a warning.

    Attributes
    ----------
    paths
        The clips so far.
    """

    def __init__(
        self,
        folder: StrPath,
        *,
        margin: float = MARGIN,
        zones: Zones | None = None,
        jobs: int | None = 1,
        on_error: OnError | None = None,
    ) -> None:
        self.paths: list[Path] = []
        self._clips = ClipFolder(folder, margin=margin, zones=zones, jobs=jobs)
        self._on_error = on_error or _warn
        self._tapes: dict[str, Tape] = {}
        self._begun: dict[tuple[str, int | None], Excerpt] = {}
        self._writer = ThreadPoolExecutor(1, "actionvote-clips")
        self._lock, self._waiting = Lock(), 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.shutdown()

    def tape(self, video: str) -> Tape:
        """Give a live source its tape."""
        self._tapes[video] = Tape()
        return self._tapes[video]

    def cut(self, found: LabelledRange) -> None:
        """Cut an event or a moment out of its recording, at once."""
        with passing_to(self._on_error):
            self.paths.append(self._clips.cut(found))

    def note(self, event: Event) -> None:
        """Take an event of a recording, or an update of a live source."""
        tape, margin, key = (
            self._tapes.get(event.video),
            self._clips.margin,
            (event.video, event.id),
        )
        if tape is None:
            if event.state == "end":
                self.cut(event)
        elif event.state == "start":
            self._begun[key] = tape.begin(event.start, event.start - margin - _REVISED)
        elif event.state == "cancel":
            tape.drop(self._begun.pop(key))
        else:
            excerpt = self._begun.pop(key)
            excerpt.start = event.start - margin
            tape.finish(excerpt, event.end + margin, partial(self._queue, event))

    def _queue(self, event: Event, excerpt: Excerpt) -> None:
        """This runs in the source's threads, which must never wait for a disk or an encoder."""
        with self._lock:
            if self._waiting > _WAITING_BYTES:
                excerpt = Excerpt(excerpt.start)
            self._waiting += excerpt.size
        with suppress(RuntimeError):  # The context has ended.
            self._writer.submit(self._write, event, excerpt)

    def _write(self, event: Event, excerpt: Excerpt) -> None:
        assert event.started_at is not None
        source = re.sub(r"^\w+://|\W+", "-", event.video).strip("-")[:40] or "stdin"
        stem = f"{source}_{event.started_at:%Y-%m-%d_%Hh%Mm%S}s"
        stills = (path.with_suffix(".jpg") for path in self._clips.paths(event, stem))
        still = next(p for p in stills if not any(map(os.path.lexists, (p, _clip_of(p)))))
        try:
            self._save(event, excerpt, still)
        except InputError as error:
            self._on_error(error)
        except Exception as error:  # Nobody waits on this thread to hear of it.
            self._on_error(OutputError(_clip_of(still), f"cannot be written: {error}"))
        finally:
            with self._lock:
                self._waiting -= excerpt.size

    def _save(self, event: Event, excerpt: Excerpt, still: Path) -> None:
        path, pictures = _clip_of(still), excerpt.pictures()
        if excerpt.layout is None or (first := next(pictures, None)) is None:
            raise OutputError(path, "is not written: clips come faster than they can be kept")
        self._clips.check_room(path, excerpt.size)
        region, middle, chosen = self._clips.region(event), (event.start + event.end) / 2, [first]

        def cropped(timed: tuple[float, Bytes]) -> tuple[float, Bytes]:
            chosen[0] = min(chosen[0], timed, key=lambda each: abs(each[0] - middle))
            return timed[0], crop(timed[1], region)

        sound = excerpt.sound()
        samples = None if sound is None else samples_from(sound, first[0])
        write_clip(path, map(cropped, chain([first], pictures)), samples, "Cut by actionvote")
        self.paths.append(path)
        # Only now: numbered pictures without a video beside them would pass for a video.
        overlay = Overlay(
            [replace(event, boxes=())], source_size=(excerpt.layout.width, excerpt.layout.height)
        )
        with replacing(still) as scratch:
            time, picture = chosen[0]
            PIL.Image.fromarray(overlay.draw(picture, -1, time)).save(scratch, quality=90)


def _clip_of(still: Path) -> Path:
    return still.with_suffix(".mp4")


def _warn(error: InputError) -> None:
    warnings.warn(str(error), ActionVoteWarning, stacklevel=2)
