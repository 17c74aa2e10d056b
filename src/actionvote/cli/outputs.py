"""Where a command may write: never over an input, nor over something that it did not make."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from actionvote.cli.console import Failures
from actionvote.datasets.boris import AGGREGATED, TABULAR
from actionvote.datasets.columns import find_table
from actionvote.datasets.feature_files import is_feature_file
from actionvote.datasets.table import LABELS
from actionvote.errors import InputError, OutputError, UsageError
from actionvote.recognizer.model_file import FORMAT
from actionvote.runtime.archive import Archive
from actionvote.video.container import open_file
from actionvote.video.names import has_video_suffix, numbered_images
from actionvote.video.writer import SIGNATURE, check_video_path

Content = Literal["model", "feature file", "drawn video", "video", "table", "label table"]

_TABLE_SUFFIXES = (".boris", ".csv", ".ods", ".tsv", ".xls", ".xlsx")


def check_output(path: Path, *, inputs: Iterable[object], kind: Content | None = None) -> None:
    """Refuse, before any long work, an output that would do harm or cannot be written.

    Parameters
    ----------
    inputs
        All that the command reads. Whatever is not a path is passed over.
    kind
        What will be written. It may take the place of its like, but of no other `Content`.
    """
    if not os.path.exists(path):  # noqa: PTH110 (it takes any text, and never raises)
        folder = next(filter(os.path.exists, Path(os.path.realpath(path)).parents))
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise OutputError(path, f"cannot be written: {folder} is not a writable folder")
        return
    for source in {source for source in inputs if isinstance(source, str | Path)}:
        with suppress(OSError):
            # A folder among the inputs is a video made of its images.
            if path.samefile(source) or (_is_image(path) and path.parent.samefile(source)):
                raise UsageError(
                    f"{path} is an input, and would be overwritten; choose another name"
                )
    if not path.is_file():
        raise UsageError(f"{path} is a folder or a device; give the name of a file to write")
    if path.stat().st_size and (content := _content_of(path)) not in (None, kind):
        raise UsageError(f"{path} is a {content}, and is not overwritten; choose another name")


def keep_if_incomplete(path: Path, failures: Failures) -> None:
    """Refuse to replace an earlier output with one that lacks some of its inputs."""
    if failures.count and path.exists():
        advice = "mend or take out what failed, or write to a new name to go without it"
        raise OutputError(path, f"is left as it was: {advice}")


def plan_drawing(output: Path, model: Path, videos: Sequence[str]) -> dict[str, Path]:
    """Give each video the file that ``--render`` will write for it, or refuse."""
    if stored := next(filter(is_feature_file, videos), None):
        raise UsageError(f"--render needs videos, and {stored} holds only features")
    paths = render_paths(output, videos)
    for path in paths:
        check_output(path, inputs=[model, *videos], kind="drawn video")
        check_video_path(path)
    return dict(zip(videos, paths, strict=True))


def render_paths(output: Path, videos: Sequence[str]) -> list[Path]:
    """Name the drawn copy of each video.

    One video goes to `output` itself. Several go to ``OUTPUT-NAME.mp4`` beside it, or, if it is a
    folder or has no suffix, to ``NAME.mp4`` inside it. Equal names are numbered.
    """
    inside = output.is_dir() or not output.suffix
    if len(videos) == 1 and not inside:
        return [output]
    paths: dict[str, Path] = {}
    for video in videos:
        name, number = Path(video).stem, 1
        while name.casefold() in paths:
            number += 1
            name = f"{Path(video).stem}-{number}"
        beside = f"{output.stem}-{name}{output.suffix}"
        paths[name.casefold()] = output / f"{name}.mp4" if inside else output.with_name(beside)
    return list(paths.values())


def _is_image(path: Path) -> bool:
    return path in numbered_images(path.parent)


def _content_of(path: Path) -> Content | None:
    with suppress(InputError):
        if Archive(path, kind="model").manifest.get("format") == FORMAT:
            return "model"
    if path.suffix.lower() in _TABLE_SUFFIXES:
        return "label table" if _holds_labels(path) else "table"
    if is_feature_file(path):
        return "feature file"
    if has_video_suffix(path):
        with suppress(InputError), open_file(path, str(path)) as container:
            return "drawn video" if SIGNATURE in container.metadata.values() else "video"
    return None


def _holds_labels(path: Path) -> bool:
    """Tell a user's labels from the tables of events and totals, which detect can make again."""
    with suppress(InputError):
        table = find_table(path, [AGGREGATED, TABULAR, LABELS])
        return table is not None and {"track", "count"}.isdisjoint(table.names)
    return False
