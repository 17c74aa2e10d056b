"""Score one label table against another: a model against a person, or two people."""

import math
import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from actionvote.datasets.check import clashing_labels
from actionvote.datasets.example import Example, is_background
from actionvote.datasets.paths import exists
from actionvote.errors import ActionVoteWarning, DataError, InputError, UsageError
from actionvote.evaluate.agreement import Agreement
from actionvote.evaluate.comparison.pairing import pair_videos
from actionvote.evaluate.comparison.scorings import Scored, Scoring, read_scoring
from actionvote.evaluate.events import Span
from actionvote.evaluate.wording import some
from actionvote.runtime.progress import OnError
from actionvote.video.source import open_video

OVERRUN = 1.0
"""Seconds by which an event may outlast its video, and is cut: an end in whole seconds."""

Rows = Mapping[Path, Sequence[Example]]


def compare(
    true: Scored,
    found: Scored,
    *,
    videos: Literal["all", "true", "both"] = "all",
    length: float | None = None,
    on_error: OnError | None = None,
) -> Agreement:
    """Measure how well two accounts of the same videos agree.

    Parameters
    ----------
    true, found
        Each a label table in any form that `read_examples` takes, a file of ``detect``'s JSON
        Lines, a DataFrame, or a list of `Example`, `Event`, `Span` or `Recording` objects.
    videos
        Which videos count: those that either names, that `true` names, or that both name. Where
        a side does not name one, it saw nothing there. If both sides give their events' zones,
        each zone counts as a video of its own.
    length
        The seconds that each video lasts which cannot be opened.
    on_error
        Called for each such video if there is no `length`. It is then taken to end with its last
        event. Without either, such videos raise `DataError`.
    """
    if videos not in ("all", "true", "both"):
        raise UsageError(f"expected videos as all, true or both, got {videos!r}")
    if length is not None and not 0 < length < math.inf:
        raise UsageError(f"expected a length above 0 seconds, got {length:g}")
    sides = read_scoring(true, "the true table"), read_scoring(found, "the found table")
    if problems := list(clashing_labels([r for side in sides for r in _events(side.rows)])):
        raise DataError(problems)
    truths, founds, doubts = _on_same_videos(*sides)
    chosen = [
        video
        for video in {**truths, **founds}
        if videos == "all" or (video in truths and (videos == "true" or video in founds))
    ]
    rows = {video: [*truths.get(video, ()), *founds.get(video, ())] for video in chosen}
    told = {path: time for side in sides for path, time in side.lengths.items()}
    lengths, guesses = _lengths(rows, told, length, on_error)
    if not lengths:
        raise DataError([f"{sides[0].name} and {sides[1].name} leave no video to compare"])
    if problems := [line for v, time in lengths.items() for line in _faults(rows[v], v, time)]:
        raise DataError(problems)

    zones, pooled = _zones(rows, lengths)
    doubts += pooled
    truth, events = _spans(truths, lengths, zones), _spans(founds, lengths, zones)
    for side, own, other in (sides[0], truths, founds), (sides[1], founds, truths):
        if alone := [_name(video) for video in own if video in rows and video not in other]:
            doubts.append(
                f"only {side.name} names {some(alone)}, so the other table counts as having seen "
                "nothing there; --videos leaves out those that were not scored"
            )
    if unknown := sorted({e.label for e in events} - {e.label for e in truth}):
        doubts.append(f"{sides[0].name} has no {some([repr(label) for label in unknown])}")
    doubts += guesses
    for doubt in doubts:
        warnings.warn(doubt, ActionVoteWarning, stacklevel=2)
    durations = {_name(v, zone): time for v, time in lengths.items() for zone in zones[v]}
    return Agreement(events, truth, durations, warnings=tuple(doubts))


def _on_same_videos(true: Scoring, found: Scoring) -> tuple[Rows, Rows, list[str]]:
    """Gather each side's rows by video, under one path for both: one that is here, if any is."""
    paths: dict[str, Path] = {}
    truths, founds = _by_file(true, paths), _by_file(found, paths)
    by_name = []
    for video, twin in pair_videos(truths, founds).items():
        if not (exists(video) and exists(twin)):
            by_name.append(f"{_name(twin)} = {_name(video)}")
        if exists(twin) or not exists(video):
            founds[twin] = founds.pop(video)
        else:
            truths[video] = truths.pop(twin)
    return truths, founds, [f"taken for one video, by name: {some(by_name)}"] if by_name else []


def _by_file(scoring: Scoring, paths: dict[str, Path]) -> dict[Path, list[Example]]:
    """Gather rows by video. `paths` keeps the first path that led to each real file."""

    @cache
    def file_of(written: str) -> Path:
        # A link's own name is the one that the user knows.
        real, plain = os.path.realpath(written), os.path.abspath(written)  # noqa: PTH100
        return paths.setdefault(real, Path(plain if os.path.realpath(plain) == real else real))

    files: dict[Path, list[Example]] = defaultdict(list)
    for row in scoring.rows:
        written = f"{row.video}#{row.entry}" if row.entry else str(row.video)
        files[file_of(written.replace("\0", ""))].append(row)
    return dict(files)


def _lengths(
    rows: Rows, told: Mapping[Path, float], length: float | None, on_error: OnError | None
) -> tuple[dict[Path, float], list[str]]:
    """Find how long each video lasts, and say of which that is not known."""
    lengths: dict[Path, float] = {}
    problems, guessed, unused = [], [], []
    for video, own in rows.items():
        known = (told.get(row.video) for row in own if isinstance(row.video, Path))
        try:
            lengths[video] = next(filter(None, known), None) or open_video(video).duration
        except InputError as error:
            if length:
                lengths[video] = length
                continue
            name, cause = _name(video), f"{error.cause}; give its --length, which frames need"
            if on_error is None:
                problems.append(f"{name}: {cause}")
                continue
            on_error(InputError(name, cause))
            if ends := [row.end or math.inf for row in _events(own)]:
                lengths[video] = max(ends)
            if math.isfinite(lengths.get(video, math.inf)):
                guessed.append(name)
            else:
                lengths.pop(video, None)
                unused.append(name)
    if problems:
        raise DataError(problems)
    notes = {"is taken to end with its last event": guessed, "is left out": unused}
    return lengths, [
        f"each of these cannot be opened, and {fate}: {some(names)}"
        for fate, names in notes.items()
        if names
    ]


def _faults(rows: Sequence[Example], video: Path, length: float) -> Iterator[str]:
    for row in _events(rows):
        start, end = row.start or 0, length if row.end is None else row.end
        where = f"{row.origin or _name(video)}: {start:g} s to {end:g} s"
        if not 0 <= start < end:
            yield f"{where} is not a range from 0 s on that ends after it starts"
        elif start >= length or end > length + OVERRUN:
            yield f"{where} is outside {_name(video)}, which lasts {length:g} s"


def _zones(rows: Rows, videos: Iterable[Path]) -> tuple[dict[Path, list[str | None]], list[str]]:
    """List each video's zones. It is one whole, ``None``, unless all its events have a zone."""
    zones: dict[Path, list[str | None]] = {}
    pooled = []
    for video in videos:
        named = list(dict.fromkeys(row.zone for row in rows[video] if row.zone))
        is_split = bool(named) and all(row.zone for row in _events(rows[video]))
        zones[video] = list(named) if is_split else [None]
        pooled += [_name(video)] if named and not is_split else []
    doubt = f"only some events have a zone, so all zones count as one in {some(pooled)}"
    return zones, [doubt] if pooled else []


def _spans(
    rows: Rows, lengths: Mapping[Path, float], zones: Mapping[Path, Sequence[str | None]]
) -> tuple[Span, ...]:
    """List the events by video and time, so that the order of the rows decides no match."""
    spans = []
    for video, length in lengths.items():
        for zone in zones[video]:
            name = _name(video, zone)
            own = (
                (row.start or 0.0, min(row.end or length, length), row.label)
                for row in _events(rows.get(video, ()))
                if zone in (None, row.zone)
            )
            spans += [Span(name, label, start, end) for start, end, label in sorted(own)]
    return tuple(spans)


def _events(rows: Sequence[Example]) -> list[Example]:
    return [row for row in rows if not is_background(row.label)]


def _name(video: Path, zone: str | None = None) -> str:
    here = Path.cwd()
    name = str(video.relative_to(here) if video.is_relative_to(here) else video)
    return name if zone is None else f"{name}, zone {zone}"
