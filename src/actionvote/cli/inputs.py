"""The videos that a command line names."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from actionvote.datasets.feature_files import entry_names, is_feature_file
from actionvote.errors import InputError
from actionvote.runtime.progress import OnError, passing_to
from actionvote.video.addresses import redact
from actionvote.video.source import find_videos


def expand_folders(names: Iterable[str], on_error: OnError) -> list[str]:
    """Put in each folder's place its videos, or its feature files if it has no videos."""
    expanded = []
    for name in names:
        if not os.path.isdir(name):  # noqa: PTH112 (it takes any text, and never raises)
            expanded.append(name)
            continue
        folder = Path(name)
        with passing_to(on_error):
            videos = find_videos(folder, on_error=on_error)
            found = videos or sorted(filter(is_feature_file, folder.rglob("[!.]*")))
            if not found:
                raise InputError(name, "the folder holds no videos")
            expanded += [name if path == folder else str(path) for path in found]
    return expanded


def result_names(video: str) -> list[str]:
    """Name a source as its results will: a feature file may hold several videos."""
    name, entries = redact(video), []
    with suppress(InputError):  # Reading it will report the cause.
        entries = entry_names(Path(video)) if is_feature_file(video) else []
    return [f"{name}#{entry}" for entry in entries] if len(entries) > 1 else [name]
