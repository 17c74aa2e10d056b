"""A folder of clips, with one subfolder for each action."""

import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from actionvote.datasets.example import Example, composed
from actionvote.datasets.feature_files import entry_names, is_feature_file, is_foreign_archive
from actionvote.datasets.names import clip_name, name_part
from actionvote.errors import ActionVoteWarning, InputError
from actionvote.video.names import is_stray
from actionvote.video.source import find_videos


def find_clips(folder: Path) -> list[Example]:
    """List the videos and the entries of feature files under a folder, as yet unlabelled."""
    videos = find_videos(folder)
    clips = [Example(video, "") for video in videos]
    # Features saved beside their video would teach the same clip twice.
    covered = {video.with_suffix("") for video in videos} | set(videos)
    for path in sorted(files_under(folder)):
        if path.with_suffix("") in covered or not is_feature_file(path):
            continue
        if not is_foreign_archive(path):
            clips += feature_clips(path)
    return clips


def files_under(folder: Path) -> Iterator[Path]:
    """Yield the files in a folder and below it, but for hidden ones."""
    # Starting from each entry follows an action's folder that is a link, which `rglob` would not.
    for entry in folder.iterdir():
        for path in (entry, *entry.rglob("*")):
            hidden = any(is_stray(Path(part)) for part in path.relative_to(folder).parts)
            if not hidden and path.is_file():
                yield path


def feature_clips(path: Path) -> list[Example]:
    """List the videos of a feature file, as yet unlabelled."""
    try:
        names = entry_names(path)
    except InputError:
        names = []  # `check_examples` reports it, along with every other problem.
    if len(names) < 2:
        return [Example(path, "")]
    return [Example(path, "", entry=name) for name in names]


def _named_action(clip: Example) -> str:
    return name_part(clip_name(clip), "label")


def label_by_name(clips: list[Example], file: Path) -> list[Example]:
    """Label the entries of one feature file with the actions in their names."""
    labelled = [replace(clip, label=_named_action(clip)) for clip in clips]
    if not all(clip.label for clip in labelled):
        raise InputError(file, "holds features but no labels; put it in its action's subfolder")
    return labelled


def read_folder(folder: Path) -> list[Example]:
    """Label each clip with its subfolder or, if it lies in none, with the action in its name."""
    examples, loose = [], []
    used: set[str] = set()
    for clip in find_clips(folder):
        assert isinstance(clip.video, Path)
        parts = clip.video.relative_to(folder).parts
        used.update(parts[:1])
        if len(parts) > 1 or (parts and clip.video.is_dir() and not _named_action(clip)):
            label = composed(parts[0]).strip()
        else:
            label = _named_action(clip)
        if label:
            examples.append(replace(clip, label=label))
        else:
            loose.append(clip.video.name)
    subfolders = {path.name for path in folder.iterdir() if path.is_dir() and not is_stray(path)}
    left_out = {"clips in no action's folder": loose, "folders with no clips": subfolders - used}
    for what, names in left_out.items():
        if examples and names:
            some = textwrap.shorten(", ".join(sorted(names)), 300)
            warnings.warn(f"{folder}: left out {what}: {some}", ActionVoteWarning, stacklevel=2)
    return examples
