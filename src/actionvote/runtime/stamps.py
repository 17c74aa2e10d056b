"""Telling one state of a file from another without reading it through."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

_HEAD = 1 << 16


@dataclass(frozen=True)
class Stamp:
    """The state of a file, or of several together. A copy that keeps the times shares it."""

    size: int
    modified: int
    """Nanoseconds; for several, their sum."""
    head: str
    """A hash of the first bytes, since files from one archive may share their size and time."""

    @classmethod
    def of(cls, *files: Path) -> Self:
        """Take the stamp, or raise `OSError`."""
        states, head = [file.stat() for file in files], hashlib.sha256()
        for file in files[:1]:
            with file.open("rb") as content:
                head.update(content.read(_HEAD))
        size, modified = sum(s.st_size for s in states), sum(s.st_mtime_ns for s in states)
        return cls(size, modified, head.hexdigest())

    def continues(self, earlier: Self) -> bool:
        """Whether this may be the `earlier` file with more added, as a recording under way is."""
        return self.head == earlier.head and self.size >= earlier.size
