"""From the features of a video to its `Prediction`."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from actionvote.classify.interface import Verdict
from actionvote.classify.votes import Votes
from actionvote.classify.voting import VotingClassifier
from actionvote.datasets.example import Example
from actionvote.errors import ActionVoteWarning
from actionvote.features.extraction import Extraction, unchanged
from actionvote.features.request import Request, Source, Stream
from actionvote.features.stream import Stretch
from actionvote.locate.clip import locate_action
from actionvote.locate.results import Prediction
from actionvote.locate.voted import VotedStretch, vote_on
from actionvote.recognizer.actors import keep_actor
from actionvote.recognizer.clips import describe_losses, request_for
from actionvote.recognizer.evidence import find_evidence
from actionvote.recognizer.model import Model
from actionvote.runtime.progress import OnError, Progress, passing_to
from actionvote.video.frames import Box

MOST_VOTES = 1 << 18
"""A label is read from at most this many points, some half an hour of busy video."""


def answer_each(
    model: Model,
    videos: Sequence[Source | Example],
    extraction: Extraction,
    *,
    boxes: bool,
    region: Box | None,
    progress: Progress | None,
    on_error: OnError | None,
) -> Iterator[Prediction]:
    """Read videos and yield their answers. See `ActionRecognizer.recognize_each`."""
    actors: dict[Request, Box | None] = {}
    for video in videos:
        if isinstance(video, Example):
            request, actor = request_for(video, region), video.box
        else:
            request, actor = Request(video, region=region), None
        with passing_to(on_error):
            model.check_video(request)
            actors[request] = actor
    tracks = boxes or any(actor is not None for actor in actors.values())
    streams = extraction.streams(list(actors), prepare(model), progress=progress, tracks=tracks)
    with closing(streams):
        for stream in streams:
            with passing_to(on_error):
                yield _answer_stream(model, stream, actors[stream.request], boxes=boxes)


def _answer_stream(
    model: Model, stream: Stream[Stretch], actor: Box | None, *, boxes: bool
) -> Prediction:
    if stream.extractor:
        model.check_features(stream.name, stream.kind, stream.extractor)
    stretches: Iterable[Stretch] = stream.stretches
    if actor is not None:
        parts = list(stretches)
        stretches = [keep_actor(type(parts[0]).join(parts), actor, stream.kind)]
    prediction = answer(model, stream.name, stretches, boxes=boxes)
    for line in prediction.warnings:
        warnings.warn(line, ActionVoteWarning, stacklevel=3)
    return prediction


def prepare(model: Model) -> Callable[[Stretch], Stretch]:
    """Return the part of answering that can be done stretch by stretch, by any worker."""
    if isinstance(model.classifier, VotingClassifier):
        return partial(vote_on, model.classifier)
    return unchanged


def answer(model: Model, name: str, prepared: Iterable[Stretch], *, boxes: bool) -> Prediction:
    """Label a video from its stretches, which have been through `prepare`."""
    classifier = model.classifier
    if not isinstance(classifier, VotingClassifier):
        whole = Stretch.join(list(prepared))
        verdict = classifier.decide(whole.features.descriptors)
        return _prediction(model, name, verdict, whole.losses)

    stretches = cast(Iterable[VotedStretch], prepared)
    if boxes:
        stretches = list(stretches)
    votes, losses = _gather(stretches)
    verdict = classifier.judge(votes)
    prediction = _prediction(model, name, verdict, losses)
    if verdict.label is None:
        return prediction
    winner = classifier.names_.index(verdict.label)
    prediction = replace(prediction, evidence=find_evidence(model, votes, winner))
    if not boxes:
        return prediction
    found, voters = locate_action(
        VotedStretch.join(list(stretches)), winner, classifier, model.points
    )
    return replace(prediction, boxes=found, voters=voters)


def _gather(stretches: Iterable[VotedStretch]) -> tuple[Votes, list[str]]:
    """Keep the votes of every point, or past `MOST_VOTES` of every second, fourth and so on."""
    parts: list[Votes] = []
    losses: list[str] = []
    seen, step = 0, 1
    for stretch in stretches:
        parts.append(stretch.votes[np.arange(-seen % step, len(stretch.votes), step)])
        losses += stretch.losses
        seen += len(stretch.votes)
        while seen > MOST_VOTES * step:
            parts, step = [Votes.join(parts)[::2]], 2 * step
    return Votes.join(parts), losses


def _prediction(model: Model, name: str, verdict: Verdict, losses: Iterable[str]) -> Prediction:
    classes = model.classifier.names_
    return Prediction(
        name,
        verdict.label,
        float(verdict.confidence),
        dict(zip(classes, verdict.scores.tolist(), strict=True)),
        dict(zip(classes, verdict.probabilities.tolist(), strict=True)),
        verdict.top,
        warnings=describe_losses(name, losses),
    )
