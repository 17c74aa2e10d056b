"""Features kept on disk, so that no piece of video is extracted twice.

An entry is one file, named by a hash of all that decides its content. It is written whole or not
at all and carries checksums, so concurrent runs need no lock: at worst both do the same work.
Whatever goes wrong here costs time and nothing else.
"""

import hashlib
import os
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from actionvote.errors import InputError, UsageError
from actionvote.features.points import Features
from actionvote.features.stream import Snippet
from actionvote.runtime.archive import Archive, write_archive
from actionvote.runtime.files import cache_folder
from actionvote.video.frames import Geometry

DEFAULT_LIMIT_MB = 4096
VERSION = 4
"""Raise it when an entry's layout changes, or the frames that the reader makes of a video."""

_SHELVES = 16
"""Each subfolder keeps to its share of the limit, so that tidying lists only a few entries."""


def fingerprint(path: Path) -> str:
    """Hash the content of a video file, or the names and content of a folder of images."""
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]:
        digest.update(os.fsencode(file.relative_to(path)))
        with file.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()


def cache_key(*decisive: object) -> str:
    """Name the entry that the given values decide."""
    return hashlib.sha256(repr((VERSION, *decisive)).encode()).hexdigest()


@dataclass(frozen=True)
class FeatureCache:
    """A folder of snippets that drops the least recently used beyond `limit` bytes."""

    folder: Path
    limit: int

    @classmethod
    def of_user(cls) -> Self:
        """Open the cache that ``ACTIONVOTE_CACHE`` and ``ACTIONVOTE_CACHE_MB`` describe."""
        megabytes = os.environ.get("ACTIONVOTE_CACHE_MB") or str(DEFAULT_LIMIT_MB)
        if not megabytes.isdecimal():
            raise UsageError(f"expected ACTIONVOTE_CACHE_MB as a whole number, got {megabytes!r}")
        return cls(cache_folder() / "features", int(megabytes) << 20)

    def __contains__(self, key: str) -> bool:
        return os.access(self._path(key), os.R_OK)

    def get(self, key: str) -> Snippet | None:
        """Return the entry, or ``None`` if it is absent or corrupt."""
        path = self._path(key)
        try:
            archive = Archive(path, kind="cache entry")
            arrays = {name: archive.array(name).copy() for name in archive.names}
            shown, notes = arrays.pop("shown"), archive.manifest
            features = Features(start=notes["start"], stop=notes["stop"], **arrays)
            geometry = Geometry(tuple(notes["region"]), notes["width"], notes["height"])
        except (InputError, KeyError, TypeError):
            return None
        with suppress(OSError):
            os.utime(path)
        return Snippet(features, geometry, shown, tuple(notes["losses"]))

    def put(self, key: str, snippet: Snippet) -> None:
        """Keep an entry, if the disk lets us."""
        features = snippet.features
        notes = {"start": features.start, "stop": features.stop, "losses": snippet.losses}
        arrays = {
            "points": features.points,
            "descriptors": features.descriptors,
            "blobs": features.blobs,
            "edges": features.edges,
            "shown": snippet.shown,
        }
        arrays |= {"looks": features.looks} if len(features.looks) else {}
        path = self._path(key)
        with suppress(InputError, OSError):
            write_archive(path, notes | vars(snippet.geometry), arrays, durable=False)
            # Listing a folder costs as much as extracting a short clip, so it is done only about
            # once for each hundredth of the limit that is written.
            share = self.limit // _SHELVES
            if secrets.randbelow(share // 100 + 1) <= path.stat().st_size:
                _trim(path.parent, share)

    def _path(self, key: str) -> Path:
        return self.folder / key[0] / f"{key}.npz"


def _trim(shelf: Path, limit: int) -> None:
    """Delete the files that were used longest ago, until the rest fit."""
    files = []
    with os.scandir(shelf) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                files.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.name))
    for _, size, name in sorted(files, reverse=True):
        limit -= size
        if limit < 0:
            (shelf / name).unlink(missing_ok=True)
