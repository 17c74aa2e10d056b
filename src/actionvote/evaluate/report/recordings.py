"""The report of ``actionvote evaluate --events``."""

from dataclasses import replace

from actionvote.evaluate.event_results import EventEvaluation
from actionvote.evaluate.report.agreement import figure_sections, timeline_section
from actionvote.evaluate.report.evaluation import contribution_sections, evaluation_page, footer
from actionvote.evaluate.report.page import Page, Section
from actionvote.evaluate.report.pictures import Line, line_chart
from actionvote.evaluate.results import Evaluation
from actionvote.runtime.files import StrPath

MOST_RECORDINGS = 6


def write_event_report(
    events: EventEvaluation,
    path: StrPath,
    *,
    clips: Evaluation | None = None,
    title: str = "Evaluation",
) -> None:
    """Write one self-contained HTML page: the events, and then the `clips` if they are given."""
    page = Page(
        title,
        f"{len(events.truth):,} events in {len(events.durations):,} recordings; {events.protocol}.",
        events.headlines(),
        events.warnings,
        [
            *figure_sections(events, events.table()),
            _exactness(events),
            *contribution_sections(() if clips else events.contributions),
            timeline_section(events, most=MOST_RECORDINGS),
        ],
        footer(events.settings),
    )
    if clips is not None:
        more = evaluation_page(clips, title=title)
        page = replace(
            page,
            headlines=[*page.headlines, *more.headlines],
            notices=list(dict.fromkeys([*page.notices, *more.notices])),
            sections=[*page.sections, *more.sections],
        )
    page.write(path)


def _exactness(events: EventEvaluation) -> Section:
    curve = events.map_by_iou
    chart = line_chart(
        [Line("", list(curve), list(curve.values()))],
        x_label="Temporal IoU asked for",
        y_label="Mean average precision",
    )
    text = "The later the curve falls, the closer the found starts and ends are to the true ones."
    return Section("How exact are the times?", text, chart, narrow=True)
