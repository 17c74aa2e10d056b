"""ActivityNet JSON: ground truth, MMAction2's unwrapped variant of it, and predictions."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from actionvote.datasets.cells import parse_seconds
from actionvote.datasets.example import Example
from actionvote.datasets.notes import Notes, choose
from actionvote.errors import InputError
from actionvote.video.source import find_videos

_HELD_OUT = ("validation", "valid", "val", "testing", "test")


def read_activitynet(path: Path, document: Any, part: str, notes: Notes) -> list[Example]:
    """Read the segments of the subsets that `part` names, or of all that are meant for teaching.

    Each id is the name of a video, with or without its suffix and a leading ``v_``, that lies
    under the file's folder or in a folder ``videos`` beside that one.
    """
    entries = _chosen(path, _entries(path, document), part, notes)
    videos = _videos_by_id(path)
    subsets = {str(entry.get("subset")) for entry in entries.values()}
    examples = []
    for name, entry in entries.items():
        if not (annotations := entry.get("annotations")):
            continue
        found = videos.get(name) or videos.get(f"v_{name}") or videos.get(name.removeprefix("v_"))
        if not found or len(found) > 1:
            which = " and ".join(map(str, sorted(found or ())))
            cause = f"could be {which}" if found else f"no video under {path.parent} has this name"
            notes.problems.append(f"{path}, video {name!r}: {cause}")
            continue
        group = str(entry.get("subset")) if len(subsets) > 1 else None
        for number, annotation in enumerate(annotations, 1):
            origin = f"{path}, video {name!r}, segment {number}"
            if segment := _segment(annotation):
                examples.append(Example(min(found), *segment, group=group, origin=origin))
            else:
                notes.problems.append(
                    f'{origin}: expected {{"segment": [start, end], "label": name}}'
                )
    return examples


def _chosen(
    path: Path, entries: dict[str, dict[str, Any]], part: str, notes: Notes
) -> dict[str, dict[str, Any]]:
    """Keep the subsets that are for scoring out of a model, unless they are asked for."""
    labelled = {name: entry for name, entry in entries.items() if entry.get("annotations")}
    subsets = sorted({str(entry["subset"]) for entry in labelled.values() if "subset" in entry})
    if part:
        wanted = choose(path, part, subsets, "subset")
        return {name: e for name, e in labelled.items() if str(e.get("subset")) in wanted}
    held_out = [subset for subset in subsets if subset.strip().lower() in _HELD_OUT]
    kept = {name: e for name, e in labelled.items() if str(e.get("subset")) not in held_out}
    if held_out:
        (notes.doubts if kept else notes.problems).append(
            f"{path}: left out the subset {' and '.join(held_out)}, which is for scoring; "
            f"to read it, give {path}#{','.join(subsets)}"
        )
    return kept


def _entries(path: Path, document: Any) -> dict[str, dict[str, Any]]:
    """Bring the three layouts to one: for each id, an object with a list of annotations."""
    match document:
        case {"results": dict(results)}:
            entries = {name: {"annotations": found} for name, found in results.items()}
        case {"database": dict(entries)} | dict(entries):
            pass
        case _:
            raise InputError(path, 'is not ActivityNet JSON: expected "database" or "results"')
    for name, entry in entries.items():
        if not isinstance(entry, dict) or not isinstance(entry.get("annotations", []), list):
            raise InputError(path, f"is not ActivityNet JSON: {name!r} has no list of annotations")
    return entries


def _videos_by_id(path: Path) -> dict[str, set[Path]]:
    by_id: dict[str, set[Path]] = defaultdict(set)
    for folder in (path.parent, path.resolve().parent.parent / "videos"):
        if folder.is_dir() and not by_id:
            # A video that is needed from an unreadable subfolder is reported as missing.
            for video in find_videos(folder, on_error=lambda error: None):
                inside = video.relative_to(folder).as_posix()
                for name in (video.stem, video.name, inside, inside.removesuffix(video.suffix)):
                    by_id[name].add(video)
    return by_id


def _segment(annotation: object) -> tuple[str, float, float] | None:
    match annotation:
        case {"label": str(label) | int(label), "segment": [first, last]}:
            start, end = parse_seconds(str(first).strip()), parse_seconds(str(last).strip())
            if start is not None and end is not None:
                return str(label).strip(), start, end
    return None
