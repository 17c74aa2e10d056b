"""Where a clip's action is: one box in each frame in which its actor is in view.

The bout of movement that speaks most for the action is taken first. Others fill the time that is
left, if they speak for it too. An actor who only pauses keeps its box, up to the clip's ends.
"""

from collections import defaultdict
from itertools import groupby

import numpy as np

from actionvote.classify.voting import VotingClassifier
from actionvote.locate.actors import Actors, has_left
from actionvote.locate.boxes import frame_boxes, steady_boxes
from actionvote.locate.moments import Moment, find_moments, gather
from actionvote.locate.paper import paper_boxes
from actionvote.locate.results import FrameBox
from actionvote.locate.rules import EventRules
from actionvote.locate.taught import TaughtPlaces
from actionvote.locate.voted import VotedStretch, as_voters
from actionvote.runtime.arrays import Records
from actionvote.video.frames import RATE

_FEWEST_MOMENTS = 3
_SMALLEST = 0.15  # of the main bout's usual area


def locate_action(
    clip: VotedStretch, winner: int, classifier: VotingClassifier, taught_points: Records
) -> tuple[tuple[FrameBox, ...], Records]:
    """Return the boxes of the class `winner` in a whole clip, and the `VOTER` records for it."""
    supporters = clip.features.points[clip.votes.supporters(winner)]
    voters, taught = as_voters(supporters, clip.geometry), TaughtPlaces(taught_points)
    has_more = len(clip.features.blobs) > 0 or taught.has_actors
    bouts = _choose(_bouts(clip, classifier, taught), winner) if has_more else []
    if not bouts:
        return paper_boxes(supporters, clip.shown, clip.geometry), voters

    boxes: list[FrameBox] = []
    for bout, (start, stop) in zip(bouts, _spans(bouts), strict=True):
        shown = clip.shown[slice(*np.searchsorted(clip.shown["time"], (start / RATE, stop / RATE)))]
        frames = np.array([moment.frame for moment in bout])
        working = steady_boxes(bout, *gather(bout), winner, taught)
        boxes += frame_boxes(frames, working, shown, clip.geometry)
    return tuple(boxes), voters


def _bouts(
    clip: VotedStretch, classifier: VotingClassifier, taught: TaughtPlaces
) -> list[list[Moment]]:
    """Gather each actor's moments, apart where it pauses."""
    actors, pause = Actors(), EventRules.min_gap * RATE
    bouts: dict[int, list[list[Moment]]] = defaultdict(list)
    for moments in find_moments(clip, classifier, taught):
        for moment in actors.step(moments):
            own = bouts[moment.track]
            if not own or moment.start - own[-1][-1].stop >= pause:
                own.append([])
            own[-1].append(moment)
    return [bout for own in bouts.values() for bout in own]


def _choose(bouts: list[list[Moment]], winner: int) -> list[list[Moment]]:
    """Pick the bouts to box, cut so that they do not overlap, in order of time."""
    merits = [np.sum([m.weight * m.merits[:-1] for m in bout], axis=0) for bout in bouts]
    order = sorted(range(len(bouts)), key=lambda number: -merits[number][winner])
    if not order:
        return []
    main = bouts[order[0]]
    chosen, smallest = [main], _SMALLEST * _usual_area(main)
    taken = set(range(main[0].start, main[-1].stop))
    for number in order[1:]:
        bout = bouts[number]
        if merits[number].argmax() != winner or _usual_area(bout) < smallest:
            continue
        for is_taken, group in groupby(bout, lambda m: m.start in taken or m.stop - 1 in taken):
            part = list(group)
            span = range(part[0].start, part[-1].stop)
            if not is_taken and len(part) >= _FEWEST_MOMENTS and taken.isdisjoint(span):
                chosen.append(part)
                taken.update(span)
    return sorted(chosen, key=lambda bout: bout[0].frame)


def _spans(bouts: list[list[Moment]]) -> list[tuple[float, float]]:
    """Draw each bout out, in working frames, over the time for which its actor stays in view."""
    starts: list[float] = [bout[0].start for bout in bouts]
    stops = [
        bout[-1].stop if has_left(bout) else following
        for bout, following in zip(bouts, [*starts[1:], np.inf], strict=True)
    ]
    if not has_left(bouts[0][::-1]):
        starts[0] = -np.inf
    return list(zip(starts, stops, strict=True))


def _usual_area(bout: list[Moment]) -> float:
    return float(np.median([moment.area for moment in bout]))
