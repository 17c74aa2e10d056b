"""MMAction2, SlowFast and UCF101 lists: on each line a path, then class numbers or nothing."""

import re
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from actionvote.datasets.example import Example
from actionvote.datasets.names import UCF101
from actionvote.datasets.paths import VideoFinder, exists
from actionvote.datasets.sheets import read_lines
from actionvote.errors import InputError
from actionvote.video.names import has_video_suffix

_CLASS_NUMBER = re.compile(r"-?\d{1,9}")
_MAX_NUMBERS = 100
# Where the sets' own instructions put the videos, seen from the list's folder.
_ROOTS = (".", "videos", "rawframes", "UCF-101", "../videos", "../rawframes", "../UCF-101")


@dataclass(frozen=True)
class _Line:
    video: Path
    folder: str
    numbers: list[int]
    origin: str


def is_list(path: Path) -> bool:
    """Tell by its first line whether a text file is a list of clips."""
    written, numbers = _split(next(filter(_has_content, read_lines(path)), ""))
    if exists(_root(path, written) / written):
        return bool(numbers) or has_video_suffix(Path(written))
    # The video may be missing, but a title or a table's row can end in a file name too.
    return has_video_suffix(Path(written)) and bool(numbers or not re.search(r"[\s,;|]", written))


def read_list(path: Path, problems: list[str]) -> list[Example]:
    """Read a list, adding what is wrong to `problems`. A clip with two classes is two examples."""
    lines = _lines(path, problems)
    names = _class_names(path.parent)
    by_folder = _folders_are_classes(lines, names)
    examples = []
    for line in lines:
        if by_folder:
            labels = [line.folder]
        elif not line.numbers or min(line.numbers) < 0:
            problems.append(f"{line.origin}: gives no class")
            continue
        elif names and (unnamed := set(line.numbers) - set(names)):
            problems.append(f"{line.origin}: the file of class names has no class {min(unnamed)}")
            continue
        else:
            labels = [names.get(number, str(number)) for number in line.numbers]
        examples += [Example(line.video, label, origin=line.origin) for label in labels]
    return examples


def _has_content(line: str) -> bool:
    return bool(line) and not line.startswith("#")


def _split(line: str) -> tuple[str, list[int]]:
    """Take the numbers off the end of a line, so that its path may hold spaces."""
    numbers: list[int] = []
    while len(numbers) < _MAX_NUMBERS:
        parts = line.rsplit(maxsplit=1)
        if len(parts) < 2 or not _CLASS_NUMBER.fullmatch(parts[1]):
            break
        line, numbers = parts[0], [int(parts[1]), *numbers]
    return line, numbers


def _root(path: Path, written: str) -> Path:
    roots = (path.parent / root for root in _ROOTS)
    return next((root for root in roots if exists(root / written.replace("\\", "/"))), path.parent)


def _lines(path: Path, problems: list[str]) -> list[_Line]:
    finders: dict[Path, VideoFinder] = {}
    lines = []
    for number, line in enumerate(read_lines(path), 1):
        if not _has_content(line):
            continue
        origin = f"{path}, line {number}"
        written, numbers = _split(line)
        root = _root(path, written)
        try:
            video = finders.setdefault(root, VideoFinder(root)).find(written, origin)
        except InputError as error:
            problems.append(str(error))
            continue
        if exists(video) and video.is_dir() and len(numbers) > 1:
            del numbers[0]  # A folder of frames comes with its frame count.
        lines.append(_Line(video, PureWindowsPath(written).parent.name, numbers, origin))
    return lines


def _class_names(folder: Path) -> dict[int, str]:
    """Read MMAction2's ``label_map*.txt``, counted from 0, or UCF101's ``classInd.txt``."""
    maps = sorted(folder.glob("label_map*.txt"))
    if len(maps) > 1:
        raise InputError(folder, f"both {maps[0].name} and {maps[1].name} name classes; keep one")
    if maps:
        return dict(enumerate(filter(None, read_lines(maps[0]))))
    if not (index := folder / "classInd.txt").is_file():
        return {}
    pairs = (re.fullmatch(r"(\d{1,9})\s+(.+)", line) for line in read_lines(index))
    return {int(pair[1]): pair[2] for pair in pairs if pair}


def _folders_are_classes(lines: list[_Line], names: dict[int, str]) -> bool:
    """Tell whether the folders name the classes: safer than numbers that start from 0 or 1."""
    pairs = {(line.folder, tuple(line.numbers)) for line in lines}
    folders, numbers = {pair[0] for pair in pairs}, {pair[1] for pair in pairs}
    one_to_one = len(pairs) == len(folders) == len(numbers) and all(
        len(number) == 1 and number[0] >= 0 for number in numbers
    )
    if "" in folders or not (one_to_one or numbers == {()}):
        return False
    if names:
        return folders <= set(names.values())
    return len(folders) > 1 or all(UCF101.fullmatch(line.video.stem) for line in lines)
