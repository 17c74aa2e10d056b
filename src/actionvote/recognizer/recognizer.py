"""The whole pipeline behind one object."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

import numpy as np

from actionvote.datasets.example import Example, is_background
from actionvote.errors import DataError, UsageError
from actionvote.features.extraction import Extraction
from actionvote.features.request import Source
from actionvote.features.settings import FeatureKind, FeatureSettings, Hog3dPreset, settings_in
from actionvote.model import changes, clips
from actionvote.model.bags import TaughtClip
from actionvote.model.changes import ActorBoxes
from actionvote.model.clips import Clip
from actionvote.model.examples import Teaching, as_examples, given_labels, rows_of, with_background
from actionvote.model.file import locked, read_model, write_model
from actionvote.model.model import Model
from actionvote.model.review import ModelInfo, review
from actionvote.model.settings import (
    ClassifierKind,
    Preset,
    Settings,
    choose_settings,
)
from actionvote.recognizer import answers
from actionvote.recognizer.detection import EventMethods
from actionvote.recognizer.estimator import VideoEstimator, Videos
from actionvote.results.types import Prediction
from actionvote.runtime.files import StrPath
from actionvote.runtime.progress import OnError, Progress
from actionvote.runtime.threads import single_threaded_libraries
from actionvote.search.kinds import IndexKind
from actionvote.video.frames import Box


class ActionRecognizer(VideoEstimator, EventMethods):
    """Learns actions from a few clips, and says what happens in others, where and why.

    A video is a path, or an array ``(time, row, column[, RGB])`` at 25 frames a second; for
    another rate pass ``open_video(array, fps=...)``. A feature file may stand for a video.
    Parameters left at ``None`` follow the preset.

    Parameters
    ----------
    preset
        ``"default"``; ``"appearance"``, which adds a pretrained network where that helps; or
        ``"paper"``: Harris3D points, HOGHOF and Vote-1NN, searched exactly.
    features, classifier, index
        The descriptor, the rule that turns points into a label, and the neighbour search.
    neighbors
        How many neighbours each point consults.
    mirror
        Whether each clip also teaches its mirror image.
    reject
        Whether a video that fits nothing taught gets no label.
    size
        The most pixels that a working frame has on its short side.
    hog3d
        The layout of the ``"hog3d"`` descriptor.
    seed
        Seeds whatever is drawn at random.
    jobs
        Threads; ``None`` is one for each core. Results do not depend on it.
    cache
        Whether features are kept on disk, and taken from there.
    scheduler
        The address of a Dask scheduler whose workers read the videos.
    """

    def __init__(
        self,
        *,
        preset: Preset = "default",
        features: FeatureKind | None = None,
        classifier: ClassifierKind | None = None,
        index: IndexKind | None = None,
        neighbors: int | None = None,
        mirror: bool | None = None,
        reject: bool | None = None,
        size: int | None = None,
        hog3d: Hog3dPreset | None = None,
        seed: int = 0,
        jobs: int | None = None,
        cache: bool = True,
        scheduler: str | None = None,
    ) -> None:
        self.preset, self.features, self.classifier = preset, features, classifier
        self.index, self.neighbors, self.mirror, self.reject = index, neighbors, mirror, reject
        self.size, self.hog3d, self.seed = size, hog3d, seed
        self.jobs, self.cache, self.scheduler = jobs, cache, scheduler

    @property
    def settings(self) -> Settings:
        """The method that the parameters come to."""
        return self._settings({})

    @property
    def model(self) -> Model:
        """What was learned, with `reject` as it is set now."""
        self._require_fit()
        taught = self.model_.settings
        if taught.has_votes:
            reject = choose_settings(preset=taught.preset, reject=self.reject).reject
            if reject != taught.reject:
                self.model_: Model = self.model_.rejecting(reject)
        return self.model_

    def fit(
        self,
        videos: Teaching,
        labels: Iterable[object] | None = None,
        *,
        groups: Iterable[object] | None = None,
        background: bool = False,
        actor_boxes: StrPath | ActorBoxes | None = None,
        region: Box | None = None,
        progress: Progress | None = None,
        on_error: OnError | None = None,
    ) -> Self:
        """Learn actions, forgetting any learned before.

        Parameters
        ----------
        videos
            Videos that go with `labels`, `Example` objects, the path of a folder or table, or
            a DataFrame with a label table's columns.
        groups
            Each video's subject or recording, which sharpens the confidence.
        background
            Whether every action in these videos is labelled, so that all their other time teaches
            ``"background"``. Without it, only time that looks like no labelled action does.
        actor_boxes
            A table of the actor's box in frames of these videos.
        region, progress, on_error
            As for `extract_clips`. The model keeps the region, for whenever none is given.
        """
        labels = None if labels is None else list(labels)
        examples = as_examples(videos, labels, groups, background=background)
        if examples and all(is_background(example.label) for example in examples):
            raise DataError(["nothing to learn from: every clip is background; label an action"])
        annotated = changes.actor_boxes_from(actor_boxes)
        found = self.extract_clips(examples, region=region, progress=progress, on_error=on_error)
        if not self.settings.learns:
            clips.warn_of_stillness(found)
        self.fit_clips(found, actor_boxes=annotated)
        taught = None if region is None else clips.taught_region(found, region)
        return self._adopt(replace(self.model, region=taught), given_labels(videos, labels))

    def extract_clips(
        self,
        examples: Sequence[Example],
        *,
        region: Box | None = None,
        progress: Progress | None = None,
        on_error: OnError | None = None,
    ) -> list[Clip]:
        """Extract examples once, for any number of calls to `fit_clips` and `recognize_clip`.

        Parameters
        ----------
        region
            ``(x1, y1, x2, y2)``: the source pixels to look at.
        progress
            Called with the videos done and their number.
        on_error
            Called for each video that cannot be read, which is then left out. Without it, such
            videos raise `DataError`. Mistakes in the examples do so in any case, before the work.
        """
        extraction = self._extraction(self.settings.features)
        return clips.extract_clips(
            examples,
            extraction,
            context=self.settings.learns,
            region=region,
            progress=progress,
            on_error=on_error,
        )

    def fit_clips(
        self, taught: Sequence[Clip], *, actor_boxes: StrPath | ActorBoxes | None = None
    ) -> Self:
        """Learn from extracted clips. Feature files bring the settings that are not set here."""
        own = {"features": taught[0].kind, **settings_in(taught[0].extractor)} if taught else {}
        settings = self._settings(own)
        model = changes.teach(settings, taught, changes.actor_boxes_from(actor_boxes))
        vars(self).pop("classes_", None)  # The type of the earlier labels goes with them.
        return self._adopt(model)

    def recognize(
        self,
        video: Source | Example,
        *,
        boxes: bool = False,
        region: Box | None = None,
        min_confidence: float | None = None,
    ) -> Prediction:
        """Say what happens in a video and why, and with `boxes` where. `detect` has the rest."""
        first, *others = self.recognize_each(
            [video], boxes=boxes, region=region, min_confidence=min_confidence
        )
        if others:
            raise UsageError(f"{video} holds several videos: use recognize_each")
        return first

    def recognize_each(
        self,
        videos: Videos,
        *,
        boxes: bool = False,
        region: Box | None = None,
        min_confidence: float | None = None,
        progress: Progress | None = None,
        on_error: OnError | None = None,
    ) -> Iterator[Prediction]:
        """Yield the answers in order while later videos are being read.

        Without `on_error`, the first video that cannot be used raises `InputError`.
        """
        if isinstance(videos, str | os.PathLike):
            raise UsageError("expected a list of videos, got one path: use recognize for one")
        asked = answers.Asked(boxes, min_confidence)
        asked.check(self.model)
        return answers.answer_each(
            self.model,
            list(rows_of(videos, labelled=False)),
            self._extraction(self.model.features),
            asked=asked,
            region=self.model.region if region is None else region,
            progress=progress,
            on_error=on_error,
        )

    def recognize_clip(
        self, clip: Clip, *, boxes: bool = False, min_confidence: float | None = None
    ) -> Prediction:
        """Answer for an extracted clip."""
        model, asked = self.model, answers.Asked(boxes, min_confidence)
        asked.check(model)
        model.check_features(clip.name, clip.kind, clip.extractor)
        with single_threaded_libraries():
            return answers.answer_clip(model, clip, asked)

    def add(
        self,
        videos: Teaching,
        labels: Iterable[object] | None = None,
        *,
        groups: Iterable[object] | None = None,
        background: bool = False,
        actor_boxes: StrPath | ActorBoxes | None = None,
        region: Box | None = None,
        progress: Progress | None = None,
        on_error: OnError | None = None,
    ) -> Self:
        """Teach more, as `fit` does. The result is the same as teaching everything afresh.

        The earlier videos are not needed. A clip that is already taught is passed over with a
        warning.
        """
        model = self.model
        model.settings.require_votes("adding")
        labels = None if labels is None else list(labels)
        examples = changes.respelled(model, as_examples(videos, labels, groups))
        if background:
            examples = with_background(examples, changes.taught_ranges(model, examples))
        changes.check_addition(model, examples)
        annotated = changes.actor_boxes_from(actor_boxes)
        extraction = self._extraction(model.settings.features)
        found = clips.extract_clips(
            examples,
            extraction,
            context=model.settings.learns,
            region=model.region if region is None else region,
            progress=progress,
            on_error=on_error,
        )
        if not model.settings.learns:
            clips.warn_of_stillness(
                found, taught=[clip.label for clip in model.clips if clip.points]
            )
        return self._adopt(changes.grow(model, found, annotated), given_labels(videos, labels))

    def remove(
        self, *names: StrPath, action: str | None = None, at: float | None = None
    ) -> list[TaughtClip]:
        """Forget the taught clips that meet all the conditions given, and return them.

        Parameters
        ----------
        names
            Actions, or videos by their paths or the ends of them. These need not exist any more.
        action
            Only clips of this action.
        at
            Only ranges that hold this second.
        """
        if not names and action is None:
            raise UsageError("name a video or an action to remove")
        found = changes.find_clips(self.model, names, action=action, at=at)
        self._adopt(changes.prune(self.model, found))
        return found

    def info(self) -> ModelInfo:
        """Count clips and points, and name the clips that look mislabelled or duplicated."""
        return review(self.model)

    def save(self, path: StrPath) -> None:
        """Write the model to one file. Whatever happens, `path` holds the old file or the new."""
        model = self.model
        with locked(path):
            write_model(path, model)

    def _settings(self, fallbacks: dict[str, Any]) -> Settings:
        method = {name: value for name, value in self.get_params().items() if value is not None}
        for name in ("jobs", "cache", "scheduler"):
            method.pop(name, None)
        return choose_settings(**fallbacks | method)

    def _extraction(self, settings: FeatureSettings) -> Extraction:
        return Extraction(settings, self.jobs, self.cache, self.scheduler)

    def _adopt(self, model: Model, labels: Iterable[Any] = ()) -> Self:
        """Take on a model. Labels that came as numbers are given back as numbers."""
        given = {str(label): label for label in (*getattr(self, "classes_", ()), *labels)}
        self.model_ = model
        self.classes_ = np.unique([given.get(name, name) for name in model.classifier.names_])
        return self


def load(
    path: StrPath, *, jobs: int | None = None, cache: bool = True, scheduler: str | None = None
) -> ActionRecognizer:
    """Open a model file, or raise `InputError`. The options are those of `ActionRecognizer`."""
    model = read_model(path)
    method = vars(model.settings).copy()
    features = method.pop("features")
    if not model.settings.has_votes:
        del method["index"]
    recognizer = ActionRecognizer(
        features=features.kind,
        size=features.size,
        hog3d=features.hog3d if features.kind == "hog3d" else None,
        jobs=jobs,
        cache=cache,
        scheduler=scheduler,
        **method,
    )
    return recognizer._adopt(model)


@contextmanager
def editing(
    path: StrPath, *, jobs: int | None = None, cache: bool = True, scheduler: str | None = None
) -> Iterator[ActionRecognizer]:
    """Load a model, and save it if the block changes it. Other writers wait, so nothing is lost."""
    with locked(path):
        recognizer = load(path, jobs=jobs, cache=cache, scheduler=scheduler)
        before = recognizer.model
        yield recognizer
        if recognizer.model is not before:
            recognizer.save(path)
