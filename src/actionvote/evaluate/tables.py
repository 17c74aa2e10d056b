"""Figures laid out once, for the terminal and for the reports."""

from collections.abc import Sequence
from dataclasses import dataclass

from actionvote.evaluate.results import Evaluation
from actionvote.evaluate.tally import Tally
from actionvote.evaluate.wording import percent
from actionvote.model.settings import Settings


@dataclass(frozen=True)
class Table:
    """Rows of plain text. The first cell of a row is its name."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    """One sentence or more to a line."""
    shares: Sequence[Sequence[float]] = ()
    """Only in a confusion matrix: each cell's part of its row, from 0 to 1."""


def confusion_table(tally: Tally, *, title: str, in_percent: bool = False) -> Table:
    """Lay out a confusion matrix, with a last column for refused clips if there are any."""
    header = ["", *tally.labels, *["refused"] * bool(tally.unanswered.any())]
    counts = [
        [*row, rest][: len(header) - 1]
        for row, rest in zip(tally.confusion.tolist(), tally.unanswered.tolist(), strict=True)
    ]
    shares = [[count / max(sum(row), 1) for count in row] for row in counts]
    cells = [[f"{100 * s:.1f}" for s in row] for row in shares] if in_percent else counts
    rows = [[label, *map(str, row)] for label, row in zip(tally.labels, cells, strict=True)]
    unit = "percent of its clips" if in_percent else "clips"
    note = f"Each row is a true action and each column an answer, in {unit}."
    return Table(title, header, rows, note, shares)


def action_table(evaluation: Evaluation) -> Table:
    """Lay out the figures of each action."""
    rows = [
        [label, str(own.clips), percent(own.recall), percent(own.precision), str(own.refused)]
        for label, own in evaluation.actions.items()
        if own.clips
    ]
    note = "A refused clip would get no label from predict, and counts as wrong."
    return Table("Actions", ["Action", "Clips", "Recall", "Precision", "Refused"], rows, note)


def headlines(evaluation: Evaluation) -> list[tuple[str, str]]:
    """List the few figures that sum an evaluation up, each with its meaning."""
    tally = evaluation.tally
    figures = [
        (percent(tally.mean_class_accuracy), "mean class accuracy"),
        (f"{tally.right:,} of {tally.total:,}", "clips right"),
    ]
    if evaluation.refused:
        lenient = percent(evaluation.top_score_tally.mean_class_accuracy)
        figures += [
            (f"{evaluation.refused:,}", "refused, and so wrong"),
            (lenient, "if the refused took their top score"),
        ]
    refused, clips = evaluation.background
    if clips:
        figures.append((f"{refused:,} of {clips:,}", "background clips refused"))
    return figures


def describe_method(settings: Settings) -> str:
    """Name a method's main parts."""
    parts = [
        f"{settings.preset} preset",
        f"{settings.features.kind} features",
        f"{settings.classifier} classifier",
    ]
    if settings.has_votes:
        parts.append(f"{settings.index} index")
    if settings.neighbors is not None:
        parts.append(f"K = {settings.neighbors}")
    return ", ".join(parts)
