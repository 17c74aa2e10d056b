"""``actionvote train``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from actionvote.cli.console import Failures, counted, progress_bar, say
from actionvote.cli.options import ActorBoxes, Background, Data, Method, Region, Work, parse_region
from actionvote.cli.trial import say_about_appearance, say_trial

if TYPE_CHECKING:
    from actionvote.model.model import Model


def train(
    data: Data,
    *,
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", readable=False, help="The file to write.")
    ],
    method: Method,
    background: Background = False,
    actor_boxes: ActorBoxes = None,
    region: Region = None,
    work: Work,
) -> None:
    """Teach a model from labelled clips.

    A video that cannot be read is named and left out. The model is then written only if it would
    not replace an earlier one, and the exit status is 1.
    """
    from actionvote.cli.outputs import OutputFile, keep_if_incomplete
    from actionvote.datasets.read import read_examples
    from actionvote.recognizer.recognizer import ActionRecognizer

    recognizer = ActionRecognizer(**vars(method), **vars(work))
    settings = recognizer.settings
    if actor_boxes:
        settings.require_votes("--actor-boxes")
    crop = parse_region(region)
    examples = read_examples(*data)
    OutputFile(output, "model", inputs=[*data, actor_boxes, *(e.video for e in examples)])
    failures = Failures()
    with progress_bar("Teaching") as progress:
        recognizer.fit(
            examples,
            background=background,
            actor_boxes=actor_boxes,
            region=crop,
            progress=progress,
            on_error=failures,
        )
    keep_if_incomplete(output, failures)
    recognizer.save(output)
    say(f"Wrote {output}: {summary(recognizer.model)}.")
    say_trial(recognizer.model)
    say_about_appearance(recognizer.model)
    failures.exit_if_any()


def summary(model: "Model") -> str:
    """Count what a model holds."""
    actions = counted(len(model.classifier.classes_), "action")
    return f"{actions}, {counted(len(model.clips), 'clip')}, {counted(len(model.points), 'point')}"
