"""``actionvote compare``."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from actionvote.cli.console import Failures, outlasting_stdout, say, say_json, tell
from actionvote.cli.evaluate import Report, say_agreement, say_headlines
from actionvote.cli.options import Json


def compare(
    true: Annotated[
        Path, Argument(metavar="TRUE", readable=False, help="The labels to measure against.")
    ],
    found: Annotated[
        Path,
        Argument(
            metavar="FOUND",
            readable=False,
            help="Another scorer's labels, or detect's CSV or JSON Lines.",
        ),
    ],
    *,
    videos: Annotated[
        Literal["all", "true", "both"],
        Option(help="Count the videos that either table names, that TRUE does, or that both do."),
    ] = "all",
    length: Annotated[
        float | None,
        Option(metavar="SECONDS", help="How long the videos last that cannot be opened."),
    ] = None,
    json: Json = False,
    report: Report = None,
) -> None:
    """Measure how well two tables of labels agree."""
    from actionvote.cli.outputs import OutputFile
    from actionvote.evaluate.agreement_tables import agreement_headlines, event_table
    from actionvote.evaluate.comparison import compare as comparison

    page = OutputFile(report, "report", inputs=[true, found]) if report else None
    failures = Failures()
    agreement = comparison.compare(true, found, videos=videos, length=length, on_error=failures)
    with outlasting_stdout(bool(page)):
        if json:
            say_json(agreement.as_dict())
        else:
            say_agreement(agreement, event_table(agreement))
            say(f"Videos: {len(agreement.durations):,}")
            say_headlines(agreement_headlines(agreement))
        if page:
            from actionvote.evaluate.report.agreement import write_agreement_report

            with page.saving(lacks=failures.sources) as scratch:
                write_agreement_report(agreement, scratch, title=f"{found} against {true}")
            tell(f"Wrote {report}")
    failures.exit_if_any()
