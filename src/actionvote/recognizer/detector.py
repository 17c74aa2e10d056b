"""From recordings to events: a model, with what is asked of it."""

import warnings
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import cast

from actionvote.classify.voting import VotingClassifier
from actionvote.errors import ActionVoteWarning
from actionvote.features.extraction import Extraction
from actionvote.features.request import Request, Source, Stream
from actionvote.locate.events import EventFinder
from actionvote.locate.results import Event
from actionvote.locate.rules import EventRules
from actionvote.locate.voted import VotedStretch, vote_on
from actionvote.recognizer.clips import describe_losses
from actionvote.recognizer.evidence import find_evidence
from actionvote.recognizer.model import Model
from actionvote.runtime.progress import OnError, Progress, passing_to
from actionvote.video.frames import RATE, Box


@dataclass(frozen=True)
class Finished:
    """Follows the last event of a source that was read to its end."""

    video: str
    duration: float
    """Seconds."""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Detector:
    """Finds a model's actions in any source. `ActionRecognizer.detect` explains the options."""

    model: Model
    rules: EventRules
    boxes: bool = False
    region: Box | None = None

    def __post_init__(self) -> None:
        self.model.settings.require_votes("detection")

    @property
    def classifier(self) -> VotingClassifier:
        return cast(VotingClassifier, self.model.classifier)

    def new_finder(self, video: str) -> EventFinder:
        """Make what reads one source's events from its votes."""
        return EventFinder(
            self.classifier,
            video=video,
            rules=self.rules,
            boxes=self.boxes,
            explain=partial(find_evidence, self.model),
            taught_points=self.model.points,
        )

    def scan(
        self,
        videos: Sequence[Source],
        extraction: Extraction,
        *,
        progress: Progress | None = None,
        on_error: OnError | None = None,
    ) -> Generator[Event | Finished, None, None]:
        """Yield the events of each recording in turn, as they end.

        Workers extract and vote on pieces of any recording. Only the cheap rest runs in order.
        """
        requests = []
        for video in videos:
            request = Request(video, region=self.region)
            with passing_to(on_error):
                self.model.check_video(request)
                requests.append(request)
        vote = partial(vote_on, self.classifier)
        with closing(extraction.streams(requests, vote, progress=progress)) as streams:
            for stream in streams:
                with passing_to(on_error):
                    yield from self._scan_one(stream)

    def _scan_one(self, stream: Stream[VotedStretch]) -> Generator[Event | Finished, None, None]:
        if stream.extractor:
            self.model.check_features(stream.name, stream.kind, stream.extractor)
        finder = self.new_finder(stream.name)
        losses: list[str] = []
        stop = 0
        for stretch in stream.stretches:
            losses += stretch.losses
            stop = stretch.features.stop
            yield from finder.feed(stretch)
        yield from finder.flush()
        lines = describe_losses(stream.name, losses)
        for line in lines:
            warnings.warn(line, ActionVoteWarning, stacklevel=2)
        yield Finished(stream.name, stop / RATE, lines)
