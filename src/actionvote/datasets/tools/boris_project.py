"""BORIS projects: JSON with the ethogram, and each observation's media and events."""

from collections import Counter
from pathlib import Path
from typing import Any

from actionvote.datasets.bouts import Edge, Moment, pair
from actionvote.datasets.example import Example, composed
from actionvote.datasets.notes import Notes, choose
from actionvote.datasets.paths import VideoFinder
from actionvote.datasets.tools.boris import Medium, Observation, place_bouts
from actionvote.datasets.tools.documents import expecting, finite

SUFFIXES = (".boris", ".boris.gz")


def read_project(path: Path, project: Any, part: str, notes: Notes) -> list[Example]:
    """Read the observations that `part` names, or all that have a video."""
    videos, observations, unfilmed = VideoFinder(path.parent), [], []
    with expecting(path, "a BORIS project"):
        is_state = {
            composed(behavior["code"].strip()): "state" in behavior["type"].lower()
            for behavior in project["behaviors_conf"].values()
        }
        for name in choose(path, part, list(project["observations"]), "observation"):
            stored, origin = project["observations"][name], f"{path}, observation {name!r}"
            if not stored["events"]:
                continue
            if stored["type"] != "MEDIA":
                unfilmed.append(name)
            elif playlist := _playlist(stored, origin, videos):
                bouts = _bouts(stored["events"], is_state, origin, notes.problems)
                offset = finite(stored.get("time offset") or 0)
                observations.append(Observation(playlist, offset, bouts))
            else:
                notes.problems.append(f"{origin}: names no media file")
    if unfilmed:
        notes.doubts.append(f"{path}: left out observations of no video: {', '.join(unfilmed)}")
    return place_bouts(path, observations, videos, notes)


def _playlist(observation: Any, origin: str, videos: VideoFinder) -> list[Medium]:
    about = observation.get("media_info", {})
    # With this option, an event's time is that of the camera's own calendar.
    dated = observation.get("media_creation_date_as_offset")
    playlist = [
        Medium(
            videos.find(name, origin, moved=True),
            finite(about.get("length", {}).get(name) or 0) or None,
            finite(about["media_creation_time"][name]) if dated else None,
        )
        for name in observation["file"].get("1", [])
    ]
    return sorted(playlist, key=lambda medium: medium.start or 0)


def _bouts(
    events: Any, is_state: dict[str, bool], where: str, problems: list[str]
) -> list[Example]:
    """Pair a state's events as BORIS does: in turn, for each subject, behaviour and modifier."""
    moments = []
    seen: Counter[tuple[str, str, str]] = Counter()
    for time, subject, code, modifier, *_ in sorted(events, key=lambda event: finite(event[0])):
        subject, code = composed(subject.strip()), composed(code.strip())
        origin = f"{where}, event at {finite(time):.3f} s"
        if code not in is_state:
            problems.append(f"{origin}: {code!r} is not in the ethogram")
            continue
        edge: Edge = "stop" if seen[subject, code, modifier] % 2 else "start"
        seen[subject, code, modifier] += 1
        event = Example(Path(), code, finite(time), group=subject or None, origin=origin)
        moments.append(Moment(edge if is_state[code] else "point", event, modifier))
    return pair(moments, problems)
