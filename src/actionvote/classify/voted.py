"""Points that carry their votes, so that both are cut, joined and sampled as one."""

from dataclasses import fields, replace
from functools import cache

import numpy as np

from actionvote.classify.votes import Votes
from actionvote.classify.voting import VotingClassifier
from actionvote.features.points import POINT
from actionvote.features.stream import Snippet
from actionvote.runtime.arrays import Bytes, Records


def vote_on(classifier: VotingClassifier, snippet: Snippet) -> Snippet:
    """Search for a snippet's points, and let go of their descriptors."""
    vectors = classifier.embed(snippet.features.descriptors)
    kept = vectors if classifier.project else vectors[:, :0]
    return with_votes(snippet, kept, classifier.search(vectors))


def with_votes(snippet: Snippet, vectors: Bytes, votes: Votes | None) -> Snippet:
    """Widen the points by a ``vector``, the columns of `Votes`, and ``room``.

    `ActorFinder` fills that in as `Detection.room`, and as minus infinity for a flicker.
    """
    classes = 0 if votes is None else votes.support.shape[1]
    points = np.zeros(len(vectors), _voted_point(vectors.shape[1], classes))
    names = list(POINT.names or ())
    points[names], points["vector"] = snippet.features.points[names], vectors
    for name, column in vars(votes).items() if votes else ():
        points[name] = column
    features = replace(snippet.features, points=points, descriptors=vectors[:, :0].copy())
    return replace(snippet, features=features)


def votes_of(points: Records) -> Votes:
    """View the votes of voted points."""
    return Votes(*(points[column.name] for column in fields(Votes)))


@cache
def _voted_point(dimension: int, classes: int) -> np.dtype[np.void]:
    return np.dtype(
        [
            *POINT.descr,
            ("room", np.float32),
            ("distance", np.float32),
            ("support", np.float32, (classes,)),
            ("source", np.int32, (classes,)),
            ("mirrored", np.bool_, (classes,)),
            ("vector", np.uint8, (dimension,)),
        ],
        align=True,
    )
