"""The file of answers that ``predict --resume`` carries on.

It says which answers have been printed. What they should be, the journal says, or else the model.
"""

import json
import math
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from actionvote.errors import InputError, UsageError

_OPENING = b'{"video": "'


@dataclass(frozen=True, slots=True)
class _Gist:
    """As much of an answer as tells whose it is, in little memory."""

    numbers: tuple[float, ...]
    rest: int
    """A hash. Of a taught video it has only the name, which outlasts moving the model."""

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> Self:
        scores = record["scores"]
        clips = [clip | {"video": Path(clip["video"]).name} for clip in record["evidence"]]
        rest = json.dumps([record["label"], list(scores), clips, record.get("boxes")])
        return cls(tuple(map(float, (record["confidence"], *scores.values()))), hash(rest))

    def agrees(self, other: Self) -> bool:
        """Allow for the last digits, in which processors differ."""
        pairs = zip(self.numbers, other.numbers, strict=True)
        return self.rest == other.rest and all(math.isclose(*pair, rel_tol=1e-5) for pair in pairs)


class PrintedAnswers:
    """An earlier output of ``predict --json``. The first run of a batch has no such file yet."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._gists: dict[str, _Gist] = {}
        if path.exists():
            self._read()

    def __contains__(self, video: str) -> bool:
        return video in self._gists

    def confirm(self, record: Mapping[str, Any]) -> None:
        """Refuse to go on with a file whose answer for a video is not this one."""
        if not self._gists[record["video"]].agrees(_Gist.of(record)):
            raise UsageError(
                f"{self._path}: its answer for {record['video']} came from another model, other "
                "options or other footage; start a new file, or take out that line"
            )

    def _read(self) -> None:
        line, torn = b"\n", False
        with self._path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    if line.strip():
                        record = json.loads(line)
                        self._gists[record["video"]] = _Gist.of(record)
                except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
                    if not (torn := _is_torn(line)):
                        cause = f"line {number} is not an answer of predict --json"
                        raise InputError(self._path, cause) from error
        # The next answer must start on a line of its own. A read-only file gets none.
        if not line.endswith(b"\n"):
            with suppress(PermissionError), self._path.open("rb+") as file:
                end = file.seek(0, os.SEEK_END)
                if torn:
                    file.truncate(end - len(line))
                else:
                    file.write(b"\n")


def _is_torn(line: bytes) -> bool:
    """Tell a last line that a full disk or a power cut broke off from one that was mistyped."""
    start = line.rstrip(b"\0")
    if start.endswith(b"\n"):
        return False
    is_open = start.startswith(_OPENING) and start.count(b"{") > start.count(b"}")
    return is_open or _OPENING.startswith(start)
