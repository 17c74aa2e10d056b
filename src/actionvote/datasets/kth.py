"""The KTH set of Schuldt, Laptev and Caputo (ICPR 2004).

Each of 599 videos shows one of 25 subjects doing one of six actions about four times. The file
``00sequences.txt`` gives those 2,391 sequences as frame ranges, counted from 1 and inclusive.
"""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from actionvote.datasets.check import known_duration
from actionvote.datasets.example import Example
from actionvote.datasets.names import KTH, KTH_ACTIONS, clip_name
from actionvote.datasets.public import PublicSet, named_clips
from actionvote.datasets.sheets import read_lines
from actionvote.errors import ActionVoteWarning, DataError, InputError
from actionvote.runtime.files import StrPath

SEQUENCES = "00sequences.txt"
FPS = 25

SUBJECTS = tuple(f"person{number:02}" for number in range(1, 26))
TEST_SUBJECTS = tuple(f"person{number:02}" for number in (2, 3, 5, 6, 7, 8, 9, 10, 22))
TRAINING_SUBJECTS = tuple(subject for subject in SUBJECTS if subject not in TEST_SUBJECTS)
"""The authors' eight training and eight validation subjects together."""

CLIPS = tuple(
    name
    for action in KTH_ACTIONS
    for subject in SUBJECTS
    for scene in range(1, 5)
    if (name := f"{subject}_{action}_d{scene}") != "person13_handclapping_d3"
)

_RANGE = re.compile(r"(\d{1,9})-(\d{1,9})")
_LINE = re.compile(rf"(\S+)\s+frames\s+((?:{_RANGE.pattern}\b[,\s]*)+)")

Sequences = dict[str, tuple[str, list[tuple[int, int]]]]
"""For each video's name, its line of the file and its ranges of frames."""


def read_kth(folder: StrPath) -> PublicSet:
    """Find the KTH videos anywhere under a folder, and give one example for each sequence."""
    folder = Path(folder)
    clips = named_clips(folder, KTH, "KTH")
    if not (folder / SEQUENCES).is_file():
        raise InputError(folder, f"lacks {SEQUENCES}, which gives the frames of KTH's sequences")
    examples = cut_sequences(clips.values(), folder / SEQUENCES)
    return PublicSet("KTH", examples, len(CLIPS), tuple(n for n in CLIPS if n not in clips))


def split(examples: Iterable[Example]) -> tuple[list[Example], list[Example]]:
    """Divide examples into those of the 16 training subjects and those of the 9 test subjects."""
    examples = list(examples)
    return (
        [example for example in examples if example.group in TRAINING_SUBJECTS],
        [example for example in examples if example.group in TEST_SUBJECTS],
    )


def read_sequences(path: Path) -> Sequences:
    """Read ``00sequences.txt``."""
    sequences, problems = {}, []
    for number, line in enumerate(read_lines(path), 1):
        if match := _LINE.fullmatch(line):
            ranges = [(int(first), int(last)) for first, last in _RANGE.findall(match[2])]
            sequences[match[1]] = f"{path}, line {number}", ranges
        elif KTH.match(line) and "missing" not in line:
            problems.append(f"{path}, line {number}: expected ranges such as 'frames 1-95, 96-185'")
    if problems:
        raise DataError(problems)
    if not sequences:
        raise InputError(path, "lists no KTH sequences")
    return sequences


def cut_sequences(examples: Iterable[Example], listing: Path) -> list[Example]:
    """Replace each KTH video by the sequences that `listing` gives it, and keep other clips."""
    sequences = read_sequences(listing)
    cut, problems = [], []
    for example in examples:
        if not (match := KTH.fullmatch(clip_name(example))):
            cut.append(example)
        elif match["clip"] in sequences:
            cut += _cut(example, *sequences[match["clip"]])
        else:
            problems.append(f"{listing}: gives no frames for {example.video}")
    if problems:
        raise DataError(problems)
    return cut


def _cut(example: Example, origin: str, ranges: list[tuple[int, int]]) -> Iterator[Example]:
    duration = known_duration(example)
    for first, last in ranges:
        start, end = (first - 1) / FPS, last / FPS
        # Users did not write these ranges, so one that overruns should not stop them.
        if duration and start < duration < end - 0.5 / FPS:
            cause = f"frames {first}-{last} run past the end of {example.video}, and stop there"
            warnings.warn(f"{origin}: {cause}", ActionVoteWarning, stacklevel=2)
            end = duration
        yield replace(example, start=start, end=end, origin=origin)
