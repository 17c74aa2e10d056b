"""Everything that is wrong with a set of examples, found before any long work starts."""

import math
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

from actionvote.datasets.example import Example
from actionvote.datasets.feature_files import entry_names, is_feature_file
from actionvote.datasets.paths import exists
from actionvote.errors import DataError, InputError
from actionvote.video.frames import Box
from actionvote.video.source import Video, open_video

END_SLACK = 0.05
"""Seconds by which a range may overrun its video: an end that was rounded to a tenth."""


def check_examples(examples: Sequence[Example]) -> None:
    """Check labels, files, ranges and boxes, probing each video once.

    Raises
    ------
    DataError
        With all the problems, each naming its row.
    """
    if problems := find_problems(examples):
        raise DataError(problems)


def find_problems(
    examples: Sequence[Example], *, probed: dict[str, Video] | None = None
) -> list[str]:
    """List the problems for which `check_examples` raises. Videos are left in `probed` by path."""
    problems = []
    opened: dict[Path, Video | list[str] | None] = {}
    for number, example in enumerate(examples, 1):
        video = example.video
        causes = list(_own_faults(example))
        try:
            if not isinstance(video, Path):
                causes += _faults_in_video(example, open_video(video))
            else:
                if video not in opened:
                    opened[video] = None  # A bad file is reported at its first row only.
                    opened[video] = _open(video)
                causes += _faults_in(example, opened[video])
        except InputError as error:
            problems.append(f"{example.origin}: {error}" if example.origin else str(error))
        problems += [f"{_where(example, number)}: {cause}" for cause in causes]
    if probed is not None:
        probed |= {str(path): video for path, video in opened.items() if isinstance(video, Video)}
    return [
        *problems,
        *_unplaced(examples),
        *clashing_labels(examples),
        *_clashes(examples, "group"),
    ]


def _unplaced(examples: Sequence[Example]) -> Iterator[str]:
    """Name each video in which zones act at once, with no box to tell which of them is meant."""
    ends: dict[Hashable, dict[str, float]] = {}
    told = set()
    for example in sorted(examples, key=lambda example: example.start or 0):
        if example.zone and example.box is None and (video := example.recording) not in told:
            own = ends.setdefault(video, {})
            if any(end > (example.start or 0) for z, end in own.items() if z != example.zone):
                told.add(video)
                yield (
                    f"{example.origin}: several zones act at once, and nothing says where "
                    f"{example.zone!r} is; give each row its zone's x1,y1,x2,y2"
                )
            own[example.zone] = max(own.get(example.zone, 0), example.end or math.inf)


def clashing_labels(examples: Sequence[Example]) -> Iterator[str]:
    """Yield a problem for each label that is another but for case, spacing or encoding."""
    return _clashes(examples, "label")


def box_fault(box: Box) -> str | None:
    """Say what is wrong with a box, whatever its picture."""
    if all(map(math.isfinite, box)) and box[0] < box[2] and box[1] < box[3]:
        return None
    return f"the box {_show(box)} is empty; give its corners as x1 < x2 and y1 < y2"


def known_duration(example: Example) -> float | None:
    """Give the length of an example's video, leaving it to `check_examples` to say why not."""
    try:
        video = example.video
        content = _open(video) if isinstance(video, Path) else open_video(video)
    except InputError:
        return None
    return content.duration if isinstance(content, Video) else None


def _open(path: Path) -> Video | list[str]:
    """Probe a video, or list the entries of a feature file."""
    if not exists(path):
        raise InputError(path, "no such video")
    return entry_names(path) if is_feature_file(path) else open_video(path)


def _where(example: Example, number: int) -> str:
    file = str(example.video) if isinstance(example.video, Path) else f"example {number}"
    return example.origin or file


def _show(box: Box) -> str:
    return ",".join(f"{corner:g}" for corner in box)


def _own_faults(example: Example) -> Iterator[str]:
    if not example.label.strip():
        yield "the label is empty"
    elif any(unicodedata.category(c) == "Cc" and not c.isspace() for c in example.label):
        yield f"the label {example.label!r} holds a control character"
    start, end = example.start or 0.0, example.end
    if not 0 <= start < math.inf:
        yield f"start {start:g} s is not a time from 0 on"
    elif end is not None and not end > start:
        yield f"end {end:g} s is {'before' if end < start else 'not after'} start {start:g} s"
    if example.box and (fault := box_fault(example.box)):
        yield fault


def _faults_in(example: Example, content: Video | list[str] | None) -> Iterator[str]:
    if isinstance(content, list):
        if example.entry is not None and example.entry not in content:
            yield f"the feature file has no video named {example.entry!r}"
        elif example.entry is None and len(content) > 1:
            yield f"the feature file holds {len(content)} videos; name one in the column 'entry'"
    elif content is not None:
        yield from _faults_in_video(example, content)


def _faults_in_video(example: Example, video: Video) -> Iterator[str]:
    length = f"{video.name}, which lasts {video.duration:g} s"
    if example.start is not None and example.start >= video.duration:
        yield f"start {example.start:g} s is outside {length}"
    elif example.end is not None and example.end > video.duration + END_SLACK:
        yield f"end {example.end:g} s is outside {length}"
    if example.box and not box_fault(example.box):
        x1, y1, x2, y2 = example.box
        if x1 >= video.width or y1 >= video.height or x2 <= 0 or y2 <= 0:
            size = f"{video.width}x{video.height}"
            yield f"the box {_show(example.box)} is outside the {size} picture"
        elif x2 <= 1 and y2 <= 1:
            yield f"the box {_show(example.box)} must be in pixels, not fractions of the picture"


def _clashes(examples: Sequence[Example], field: str) -> Iterator[str]:
    """Find one name in two spellings, which would split an action, or a subject across folds."""
    spellings: dict[str, dict[str, str]] = {}
    for number, example in enumerate(examples, 1):
        if name := getattr(example, field):
            places = spellings.setdefault(_plain_spelling(str(name)), {})
            places.setdefault(str(name), _where(example, number))
    for places in spellings.values():
        (first, first_place), *others = places.items()
        for name, place in others:
            how = "case" if name.casefold() == first.casefold() else "case, spacing or encoding"
            yield (
                f"{place}: the {field} {name!r} differs only in {how} "
                f"from {first!r} ({first_place})"
            )


def _plain_spelling(name: str) -> str:
    letters = unicodedata.normalize("NFKC", name).casefold()
    return " ".join("".join(c for c in letters if unicodedata.category(c) != "Cf").split())
