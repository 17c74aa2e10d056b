"""The report of ``actionvote compare``, whose parts ``evaluate --events`` shows too."""

from collections.abc import Sequence
from importlib import metadata

from actionvote.evaluate.agreement import Agreement
from actionvote.evaluate.agreement_tables import (
    agreement_headlines,
    event_table,
    frame_confusion_table,
    frame_table,
    totals_table,
)
from actionvote.evaluate.report.page import Page, Section, Timeline
from actionvote.evaluate.report.pictures import totals_chart
from actionvote.evaluate.report.timelines import action_colors, compared_timeline
from actionvote.evaluate.tables import Table
from actionvote.evaluate.totals import FEWEST_VIDEOS
from actionvote.runtime.files import StrPath

MOST_TIMELINES = 30
MOST_EVENTS_DRAWN = 20_000
"""A page with more would take a browser long to open."""

_MOST_CLASSES = 24  # of a confusion matrix; overlapping actions can make thousands


def write_agreement_report(
    agreement: Agreement, path: StrPath, *, title: str = "Agreement"
) -> None:
    """Write one self-contained HTML page, which holds no picture from the videos."""
    scores, minutes = agreement.scores, sum(agreement.durations.values()) / 60
    Page(
        title,
        f"Videos: {len(agreement.durations):,}, of {minutes:,.1f} minutes in all. "
        f"Events: {scores.true:,} true and {scores.found:,} found.",
        agreement_headlines(agreement),
        agreement.warnings,
        [
            *figure_sections(agreement, event_table(agreement)),
            timeline_section(agreement, most=MOST_TIMELINES),
        ],
        f"actionvote {metadata.version('actionvote')}.",
    ).write(path)


def figure_sections(agreement: Agreement, events: Table) -> Sequence[Section]:
    """Lay out the figures of each action, starting with the table of its `events`."""
    frames, totals = frame_table(agreement), totals_table(agreement)
    sections = [
        Section(events.title, table=events, narrow=True),
        Section(frames.title, table=frames, narrow=True),
        Section(totals.title, table=totals),
    ]
    truths, founds = agreement.frames.margins
    if 1 < (classes := len({*truths, *founds})) <= _MOST_CLASSES:
        confusion = frame_confusion_table(agreement)
        sections.append(Section(confusion.title, table=confusion, narrow=classes <= 9))
    if len(agreement.durations) >= FEWEST_VIDEOS and agreement.labels:
        colors = action_colors(agreement.labels)
        chart = totals_chart([(colors[label], own) for label, own in agreement.totals.items()])
        text = "A dot is one action in one video. On the dashed line the two sides agree."
        sections.append(Section("Total in each video", text, chart, legend=colors, narrow=True))
    return sections


def timeline_section(agreement: Agreement, *, most: int) -> Section:
    """Draw the videos that have most wrong frames."""
    colors = action_colors(agreement.labels)
    videos = sorted(agreement.videos.values(), key=lambda alone: -alone.frames.wrong)
    timelines, room = list[Timeline](), MOST_EVENTS_DRAWN
    for alone in videos:
        if len(timelines) < most and (events := len(alone.truth) + len(alone.found)) <= room:
            timelines.append(compared_timeline(alone, colors))
            room -= events
    missed, extra = agreement.mistakes
    text = (
        f"{len(missed):,} missed and {len(extra):,} extra events. The videos that differ longest "
        "come first. Point at a bar for its times."
    )
    if len(timelines) < len(videos):
        text += f" These are {len(timelines)} of {len(videos):,}; the JSON output has them all."
    return Section("Where they disagree", text, timelines=timelines)
