"""A public data set as far as it is on disk."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from actionvote.datasets.example import Example
from actionvote.datasets.folders import find_clips
from actionvote.datasets.names import clip_name, name_part
from actionvote.errors import DataError, InputError


@dataclass(frozen=True)
class PublicSet:
    """The examples of a public set, with subjects as groups, and the videos that it lacks."""

    name: str
    examples: list[Example]
    expected: int
    """How many videos the whole set has."""
    missing: tuple[str, ...]
    """Names such as ``lena_run2`` and ``person01_boxing_d1``."""

    @property
    def complete(self) -> bool:
        return not self.missing

    def describe_missing(self) -> str:
        """Say in a sentence what is missing. It is empty for a complete set."""
        if self.complete:
            return ""
        actions = Counter(name_part(name, "label") for name in self.missing)
        by_action = [f"{count} of {action}" for action, count in sorted(actions.items())]
        which = ", ".join(self.missing if len(self.missing) <= 6 else by_action)
        return f"{self.name} lacks {len(self.missing)} of its {self.expected} videos: {which}."


def named_clips(folder: Path, pattern: re.Pattern[str], name: str) -> dict[str, Example]:
    """Find the clips of one set anywhere under a folder, labelled and grouped by their names."""
    if not folder.is_dir():
        raise InputError(folder, "no such folder")
    clips: dict[str, Example] = {}
    problems = []
    for clip in find_clips(folder):
        if match := pattern.fullmatch(clip_name(clip)):
            if twin := clips.get(match["clip"]):
                problems.append(f"{clip.video}: is the same {name} clip as {twin.video}; keep one")
            clips[match["clip"]] = Example(
                clip.video, match["label"], group=match["group"], entry=clip.entry
            )
    if problems:
        raise DataError(problems)
    if not clips:
        hint = f"`actionvote download {name.lower()} DIR` fetches them"
        raise InputError(folder, f"holds no {name} videos; {hint}")
    return clips
