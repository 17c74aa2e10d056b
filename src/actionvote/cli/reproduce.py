"""``actionvote reproduce``."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from actionvote.cli.console import outlasting_stdout, progress_bar, say, say_json, tell
from actionvote.cli.evaluate import Report, say_figures
from actionvote.cli.options import Json, Work


def reproduce(
    dataset: Annotated[
        Literal["kth", "weizmann"],
        Argument(metavar="kth|weizmann", help="Which of the paper's sets."),
    ],
    folder: Annotated[
        Path,
        Argument(metavar="DIR", readable=False, help="Its videos or feature files, in any layout."),
    ],
    *,
    baselines: Annotated[
        bool, Option(help="Also run the bag-of-words classifiers, which take long to teach.")
    ] = True,
    seed: Annotated[int, Option(metavar="N", help="Seed for the forest and k-means.")] = 0,
    json: Json = False,
    report: Report = None,
    work: Work,
) -> None:
    """Repeat the paper's experiments, beside its published figures."""
    from actionvote.cli.outputs import OutputFile
    from actionvote.evaluate.paper import protocols
    from actionvote.evaluate.paper.tables import all_tables

    page = OutputFile(report, "report", inputs=[folder]) if report else None
    with progress_bar("Reproducing") as progress:
        run = protocols.reproduce(
            dataset, folder, baselines=baselines, seed=seed, progress=progress, **vars(work)
        )
    with outlasting_stdout(bool(page)):
        if json:
            say_json(run.as_dict())
        else:
            say(f"{run.dataset.name}: {len(run.dataset.examples):,} clips; {run.main.protocol}.")
            for note in run.notes:
                say(note)
            say()
            for table in all_tables(run):
                say_figures(table)
        if page:
            from actionvote.evaluate.report.reproduction import write_report

            with page.saving() as scratch:
                write_report(run, scratch)
            tell(f"Wrote {report}")
