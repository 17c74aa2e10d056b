"""Blobs, points and votes written from a script, so that the right answer is known exactly."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from actionvote.classify.calibration import Calibration
from actionvote.classify.voted import with_votes
from actionvote.classify.votes import Votes
from actionvote.classify.voting import VotingClassifier
from actionvote.features.points import BLOB, POINT, Features
from actionvote.features.stream import Snippet
from actionvote.model.bags import TAUGHT_POINT, TaughtClip
from actionvote.model.model import Model
from actionvote.model.settings import choose_settings
from actionvote.recognizer.pipeline import Detector, Pipeline
from actionvote.results.rules import EventRules
from actionvote.score.scorer import Scorer
from actionvote.video.frames import SOURCE_FRAME, Geometry

CLASSES = ("background", "clap", "walk", "wave")
WIDTH, HEIGHT = 200, 120
SPOTS = (np.arange(8)[:, None] * (0.618, 0.125) + 0.06) % 1


@dataclass(frozen=True)
class Part:
    """A box that moves in the frames `[start, stop)`. Without a label it fits nothing taught."""

    label: str | None
    start: int
    stop: int
    box: tuple = (40, 30, 60, 90)
    speed: float = 0.0

    def at(self, frame):
        box = np.add(self.box, np.array([1, 0, 1, 0]) * self.speed * (frame - self.start))
        return box.clip(0, [WIDTH, HEIGHT] * 2)


def film(parts, frames, *, fps=25):
    """Give each part a blob and 8 points a step. Parts that touch share their blob."""
    points, blobs, labels = [], [], []
    for frame in range(1, frames - 1, 2):
        merged = []
        for part in parts:
            box = part.at(frame)
            if not (part.start <= frame < part.stop and box[0] < box[2]):
                continue
            for x, y in box[:2] + SPOTS * (box[2:] - box[:2]):
                points.append((frame, x, y, 25, 16, (part.speed, 0), -1))
                labels.append(part.label)
            area = np.prod(box[2:] - box[:2]) / 2
            for other in [b for b in merged if (b[0][:2] < box[2:]).all()]:
                if (box[:2] < other[0][2:]).all():
                    merged = [b for b in merged if b is not other]
                    box = np.r_[np.minimum(box, other[0])[:2], np.maximum(box, other[0])[2:]]
                    area += other[2]
            merged.append((box, (part.speed, 0), area))
        blobs += [(frame, *blob, -1) for blob in sorted(merged, key=lambda blob: -blob[2])]

    shape = len(points), len(CLASSES)
    support = np.where(np.equal.outer(np.array(labels, object), CLASSES), 90, 10).reshape(shape)
    source = np.zeros(shape, np.int32)
    votes = Votes(np.float32(support), source, source > 0, np.full(len(points), 100, np.float32))
    empty = np.zeros((len(points), 0), np.uint8)
    features = Features(np.array(points, POINT), empty, 0, frames, np.array(blobs, BLOB))
    shown = np.array([(n, n / fps) for n in range(round(frames / 25 * fps))], SOURCE_FRAME)
    geometry = Geometry((0, 0, WIDTH, HEIGHT), WIDTH, HEIGHT)
    return with_votes(Snippet(features, geometry, shown, ()), empty, votes)


def cut(snippet, *edges):
    """Give the snippets between consecutive `edges`."""
    return [snippet.between(start, stop) for start, stop in pairwise(edges)]


def classifier():
    bags = [np.uint8([[number]]) for number in range(len(CLASSES))]
    fitted = VotingClassifier(rule="local-nbnn", reject=True).fit(bags, CLASSES)
    fitted.calibration_ = Calibration(level=0.3, steepness=40, typical_distance=0)
    return fitted


def taught_points(*places, actor=np.nan):
    points = np.zeros(len(places), TAUGHT_POINT)
    points["x"], points["y"] = np.transpose(places)
    points["sigma2"], points["actor"] = 25, actor
    return points


def model(taught=None, features="motion"):
    """A model that judges by votes alone, with one clip of the `taught` points."""
    taught = taught_points((0, 0), (4, 4)) if taught is None else taught
    clips = [
        TaughtClip(label, None, label, None, None, None, None, len(taught) * (label == "wave"), "")
        for label in CLASSES
    ]
    settings, scorer = choose_settings(features=features), Scorer.of_votes(CLASSES)
    return Model(settings, "", None, tuple(clips), taught, list, classifier(), scorer, ())


def finder(*, boxes=False, live=False, taught=None, features="motion", **rules):
    detector = Detector(model(taught, features), EventRules(**rules), boxes)
    return Pipeline(detector, "scripted", live=live)


def events_of(snippet, **options):
    reader = finder(**options)
    return sorted(reader.feed(snippet) + reader.flush(), key=lambda e: (e.start, e.track))


def found(parts, frames, **options):
    """Each event's label, first frame and end frame."""
    events = events_of(film(parts, frames), **options)
    return [(event.label, round(event.start * 25), round(event.end * 25)) for event in events]
