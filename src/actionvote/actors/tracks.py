"""Linking moving blobs into actors' tracks.

Each track expects its actor where its velocity has carried it, and claims the blob that it finds
there. Blobs that nobody claims are parts of an actor close by, a resting actor who moves again, or
somebody new. A blob with several claimants holds actors who are crossing: each keeps its size and
course inside the blob, and takes the points that lie and flow as it does.

Only the past is consulted, so linking adds no delay. In doubt, parts are left as separate tracks:
the votes can join two arms later, but could not part two actors.

A stride has few blobs, so this is plain Python: arrays would cost more to set up than they save.
"""

from dataclasses import dataclass, field, replace
from math import dist

import numpy as np

from actionvote.actors.rectangles import (
    Rectangle,
    area,
    covered,
    gap,
    longest,
    overlap,
    shifted,
    union,
)
from actionvote.features.points import BLOB, Features

COAST = 8
"""Frames for which a track that finds nothing keeps its course. After that it rests."""
MOST_RESTING = 16
"""The longest unseen are forgotten first."""

_SETTLED = 4  # sightings, before which a track may be a flicker or a stray limb
_STRAY = 0.08  # of an actor's bulk
_PART_GAP = 0.2  # of an actor's longest side
_WITHIN = 0.75  # of a box's area
_OUTSIZE = 2.5  # a blob so many times wider and taller than an actor is a cut or a flash
_BURST = 1.6  # an extent that grows so much in area is believed only in the second stride
_SHRINK = 0.2  # a stride; the extent grows at once
_ADAPT = 0.12  # a stride, for the velocity
_CORRECTION = 0.5  # of a track's own travel
_INSIDE = 0.3  # of a track's extent: with less in a blob, it has no share of it
_SAME_PACE = 0.008  # of the longest side, a frame
_PATIENCE = 6.0  # strides that a track may spend inside another at the same pace
_UNSURE = 0.3  # what a stride counts where it is beside the other, or at another pace


@dataclass(slots=True)
class _Blob:
    box: Rectangle
    flow: list[float]
    area: float


@dataclass(slots=True, eq=False)
class _Track:
    number: int
    seen: int
    extent: Rectangle
    """What it has lately covered, as of frame `seen`."""
    sightings: int = 0
    drift: list[float] = field(default_factory=lambda: [0.0, 0.0])
    swing: list[float] = field(default_factory=lambda: [0.0, 0.0])
    """Running means of the flow and of its magnitude, along each axis."""
    velocity: list[float] = field(default_factory=lambda: [0.0, 0.0])
    bulk: float = 0.0
    """A running mean of how many of its pixels move."""
    hidden: float = 0.0
    """How long it has shared a blob, in strides that `_PATIENCE` counts."""
    dwindling: bool = False
    """Whether it was narrowing at speed, as one does who passes out of view."""
    in_doubt: bool = False

    def expected(self, frame: int) -> Rectangle:
        ahead = frame - self.seen
        return shifted(self.extent, self.velocity[0] * ahead, self.velocity[1] * ahead)

    def observe(self, frame: int, blob: _Blob) -> None:
        box = blob.box
        x1, y1, x2, y2 = expected = self.expected(frame)
        self.seen, self.sightings = frame, self.sightings + 1
        # At a cut one blob covers the old place and the new. It must not lead the track across.
        sudden = self.sightings > _SETTLED and area(box) > _BURST * area(expected)
        self.in_doubt = sudden and not self.in_doubt
        if self.in_doubt:
            self.extent = expected
            return
        axis = int(abs(self.velocity[1]) > abs(self.velocity[0]))
        length = y2 - y1 if axis else x2 - x1
        fast = abs(self.velocity[axis]) > _SAME_PACE * length
        self.dwindling = (fast or self.dwindling) and box[2 + axis] - box[axis] < 0.6 * length
        shrink = max(_SHRINK, 1 / self.sightings)
        self.extent = (
            min(box[0], x1 + shrink * (box[0] - x1)),
            min(box[1], y1 + shrink * (box[1] - y1)),
            max(box[2], x2 + shrink * (box[2] - x2)),
            max(box[3], y2 + shrink * (box[3] - y2)),
        )
        self.bulk += shrink * (blob.area - self.bulk)
        rate = max(_ADAPT, 1 / self.sightings)
        for axis, flow in enumerate(blob.flow):
            self.drift[axis] += rate * (flow - self.drift[axis])
            self.swing[axis] += rate * (abs(flow) - self.swing[axis])
            # Flow that keeps turning round, as a waving arm's does, carries nobody anywhere.
            steadiness = self.drift[axis] / (self.swing[axis] + 1e-6)
            self.velocity[axis] = self.drift[axis] * steadiness**2

    def coast(self, frame: int, box: Rectangle) -> None:
        """Keep going in a shared blob, which may correct the pace but not carry a track off."""
        expected, nudge = self.expected(frame), []
        for axis in range(2):
            most = _CORRECTION * abs(self.velocity[axis]) * (frame - self.seen)
            off = (box[axis] + box[2 + axis] - expected[axis] - expected[2 + axis]) / 2
            nudge.append(min(max(off, -most), most))
        self.seen, self.extent = frame, shifted(expected, *nudge)


class Tracker:
    """Fills in `track`, from 0. Feed it a video's snippets in order.

    Points keep their order. The blobs come back as one for each track in a frame: an actor's
    parts are joined, and a blob that actors share is divided.
    """

    def __init__(self) -> None:
        self._moving: list[_Track] = []
        self._resting: list[_Track] = []
        self._count = self._stop = 0

    def link(self, features: Features) -> Features:
        """Link the next snippet. All tracks end where it does not follow on from the last."""
        if features.start != self._stop:
            self._moving, self._resting = [], []
        self._stop = features.stop
        if (features.blobs["track"] >= 0).all():  # A feature file's are linked already.
            return features
        points, blobs = features.points.copy(), features.blobs
        frames, firsts = np.unique(blobs["frame"], return_index=True)
        found = list(map(_Blob, *(blobs[name].tolist() for name in ("box", "flow", "area"))))
        places = np.column_stack([points["x"], points["y"], points["flow"]])
        starts, stops = (
            np.searchsorted(points["frame"], frames, side).tolist() for side in ("left", "right")
        )
        bounds = [*firsts.tolist(), len(found)]
        numbers, linked = points["track"], []
        for i, frame in enumerate(frames.tolist()):
            owned, crossing = self._assign(frame, found[bounds[i] : bounds[i + 1]])
            rows = slice(starts[i], stops[i])
            if len(owned) == 1:
                numbers[rows] = next(iter(owned)).number
            else:
                numbers[rows] = _deal_points(places[rows].tolist(), owned, crossing)
            linked += [(frame, b.box, b.flow, b.area, track.number) for track, b in owned.items()]
        return replace(features, points=points, blobs=np.array(linked, BLOB))

    def _assign(self, frame: int, blobs: list[_Blob]) -> tuple[dict[_Track, _Blob], set[_Track]]:
        """Advance by one stride. Return what each track owns, and the tracks that share a blob."""
        self._retire(frame)
        claims: list[list[_Track]] = [[] for _ in blobs]
        for track in self._moving:
            expected = track.expected(frame)
            fits = [_fit(expected, blob.box, track.sightings) for blob in blobs]
            if (best := max(fits)) > 0:
                claims[fits.index(best)].append(track)

        owned: dict[_Track, _Blob] = {}
        crossing: set[_Track] = set()
        for blob, claimants in zip(blobs, claims, strict=True):
            if len(claimants) > 1:
                claimants = self._distinct(frame, blob, claimants)
            if len(claimants) > 1:
                owned |= _divide(frame, blob, claimants)
                crossing.update(claimants)
            elif claimants:
                owned[claimants[0]] = blob
        for blob, claimants in zip(blobs, claims, strict=True):
            if not claimants and not _attach(frame, blob, owned):
                owned[self._resume_or_start(frame, blob.box)] = blob
        for track, blob in owned.items():
            if track in crossing:
                track.coast(frame, blob.box)
            else:
                track.hidden = 0
                track.observe(frame, blob)
        return owned, crossing

    def _retire(self, frame: int) -> None:
        """Rest the tracks that find nothing. Forget flickers, and actors who passed from view."""
        lost = [track for track in self._moving if frame - track.seen > COAST]
        for track in sorted(lost, key=lambda track: track.seen):
            self._moving.remove(track)
            if track.sightings >= _SETTLED and not track.dwindling:
                track.drift, track.velocity = [0.0, 0.0], [0.0, 0.0]
                self._resting = [*self._resting, track][-MOST_RESTING:]

    def _distinct(self, frame: int, blob: _Blob, claimants: list[_Track]) -> list[_Track]:
        """Choose the claimants that share a blob, and end those that are parts of another."""
        inside = [t for t in claimants if covered(t.expected(frame), blob.box) > _INSIDE]
        claimants = inside or [max(claimants, key=lambda t: _fit(t.expected(frame), blob.box, 0))]
        kept: list[_Track] = []
        for track in sorted(
            claimants, key=lambda track: -track.bulk * min(track.sightings, _SETTLED)
        ):
            if kept:
                within = covered(track.expected(frame), kept[0].expected(frame)) > _WITHIN
                pace = dist(track.velocity, kept[0].velocity) / (longest(kept[0].extent) + 1)
                track.hidden += (1 if within else _UNSURE) * (1 if pace < _SAME_PACE else _UNSURE)
            stray = kept and track.sightings < _SETTLED and track.bulk < _STRAY * kept[0].bulk
            if stray or (kept and track.hidden > _PATIENCE):
                self._moving.remove(track)
            else:
                kept.append(track)
        return kept

    def _resume_or_start(self, frame: int, box: Rectangle) -> _Track:
        fits = [_fit(track.extent, box, track.sightings) for track in self._resting]
        if fits and max(fits) > 0:
            track = self._resting.pop(fits.index(max(fits)))
        else:
            track = _Track(self._count, frame, box)
            self._count += 1
        self._moving.append(track)
        return track


def _fit(expected: Rectangle, box: Rectangle, sightings: int) -> float:
    """Rate a blob as a track's next sighting. It is none unless that is above 0."""
    wider = (box[2] - box[0] + 1) / (expected[2] - expected[0] + 1)
    taller = (box[3] - box[1] + 1) / (expected[3] - expected[1] + 1)
    if min(wider, taller) > _OUTSIZE * 2 or (sightings == 1 and max(wider, taller) < 1 / _OUTSIZE):
        return 0.0
    if common := overlap(expected, box):
        return 1 + common
    return 1 - gap(expected, box) / (_PART_GAP * longest(expected) + 1)


def _attach(frame: int, blob: _Blob, owned: dict[_Track, _Blob]) -> bool:
    """Add a blob to the actor that it is a part of, if there is one."""
    if not owned:
        return False
    track = min(owned, key=lambda track: gap(owned[track].box, blob.box))
    body, expected = owned[track], track.expected(frame)
    # Two that stand side by side may be two actors. The votes can still join them.
    abreast = max(body.box[0] - blob.box[2], blob.box[0] - body.box[2]) > 0
    near = gap(body.box, blob.box) < _PART_GAP * max(longest(body.box), longest(blob.box))
    if near and not (abreast and blob.area > _STRAY * body.area):
        box = union(body.box, blob.box)
    elif track.sightings > 1 and covered(blob.box, expected) > _WITHIN:
        # A distant part may not widen the extent, or actors who set off together would never part.
        x1, y1, x2, y2 = blob.box
        left, top, right, bottom = expected
        box = union(body.box, (max(x1, left), max(y1, top), min(x2, right), min(y2, bottom)))
    else:
        return False
    moving = body.area + blob.area
    flow = [(body.area * body.flow[i] + blob.area * blob.flow[i]) / moving for i in range(2)]
    owned[track] = _Blob(box, flow, moving)
    return True


def _divide(frame: int, blob: _Blob, tracks: list[_Track]) -> dict[_Track, _Blob]:
    """Place each track inside a blob, so that together they reach all its edges."""
    boxes = [list(track.expected(frame)) for track in tracks]
    for low, high in ((0, 2), (1, 3)):
        start, stop = blob.box[low], blob.box[high]
        first, last = min(boxes, key=lambda b: b[low]), max(boxes, key=lambda b: b[high])
        for box in boxes:
            length = min(box[high] - box[low], stop - start)
            if box is first and box is last:
                box[low], length = start, stop - start
            elif box is first or box is last:
                box[low] = start if box is first else stop - length
            else:
                box[low] = min(max(box[low], start), stop - length)
            box[high] = box[low] + length
    share = blob.area / sum(track.bulk for track in tracks)
    return {
        track: _Blob((x1, y1, x2, y2), track.velocity.copy(), share * track.bulk)
        for track, (x1, y1, x2, y2) in zip(tracks, boxes, strict=True)
    }


def _deal_points(
    points: list[list[float]], owned: dict[_Track, _Blob], crossing: set[_Track]
) -> list[int]:
    """Give each ``(x, y, flow x, flow y)`` to the nearest track; between equals, by its flow."""
    tracks = list(owned)
    costs = [
        [
            max(box[0] - x, x - box[2], box[1] - y, y - box[3], 0) + dist(flow, track.velocity)
            for track, box in ((track, blob.box) for track, blob in owned.items())
        ]
        for x, y, *flow in points
    ]
    owners = [tracks[row.index(min(row))] for row in costs]
    for column, track in enumerate(tracks):
        # Without a point, a hidden actor would seem to have paused.
        if points and track in crossing and track not in owners:
            owners[min(range(len(costs)), key=lambda row: costs[row][column])] = track
    return [owner.number for owner in owners]
