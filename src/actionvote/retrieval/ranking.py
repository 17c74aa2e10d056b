"""The second pass: the points round each shortlisted window vote, which gives moments in order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from actionvote.features.points import STEP
from actionvote.retrieval.examples import Query
from actionvote.retrieval.index import ArchiveIndex, Indexed
from actionvote.retrieval.shortlist import Window, shortlist
from actionvote.retrieval.votes import Bag, Match, Space, mutual_leads
from actionvote.runtime.arrays import Floats, Mask
from actionvote.video.frames import RATE, Box

_SHORTLIST, _FOR_EACH = 80, 4  # windows at the least, and for each moment that is asked for
_LENGTHS = 0.7, 1, 1.4  # of the example's: an action may be done faster or slower
_STARTS = 6  # windows that begin within the length of one
_POINTS = 400  # of an example; several share twice as many
_FEWEST_PEERS, _MOST_PEERS, _NEAREST_PEERS = 30, 90, 3
_PEER_POINTS = 128
_PULL, _SOFTNESS = 0.5, 0.06
_REPEATS = 0.2  # the least lead of more of the same
_PAUSE = 3  # steps
_MINOR = 0.25  # of the votes of the moment's main track


@dataclass(frozen=True)
class Moment:
    """The seconds ``[start, end)`` of a video, which resemble the example."""

    video: str
    start: float
    end: float
    score: float
    """From 0 to 1. At 0.5 it is only as like the example as it is like the rest of the archive."""
    box: Box
    """Round the movement that matched, in source pixels."""
    label: str
    """The example's."""


class _Stretch:
    """The rows of a window, and their points."""

    def __init__(self, index: ArchiveIndex, space: Space, video: Indexed, window: Window) -> None:
        first, stop = np.searchsorted(video.rows["step"], (window.start, window.stop))
        self.window, self.rows = window, video.rows[first:stop]
        self.steps = self.rows["step"].astype(np.int64)
        self.tracks = np.unique(self.rows["track"], return_inverse=True)[1]
        self.vectors = index.points(video, np.arange(first, stop))
        self._embedded = space.embed(self.vectors)
        self._usual = space.usual(self._embedded, window)
        self._firsts = np.cumsum(self.rows["count"], dtype=np.int64) - self.rows["count"]

    def match(self, bag: Bag) -> Match:
        return Match(bag, self._embedded, self._usual, self._firsts, self.tracks)


@dataclass(frozen=True, eq=False)
class _Candidate:
    lead: float
    stretch: _Stretch
    rows: slice
    match: Match
    """With the example that it is most like."""

    @cached_property
    def window(self) -> Window:
        steps = self.stretch.steps[self.rows]
        return Window(self.stretch.window.video, int(steps[0]), int(steps[-1]) + 1)

    @property
    def actor(self) -> Mask:
        """Mark the stretch's rows that lie in it, on the tracks that matched."""
        shares, marks = self.match.leads([self.rows])[1][0], np.zeros(len(self.stretch.rows), bool)
        marks[self.rows] = (shares >= _MINOR * shares.max())[self.stretch.tracks[self.rows]]
        return marks

    @property
    def points(self) -> Floats:
        return np.asarray(self.stretch.vectors[self.actor.repeat(self.stretch.rows["count"])])


class Ranking:
    """One search of videos that have rows. Nothing is found within the `barred` windows."""

    def __init__(
        self,
        index: ArchiveIndex,
        videos: Sequence[Indexed],
        queries: Sequence[Query],
        barred: Sequence[Window],
    ) -> None:
        self._index, self._videos, self._queries, self._barred = index, videos, queries, barred
        self._length = int(np.median([query.steps for query in queries]))
        self._space = Space(index, videos, queries)
        most = min(_POINTS, 2 * _POINTS // len(queries))
        self._bags = [self._space.bag(query.vectors, most=most) for query in queries]

    def best(self, top: int) -> list[Moment]:
        """Give the `top` moments, or all that there are."""
        count = max(_SHORTLIST, _FOR_EACH * top)
        while True:
            windows = shortlist(
                self._videos, self._queries, length=self._length, count=count, barred=self._barred
            )
            candidates = [found for window in windows if (found := self._best_near(window))]
            moments = self._choose(self._smoothed(_apart(candidates), top), top)
            # One long bout can take up the whole shortlist.
            if len(moments) == top or len(windows) < count:
                return moments
            count *= 4

    def _stretch(self, window: Window) -> _Stretch | None:
        video = self._videos[window.video]
        first, stop = np.searchsorted(video.rows["step"], (window.start, window.stop))
        return _Stretch(self._index, self._space, video, window) if first < stop else None

    def _best_near(self, window: Window) -> _Candidate | None:
        """Try other starts and lengths. With several examples, the better half of them counts."""
        reach = self._length // 2 + 1
        wider = replace(window, start=window.start - reach, stop=window.stop + reach)
        stretch = self._stretch(_clear_of(self._barred, wider))
        if stretch is None:
            return None
        steps, matches = stretch.steps, [stretch.match(bag) for bag in self._bags]
        spans = set()
        for length in (max(round(factor * self._length), 1) for factor in _LENGTHS):
            last = max(steps[-1] + 1 - length, steps[0])
            starts = np.r_[steps[0] : last : max(self._length // _STARTS, 1), last]
            firsts, stops = np.searchsorted(steps, [starts, starts + length]).tolist()
            spans |= set(zip(firsts, stops, strict=True))
        tried = [slice(*span) for span in sorted(spans) if span[0] < span[1]]
        leads = np.column_stack([match.leads(tried)[0] for match in matches])
        overall = np.sort(leads, axis=1)[:, len(matches) // 2 :].mean(axis=1)
        best = overall.argmax()
        return _Candidate(overall[best], stretch, tried[best], matches[leads[best].argmax()])

    def _smoothed(self, candidates: list[_Candidate], top: int) -> list[_Candidate]:
        """Pull each of the best towards those of them that it is more like than the example.

        So a near miss sinks with its kind, and an odd take of the action rises with the others.
        Searching again with the best as examples would bury a rare action under a common one.
        """
        count = min(max(_FEWEST_PEERS, 3 * top), _MOST_PEERS)
        best, rest = candidates[:count], candidates[count:]
        if len(best) <= _NEAREST_PEERS:
            return candidates
        bags = [self._space.bag(c.points, c.stretch.window, most=_PEER_POINTS) for c in best]
        between = mutual_leads(bags)
        np.fill_diagonal(between, -np.inf)
        leads = np.array([each.lead for each in best])
        nearest = np.argsort(-between, axis=1, kind="stable")[:, :_NEAREST_PEERS]
        nearer = np.take_along_axis(between, nearest, axis=1) - leads[:, None]
        pulls = _PULL * (1 + np.tanh(nearer / _SOFTNESS)) / 2
        leads = (leads + (pulls * leads[nearest]).sum(axis=1)) / (1 + pulls.sum(axis=1))
        moved = [replace(each, lead=lead) for each, lead in zip(best, leads, strict=True)]
        return _by_lead(moved) + rest

    def _choose(self, candidates: list[_Candidate], top: int) -> list[Moment]:
        """Take the best in turn. What adjoins a better one is more of the same, and is left out."""
        taken: list[Window] = []
        moments = []
        for candidate in candidates:
            if any(_meet(candidate.window, other, _PAUSE) for other in taken):
                continue
            window, video = self._grown(candidate, taken), self._videos[candidate.window.video]
            taken.append(window)
            corners = candidate.stretch.rows["box"][candidate.actor]
            box = np.r_[corners[:, :2].min(axis=0), corners[:, 2:].max(axis=0)] / 255
            start, end = window.start * STEP / RATE, min(window.stop * STEP / RATE, video.duration)
            x1, y1, x2, y2 = (box * np.tile(video.size, 2)).round(1).tolist()
            score = float(1 / (2 - min(candidate.lead, 1)))
            label = self._queries[0].label
            moments.append(Moment(video.name, start, end, round(score, 4), (x1, y1, x2, y2), label))
            if len(moments) == top:
                break
        return moments

    def _grown(self, candidate: _Candidate, taken: Sequence[Window]) -> Window:
        """Lengthen a moment for as long as its own movement repeats, so that a bout is one."""
        window, size = candidate.window, self._length
        own = self._space.bag(candidate.points, candidate.stretch.window, most=_POINTS // 2)
        for later in False, True:
            while True:
                start = window.stop if later else window.start - size
                wanted = Window(window.video, start, start + size)
                barred = any(_meet(wanted, other) for other in [*taken, *self._barred])
                if barred or (stretch := self._stretch(wanted)) is None:
                    break
                first, last = stretch.steps[[0, -1]].tolist()
                (lead,), _ = stretch.match(own).leads([slice(0, len(stretch.rows))])
                adjoins = _meet(Window(window.video, first, last + 1), window, _PAUSE)
                if not adjoins or lead < max(candidate.lead, _REPEATS):
                    break
                window = Window(window.video, min(window.start, first), max(window.stop, last + 1))
        return window


def _by_lead(candidates: list[_Candidate]) -> list[_Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.lead)


def _apart(candidates: list[_Candidate]) -> list[_Candidate]:
    """Sort them, and drop each that overlaps a better one."""
    kept: list[_Candidate] = []
    for candidate in _by_lead(candidates):
        if not any(_meet(candidate.window, other.window) for other in kept):
            kept.append(candidate)
    return kept


def _meet(one: Window, other: Window, gap: int = 0) -> bool:
    return (
        one.video == other.video and one.start < other.stop + gap and other.start < one.stop + gap
    )


def _clear_of(barred: Sequence[Window], window: Window) -> Window:
    """Cut a window down to its larger part outside each of the barred ones."""
    for bar in barred:
        if _meet(bar, window):
            before = bar.start - window.start > window.stop - bar.stop
            window = replace(window, stop=bar.start) if before else replace(window, start=bar.stop)
    return window
