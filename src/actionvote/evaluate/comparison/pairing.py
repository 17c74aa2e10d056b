"""Which of two tables' videos are the same, however their paths are written.

Two files that are both here are the same if their bytes are. A file that is not here is known only
by its name, and by as many of its folders as it takes to tell it from others of that name.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache
from itertools import takewhile
from pathlib import Path, PureWindowsPath

from actionvote.datasets.paths import exists
from actionvote.errors import DataError
from actionvote.features.cache import fingerprint
from actionvote.video.names import has_video_suffix

Likeness = Callable[[Path, Path], tuple[int, bool]]


def pair_videos(true: Collection[Path], found: Collection[Path]) -> dict[Path, Path]:
    """Give those `found` videos that `true` has under another path, each with that path.

    Raises
    ------
    DataError
        If a video could as well be one as another.
    """
    both = set(true) & set(found)
    digest = cache(fingerprint)

    def is_copy(one: Path, other: Path) -> bool:
        try:
            return one.stat().st_size == other.stat().st_size and digest(one) == digest(other)
        except OSError:
            return False

    def likeness(one: Path, other: Path) -> tuple[int, bool]:
        if exists(one) and exists(other):
            return (1 + _shared_ending(one, other), True) if is_copy(one, other) else (0, False)
        return _shared_ending(one, other), one.suffix.casefold() == other.suffix.casefold()

    for_true = _likeliest([video for video in true if video not in both], found, likeness)
    for_found = _likeliest([video for video in found if video not in both], true, likeness)
    pairs = {
        video: best[0]
        for video, best in for_found.items()
        if len(best) == 1 and for_true.get(best[0]) == [video]
    }
    taken = {*both, *pairs, *pairs.values()}
    problems = [
        f"{video} could be {' or '.join(map(str, free))}; write its path alike in both tables"
        for video, best in (for_true | for_found).items()
        if len(free := [other for other in best if other not in taken]) > 1
    ]
    if problems:
        raise DataError(problems)
    return pairs


def _likeliest(
    videos: Iterable[Path], others: Iterable[Path], likeness: Likeness
) -> dict[Path, list[Path]]:
    """Give each video those of the others that are most like it, if any is."""
    by_clue = defaultdict(list)
    for other in others:
        for clue in _clues(other):
            by_clue[clue].append(other)
    likeliest = {}
    for video in videos:
        scores = {other: likeness(video, other) for c in _clues(video) for other in by_clue[c]}
        best = max(scores.values(), default=(0, False))
        likeliest[video] = [other for other, score in scores.items() if score == best and best[0]]
    return likeliest


def _clues(video: Path) -> list[object]:
    """What two videos must share to be worth a closer look: the name, or the size."""
    return [*_plain_parts(video)[-1:], *([video.stat().st_size] if exists(video) else [])]


def _shared_ending(one: Path, other: Path) -> int:
    pairs = zip(_plain_parts(one)[::-1], _plain_parts(other)[::-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _plain_parts(video: Path) -> tuple[str, ...]:
    """Split a path from any system, without its case, its encoding of accents and its suffix."""
    path = PureWindowsPath(unicodedata.normalize("NFC", str(video)).casefold())
    return (*path.parts[:-1], path.stem) if has_video_suffix(Path(path.name)) else path.parts
