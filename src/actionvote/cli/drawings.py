"""The videos that ``--render`` writes."""

from collections.abc import Sequence
from pathlib import Path

from actionvote.cli.console import tell
from actionvote.cli.outputs import OutputFile
from actionvote.datasets.feature_files import is_feature_file
from actionvote.errors import UsageError
from actionvote.results.types import Event, Prediction
from actionvote.video.writer import check_video_path


def plan_drawing(output: Path, model: Path, videos: Sequence[str]) -> dict[str, OutputFile]:
    """Give each video the file that ``--render`` will write for it, or refuse."""
    if stored := next(filter(is_feature_file, videos), None):
        raise UsageError(f"--render needs videos, and {stored} holds only features")
    plan = {}
    for video, path in zip(videos, render_paths(output, videos), strict=True):
        plan[video] = OutputFile(path, "drawn video", inputs=[model, *videos])
        check_video_path(path)
    return plan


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


def save_drawing(
    video: str,
    results: Sequence[Event | Prediction],
    output: OutputFile,
    *,
    origin: str | None,
    jobs: int | None,
) -> None:
    """Draw a video, unless an earlier run has drawn the work whose key is `origin`."""
    from actionvote.export.render import render

    if not output.shows(origin):
        with output.saving(origin=origin) as scratch:
            render(video, results, scratch, jobs=jobs)
        tell(f"Wrote {output.path}")
