"""Writing events to a file or to standard output, in a format chosen by name or by suffix."""

import io
import re
import sys
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import count, groupby
from pathlib import Path

from actionvote.errors import UsageError
from actionvote.export import formats
from actionvote.results.types import Event
from actionvote.runtime.files import StrPath, replacing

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
ROW_FORMATS = ("csv", "jsonl", "mot")
"""Those in which each event only adds lines at the end."""

_ONE_VIDEO = {"vtt": formats.as_webvtt, "mot": formats.as_mot, "boris": formats.as_boris}
_LONGEST_TAG = 60


def choose_format(path: StrPath | None, format: str | None = None) -> str:
    """Give `format` if it is known, or else the one that the suffix of `path` stands for.

    Standard output, which `path` ``None`` means, gets CSV.
    """
    choices = ", ".join(FORMATS)
    if format is not None:
        if format.lower() not in FORMATS:
            raise UsageError(f"the format must be one of {choices}, not {format!r}")
        return format.lower()
    suffix = ".csv" if path is None else Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise UsageError(f"{path}: its suffix names no format; give one of {choices}")
    return SUFFIXES[suffix]


def event_files(path: StrPath, videos: Sequence[str], *, format: str | None = None) -> list[Path]:
    """List the files that `write_events` will write for `videos`.

    WebVTT, MOT and BORIS describe one video. For several, ``out.vtt`` becomes ``out.a.vtt`` for
    ``a.mp4``, and so on.
    """
    if choose_format(path, format) not in _ONE_VIDEO or len(set(videos)) < 2:
        return [Path(path)]
    taken: set[str] = set()
    return [_file_for(Path(path), video, taken) for video in dict.fromkeys(videos)]


def write_events(
    path: StrPath | None,
    events: Iterable[Event],
    *,
    format: str | None = None,
    videos: Sequence[str] | None = None,
    unread: Container[str] = (),
) -> list[Path]:
    """Write events as CSV, JSON Lines, WebVTT, ActivityNet JSON, MOT or BORIS rows.

    Parameters
    ----------
    path
        The file, which is replaced in one step once `events` ends. ``None`` is standard output,
        where CSV, JSON Lines and MOT appear event by event.
    events
        May be a generator that is still detecting.
    format
        One of `FORMATS`. By default the suffix of `path` chooses.
    videos
        The ``video`` of every source, so that those without events are written too. With it, the
        one-video formats hold only one video's events at a time, and these must come together.
    unread
        Those of `videos` that could not be read, and are not to pass for videos without events.
        It is consulted once `events` has ended.

    Returns
    -------
    list of Path
        The files written: see `event_files`.
    """
    format = choose_format(path, format)
    file = None if path is None else Path(path)
    if format in _ONE_VIDEO:
        return _write_each_video(file, events, format, videos, unread)
    folder = file and file.parent
    text = event_text(events, format, folder=folder, videos=videos or (), unread=unread)
    return write_text(file, text)


def event_text(
    events: Iterable[Event],
    format: str,
    *,
    folder: Path | None = None,
    videos: Sequence[str] = (),
    unread: Container[str] = (),
) -> Iterator[str]:
    """Yield the text of one file that lies in `folder`. The rest is as in `write_events`."""
    if format == "csv":
        return formats.as_csv(events, folder)
    if format == "jsonl":
        return formats.as_json_lines(events)
    if format == "activitynet":
        return formats.as_activitynet(events, videos, unread)
    return _ONE_VIDEO[format](events)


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


def _write_each_video(
    path: Path | None,
    events: Iterable[Event],
    format: str,
    videos: Sequence[str] | None,
    unread: Container[str],
) -> list[Path]:
    as_text = _ONE_VIDEO[format]
    if videos is None or isinstance(events, Sequence):
        events = list(events)
        videos = list(dict.fromkeys([*(videos or ()), *(event.video for event in events)]))
        order = {video: place for place, video in enumerate(videos)}
        events = sorted(events, key=lambda event: order[event.video])
    if path is None:
        check_printable(format, videos)
    if path is None or len(set(videos)) < 2:
        return write_text(path, as_text(events))
    written = []
    for file, found in _deal(path, events, videos, unread):
        written += write_text(file, as_text(found))
    return written


def _deal(
    path: Path, events: Iterable[Event], videos: Sequence[str], unread: Container[str]
) -> Iterator[tuple[Path, Iterable[Event]]]:
    """Pair each run of one video's events with a file of its own, then the videos without any."""
    taken: set[str] = set()
    waiting = {video: _file_for(path, video, taken) for video in dict.fromkeys(videos)}
    for video, found in groupby(events, lambda event: event.video):
        yield waiting.pop(video) if video in waiting else _file_for(path, video, taken), found
    yield from ((file, ()) for video, file in waiting.items() if video not in unread)


def _file_for(path: Path, video: str, taken: set[str]) -> Path:
    stem = re.sub(r"[^\w.-]+", "_", Path(video).stem)[:_LONGEST_TAG]
    tags = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    tag = next(tag for tag in tags if tag.casefold() not in taken)
    taken.add(tag.casefold())
    return path.with_name(f"{path.stem}.{tag}{path.suffix}")
