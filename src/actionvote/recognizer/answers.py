"""From the features of a video to its `Prediction`."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from actionvote.actors.finder import ActorFinder
from actionvote.classify.interface import Verdict
from actionvote.classify.voted import vote_on
from actionvote.datasets.example import Example
from actionvote.errors import ActionVoteWarning
from actionvote.features.extraction import Extraction, unchanged
from actionvote.features.points import STEP
from actionvote.features.request import Request, Source, Stream
from actionvote.features.stream import Snippet
from actionvote.learn.timelines import with_margin
from actionvote.model.clips import Clip, as_clip, describe_losses, request_for
from actionvote.model.model import Model
from actionvote.results.clip_boxes import locate_action
from actionvote.results.rules import check_confidence
from actionvote.results.tubes import Tube, nearest_action
from actionvote.results.types import Prediction
from actionvote.runtime.progress import OnError, Progress, passing_to
from actionvote.score.scorer import ScoreStream
from actionvote.score.scores import USUAL_GAP, Scores
from actionvote.video.reading import Region

_CONTEXT = 76  # frames on either side of a range, for the heads


@dataclass(frozen=True)
class Asked:
    """The options of `ActionRecognizer.recognize` that bear on an answer."""

    boxes: bool
    min_confidence: float | None

    def check(self, model: Model) -> None:
        """Raise `UsageError` for what the model cannot give."""
        check_confidence(self.min_confidence)
        if self.boxes:
            model.settings.require_votes("finding boxes")

    def decide(self, verdict: Verdict, model: Model) -> Verdict:
        """Put the least confidence, if there is one, in the place of the model's refusal."""
        if self.min_confidence is None or verdict.top is None:
            return verdict
        names = model.classifier.names_
        number, confidence = nearest_action(verdict, names)
        if confidence < self.min_confidence:
            return replace(verdict, label=None)
        return replace(verdict, label=verdict.label or names[number], confidence=confidence)


def answer_each(
    model: Model,
    videos: Sequence[Source | Example],
    extraction: Extraction,
    *,
    asked: Asked,
    region: Region | None,
    progress: Progress | None,
    on_error: OnError | None,
) -> Iterator[Prediction]:
    """Read videos and yield their answers. See `ActionRecognizer.recognize_each`."""
    ranges: dict[Request, Example | None] = {}
    for video in videos:
        if isinstance(video, Example):
            request = request_for(video, region, _CONTEXT * bool(model.scorer.heads))
            part = video if video.box or video.start or video.end else None
        else:
            request, part = Request(video, region=region), None
        with passing_to(on_error):
            model.check_video(request)
            ranges[request] = part
    with closing(extraction.streams(list(ranges), _prepare(model), progress=progress)) as streams:
        for stream in streams:
            with passing_to(on_error):
                yield _answer_stream(model, stream, ranges[stream.request], asked)


def answer_clip(model: Model, clip: Clip, asked: Asked) -> Prediction:
    """Answer for a clip that is already extracted."""
    footage = (
        with_margin(clip.footage, *clip.frames, _CONTEXT) if model.scorer.heads else clip.snippet
    )
    return _answer(model, clip.name, [_prepare(model)(footage)], clip.frames, asked)


def _prepare(model: Model) -> Callable[[Snippet], Snippet]:
    """Return the part of answering that can be done snippet by snippet, by any worker."""
    return partial(vote_on, model.voting) if model.settings.has_votes else unchanged


def _answer_stream(model: Model, stream: Stream, part: Example | None, asked: Asked) -> Prediction:
    model.check_stream(stream)
    if part is None:
        prediction = _answer(model, stream.name, stream.snippets, stream.request.frames, asked)
    else:
        clip = as_clip(part, stream, Snippet.join(list(stream.snippets)))
        prediction = _answer(model, stream.name, [clip.footage], clip.frames, asked)
    for line in prediction.warnings:
        warnings.warn(line, ActionVoteWarning, stacklevel=3)
    return prediction


def _answer(
    model: Model, name: str, snippets: Iterable[Snippet], frames: tuple[int, int], asked: Asked
) -> Prediction:
    """Judge the working `frames` of prepared snippets as one segment of one actor."""
    if not model.settings.has_votes:
        whole = Snippet.join(list(snippets))
        verdict = model.classifier.decide(whole.between(*frames).features.descriptors)
        return _prediction(model, name, asked.decide(verdict, model), whole.losses)

    tube, kept, losses = Tube(model), list[Snippet](), list[str]()

    def sampled() -> Iterator[Snippet]:
        for snippet in snippets:
            own = snippet.between(*frames)
            tube.add(own)
            kept.extend([own] * asked.boxes)
            losses.extend(snippet.losses)
            yield snippet

    for first, scores in _score_steps(model, sampled()):
        tube.scores.add(
            scores[max(frames[0] // STEP - first, 0) : max(-(-frames[1] // STEP) - first, 0)]
        )
    verdict = asked.decide(tube.judge(), model)
    prediction = _prediction(model, name, verdict, losses)
    if verdict.label is None:
        return prediction
    winner = model.classifier.names_.index(verdict.label)
    prediction = replace(prediction, evidence=tube.evidence(winner))
    if not asked.boxes:
        return prediction
    found, voters = locate_action(Snippet.join(kept), winner, model)
    return replace(prediction, boxes=found, voters=voters)


def _score_steps(model: Model, snippets: Iterable[Snippet]) -> Iterator[tuple[int, Scores]]:
    """Read all snippets and, if there are heads, yield scores after their first step's number."""
    scoring = ScoreStream(model.scorer, model.voting, gap=USUAL_GAP, live=False)
    finder, first = None, 0
    for snippet in snippets:
        if not model.scorer.heads:
            continue
        if finder is None:
            finder, first = (
                ActorFinder(snippet.geometry, dense=True),
                snippet.features.start // STEP,
            )
        for scores in map(scoring.feed, finder.feed(snippet)):
            yield first, scores
            first += len(scores)
    if finder:
        yield first, Scores.join([*map(scoring.feed, finder.flush()), scoring.flush()])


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
