"""``actionvote detect``."""

import signal
import sys
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from actionvote.cli.clips import Clips
from actionvote.cli.console import Failures, progress_bar, tell
from actionvote.cli.options import Json, ModelFile, Region, Rules, Work, parse_region
from actionvote.errors import UsageError

if TYPE_CHECKING:
    from actionvote.datasets.zones import ZonePlan
    from actionvote.export.recorder import ClipRecorder
    from actionvote.journal.batch import ResumableBatch
    from actionvote.recognizer.recognizer import ActionRecognizer
    from actionvote.results.types import Event, Finished

Sources = Annotated[
    list[str],
    Argument(
        metavar="SOURCE",
        help="Videos, feature files or folders; or a camera's number, a stream's address, "
        "or - for standard input.",
    ),
]


def _file(*names: str, help: str, metavar: str = "FILE") -> Any:
    return Option(*names, metavar=metavar, readable=False, help=help)


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """What to make of the events."""

    as_json: Json = False
    updates: Annotated[
        bool,
        Option("--updates", help="Also print each event as it starts. A file is read as if live."),
    ] = False
    boxes: Annotated[bool, Option("--boxes", help="Give the actor's box in each frame.")] = False
    output: Annotated[
        Path | None, _file("--output", "-o", help="Save the events. The suffix picks the format.")
    ] = None
    format: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="csv, jsonl, vtt, activitynet, mot, boris or frames. Without -o, it is printed.",
        ),
    ] = None
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add each action's probability to --format frames.")
    ] = False
    render: Annotated[
        Path | None,
        _file(
            metavar="OUT",
            help="Write the video with the events drawn on it. For several videos, give a folder.",
        ),
    ] = None
    summary: Annotated[
        Path | None,
        _file(help="Save each video's count, time, share and latency of each action, as CSV."),
    ] = None
    bin: Annotated[
        float | None, Option(metavar="SECONDS", help="Split the summary into bins of this length.")
    ] = None
    window: Annotated[
        str | None,
        Option(
            metavar="START,END",
            help="Limit the summary to these seconds of each video. Either may be left out.",
        ),
    ] = None
    timeline: Annotated[
        Path | None, _file(help="Draw the events along time, as PNG, SVG or PDF.")
    ] = None


def detect(
    model: ModelFile,
    sources: Sources,
    *,
    outputs: Outputs,
    clips: Clips,
    rules: Rules,
    still: Annotated[
        bool, Option("--still", help="Also give the times when an actor rests in view.")
    ] = False,
    region: Region = None,
    zone: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=X1,Y1,X2,Y2",
            help="Analyse this part of the picture on its own. Repeat it for each arena.",
        ),
    ] = None,
    zones: Annotated[
        Path | None, _file(metavar="TABLE", help="Each video's zones: video,zone,x1,y1,x2,y2.")
    ] = None,
    work: Work,
) -> None:
    """Say who does what and when, in long recordings or live.

    Events are printed as they end. A batch that is run again reads only what it has not finished.
    Ctrl-C ends a live source cleanly: its last events are given, and all files are written.
    """
    from actionvote.cli.event_outputs import EventOutputs
    from actionvote.cli.inputs import expand_folders
    from actionvote.datasets.example import STILL
    from actionvote.journal.batch import ResumableBatch
    from actionvote.journal.recipe import load_with_recipe
    from actionvote.journal.store import Journal
    from actionvote.recognizer.recognizer import load
    from actionvote.video.addresses import is_live, scheme

    if scheme(str(model)):
        raise UsageError("expected the model first, got a stream's address")
    options = {**vars(rules), "still": still, "region": parse_region(region)}
    plan, failures = _plan_zones(zone, zones, region), Failures()
    sources = list(dict.fromkeys(expand_folders(sources, failures)))
    videos = [source for source in sources if not is_live(source)]
    live = [source for source in sources if is_live(source)]
    delivery = EventOutputs(
        model,
        videos,
        live,
        zones=plan,
        min_confidence=rules.min_confidence,
        jobs=work.jobs,
        has_clips=clips.clips is not None,
        failures=failures,
        **vars(outputs),
    )
    options |= {
        "boxes": delivery.needs_boxes,
        "zones": plan,
        "probabilities": outputs.probabilities,
        "updates": outputs.updates,
    }
    if work.cache and len(videos) > 1 and not outputs.updates:
        asked = options | {"zones": plan and plan.by_video}
        recognizer, recipe = load_with_recipe(model, asked, **vars(work))
        batch = ResumableBatch(Journal.of_user(), recipe, videos)
    else:
        recognizer, batch = load(model, **vars(work)), None
    recognizer.detector(**options)  # Refuses wrong usage before anything is printed.
    actions = [*recognizer.classes_, *([STILL] if still else [])]
    recording = clips.recording(jobs=work.jobs, failures=failures, zones=plan)
    with ExitStack() as until_written, recording as recorder:
        found = _find(recognizer, videos, live, options, batch, recorder, failures, until_written)
        with closing(found):
            delivery.deliver(found, actions, batch.origins if batch else {})
    failures.exit_if_any()


def _plan_zones(
    texts: list[str] | None, table: Path | None, region: str | None
) -> "ZonePlan | None":
    from actionvote.datasets.zones import add_zone, plan_zones

    given = {"--region": region, "--zone": texts, "--zones": table}
    if len(names := [name for name, value in given.items() if value]) > 1:
        raise UsageError(f"{names[0]} and {names[1]} both say where to look; keep one")
    if not texts:
        return plan_zones(table) if table else None
    zones: dict[str, Any] = {}
    for text in texts:
        name, equals, corners = text.rpartition("=")
        if not equals:
            raise UsageError(f"expected --zone as NAME=X1,Y1,X2,Y2, got {text!r}")
        add_zone(zones, name, corners.split(","))
    return plan_zones(zones)


def _find(
    recognizer: "ActionRecognizer",
    videos: Sequence[str],
    live: Sequence[str],
    options: dict[str, Any],
    batch: "ResumableBatch | None",
    recorder: "ClipRecorder | None",
    failures: Failures,
    until_written: ExitStack,
) -> Generator["Event | Finished", None, None]:
    """Read the videos, or replay those that were finished before, then watch what is live."""
    from actionvote.results.types import Event

    if batch and batch.done:
        tell(f"resuming: {len(batch.done)} of {len(videos)} videos were done before")
    if videos:
        with progress_bar("Detecting") as progress:

            def find(some: Sequence[str]) -> Generator["Event | Finished", None, None]:
                return recognizer.follow(some, progress=progress, on_error=failures, **options)

            with closing(batch.results(find) if batch else find(videos)) as items:
                for item in items:
                    yield item
                    if recorder and isinstance(item, Event):
                        recorder.note(item)
    if live:
        stop = until_written.enter_context(_stopping_on_signals())
        if sys.stderr.isatty():
            tell("Watching; Ctrl-C ends it")
        yield from recognizer.follow(
            live, stop=stop, recorder=recorder, on_error=failures, **options
        )


@contextmanager
def _stopping_on_signals() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C or request to terminate into a flag. A second has its usual effect."""
    stop = threading.Event()
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def ask_to_stop(*_: object) -> None:
        stop.set()
        restore()

    for number in usual:
        signal.signal(number, ask_to_stop)
    try:
        yield stop
    finally:
        restore()
