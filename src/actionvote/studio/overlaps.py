"""What a new or changed mark does to those that it overlaps, so that no time counts twice.

Of one actor, an action joins its like, background gives way to any action, and a verdict takes the
time that it gains from other actions. Marks of different actions may overlap: both are happening.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import cast

from actionvote.actors.rectangles import union
from actionvote.errors import UsageError
from actionvote.studio.marks import SLACK, Change, Mark, same_actor, shared_seconds, without
from actionvote.video.frames import RATE, Box


def fit_in(
    before: Mark | None, after: Mark, others: Sequence[Mark], *, duration: float
) -> list[Change]:
    """Give the changes that put `after` among a video's other marks. The first is its own."""
    rivals = [other for other in others if _clash(before, after, other)]
    if after.is_background:
        parts = _parts(after, rivals, duration) if rivals else [after]
        if not parts:
            raise UsageError("That time is marked already. Change or delete that mark instead.")
        # A rejection speaks for no more than is left of it.
        parts = [replace(part, reviewed=after.reviewed and part.span) for part in parts]
        return _replacing(before, parts)

    twins = [other for other in rivals if other.label == after.label]
    joined = _joined([after, *twins]) if twins else after
    if before is None and twins:
        before = twins.pop(0)  # Its row stays, with the user's own cells.
        if joined.span == before.span:
            raise UsageError(f"That time is marked as {after.label} already.")
    changes = [Change(before, joined), *(Change(twin, None) for twin in twins)]
    for other in rivals:
        if other.label != after.label and (other.is_background or after.reviewed):
            changes += _replacing(other, _parts(other, [after], duration))
    return changes


def _clash(before: Mark | None, after: Mark, other: Mark) -> bool:
    if not shared_seconds(after.span, other.span):
        return False
    one_box = None in (after.box, other.box) or after.box == other.box
    if not (after.reviewed or other.reviewed):
        return one_box  # Two boxes that the user has drawn are two actors, however near.
    if one_box and (after.label == other.label or after.is_background or other.is_background):
        return True
    # A proposal that was offered beside a mark is of another actor, or goes on at the same time.
    had = after.reviewed and (before.span if before else after.reviewed)
    spared = had and shared_seconds(had, other.span)
    return same_actor(after.box, other.box) and not spared


def _replacing(mark: Mark | None, parts: Sequence[Mark]) -> list[Change]:
    return [Change(*pair) for pair in zip_longest([mark], parts)]


def _parts(mark: Mark, cuts: Iterable[Mark], duration: float) -> list[Mark]:
    spans = without((mark.span[0], min(mark.span[1], duration)), (cut.span for cut in cuts))
    return [replace(mark, start=a, end=b) for a, b in spans if b - a >= 1 / RATE - SLACK]


def _joined(marks: Sequence[Mark]) -> Mark:
    box = marks[0].box
    for mark in marks:
        box = box and mark.box and cast(Box, union(box, mark.box))
    reviewed = [time for mark in marks for time in mark.reviewed or ()]
    return replace(
        marks[0],
        start=min(marks, key=lambda mark: mark.span[0]).start,
        end=max(marks, key=lambda mark: mark.span[1]).end,
        box=box,
        reviewed=(min(reviewed), max(reviewed)) if reviewed else None,
    )
