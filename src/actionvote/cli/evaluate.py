"""``actionvote evaluate``."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from actionvote.cli.console import Failures, progress_bar, say, say_json, say_table, tell
from actionvote.cli.options import Data, Json, Method, Work

if TYPE_CHECKING:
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
    method: Method,
    work: Work,
) -> None:
    """Measure accuracy on clips that were not taught, keeping each group on one side."""
    from actionvote.cli.outputs import check_output
    from actionvote.evaluate.cross_validation import cross_validate
    from actionvote.evaluate.tables import action_table, confusion_table, headlines
    from actionvote.recognizer.recognizer import ActionRecognizer

    recognizer = ActionRecognizer(**vars(method), **vars(work))
    if report:
        check_output(report, inputs=[data])
    failures = Failures()
    with progress_bar("Evaluating") as progress:
        evaluation = cross_validate(
            data,
            recognizer,
            folds=folds,
            details=bool(report),
            progress=progress,
            on_error=failures,
        )
    if json:
        say_json(evaluation.as_dict())
    else:
        say_figures(confusion_table(evaluation.tally, title="Confusion"))
        say_figures(action_table(evaluation))
        say(f"Folds: {evaluation.protocol}")
        for figure, meaning in headlines(evaluation):
            say(f"{meaning.capitalize()}: {figure}")
    if report:
        from actionvote.evaluate.report.evaluation import write_report

        write_report(evaluation, report, title=f"Evaluation of {data.resolve().name}")
        tell(f"Wrote {report}")
    failures.exit_if_any()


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
