"""Bringing the index up to date with the videos that are to be searched."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from actionvote.datasets.feature_files import is_feature_file
from actionvote.errors import InputError
from actionvote.features.extraction import Extraction, unchanged
from actionvote.features.request import Request
from actionvote.model.clips import warn_of_losses
from actionvote.retrieval.entries import make_entry
from actionvote.retrieval.index import ArchiveIndex, Indexed
from actionvote.runtime.files import StrPath
from actionvote.runtime.progress import OnError, Progress, passing_to
from actionvote.video.addresses import is_live, redact
from actionvote.video.source import find_videos


def list_archive(archive: Iterable[StrPath], on_error: OnError | None) -> list[str]:
    """Name each video once, with the videos of each folder in its place."""
    names: dict[str, str] = {}
    for name in (os.fspath(path) for path in archive):
        with passing_to(on_error), _reading(name):
            if is_live(name):
                raise InputError(redact(name), "is live, and only recordings can be searched")
            found = find_videos(name, on_error=on_error) if Path(name).is_dir() else [Path(name)]
            if not found:
                raise InputError(name, "the folder holds no videos")
            if found == [Path(name)] and is_feature_file(name):
                raise InputError(name, "holds features, and only videos can be searched")
            for path in found:
                names.setdefault(os.path.realpath(path), name if path == Path(name) else str(path))
    return list(names.values())


def index_videos(
    names: list[str],
    index: ArchiveIndex,
    extraction: Extraction,
    *,
    progress: Progress | None,
    on_error: OnError | None,
) -> list[Indexed]:
    """Read the videos that the index lacks, and return all that can be used."""
    contents: dict[str, str] = {}
    for name in names:
        with passing_to(on_error), _reading(name):
            contents[name] = index.content_of(Path(name))
    videos = {name: index.get(name, content) for name, content in contents.items()}
    unread = {contents[name]: name for name, video in videos.items() if video is None}
    failures: dict[str, str] = {}
    if unread:
        index.tidy()
        requests = [Request(name) for name in unread.values()]
        with closing(extraction.streams(requests, unchanged, progress=progress)) as streams:
            for (content, name), stream in zip(unread.items(), streams, strict=True):
                try:
                    entry = make_entry(stream.snippets)
                    with _reading(name):
                        # What has changed since it was hashed serves this search only.
                        contents[name] += "" if index.content_of(Path(name)) == content else "?"
                    index.put(contents[name], entry)
                except InputError as error:
                    if on_error is None:
                        raise
                    failures[content] = error.cause
    usable = []
    for name, content in contents.items():
        with passing_to(on_error):
            if (video := videos[name] or index.get(name, content)) is None:
                raise InputError(name, failures.get(content, "changed while it was being read"))
            usable.append(video)
            warn_of_losses(name, video.losses)
    return usable


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(redact(name), f"cannot be read: {error.strerror}") from error
