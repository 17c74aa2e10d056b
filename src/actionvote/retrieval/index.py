"""The index: one SQLite file of entries, under the fingerprints of their videos.

A path is hashed only when it is new or its file's state has changed, and a video is read only when
its content is new. So moving an archive costs one pass of hashing. Each video is added in one
transaction: an interrupted search keeps what it has read, and several may run at once.
"""

import json
import os
import sqlite3
import time
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from actionvote.errors import ActionVoteWarning, OutputError
from actionvote.features import cache
from actionvote.features.settings import MOTION, FeatureSettings
from actionvote.retrieval.entries import BLOCK, ROW, Entry
from actionvote.retrieval.vectors import unpack
from actionvote.runtime.arrays import Floats, Ints, Records
from actionvote.runtime.files import cache_folder
from actionvote.video.names import numbered_images

SETTINGS = FeatureSettings("motion", MOTION.size)
VERSION = 3
"""Raise it when the same features would give another entry."""

_KEPT_SECONDS = 90 * 24 * 3600  # after a path was last seen: its disk may only be unplugged
_TABLES = """
PRAGMA page_size = 1024;  -- The usual pages waste a tenth on short clips.
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS paths (path BLOB PRIMARY KEY, state TEXT, content TEXT, seen REAL);
CREATE TABLE IF NOT EXISTS videos (content TEXT PRIMARY KEY, notes TEXT, rows BLOB);
CREATE TABLE IF NOT EXISTS blocks (content TEXT, number, points BLOB, UNIQUE (content, number));
"""


@dataclass(frozen=True, eq=False)
class Indexed:
    """A video's entry, less the points, which `ArchiveIndex.points` reads."""

    name: str
    content: str
    rows: Records
    duration: float
    size: tuple[float, float]
    losses: tuple[str, ...]


class ArchiveIndex:
    """An open index. `open_index` makes one."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def content_of(self, video: Path) -> str:
        """Give a video's fingerprint, or raise `OSError`."""
        path, state = os.fsencode(video.absolute()), _state(video)
        known = self._one("SELECT content FROM paths WHERE path = ? AND state = ?", path, state)
        if known:
            return str(known[0])
        content = cache.fingerprint(video)[:24]
        with self._database:
            row = path, state, content, time.time()
            self._database.execute("REPLACE INTO paths VALUES (?, ?, ?, ?)", row)
        return content

    def get(self, name: str, content: str) -> Indexed | None:
        found = self._one("SELECT notes, rows FROM videos WHERE content = ?", content)
        if not found:
            return None
        duration, size, losses = json.loads(found[0])
        return Indexed(name, content, np.frombuffer(found[1], ROW), duration, size, tuple(losses))

    def put(self, content: str, entry: Entry) -> None:
        notes = json.dumps([entry.duration, entry.size, entry.losses])
        blocks = [(content, number, block) for number, block in enumerate(entry.blocks)]
        with self._database as database:
            database.execute("REPLACE INTO videos VALUES (?, ?, ?)", (content, notes, entry.rows))
            database.executemany("REPLACE INTO blocks VALUES (?, ?, ?)", blocks)

    def points(self, video: Indexed, rows: Ints) -> Floats:
        """Give the vectors of the points of some rows. Those must be one or more, and rise."""
        parts = []
        for own in np.split(rows, np.flatnonzero(np.diff(rows // BLOCK)) + 1):
            number = int(own[0]) // BLOCK
            counts = video.rows["count"][number * BLOCK :][:BLOCK]
            wanted = np.zeros(len(counts), bool)
            wanted[own % BLOCK] = True
            query = "SELECT points FROM blocks WHERE content = ? AND number = ?"
            (packed,) = self._one(query, video.content, number)
            parts.append(unpack(packed, wanted.repeat(counts)))
        return np.concatenate(parts)

    def tidy(self) -> None:
        """Forget the paths that have long been gone, and the entries that no path leads to."""
        now = time.time()
        with self._database as database:
            old = database.execute("SELECT path FROM paths WHERE seen < ?", [now - _KEPT_SECONDS])
            for (path,) in old.fetchall():
                if os.path.exists(path):  # noqa: PTH110 (it never raises)
                    database.execute("UPDATE paths SET seen = ? WHERE path = ?", (now, path))
                else:
                    database.execute("DELETE FROM paths WHERE path = ?", [path])
            unused = "SELECT content FROM videos EXCEPT SELECT content FROM paths"
            for table in "blocks", "videos":
                database.execute(f"DELETE FROM {table} WHERE content IN ({unused})")

    def _one(self, query: str, *values: object) -> tuple[bytes, ...]:
        return tuple(self._database.execute(query, values).fetchone() or ())


def index_file() -> Path:
    """Name the user's index. Other features, or another layout, have another file."""
    return cache_folder() / "index" / f"{cache.cache_key(SETTINGS.extractor, VERSION)[:12]}.sqlite"


@contextmanager
def open_index(*, keep: bool) -> Iterator[ArchiveIndex]:
    """Open the user's index or, without `keep`, one that ends with the block."""
    file, database = index_file(), None
    if keep:
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            try:
                database = _connect(file)
            except sqlite3.OperationalError:
                raise
            except sqlite3.DatabaseError:  # It is damaged.
                file.unlink()
                database = _connect(file)
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            message = f"{file}: cannot be used ({cause}), so every search reads the whole archive"
            warnings.warn(message, ActionVoteWarning, stacklevel=2)
    try:
        with closing(database or _connect("")) as database:
            yield ArchiveIndex(database)
    except sqlite3.Error as error:
        advice = "ACTIONVOTE_CACHE moves the index, and it is made again if you delete it"
        raise OutputError(file, f"{error}; {advice}") from error


def _connect(file: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(file, timeout=60)
    try:
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'blocks'").fetchone():
            database.executescript(_TABLES)
    except sqlite3.Error:
        database.close()
        raise
    return database


def _state(video: Path) -> str:
    """A file that is put in another's place may have its size and time, but not its inode's."""
    states = [file.stat() for file in (numbered_images(video) if video.is_dir() else [video])]
    columns = zip(*((s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in states), strict=True)
    return str(list(map(sum, columns)))
