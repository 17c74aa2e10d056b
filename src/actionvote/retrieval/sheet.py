"""The moments as one page of moving pictures, to look through."""

import io
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from actionvote.datasets.example import Example
from actionvote.errors import InputError
from actionvote.evaluate.report.page import Card, Image, Page, Section
from actionvote.export.overlay import PALETTE
from actionvote.results.wording import clock
from actionvote.retrieval.ranking import Moment
from actionvote.runtime.files import StrPath
from actionvote.video.frames import Box
from actionvote.video.pictures import resize
from actionvote.video.reader import read_pictures
from actionvote.video.source import Video, open_video

_WIDTH = 256
_RATE = 8  # pictures a second
_LONGEST = 5.0  # seconds that are shown of a moment
_ROOM = 0.02  # of the picture, round a box


def write_sheet(
    moments: Sequence[Moment], path: StrPath, *, examples: Sequence[Example] = ()
) -> None:
    """Save a self-contained HTML page on which each moment plays, under the examples."""
    opened = lru_cache(maxsize=8)(open_video)

    def card(title: str, shown: Example | Moment) -> Card:
        file = None if isinstance(shown.video, np.ndarray) else str(shown.video)
        lines, images, start = [file or "an array"], [], shown.start or 0
        with suppress(InputError):  # a feature file, or a video that has gone since
            video = opened(file) if file else open_video(shown.video)
            end = shown.end or video.duration
            lines.insert(0, f"{clock(start)} to {clock(end)}")
            images = _animation(video, start, end, shown.box)
        return Card(title, lines, images)

    wanted = [card(one.label, one) for one in examples]
    found = [card(f"{rank}. Score {one.score:.2f}", one) for rank, one in enumerate(moments, 1)]
    sections = [
        *([Section("Searched for", cards=wanted)] if wanted else []),
        Section("Found, best first", "" if found else "Nothing moves in the archive.", cards=found),
    ]
    label = moments[0].label if moments else Path(path).stem
    footer = f"Each plays for up to {_LONGEST:g} s. The box is round the movement that matched."
    Page(f"Moments like {label}", "", [], [], sections, footer).write(path)


def _animation(video: Video, start: float, end: float, box: Box | None) -> list[Image]:
    size = _WIDTH, max(round(_WIDTH * video.height / video.width), 1)
    pictures, times = [], [-np.inf]
    for _, time, rgb in read_pictures(video, start=start, end=min(end, start + _LONGEST)):
        if time - times[-1] >= 0.9 / _RATE:
            small = resize(rgb, *size[::-1])
            if box is not None:
                shares = np.reshape(box, (2, 2)) / (video.width, video.height) + [[-_ROOM], [_ROOM]]
                corners = (shares.clip(0, 1) * np.subtract(size, 1)).astype(int).tolist()
                cv2.rectangle(small, corners[0], corners[1], PALETTE[0])
            pictures.append(PIL.Image.fromarray(small))
            times.append(time)
    if not pictures:
        return []
    lengths = (1000 * np.diff(times[1:], append=times[-1] + 0.4)).round().astype(int).tolist()
    first, *others = pictures
    first.save(file := io.BytesIO(), "WEBP", save_all=True, append_images=others, duration=lengths)
    return [Image(file.getvalue(), "image/webp", f"{video.name} at {clock(start)}")]
