"""The studio's calls to the recogniser: teaching, searching, and pointing out who moves."""

import json
import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from actionvote.actors.tracks import Tracker
from actionvote.errors import DataError, InputError, UsageError
from actionvote.journal.recipe import load_with_recipe
from actionvote.recognizer.recognizer import ActionRecognizer
from actionvote.results.types import Event
from actionvote.runtime.files import replacing
from actionvote.runtime.progress import passing_to
from actionvote.studio.findings import Findings, LatestFindings
from actionvote.studio.folder import Folder
from actionvote.studio.jobs import Job
from actionvote.studio.marks import Mark
from actionvote.studio.table import Entry
from actionvote.video.frames import Box

ACTOR_SECONDS = 20
"""How much of a range is looked at to suggest actors."""
_MOST_ACTORS = 8
_FEW_POINTS = 5


@dataclass(frozen=True)
class Lesson:
    """What the saved model was taught."""

    stamp: str
    """Tells this model's events from an earlier one's."""
    marks: list[str]
    """A fingerprint of each mark."""
    keys: dict[str, str]
    """The key of each taught video by its path, and by its clips' digests for a moved folder."""
    actions: dict[str, int]
    """How many clips of each."""

    def gave(self, findings: Findings) -> bool:
        """Tell whether these are this model's events."""
        return findings.recipe.options.get("lesson") == self.stamp

    def changes(self, marks: Iterable[Mark]) -> int:
        """Count the marks that were added, edited or deleted since."""
        then, now = Counter(self.marks), Counter(map(_fingerprint, marks))
        return max((then - now).total(), (now - then).total())


class Teacher:
    """Keeps the folder's model. `template` has the method and the threads to use."""

    def __init__(
        self, folder: Folder, findings: LatestFindings, template: ActionRecognizer
    ) -> None:
        self.lesson: Lesson | None = None
        self._folder, self._findings, self._template = folder, findings, template
        # Without its record a model counts as not taught, which the user can mend in seconds.
        with suppress(OSError, TypeError, ValueError):
            if self.model_file.is_file():
                self.lesson = Lesson(**json.loads(folder.own_file("lesson.json").read_bytes()))

    @property
    def model_file(self) -> Path:
        return self._folder.own_file("actions.model")

    def teach(self, entries: Sequence[Entry], job: Job) -> Lesson:
        """Teach a new model and save it. If that fails or is cancelled, the old one stays."""
        if all(entry.mark.is_background for entry in entries):
            raise DataError(["There is nothing to teach yet: mark an action first."])
        job.begin("Reading the marked clips")
        paths = {entry.mark.video: self._folder.path(entry.mark.video) for entry in entries}

        def progress(done: float, total: float) -> None:
            job.progress(done, total)
            if done == total:
                job.begin("Learning the actions")

        recognizer = ActionRecognizer(**self._template.get_params())
        examples = [replace(entry.example, video=paths[entry.mark.video]) for entry in entries]
        unread: list[InputError] = []
        recognizer.fit(examples, progress=progress, on_error=unread.append)
        problems = list(dict.fromkeys(map(str, unread)))
        if problems and self.model_file.exists():
            advice = (
                "The model is left as it was. Mend these videos, or take them out of the folder."
            )
            raise DataError([*problems, advice])
        for problem in problems:
            job.note(problem)
        job.begin("Saving the model")
        recognizer.save(self.model_file)
        keys = {str(path): key for key, path in paths.items()}
        lesson = Lesson(
            secrets.token_hex(8),
            [_fingerprint(entry.mark) for entry in entries],
            keys | {clip.digest: keys.get(clip.video, "") for clip in recognizer.model.clips},
            dict(Counter(clip.label for clip in recognizer.model.clips)),
        )
        with replacing(self._folder.own_file("lesson.json")) as scratch:
            scratch.write_text(json.dumps(vars(lesson)), encoding="utf-8")
        self.lesson = lesson
        return lesson

    def search(self, keys: Sequence[str], rules: dict[str, Any], job: Job) -> int:
        """Detect in videos, save each one's events as soon as it is done, and count them all."""
        if (lesson := self.lesson) is None:
            raise UsageError("Teach a model first.")
        work = self._template
        recognizer, recipe = load_with_recipe(
            self.model_file,
            rules | {"lesson": lesson.stamp},
            jobs=work.jobs,
            cache=work.cache,
            scheduler=work.scheduler,
        )
        taught = {
            clip.video: lesson.keys.get(clip.video) or lesson.keys.get(clip.digest, "")
            for clip in recognizer.model.clips
        }
        count, unsearched = 0, {}
        for key in keys:
            with passing_to(job.note):
                stamp = self._folder.stamp(key)
                if self._findings.recall(key, recipe, stamp):
                    count += len(self._findings.by_video[key].events)
                else:
                    unsearched[str(self._folder.path(key))] = key, stamp
        job.begin("Finding actions")
        for recording in recognizer.detect_each(
            unsearched, boxes=True, progress=job.progress, on_error=job.note, **rules
        ):
            key, stamp = unsearched[recording.video]
            events = [_with_keys(event, taught) for event in recording.events]
            self._findings.put(key, events, recipe, stamp)
            count += len(events)
        return count

    def actors(self, key: str, start: float, end: float) -> list[Box]:
        """Give the area that each moving thing covers in a range, the busiest first."""
        example = self._folder.example(Mark(key, "actor", start, min(end, start + ACTOR_SECONDS)))
        recognizer = ActionRecognizer(jobs=self._template.jobs, cache=False)
        (clip,) = recognizer.extract_clips([example])
        features = Tracker().link(clip.features)
        blobs, boxes = features.blobs, []
        for track, points in Counter(features.points["track"].tolist()).most_common():
            own = blobs["box"][blobs["track"] == track]
            if track >= 0 and points >= _FEW_POINTS and len(own):
                area = np.concatenate([own[:, :2].min(axis=0), own[:, 2:].max(axis=0)])
                boxes.append(tuple(clip.snippet.geometry.to_source(area).round().tolist()))
        return boxes[:_MOST_ACTORS]


def _fingerprint(mark: Mark) -> str:
    return repr((mark.video, mark.label, mark.start, mark.end, mark.box))


def _with_keys(event: Event, keys: dict[str, str]) -> Event:
    clips = tuple(replace(clip, video=keys[clip.video]) for clip in event.evidence)
    return replace(event, evidence=clips)
