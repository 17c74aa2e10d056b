"""Receipts, which tell an output as it was written from one that a person has worked on.

A receipt lies hidden beside its file. Unlike the cache, that place is the same for every user and
machine, and moves with the folder.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from actionvote.errors import OutputError
from actionvote.runtime.files import replacing

Content = Literal["model", "feature file", "drawn video", "table", "timeline", "report"]


@dataclass(frozen=True)
class Receipt:
    """What a command wrote to a file."""

    content: Content
    digest: str | None
    """Its fingerprint; ``None`` while a live source adds to it, and if that ended in a crash."""
    live: bool = False
    """Whether it came from a live source, and so cannot be made again."""
    lacks: list[str] = field(default_factory=list)
    """The inputs that failed."""
    origin: str | None = None
    """The key of the finished work that it shows."""

    @classmethod
    def of(cls, file: Path) -> Self | None:
        """Read a file's receipt, if it has a sound one."""
        with suppress(OSError, TypeError, ValueError):
            return cls(**json.loads(_place(file).read_bytes()))
        return None

    def leave_at(self, file: Path) -> None:
        """Write the receipt. If that fails, the file merely counts as somebody else's."""
        with suppress(OutputError), replacing(_place(file)) as scratch:
            scratch.write_text(json.dumps(vars(self)), encoding="ascii")


def _place(file: Path) -> Path:
    return file.with_name(f".{file.name}.actionvote")
