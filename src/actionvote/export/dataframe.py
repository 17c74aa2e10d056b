"""Results as a pandas DataFrame."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from actionvote.errors import UsageError
from actionvote.export.found import Result, events_and_ends, has_dates, has_zones
from actionvote.export.frame_table import FrameTable
from actionvote.export.rows import event_columns, event_row, prediction_row
from actionvote.export.summary import MEASURES, Summary
from actionvote.results.types import Event, Prediction

_Item = Result | Prediction | FrameTable


def to_dataframe(results: Summary | _Item | Iterable[_Item]) -> Any:
    """Give results as a DataFrame. This alone needs pandas.

    Parameters
    ----------
    results
        A `Summary`, or one or several results of one kind:

        - Events or recordings give a row for each event, with the columns of ``detect -o``'s CSV.
        - Predictions give ``video``, ``label``, ``confidence`` and ``top``, and each action's
          ``probability_`` and ``score_``.
        - Frame tables give ``video``, ``frame``, ``time``, ``background`` and each action,
          and the ``zone`` and each action's ``probability_`` where they have these.
    """
    pandas = import_module("pandas")
    if isinstance(results, Summary):
        table = pandas.DataFrame(results.rows(), columns=results.columns)
        table = table.astype(dict.fromkeys(MEASURES, float))
        return table if table["count"].hasnans else table.astype({"count": int})
    items: list[Any] = list(results) if isinstance(results, Iterable) else [results]
    if all(isinstance(item, Result) for item in items):
        found = list(events_and_ends(items))
        zoned, live = has_zones(found), has_dates(found)
        rows = [
            event_row(item, zoned=zoned, live=live) for item in found if isinstance(item, Event)
        ]
        columns = event_columns(zoned=zoned, live=live)
        return pandas.DataFrame(rows, columns=list(columns)).astype(columns)
    if all(isinstance(item, Prediction) for item in items):
        return pandas.DataFrame(map(prediction_row, items))
    if all(isinstance(item, FrameTable) for item in items):
        return _frames(pandas, items)
    kinds = ", ".join(sorted({type(item).__name__ for item in items}))
    raise UsageError(
        f"expected a summary, or else events, recordings, predictions or frame tables; got {kinds}"
    )


def _frames(pandas: Any, tables: list[FrameTable]) -> Any:
    places = [
        pandas.DataFrame(
            {"video": each.video, "frame": each.frames, "time": each.times}
            | ({} if each.zones is None else {"zone": each.zones})
        )
        for each in tables
    ]
    chances = [pandas.DataFrame(t.probabilities, index=range(len(t.times))) for t in tables]
    marks = [pandas.DataFrame(each.columns, dtype=int) for each in tables]
    names = list(dict.fromkeys(name for each in tables for name in each.columns))
    marks = [each.reindex(columns=names, fill_value=0) for each in marks]
    # Joined side by side, so that an action called "time" displaces nothing.
    blocks = [pandas.concat(parts, ignore_index=True) for parts in (places, marks, chances)]
    return pandas.concat(blocks, axis="columns")
