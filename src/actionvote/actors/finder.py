"""Dealing all that moves out to actors.

The whole picture is one actor unless there is clear evidence of several: two bodies that move at
the same time, or one that comes in while another rests in view. So an actor keeps its number
through pauses, cuts and absences.
"""

from dataclasses import replace
from itertools import count, groupby, permutations
from operator import attrgetter

import numpy as np

from actionvote.actors.actor import SURE, TrackedActor
from actionvote.actors.bodies import Bodies
from actionvote.actors.detections import Detection, FlickerFilter, blobs_of_points, touches_edge
from actionvote.actors.observations import ACTOR_STEP, Observations
from actionvote.actors.places import TaughtPlaces
from actionvote.actors.rectangles import gap, longest, union
from actionvote.actors.tracks import Tracker
from actionvote.features.points import BLOB, STEP
from actionvote.features.stream import Snippet
from actionvote.runtime.arrays import Ints, Records
from actionvote.video.frames import Geometry

_MOST_FOUND = 16
_LAPSE = 12  # frames without movement, after which a doubtful actor is dropped
_NEAR = 0.2  # of an actor's longest side
_NO_ROOM = 0.6  # of the picture: a taught scene whose movement spans that has room for one actor
_NEGLIGIBLE = 0.25  # of an actor's area: a smaller neighbour hardly changes its votes


class ActorFinder:
    """Turns the voted snippets of one unbroken run of video into `Observations`.

    Every decision is taken at a frame and from the frames before it, so it does not matter how the
    video is cut into snippets.

    Parameters
    ----------
    dense
        As in `Family`. Other points know of no tracks, and so of one actor.
    taught
        What tells parts of a body from bodies. Without it there is one actor.
    number
        How many actors there are, if that is known.
    """

    def __init__(
        self,
        geometry: Geometry,
        *,
        dense: bool,
        taught: TaughtPlaces | None = None,
        number: int | None = None,
    ) -> None:
        self._geometry, self._dense, self._stated = geometry, dense, number is not None
        self._taught = taught = taught.regardless_of_size() if taught and self._stated else taught
        most_of_it = 0, 0, _NO_ROOM * geometry.width, _NO_ROOM * geometry.height
        filled = taught and taught.whole_scenes and taught.could_be_one(most_of_it)
        self._most = (number or _MOST_FOUND) if dense and taught and not filled else 1
        self._bodies = Bodies(self._taught) if self._taught and self._most > 1 else None
        self._tracker, self._flickers, self._numbers = Tracker(), FlickerFilter(), count()
        self._actors = [TrackedActor(next(self._numbers), geometry)]
        self._rest: Snippet | None = None

    @property
    def present(self) -> set[int]:
        """The numbers of the actors that are still followed."""
        return {actor.number for actor in self._actors}

    def feed(self, snippet: Snippet, *, last: bool = False) -> list[Observations]:
        """Take the next snippet, and return each actor's steps that it completes."""
        whole = Snippet.join([self._rest, snippet]) if self._rest else snippet
        start, stop = whole.features.start, whole.features.stop
        cut = stop if last else max(stop - stop % STEP, start)
        self._rest = whole.between(cut, stop) if cut < stop else None
        return self._observe(whole.between(start, cut)) if cut > start else []

    def flush(self) -> list[Observations]:
        """Return the last step, if the video ends within it."""
        rest, self._rest = self._rest, None
        return self.feed(rest, last=True) if rest else []

    def _observe(self, snippet: Snippet) -> list[Observations]:
        features = self._tracker.link(snippet.features) if self._dense else snippet.features
        points = features.points.copy()
        blobs = features.blobs if self._dense else blobs_of_points(points)
        blobs = blobs[np.argsort(_keys(blobs), kind="stable")]
        owners = np.searchsorted(_keys(blobs), _keys(points)).clip(max=len(blobs) - 1)
        if self._bodies:
            self._bodies.expect(points, owners, blobs)
        columns = [blobs[name].tolist() for name in ("frame", "box", "flow", "area", "track")]
        detections = map(Detection, *columns, ([row] for row in range(len(blobs))))
        frames = {frame: list(own) for frame, own in groupby(detections, attrgetter("frame"))}

        dealt, seen = np.zeros((len(blobs) + 1, 2)), list(self._actors)
        for start in range(features.start - features.start % STEP, features.stop, STEP):
            own = [frames[frame] for frame in range(start, start + STEP) if frame in frames]
            for bodies in list(map(self._sift, own)):
                for detection, actor in self._deal(bodies):
                    room = detection.room if detection.steady else -np.inf
                    dealt[detection.blobs] = actor.number, room
            for actor in self._actors:
                actor.end_step(start)
            seen += [actor for actor in self._actors if actor not in seen]
            self._drop_doubtful(start + STEP)

        points["track"], points["room"] = dealt[owners].T
        snippet = replace(snippet, features=replace(features, points=points))
        return [_take(actor, snippet) for actor in seen if actor.steps]

    def _sift(self, detections: list[Detection]) -> list[Detection]:
        bodies = self._bodies.join(detections) if self._bodies else detections
        for body in bodies:
            body.steady = not self._dense or self._flickers.is_steady(body)
        return bodies

    def _deal(self, bodies: list[Detection]) -> list[tuple[Detection, TrackedActor]]:
        if self._most == 1:
            for body in bodies:
                self._actors[0].see(body)
            return [(body, self._actors[0]) for body in bodies]
        # Those who were already followed choose first.
        owners = {actor.last.track: actor for actor in self._actors if actor.last}
        dealt = []
        for body in sorted(bodies, key=lambda body: (body.track not in owners, -body.area)):
            actor = owners.get(body.track) or self._actor_for(body, {each.track for each in bodies})
            actor.see(body)
            dealt.append((body, actor))
        for (body, actor), (neighbour, other) in permutations(dealt, 2):
            actor.company += actor is not other and body.steady and neighbour.steady
            if neighbour.area > _NEGLIGIBLE * body.area:
                body.room = min(body.room, body.room_to(neighbour))
        return dealt

    def _actor_for(self, body: Detection, tracks: set[int]) -> TrackedActor:
        """Find whom a track belongs to that no actor was following, among the frame's `tracks`."""
        by_distance = sorted(self._actors, key=lambda actor: gap(actor.box, body.box))
        busy = [a for a in by_distance if a.last and a.last.track in tracks]
        nearest, taught = by_distance[0], self._taught
        fits = taught and taught.whole_scenes and taught.could_be_one(union(body.box, nearest.box))
        if not body.steady or fits:
            return nearest
        free = [actor for actor in by_distance if actor not in busy]
        for actor in free:
            if actor.gone or gap(actor.box, body.box) < _NEAR * longest(actor.box):
                return actor
        if nearest.haunts(body.box) and not self._stated:
            return nearest
        passing = bool(free) and all(self._comes_in_past(body, actor) for actor in free)
        if len(self._actors) < self._most and (busy or passing or self._stated):
            self._actors.append(TrackedActor(next(self._numbers), self._geometry))
            for actor in [*free, self._actors[-1]] if passing else ():
                actor.company += SURE
            return self._actors[-1]
        return (free or by_distance)[0]

    def _comes_in_past(self, body: Detection, resting: TrackedActor) -> bool:
        return (
            touches_edge(body.box, self._geometry)
            and not touches_edge(resting.box, self._geometry)
            and self._taught is not None
            and not self._taught.could_be_one(union(body.box, resting.box))
        )

    def _drop_doubtful(self, frame: int) -> None:
        """Forget actors who have left, merged into another, or never moved beside one for long."""
        for actor in self._actors[::-1] if len(self._actors) > 1 and not self._stated else ():
            doubtful = actor.gone or actor.company < SURE or not actor.last or actor.last.room < 1
            if doubtful and actor.pause_at(frame) >= _LAPSE and len(self._actors) > 1:
                self._actors.remove(actor)


def _take(actor: TrackedActor, snippet: Snippet) -> Observations:
    """Take away the steps that an actor has summed up."""
    steps, blobs = np.array(actor.steps, ACTOR_STEP), np.array(actor.blobs, BLOB)
    actor.steps, actor.blobs = [], []
    own = snippet.features.points["track"] == actor.number
    features = replace(snippet.features if own.all() else snippet.features.where(own), blobs=blobs)
    return Observations(actor.number, steps, replace(snippet, features=features))[:]


def _keys(records: Records) -> Ints:
    """Number points or blobs by frame, and within it by track."""
    return np.asarray((records["frame"].astype(np.int64) << 32) + np.maximum(records["track"], 0))
