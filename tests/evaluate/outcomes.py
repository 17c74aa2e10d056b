"""Evaluations written by hand, so that every figure can be checked by eye."""

from pathlib import Path

from actionvote.datasets.example import Example
from actionvote.evaluate.results import Evaluation, Outcome
from actionvote.model.settings import choose_settings
from actionvote.results.types import Prediction


def outcome(truth, top, confidence=0.9, *, refused=False, video="clip.txt"):
    prediction = Prediction(str(video), None if refused else top, confidence, {}, {}, top)
    return Outcome(Example(Path(video), truth), prediction, 0)


def evaluation(*outcomes, **details):
    return Evaluation(outcomes, choose_settings(), "2 folds", **details)
