"""Results as HTML, for notebooks. They take the notebook's own look, light or dark."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from actionvote.results.wording import clock

if TYPE_CHECKING:
    from actionvote.results.types import Event, Prediction

MOST_ROWS = 60


class Bar(NamedTuple):
    """A cell that is filled from `start` to `end`, of a whole that runs from 0 to 1."""

    start: float
    end: float


def html_table(
    title: str,
    header: Sequence[str],
    rows: Iterable[Sequence[str | Bar]],
    notes: Iterable[str] = (),
) -> str:
    """Lay out plain text, which is escaped. A long table is cut, and says so."""
    rows = iter(rows)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in islice(rows, MOST_ROWS))
    if rest := sum(1 for _ in rows):
        notes = [f"and {rest:,} more rows; actionvote.to_dataframe gives them all", *notes]
    head = "".join(f"<th>{_text(name)}</th>" for name in header)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>" if body else ""
    below = "".join(f'<div style="opacity:.7">{_text(note)}</div>' for note in notes)
    # The classes keep MathJax from reading dollar signs in a label.
    opening = '<div class="tex2jax_ignore mathjax_ignore" style="margin-bottom:1em">'
    return f"{opening}<b>{_text(title)}</b>{table}{below}</div>"


def events_html(video: str, events: Sequence["Event"], duration: float, notes: list[str]) -> str:
    """Show one source's events, each with a bar for its place in time."""
    length = max([duration, *(event.end for event in events)])
    zoned = any(event.zone is not None for event in events)
    header = [*["zone"] * zoned, "action", "start", "end", "track", "confidence", "when"]

    def row(event: "Event") -> list[str | Bar]:
        times = clock(event.start), clock(event.end)
        cells = [event.label, *times, str(event.track), f"{event.confidence:.0%}"]
        return [*[event.zone or ""] * zoned, *cells, Bar(event.start / length, event.end / length)]

    count = f"{len(events):,} event{'s' * (len(events) > 1)}" if events else "no events"
    return html_table(f"{video}: {count} in {clock(length)}", header, map(row, events), notes)


def prediction_html(prediction: "Prediction") -> str:
    """Show the answer, the likeliest actions, and the taught clips behind it."""
    answer = "no action recognised"
    if prediction.label is not None:
        answer = f"{prediction.label}, {prediction.confidence:.0%}"
    ranked = sorted(prediction.probabilities.items(), key=lambda item: -item[1])
    rows = ((str(label), f"{chance:.1%}", Bar(0, chance)) for label, chance in ranked)
    notes = [
        f"{clip.share:.0%} of the evidence: {clip.video}, {clip.start:.1f} to {clip.end:.1f} s"
        for clip in prediction.evidence
    ]
    title, header = f"{prediction.video}: {answer}", ["action", "probability", ""]
    return html_table(title, header, rows, [*notes, *prediction.warnings])


def _cell(cell: str | Bar) -> str:
    if isinstance(cell, str):
        return f"<td>{_text(cell)}</td>"
    place = f"margin-left:{cell.start:.2%};width:{cell.end - cell.start:.2%};min-width:1px"
    bar = f'<div style="{place};height:.9em;background:#4f86dc"></div>'
    return f'<td><div style="width:16em;background:rgba(128,128,128,.18)">{bar}</div></td>'


def _text(text: str) -> str:
    # File names need not be valid Unicode, and a notebook's messages must be.
    return escape(text.encode(errors="backslashreplace").decode())
