"""``actionvote predict``."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from actionvote.cli.console import Failures, progress_bar, say, say_json, tell
from actionvote.cli.options import Json, ModelFile, Region, Videos, Work, parse_region
from actionvote.errors import InputError
from actionvote.runtime.progress import passing_to

if TYPE_CHECKING:
    from actionvote.locate.results import Prediction


def predict(
    model: ModelFile,
    videos: Videos,
    *,
    as_json: Json = False,
    boxes: Annotated[
        bool, Option("--boxes", help="Say where the action is in each frame.")
    ] = False,
    render: Annotated[
        Path | None,
        Option(
            metavar="OUT",
            readable=False,
            help="Write the video with the answer drawn on it. For several videos, give a folder.",
        ),
    ] = None,
    resume: Annotated[
        Path | None,
        Option(
            metavar="ANSWERS",
            readable=False,
            help="Pass over the videos that this earlier output of --json answers.",
        ),
    ] = None,
    region: Region = None,
    work: Work,
) -> None:
    """Say which action each video shows."""
    from actionvote.cli.inputs import expand_folders
    from actionvote.export.records import prediction_record
    from actionvote.recognizer.recognizer import load

    crop = parse_region(region)
    recognizer = load(model, **vars(work))
    failures = Failures()
    videos = expand_folders(videos, failures)
    drawn = {}
    if render:
        from actionvote.cli.outputs import plan_drawing

        drawn = plan_drawing(render, model, videos)
    answered = _answered_in(resume) if resume else set()
    videos = [video for video in videos if video not in answered]
    locate = boxes or (bool(drawn) and recognizer.model.settings.has_votes)
    with progress_bar("Recognising") as progress:
        for answer in recognizer.recognize_each(
            videos, boxes=locate, region=crop, progress=progress, on_error=failures
        ):
            shown = answer if boxes else replace(answer, boxes=())
            if as_json:
                say_json(prediction_record(shown, boxes=boxes))
            else:
                _say_answer(shown)
            if drawn:
                _draw(answer, drawn[answer.video], work.jobs, failures)
    failures.exit_if_any()


def _answered_in(path: Path) -> set[str]:
    """List the videos in a file of JSON lines. The first run of a batch has no such file yet."""
    if not path.exists():
        return set()
    try:
        with path.open("rb") as lines:
            return {json.loads(line)["video"] for line in lines if line.strip()}
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(path, "has a line that is not a whole answer of predict --json") from error


def _say_answer(answer: "Prediction") -> None:
    if answer.label is not None:
        say(f"{answer.video}: {answer.label} ({answer.confidence:.0%})")
    elif answer.top is None:
        say(f"{answer.video}: no label (nothing moves)")
    else:
        say(f"{answer.video}: no label (nothing taught fits)")
    for at in answer.boxes:
        corners = ",".join(f"{corner:.0f}" for corner in at.box)
        say(f"  frame {at.frame} at {at.time:.2f} s: {corners}")


def _draw(answer: "Prediction", path: Path, jobs: int | None, failures: Failures) -> None:
    from actionvote.export.render import render

    with passing_to(failures):
        render(answer.video, [answer], path, jobs=jobs)
        tell(f"Wrote {path}")
