"""The arguments and options that several commands share.

A command takes a whole group of options by naming a parameter of the group's type::

    def train(data: Data, *, method: Method, work: Work) -> None:
        recognizer = ActionRecognizer(**vars(method), **vars(work))
"""

import functools
import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from actionvote.errors import UsageError
from actionvote.features.settings import FeatureKind, Hog3dPreset
from actionvote.model.settings import ClassifierKind, Preset
from actionvote.results.rules import EventRules
from actionvote.search.kinds import IndexKind

# Paths are not checked here: a file that cannot be read is a failed input, not wrong usage.
Data = Annotated[
    list[Path],
    Argument(
        metavar="DATA",
        readable=False,
        help="Folders with one subfolder per action, tables of labels, or other tools' files.",
    ),
]
ModelFile = Annotated[
    Path, Argument(metavar="MODEL", readable=False, help="A model that train wrote.")
]
Videos = Annotated[
    list[str], Argument(metavar="VIDEO", help="Videos, feature files, or folders of videos.")
]
Json = Annotated[bool, Option("--json", help="Print JSON, one object to a line.")]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", metavar="N", min=1, help="Threads; all cores if left out.")
]
Region = Annotated[
    str | None,
    Option(metavar="X1,Y1,X2,Y2", help="Look only at this part of the picture, in its pixels."),
]
MinConfidence = Annotated[
    float | None,
    Option(
        metavar="P",
        help="Name only what is at least this likely, from 0 to 1. Under 0.5 it shows what the "
        "model would refuse.",
    ),
]
ActorBoxes = Annotated[
    Path | None,
    Option(
        metavar="CSV",
        readable=False,
        help="A table of the actor's box in frames of the taught videos, for tighter boxes.",
    ),
]
Background = Annotated[
    bool,
    Option(
        "--background",
        help="Teach the unlabelled time of the videos as background, which gives no event.",
    ),
]
Features = Annotated[
    FeatureKind | None, Option(help="Motion features, or a descriptor of Harris3D points.")
]
Size = Annotated[
    int | None,
    Option(
        metavar="PIXELS",
        help="Reduce frames to this short side: 120 for motion features, else 144.",
    ),
]
Hog3d = Annotated[Hog3dPreset | None, Option(help="The layout of hog3d features; kth if left out.")]


@dataclass(frozen=True, kw_only=True)
class Method:
    """How to learn: keyword arguments of `ActionRecognizer`."""

    preset: Annotated[
        Preset, Option(help="The method as a whole. The options below override its parts.")
    ] = "default"
    features: Features = None
    classifier: Annotated[ClassifierKind | None, Option(help="How points become a label.")] = None
    index: Annotated[IndexKind | None, Option(help="How neighbours are found.")] = None
    neighbors: Annotated[int | None, Option(metavar="K", help="Neighbours to a point.")] = None
    mirror: Annotated[
        bool | None,
        Option("--mirror/--no-mirror", help="Also teach each clip's mirror image."),
    ] = None
    reject: Annotated[
        bool | None,
        Option("--reject/--no-reject", help="Give no label where nothing taught fits."),
    ] = None
    size: Size = None
    hog3d: Hog3d = None
    seed: Annotated[int, Option(metavar="N", help="Seed for whatever is drawn at random.")] = 0


@dataclass(frozen=True, kw_only=True)
class Work:
    """Where video is read: keyword arguments of `ActionRecognizer` and `load`."""

    jobs: Jobs = None
    cache: Annotated[
        bool, Option("--cache/--no-cache", help="Keep features on disk, and use those kept.")
    ] = True
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Do the work on this Dask cluster.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What counts as an event: keyword arguments of `ActionRecognizer.detect`."""

    min_duration: Annotated[
        float, Option(metavar="SECONDS", help="Drop events that are shorter.")
    ] = EventRules.min_duration
    min_gap: Annotated[
        float, Option(metavar="SECONDS", help="Bridge shorter pauses within an action.")
    ] = EventRules.min_gap
    actors: Annotated[
        int | None,
        Option(
            metavar="N", help="How many actors there are. Default: one, unless more are evident."
        ),
    ] = None
    min_confidence: MinConfidence = None


def parse_region(
    text: str | None, option: str = "--region"
) -> tuple[float, float, float, float] | None:
    """Read the value of ``--region``, or of another box."""
    if text is None:
        return None
    try:
        x1, y1, x2, y2 = map(float, text.split(","))
    except ValueError:
        raise UsageError(f"expected {option} as X1,Y1,X2,Y2, got {text!r}") from None
    if not (0 <= x1 < x2 < math.inf and 0 <= y1 < y2 < math.inf):
        raise UsageError(f"expected {option} with 0 <= X1 < X2 and 0 <= Y1 < Y2, got {text!r}")
    return x1, y1, x2, y2


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each group that a command takes, as if they were its own."""
    groups: dict[str, type] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            parameters += inspect.signature(parameter.annotation).parameters.values()
        else:
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    @functools.wraps(command)
    def gather(**values: Any) -> None:
        for name, group in groups.items():
            fields = inspect.signature(group).parameters
            values[name] = group(**{field: values.pop(field) for field in fields})
        command(**values)

    gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gather
