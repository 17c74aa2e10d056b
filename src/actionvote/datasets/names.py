"""What the file names of the public data sets say: who acts, and which action it is."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Literal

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


def name_part(name: str, part: Literal["label", "group"]) -> str:
    """Give the action or subject in a KTH, Weizmann or UCF101 name, or else an empty string."""
    match = KTH.fullmatch(name) or WEIZMANN.fullmatch(name) or UCF101.fullmatch(name)
    return match[part] if match else ""


def with_groups(examples: Sequence[Example]) -> list[Example]:
    """Fill in the subjects of Weizmann, KTH and UCF101 clips from their file names.

    Nothing changes if any example has a group, or unless most are named as in those sets: a
    ``lena_walk`` among a user's own clips is a coincidence.
    """
    groups = [name_part(clip_name(example), "group") for example in examples]
    if any(example.group is not None for example in examples) or 2 * groups.count("") >= len(
        groups
    ):
        return list(examples)
    return [
        replace(example, group=group or None)
        for example, group in zip(examples, groups, strict=True)
    ]
