"""``actionvote predict``."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from actionvote.cli.console import Failures, outlasting_stdout, progress_bar, say, say_json
from actionvote.cli.options import (
    Json,
    MinConfidence,
    ModelFile,
    Region,
    Videos,
    Work,
    parse_region,
)
from actionvote.runtime.progress import passing_to

if TYPE_CHECKING:
    from actionvote.results.types import Prediction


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
            help="Print only the answers that this earlier output of --json lacks.",
        ),
    ] = None,
    min_confidence: MinConfidence = None,
    region: Region = None,
    work: Work,
) -> None:
    """Say which action each video shows."""
    from actionvote.cli.inputs import expand_folders, result_names
    from actionvote.export.records import prediction_record
    from actionvote.recognizer.recognizer import load

    failures = Failures()
    asked: dict[str, Any] = {"region": parse_region(region), "min_confidence": min_confidence}
    videos = expand_folders(videos, failures)
    batch = printed = None
    if resume:
        from actionvote.cli.resume import PrintedAnswers
        from actionvote.journal.batch import ResumableBatch
        from actionvote.journal.recipe import load_with_recipe
        from actionvote.journal.store import Journal

        options = {"predict": True, "boxes": boxes or bool(render), **asked}
        recognizer, recipe = load_with_recipe(model, options, **vars(work))
        printed = PrintedAnswers(resume)
        # Another model's answers are to be noticed before any is added to them.
        ordered = sorted(videos, key=lambda video: result_names(video)[0] not in printed)
        batch = ResumableBatch(Journal.of_user(), recipe, ordered)
    else:
        recognizer = load(model, **vars(work))
    drawn = {}
    if render:
        from actionvote.cli.drawings import plan_drawing, save_drawing

        drawn = plan_drawing(render, model, videos)
    locate = boxes or (bool(drawn) and recognizer.model.settings.has_votes)

    with outlasting_stdout(bool(drawn)), progress_bar("Recognising") as progress:

        def find(some: Sequence[str]) -> Generator["Prediction", None, None]:
            yield from recognizer.recognize_each(
                some, boxes=locate, progress=progress, on_error=failures, **asked
            )

        for answer in batch.results(find) if batch else find(videos):
            shown = answer if boxes else replace(answer, boxes=())
            if printed and answer.video in printed:
                printed.confirm(prediction_record(shown, boxes=boxes))
            elif as_json:
                say_json(prediction_record(shown, boxes=boxes))
            else:
                _say_answer(shown)
            if output := drawn.get(answer.video):
                origin = batch.origins.get(answer.video) if batch else None
                with passing_to(failures):
                    save_drawing(answer.video, [answer], output, origin=origin, jobs=work.jobs)
    failures.exit_if_any()


def _say_answer(answer: "Prediction") -> None:
    if answer.label is not None:
        say(f"{answer.video}: {answer.label} ({answer.confidence:.0%})")
    elif answer.top is None:
        say(f"{answer.video}: no label (nothing moves)")
    else:
        nearest = f"the nearest is {answer.top}, at {answer.confidence:.0%}"
        say(f"{answer.video}: no label (nothing taught fits; {nearest})")
    for at in answer.boxes:
        corners = ",".join(f"{corner:.0f}" for corner in at.box)
        say(f"  frame {at.frame} at {at.time:.2f} s: {corners}")
