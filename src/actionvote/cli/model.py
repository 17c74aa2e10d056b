"""``actionvote add``, ``remove`` and ``info``: looking after a model."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from actionvote.cli.console import Failures, counted, progress_bar, say, say_json, say_table
from actionvote.cli.options import (
    ActorBoxes,
    Background,
    Data,
    Json,
    ModelFile,
    Region,
    Work,
    parse_region,
)
from actionvote.cli.train import summary
from actionvote.cli.trial import say_contributions, say_trial

if TYPE_CHECKING:
    from actionvote.model.review import ModelInfo


def add(
    model: ModelFile,
    data: Data,
    *,
    background: Background = False,
    actor_boxes: ActorBoxes = None,
    region: Region = None,
    work: Work,
) -> None:
    """Teach a model more clips or new actions.

    The earlier videos are not needed. Clips that are already taught are passed over.
    """
    from actionvote.datasets.read import read_examples
    from actionvote.recognizer.recognizer import editing

    crop, failures = parse_region(region), Failures()
    with editing(model, **vars(work)) as recognizer, progress_bar("Adding") as progress:
        before = len(recognizer.model.clips)
        recognizer.add(
            read_examples(*data),
            background=background,
            actor_boxes=actor_boxes,
            region=crop,
            progress=progress,
            on_error=failures,
        )
    added = counted(len(recognizer.model.clips) - before, "clip")
    say(f"Added {added} to {model}: {summary(recognizer.model)}.")
    say_trial(recognizer.model)
    failures.exit_if_any()


def remove(
    model: ModelFile,
    names: Annotated[
        list[str] | None,
        Argument(metavar="NAME", help="Taught actions or videos. The videos need not exist."),
    ] = None,
    *,
    action: Annotated[str | None, Option(metavar="LABEL", help="Only this action's clips.")] = None,
    at: Annotated[
        float | None, Option(metavar="SECONDS", help="Only the ranges that hold this time.")
    ] = None,
) -> None:
    """Make a model forget clips or actions."""
    from actionvote.recognizer.recognizer import editing

    with editing(model) as recognizer:
        removed = recognizer.remove(*names or (), action=action, at=at)
    for clip in sorted(removed, key=str):
        say(f"{clip}: {clip.label}")
    say(f"Removed {counted(len(removed), 'clip')} from {model}: {summary(recognizer.model)}.")


def info(
    model: ModelFile,
    *,
    clips: Annotated[bool, Option("--clips", help="List every taught clip.")] = False,
    as_json: Json = False,
) -> None:
    """Show what a model was taught, and what looks wrong."""
    from actionvote.recognizer.recognizer import load

    recognizer = load(model)
    found = recognizer.info()
    if as_json:
        say_json({"model": str(model), **asdict(found)})
        return
    settings = found.settings
    say(f"{model}: {summary(recognizer.model)}")
    say(f"{settings.features.kind} features ({found.extractor}), {settings.classifier} classifier")
    if found.region:
        say("Looks at the region " + ",".join(f"{corner:g}" for corner in found.region))
    say()
    counts = [(name, each.clips, f"{each.points:,}") for name, each in found.actions.items()]
    say_table([("action", "clips", "points"), *counts])
    say_trial(recognizer.model)
    say_contributions(recognizer.model)
    if clips:
        say()
        rows = [(clip, clip.label, f"{clip.points:,}") for clip in found.clips]
        say_table([("clip", "action", "points"), *rows])
    _say_doubts(found)


def _say_doubts(found: "ModelInfo") -> None:
    if found.mislabelled:
        say()
        say("Perhaps mislabelled:")
    for suspect in found.mislabelled:
        clip = suspect.clip
        say(f"  {clip} is taught as {clip.label}, but looks like {suspect.looks_like}")
    if found.duplicates:
        say()
        say("Duplicated:")
    for copies in found.duplicates:
        say("  " + " = ".join(f"{clip} [{clip.label}]" for clip in copies))
