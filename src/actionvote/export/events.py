"""Writing events to a file or to standard output, in a format chosen by name or by suffix."""

import io
import math
import re
import sys
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count, groupby, islice
from pathlib import Path

from actionvote.errors import InputError, UsageError
from actionvote.export import formats
from actionvote.export.found import Result, events_and_ends, has_dates, has_zones
from actionvote.export.frame_table import FrameTable
from actionvote.results.types import Event, Finished
from actionvote.runtime.files import StrPath, replacing
from actionvote.video.source import Video, open_video

SUFFIXES = {
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".vtt": "vtt",
    ".json": "activitynet",
    ".txt": "mot",
    ".tsv": "boris",
}
FORMATS = tuple(dict.fromkeys(SUFFIXES.values()))
"""Those that list events."""
FRAMES = "frames"
"""The format that lists a video's frames. It is CSV too, so no suffix stands for it."""
ROW_FORMATS = ("csv", "jsonl", "mot")
"""Those in which each event only adds lines at the end."""

PROBING_FORMATS = ("vtt", "boris", FRAMES)
"""Those that look up the video's own clock or frames."""

_ONE_VIDEO = ("vtt", "mot", "boris", FRAMES)
_LONGEST_TAG = 60


def choose_format(path: StrPath | None, format: str | None = None) -> str:
    """Give `format` if it is known, or else the one that the suffix of `path` stands for.

    Standard output, which `path` ``None`` means, gets CSV.
    """
    choices = ", ".join((*FORMATS, FRAMES))
    if format is not None:
        if format.lower() not in (*FORMATS, FRAMES):
            raise UsageError(f"the format must be one of {choices}, not {format!r}")
        return format.lower()
    suffix = ".csv" if path is None else Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise UsageError(f"{path}: its suffix names no format; give one of {choices}")
    return SUFFIXES[suffix]


def event_files(path: StrPath, videos: Sequence[str], *, format: str | None = None) -> list[Path]:
    """List the files that `write_events` will write for `videos`.

    WebVTT, MOT, BORIS and frames describe one video. For several, ``out.vtt`` becomes
    ``out.a.vtt`` for ``a.mp4``, and so on. Frames in a folder are ``a_labels.csv``.
    """
    format, path = choose_format(path, format), Path(path)
    if not _has_file_for_each(path, format, videos):
        return [path]
    taken: set[str] = set()
    return [_file_for(path, format, video, taken) for video in dict.fromkeys(videos)]


def write_events(
    path: StrPath | None,
    events: Result | Iterable[Result],
    *,
    format: str | None = None,
    videos: Sequence[str | Video] | None = None,
    unread: Container[str] = (),
    actions: Iterable[object] = (),
) -> list[Path]:
    """Write events as CSV, JSON Lines, WebVTT, ActivityNet JSON, MOT, BORIS rows or frames.

    Parameters
    ----------
    path
        The file, which is replaced in one step once `events` ends. ``None`` is standard output,
        where CSV, JSON Lines and MOT appear event by event.
    events
        Events, or recordings, which also tell their videos, actions, zones and probabilities.
        May be a generator that is still detecting.
    format
        One of `FORMATS`, or `FRAMES`. By default the suffix of `path` chooses.
    videos
        The ``video`` of every source, so that those without events are written too. With it, the
        one-video formats hold only one video's events at a time, and these must come together.
        Give the opened video where its name is no path to it.
    unread
        Those of `videos` that could not be read, and are not to pass for videos without events.
        It is consulted once `events` has ended.
    actions
        Those that get a column among the frames even if they never happen.

    Returns
    -------
    list of Path
        The files written: see `event_files`.
    """
    format = choose_format(path, format)
    file = None if path is None else Path(path)
    found: Iterable[Event | Finished] = events_and_ends(events)
    if isinstance(events, Sequence):
        found = list(found)
    if format in _ONE_VIDEO:
        return _write_each_video(file, found, format, videos, unread, list(actions))
    # A header must know of zones before the rest is found.
    known = found if isinstance(found, list) else list(islice(found, 1))
    text = event_text(
        known if known is found else chain(known, found),
        format,
        folder=file and file.parent,
        videos=videos or (),
        unread=unread,
        zoned=has_zones(known),
        live=has_dates(known),
    )
    return write_text(file, text)


def event_text(
    found: Iterable[Event | Finished],
    format: str,
    *,
    folder: Path | None = None,
    videos: Sequence[str | Video] = (),
    unread: Container[str] = (),
    actions: Iterable[object] = (),
    zoned: bool = False,
    live: bool = False,
) -> Iterator[str]:
    """Yield the text of one file about `videos`, in `folder`. The rest is as in `write_events`."""
    events = (item for item in found if isinstance(item, Event))
    if format == "csv":
        yield from formats.as_csv(events, folder, zoned=zoned, live=live)
    elif format == "jsonl":
        yield from formats.as_json_lines(events)
    elif format == "mot":
        yield from formats.as_mot(events)
    elif format == "activitynet":
        yield from formats.as_activitynet(found, list(map(_name, videos)), unread)
    elif format == FRAMES:
        yield from _as_frames(list(found), videos, unread, actions)
    else:
        as_text = formats.as_webvtt if format == "vtt" else formats.as_boris
        yield from as_text(_on_players_clock(events, videos))


def check_printable(format: str, videos: Sequence[str]) -> None:
    """Refuse a format that would need several files for `videos`."""
    if format in _ONE_VIDEO and len(set(videos)) > 1:
        raise UsageError(
            f"the {format} format describes one video; give a file to get one for each"
        )


def encode_text(text: str) -> bytes:
    """Give text as all formats hold it. A file name that is not Unicode is spelled out."""
    return text.encode(errors="backslashreplace")


def write_text(path: Path | None, pieces: Iterable[str]) -> list[Path]:
    """Write text to a file in one step, or piece by piece to standard output."""
    if path is None:
        for piece in pieces:
            _print(piece)
        return []
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines(map(encode_text, pieces))
    return [path]


def _print(text: str) -> None:
    """Give a redirected stream the bytes that a file gets: Windows would change them."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.flush()
        sys.stdout.buffer.write(encode_text(text))
    else:  # A notebook, which takes only text.
        sys.stdout.write(text)
    sys.stdout.flush()


def _on_players_clock(events: Iterable[Event], videos: Sequence[str | Video]) -> Iterator[Event]:
    """A player counts from the start of the sound, where that comes before the picture."""
    offset = None
    for event in events:
        if offset is None:
            offset = _offset(videos[0] if videos else event.video)
        start, end = (max(time + offset, 0.0) for time in (event.start, event.end))
        yield replace(event, start=start, end=end)


def _offset(video: str | Video) -> float:
    with suppress(InputError):  # A stream, a feature file or an array has no player's clock.
        return open_video(video).offset
    return 0.0


def _as_frames(
    found: Sequence[Event | Finished],
    videos: Sequence[str | Video],
    unread: Container[str],
    actions: Iterable[object],
) -> Iterator[str]:
    if not videos:
        raise UsageError("the frames format needs to know the video; give it in videos")
    # Frames that were never reached must not pass for background.
    reached = max((item.end for item in found if isinstance(item, Event)), default=0)
    end = reached if _name(videos[0]) in unread else math.inf
    return FrameTable(videos[0], found, actions=actions, end=end).lines()


def _write_each_video(
    path: Path | None,
    events: Iterable[Event | Finished],
    format: str,
    videos: Sequence[str | Video] | None,
    unread: Container[str],
    actions: list[object],
) -> list[Path]:
    given = {_name(video): video for video in videos or ()}
    names = list(given)
    if videos is None or isinstance(events, Sequence):
        events = list(events)
        names = list(dict.fromkeys([*names, *(event.video for event in events)]))
        order = {name: place for place, name in enumerate(names)}
        events = sorted(events, key=lambda event: order[event.video])
        actions = [*actions, *{event.label for event in events if isinstance(event, Event)}]

    def write(
        file: Path | None, found: Iterable[Event | Finished], own: Sequence[str]
    ) -> list[Path]:
        sources = [given.get(name, name) for name in own]
        text = event_text(found, format, videos=sources, unread=unread, actions=actions)
        return write_text(file, text)

    if path is None:
        check_printable(format, names)
    if path is None or not _has_file_for_each(path, format, names):
        return write(path, events, names)
    # Each run of one video's events gets a file of its own, and then the videos without any.
    taken: set[str] = set()
    waiting, written = {name: _file_for(path, format, name, taken) for name in names}, []
    for name, found in groupby(events, lambda event: event.video):
        file = waiting.pop(name, None) or _file_for(path, format, name, taken)
        written += write(file, found, [name])
    for name, file in waiting.items():
        written += [] if name in unread else write(file, (), [name])
    return written


def _name(video: str | Video) -> str:
    return video.name if isinstance(video, Video) else video


def _has_file_for_each(path: Path, format: str, videos: Sequence[str]) -> bool:
    return _is_folder(path, format) or (format in _ONE_VIDEO and len(set(videos)) > 1)


def _is_folder(path: Path, format: str) -> bool:
    return format == FRAMES and (path.is_dir() or not path.suffix)


def _file_for(path: Path, format: str, video: str, taken: set[str]) -> Path:
    stem, inside = Path(video).stem, _is_folder(path, format)
    # DeepEthogram and SimBA find a video's table by this name, so it must stay whole.
    stem = stem if inside else re.sub(r"[^\w.-]+", "_", stem)[:_LONGEST_TAG]
    tags = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    tag = next(tag for tag in tags if tag.casefold() not in taken)
    taken.add(tag.casefold())
    if inside:
        return path / f"{tag}_labels.csv"
    return path.with_name(f"{path.stem}.{tag}{path.suffix}")
