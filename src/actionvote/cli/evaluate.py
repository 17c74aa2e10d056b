"""``actionvote evaluate``."""

import logging
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from actionvote.cli.console import (
    Failures,
    outlasting_stdout,
    progress_bar,
    say,
    say_json,
    say_table,
    tell,
)
from actionvote.cli.options import ActorBoxes, Background, Data, Json, Method, Rules, Work
from actionvote.errors import UsageError
from actionvote.runtime.progress import OnError

if TYPE_CHECKING:
    from actionvote.evaluate.agreement import Agreement
    from actionvote.evaluate.event_results import EventEvaluation
    from actionvote.evaluate.results import Evaluation
    from actionvote.evaluate.tables import Table

Report = Annotated[
    Path | None,
    Option(metavar="OUT.html", readable=False, help="Also write one self-contained page."),
]

_LINE = 100


def evaluate(
    data: Data,
    *,
    folds: Annotated[
        int | None,
        Option(metavar="N", min=2, help="Folds; one for each of up to 12 groups, or else 5."),
    ] = None,
    json: Json = False,
    report: Report = None,
    events: Annotated[
        bool, Option("--events", help="Also score detection on the whole held-out recordings.")
    ] = False,
    rules: Rules,
    background: Background = False,
    actor_boxes: ActorBoxes = None,
    method: Method,
    work: Work,
) -> None:
    """Measure accuracy on clips and recordings that were not taught."""
    from actionvote.cli.outputs import OutputFile
    from actionvote.datasets.example import is_background
    from actionvote.datasets.read import read_examples
    from actionvote.evaluate.cross_validation import cross_validate
    from actionvote.evaluate.recordings import evaluate_recordings
    from actionvote.model.examples import as_examples
    from actionvote.recognizer.recognizer import ActionRecognizer

    recognizer = ActionRecognizer(**vars(method), **vars(work))
    if not events and (actor_boxes or rules != Rules()):
        raise UsageError("--actor-boxes, --actors and the --min options go with --events")
    page = OutputFile(report, "report", inputs=[*data, actor_boxes]) if report else None
    examples = as_examples(read_examples(*data), None, None, background=background)
    failures = Failures()
    clips = found = None
    with _each_said_once(failures) as on_error:
        if events:
            with progress_bar("Detecting") as progress:
                found = evaluate_recordings(
                    examples,
                    recognizer,
                    folds=folds,
                    actor_boxes=actor_boxes,
                    progress=progress,
                    on_error=on_error,
                    **vars(rules),
                )
        # One action has events to find, but nothing to be confused with.
        read = (example for example in examples if str(example.video) not in failures.sources)
        if not events or len({e.label for e in read if not is_background(e.label)}) > 1:
            with progress_bar("Evaluating") as progress:
                clips = cross_validate(
                    examples,
                    recognizer,
                    folds=folds,
                    details=bool(report),
                    progress=progress,
                    on_error=on_error,
                )
    with outlasting_stdout(bool(page)):
        if json:
            say_json(
                (clips.as_dict() if clips else {}) | ({"events": found.as_dict()} if found else {})
            )
        else:
            _say_results(clips, found)
        if page:
            with page.saving(lacks=failures.sources) as scratch:
                names = ", ".join(path.resolve().name for path in data)
                _write_report(clips, found, scratch, title=f"Evaluation of {names}")
            tell(f"Wrote {report}")
    failures.exit_if_any()


@contextmanager
def _each_said_once(failures: Failures) -> Iterator[OnError]:
    """Clips, events and every fold meet the same videos, and would each tell of their faults."""
    said: set[str] = set()

    def is_new(line: str) -> bool:
        known = line in said
        said.add(line)
        return not known

    # `plain_messages` made these handlers for this command alone.
    for handler in logging.getLogger("actionvote").handlers:
        handler.addFilter(lambda record: is_new(record.getMessage()))
    with warnings.catch_warnings():
        show = warnings.showwarning
        warnings.showwarning = lambda m, *place: show(m, *place) if is_new(str(m)) else None
        yield lambda error: failures(error) if is_new(str(error)) else None


def _say_results(clips: "Evaluation | None", events: "EventEvaluation | None") -> None:
    from actionvote.evaluate.tables import action_table, confusion_table, headlines

    if clips:
        say_figures(confusion_table(clips.tally, title="Confusion"))
        say_figures(action_table(clips))
        say(f"Folds: {clips.protocol}")
        say_headlines(headlines(clips))
    if clips and events:
        say()
    if events:
        say_agreement(events, events.table())
        say(f"Folds: {events.protocol}")
        say_headlines(events.headlines())


def say_agreement(agreement: "Agreement", events: "Table") -> None:
    """Print the figures of each action, starting with the table of its `events`."""
    from actionvote.evaluate.agreement_tables import frame_table, totals_table

    for table in events, frame_table(agreement), totals_table(agreement):
        say_figures(table)


def say_headlines(figures: list[tuple[str, str]]) -> None:
    """Print each figure after its meaning."""
    for figure, meaning in figures:
        say(f"{meaning[0].upper()}{meaning[1:]}: {figure}")


def _write_report(
    clips: "Evaluation | None", events: "EventEvaluation | None", path: Path, *, title: str
) -> None:
    from actionvote.evaluate.report.evaluation import write_report
    from actionvote.evaluate.report.recordings import write_event_report

    if events:
        write_event_report(events, path, clips=clips, title=title)
    elif clips:
        write_report(clips, path, title=title)


def say_figures(table: "Table") -> None:
    """Print a table with its title and note. A wide confusion matrix gets numbered columns."""
    header, rows = table.header, table.rows
    if table.shares and len("  ".join(header)) + max(map(len, header)) > _LINE:
        numbers = [str(number + 1) for number in range(len(rows))]
        header = ["", *numbers, *header[len(rows) + 1 :]]
        rows = [[f"{n:>2} {row[0]}", *row[1:]] for n, row in zip(numbers, rows, strict=True)]
    say(table.title)
    say_table([header, *rows])
    for note in table.note.splitlines():
        for line in textwrap.wrap(note, _LINE):
            say(line)
    say()
