"""Teaching the folder's model, and searching videos with it."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from actionvote.datasets.example import is_background
from actionvote.errors import DataError, InputError, UsageError
from actionvote.export.found import events_and_ends
from actionvote.features.cache import cache_key
from actionvote.model.review import describe_actions
from actionvote.recognizer.detection import EventOptions, Recording
from actionvote.recognizer.recognizer import ActionRecognizer, load
from actionvote.results.types import Event
from actionvote.runtime.progress import passing_to
from actionvote.studio.findings import LatestFindings
from actionvote.studio.folder import Folder
from actionvote.studio.jobs import Job
from actionvote.studio.labels import Labels
from actionvote.studio.lesson import Lesson, fingerprint
from actionvote.studio.options import Options
from actionvote.studio.table import Entry
from actionvote.video.frames import Box

_LESSON = "lesson.json"
_WORK = ("jobs", "cache", "scheduler")


class Teacher:
    """Keeps the folder's model. `template` has the method and the threads to use."""

    def __init__(
        self, folder: Folder, labels: Labels, findings: LatestFindings, template: ActionRecognizer
    ) -> None:
        self._folder, self._labels, self._findings = folder, labels, findings
        self._method = template.get_params()
        self.work = {name: self._method.pop(name) for name in _WORK}
        """The options that say where and how the work is done."""
        # Without its record a model counts as not taught, which the user can mend in seconds.
        lesson = folder.recall(_LESSON, lambda fields: Lesson(**fields))
        self.lesson = lesson if self.model_file.is_file() else None
        if self.lesson and not self.lesson.numbers:
            self.lesson = replace(self.lesson, numbers=labels.enrol(self.lesson.actions))
            folder.keep(_LESSON, vars(self.lesson))

    @property
    def model_file(self) -> Path:
        return self._folder.own_file("actions.model")

    def teach(
        self, entries: Sequence[Entry], keys: Sequence[str], options: Options, job: Job
    ) -> None:
        """Teach a new model, and search some videos with it.

        The model and its events take the old ones' place together, at the very end. If that is
        not reached, teaching the same again passes over the videos that were finished.
        """
        recognizer, lesson = self._fit(entries, options, job)
        searched = list(self._search(recognizer, lesson, keys, options, job))
        job.begin("Saving the model")
        recognizer.save(self.model_file)
        self._folder.keep(_LESSON, vars(lesson))
        for key in searched:
            self._findings.show(key, lesson.recipe(options, key))
        self.lesson = lesson
        self._findings.discard_prepared()

    def search(self, keys: Sequence[str], options: Options, job: Job) -> None:
        """Detect in videos, and show each one's events as soon as it is done."""
        if (lesson := self.lesson) is None:
            raise UsageError("Teach a model first.")
        recognizer = load(self.model_file, **self.work)
        for key in self._search(recognizer, lesson, keys, options, job):
            self._findings.show(key, lesson.recipe(options, key))

    def _fit(
        self, entries: Sequence[Entry], options: Options, job: Job
    ) -> tuple[ActionRecognizer, Lesson]:
        if all(entry.mark.is_background for entry in entries):
            raise DataError(["There is nothing to teach yet: mark an action first."])
        numbers = self._labels.enrol(entry.mark.label for entry in entries)
        job.begin("Reading the marked clips")
        paths = {entry.mark.video: self._folder.path(entry.mark.video) for entry in entries}

        def progress(done: float, total: float) -> None:
            job.progress(done, total)
            if done == total:
                job.begin("Learning the actions")

        method: dict[str, Any] = self._method | {"preset": options.preset}
        recognizer = ActionRecognizer(**method, **self.work)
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
        clips, keys = recognizer.model.clips, {str(path): key for key, path in paths.items()}
        marks = [fingerprint(entry.mark) for entry in entries]
        return recognizer, Lesson(
            cache_key(method, marks, [(clip.digest, clip.group) for clip in clips]),
            marks,
            keys | {clip.digest: keys.get(clip.video, "") for clip in clips},
            dict(Counter(clip.label for clip in clips)),
            numbers,
            options.preset,
            {
                name: vars(info)
                for name, info in describe_actions(recognizer.model).items()
                if not is_background(name)
            },
        )

    def _search(
        self,
        recognizer: ActionRecognizer,
        lesson: Lesson,
        keys: Sequence[str],
        options: Options,
        job: Job,
    ) -> Iterator[str]:
        """Prepare the videos' findings, and yield each key once they are ready."""
        taught = {
            clip.video: lesson.keys.get(clip.video) or lesson.keys.get(clip.digest, "")
            for clip in recognizer.model.clips
        }
        unsearched = {}
        for key in keys:
            with passing_to(job.note):
                stamp = self._folder.stamp(key)
                if self._findings.has(key, lesson.recipe(options, key), stamp):
                    yield key
                else:
                    unsearched[str(self._folder.path(key))] = key, stamp
        zones = {path: options.zones_of(key) for path, (key, _) in unsearched.items()}
        for found, refused in _detect(recognizer, zones, options, job):
            key, stamp = unsearched[found.video]
            results = [*events_and_ends(found), *refused]
            results = [_with_keys(r, taught) if isinstance(r, Event) else r for r in results]
            self._findings.prepare(key, results, lesson.recipe(options, key), stamp)
            yield key


def _detect(
    recognizer: ActionRecognizer, zones: dict[str, dict[str, Box]], options: Options, job: Job
) -> Iterator[tuple[Recording, list[Event]]]:
    """Give what `detect` finds in each video that `zones` names, and what it refuses there."""
    zoned = {path: own for path, own in zones.items() if own}
    for paths, plan in (
        ([path for path in zones if path not in zoned], None),
        (list(zoned), zoned),
    ):
        if not paths:
            continue
        job.begin("Finding actions")
        asked = EventOptions(
            boxes=True, zones=plan, min_duration=options.min_duration, min_gap=options.min_gap
        )
        first = asked | EventOptions(probabilities=True)
        for found in recognizer.detect_each(
            paths, progress=job.progress, on_error=job.note, **first
        ):
            # Confidence does not tell what is refused: the model also names some under a half.
            second, everything = asked | EventOptions(min_confidence=0), []
            if found.unnamed.stretches:
                everything = recognizer.detect(found.video, progress=job.check, **second)
            named = set(map(_identity, found.events))
            yield found, [event for event in everything if _identity(event) not in named]


def _identity(event: Event) -> Hashable:
    return event.zone, event.track, event.start, event.end, event.label


def _with_keys(event: Event, keys: Mapping[str, str]) -> Event:
    clips = tuple(replace(clip, video=keys[clip.video]) for clip in event.evidence)
    return replace(event, evidence=clips)
