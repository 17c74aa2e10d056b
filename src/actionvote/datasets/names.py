"""What the file names of the public data sets say: who acts, and which action it is."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from actionvote.datasets.example import Example

KTH_ACTIONS = ("boxing", "handclapping", "handwaving", "jogging", "running", "walking")
WEIZMANN_ACTIONS = (
    *("bend", "jack", "jump", "pjump", "run"),
    *("side", "skip", "walk", "wave1", "wave2"),
)
WEIZMANN_SUBJECTS = ("daria", "denis", "eli", "ido", "ira", "lena", "lyova", "moshe", "shahar")

# Only the sets' own subjects and actions match, so that a user's "anna_walk" does not.
KTH = re.compile(
    rf"(?P<clip>(?P<group>person[0-2]\d)_(?P<label>{'|'.join(KTH_ACTIONS)})_d[1-4])(_uncomp)?"
)
WEIZMANN = re.compile(
    rf"(?P<clip>(?P<group>{'|'.join(WEIZMANN_SUBJECTS)})_(?P<label>{'|'.join(WEIZMANN_ACTIONS)})"
    r"(?:(?:(?<=lena_run)|(?<=lena_skip)|(?<=lena_walk))[12])?)"
)
UCF101 = re.compile(r"v_(?P<label>[A-Za-z]+)_(?P<group>g\d\d)_c\d\d")


def clip_name(example: Example) -> str:
    """Give the name of an example's video without its folders and suffixes."""
    file = example.video.name if isinstance(example.video, Path) else ""
    return PureWindowsPath(example.entry or file).name.partition(".")[0]


def with_groups(examples: Sequence[Example]) -> list[Example]:
    """Fill in the subjects of Weizmann, KTH and UCF101 clips from their file names.

    Nothing changes if any example has a group, or unless most are named as in those sets: a
    ``lena_walk`` among a user's own clips is a coincidence.
    """
    names = map(clip_name, examples)
    found = [KTH.fullmatch(n) or WEIZMANN.fullmatch(n) or UCF101.fullmatch(n) for n in names]
    if any(example.group for example in examples) or 2 * found.count(None) >= len(found):
        return list(examples)
    return [
        replace(example, group=match["group"]) if match else example
        for example, match in zip(examples, found, strict=True)
    ]
