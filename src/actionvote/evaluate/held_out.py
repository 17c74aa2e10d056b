"""The clips of an evaluation, and folds in which no model meets footage that it was taught."""

import warnings
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path

from actionvote.datasets.example import Example, is_background
from actionvote.errors import ActionVoteWarning
from actionvote.evaluate.folds import Folds, make_folds
from actionvote.evaluate.wording import some
from actionvote.features.cache import fingerprint
from actionvote.features.settings import family_of
from actionvote.model.bags import Bag
from actionvote.model.clips import Clip, describe_range
from actionvote.model.duplicates import duplicate_numbers
from actionvote.model.model import check_same_features
from actionvote.recognizer.recognizer import ActionRecognizer
from actionvote.runtime.progress import OnError, Progress


def extract_and_plan(
    examples: Sequence[Example],
    recognizer: ActionRecognizer,
    *,
    folds: int | None,
    whole_videos: bool,
    progress: Progress,
    on_error: OnError | None,
) -> tuple[list[Clip], Folds]:
    """Extract the examples, plan their folds, and warn of all that qualifies the figures."""
    clips = recognizer.extract_clips(examples, progress=progress, on_error=on_error)
    read = [clip.example for clip in clips]
    for clip in clips:
        first = clips[0]
        check_same_features(clip.name, (clip.kind, clip.extractor), (first.kind, first.extractor))
    copies = _copied_files(read) + _copied_clips(clips)
    plan = make_folds(
        read, folds=folds, seed=recognizer.seed, copies=copies, whole_videos=whole_videos
    )
    doubts = [*_describe_copies(clips, copies), *plan.warnings]
    for doubt in doubts:
        warnings.warn(doubt, ActionVoteWarning, stacklevel=3)
    # `on_error` has told of these, but whoever reads the figures later must know too.
    if unread := _names(examples) - _names(read):
        doubts.append(f"the figures leave out what could not be read: {some(sorted(unread))}")
    return clips, replace(plan, warnings=tuple(doubts))


def _copied_files(examples: Sequence[Example]) -> list[list[int]]:
    """Gather the clips of files that hold the same bytes, whichever ranges they are."""
    by_size: dict[Hashable, dict[Path, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, example in enumerate(examples):
        if isinstance(video := example.video, Path):
            size = video.stat().st_size if video.is_file() else None
            by_size[size, example.entry][video.resolve()].append(number)
    by_content: dict[Hashable, list[list[int]]] = defaultdict(list)
    for key, files in by_size.items():
        for file, numbers in files.items() if len(files) > 1 else ():
            by_content[key, fingerprint(file)].append(numbers)
    return [[n for own in files for n in own] for files in by_content.values() if len(files) > 1]


def _copied_clips(clips: Sequence[Clip]) -> list[list[int]]:
    # In idle time all that moves may be the camera's clock, which makes any two look like copies.
    acted = [n for n, clip in enumerate(clips) if not is_background(clip.example.label)]
    dense = any(family_of(clip.kind).dense for clip in clips)
    sets = duplicate_numbers([Bag.of(clips[number], {}) for number in acted], dense=dense)
    return [[acted[place] for place in places] for places in sets]


def _describe_copies(clips: Sequence[Clip], copies: Sequence[Sequence[int]]) -> list[str]:
    sets = []
    for numbers in copies:
        own = [clips[number] for number in numbers]
        names = list(dict.fromkeys(clip.name for clip in own))
        if len(names) == 1:
            names = [describe_range(c.name, c.example.start, c.example.end) for c in own]
        sets.append(" = ".join(names))
    return [f"copies stay in one fold: {some(list(dict.fromkeys(sets)))}"] if sets else []


def _names(examples: Sequence[Example]) -> set[str]:
    return {str(example.video) for example in examples if isinstance(example.video, Path)}
