"""The report of ``actionvote evaluate --events``."""

import io
from collections import Counter
from dataclasses import replace

from actionvote.evaluate.event_results import EventEvaluation
from actionvote.evaluate.report.evaluation import evaluation_page, footer, notices
from actionvote.evaluate.report.page import Image, Page, Section
from actionvote.evaluate.report.pictures import Line, line_chart
from actionvote.evaluate.results import Evaluation
from actionvote.export.timeline import draw_timeline, save_timeline
from actionvote.results.types import Event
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
    table = events.table()
    page = Page(
        title,
        f"{len(events.truth):,} events in {len(events.durations):,} recordings; {events.protocol}.",
        events.headlines(),
        notices(events.warnings),
        [Section(table.title, table=table, narrow=True), _exactness(events), _mistakes(events)],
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


def _mistakes(events: EventEvaluation) -> Section:
    title = "Missed and extra events"
    missed, extra = events.mistakes
    counts = Counter(event.video for event in missed) + Counter(event.video for event in extra)
    if not counts:
        return Section(title, "None: every true event was found, and nothing else.")
    worst = [video for video, _ in counts.most_common(MOST_RECORDINGS)]
    text = (
        f"{len(missed):,} missed and {len(extra):,} extra, in {len(counts):,} of the recordings. "
        "These have the most; the JSON output lists them all."
    )
    return Section(title, text, picture=_compare(events, worst))


def _compare(events: EventEvaluation, videos: list[str]) -> Image:
    """Draw each action's true events above its found ones."""
    nowhere = (0.0, 0.0, 0.0, 0.0)
    bars = [
        Event(event.video, f"{event.label} ({side})", event.start, event.end, 1, 0, nowhere)
        for side, own in (("as labelled", events.truth), ("found", events.found))
        for event in own
        if event.video in videos
    ]
    picture = io.BytesIO()
    durations = {video: events.durations[video] for video in videos}
    save_timeline(draw_timeline(bars, durations=durations), picture)
    return Image(picture.getvalue(), "image/png", "True and found events along time")
