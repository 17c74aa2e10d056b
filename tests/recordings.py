"""Synthetic recordings whose events are known, and a recogniser that can find them."""

from functools import cache

import numpy as np

from actionvote import ActionRecognizer
from actionvote.demo.figures import Actor, draw_clip, draw_scene

ACTIONS = ("box", "jack", "jump")

SOLO = (("jump", 0.4, 2.0), ("jack", 3.2, 4.8))
"""One actor's acts, in the 5.6 s of `solo`."""


def new_recognizer(**options):
    """A recogniser with the shared model, which tests may teach further."""
    return ActionRecognizer(**{"jobs": 1} | options)._adopt(_model())


@cache
def _model():
    pairs = [(action, seed) for action in ACTIONS for seed in range(3)]
    clips = [draw_clip(action, seed=seed, size=(128, 96)) for action, seed in pairs]
    labels, groups = zip(*pairs, strict=True)
    return ActionRecognizer(jobs=1).fit(clips, labels, groups=groups).model


@cache
def solo(seed=7, acts=SOLO, seconds=5.6):
    return draw_scene([Actor(acts, seed=seed)], seconds=seconds, size=(128, 96), seed=seed).frames


@cache
def duo(left="jump", right="jack", seed=7):
    """Two actors, one in each half of a picture 256 pixels wide, who act from 0.4 s to 2.4 s."""
    actors = [
        Actor([(left, 0.4, 2.4)], x=0.25, seed=seed),
        Actor([(right, 0.4, 2.4)], x=0.75, seed=seed + 1),
    ]
    return draw_scene(actors, seconds=2.8, size=(256, 96), seed=seed).frames


def long_solo():
    """45 s, which is cut into pieces: `solo` at the start, across the middle, and at the end."""
    idle = solo()[[-1] * 352]
    return np.concatenate([solo(), idle, solo(), idle, solo()])


def assert_acts(events, acts=SOLO):
    """The events are the acts, to within the time in which a figure gets going."""
    assert [event.label for event in events] == [action for action, _, _ in acts]
    times = [(event.start, event.end) for event in events]
    np.testing.assert_allclose(times, [act[1:] for act in acts], atol=0.4)
