"""The forms in which detection hands over its results, brought to one."""

from collections.abc import Iterable, Iterator
from dataclasses import fields

from actionvote.datasets.example import is_background
from actionvote.errors import UsageError
from actionvote.recognizer.detection import Recording
from actionvote.results.types import Event, Finished

Result = Event | Finished | Recording


def events_and_ends(results: Result | Iterable[Result]) -> Iterator[Event | Finished]:
    """Yield results as ``follow`` does: each source's events, and then its end. No ``start``."""
    for result in results if isinstance(results, Iterable) else [results]:
        if isinstance(result, Recording):
            yield from result.events
            yield Finished(**{each.name: getattr(result, each.name) for each in fields(Finished)})
        elif isinstance(result, Event | Finished):
            if isinstance(result, Finished) or result.state == "end":
                yield result
        else:
            raise UsageError(f"expected events or recordings, got {type(result).__name__}")


def has_zones(items: Iterable[Event | Finished]) -> bool:
    """Tell whether results were found zone by zone."""
    return any(bool(i.zones) if isinstance(i, Finished) else i.zone is not None for i in items)


def has_dates(items: Iterable[Event | Finished]) -> bool:
    """Tell whether results come from a live source."""
    return any(isinstance(item, Event) and item.started_at for item in items)


def action_names(labels: Iterable[object]) -> list[str]:
    """Sort labels as events have them, and leave out ``background``, which gives no event."""
    return sorted(name for name in set(map(str, labels)) if not is_background(name))
