"""A recogniser that finds what a test has written down, and remembers what it was asked."""

import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from actionvote.recognizer.detection import Recording
from actionvote.results.types import VOTER, Curves, Event, Evidence, FrameBox, Unnamed
from actionvote.studio import teacher
from actionvote.studio.exports import Export
from tests.studio.running import finished

LEFT, RIGHT = (0, 0, 30, 48), (34, 0, 64, 48)


def event(label, start, end, confidence=0.9, box=LEFT, track=0):
    frames = range(round(start * 25), round(end * 25))
    boxes = tuple(FrameBox(n, n / 25, (1, 2, 11, 22), (6, 12)) for n in frames)
    voters = np.array([(n / 25, 5, track) for n in frames], VOTER)
    return Event("", label, start, end, confidence, track, box, (), boxes, voters)


def exported(workspace, scratch, *, unreviewed=True):
    """Give the video, label and range of each event in an export."""
    file = Export(workspace, unreviewed=unreviewed).write("jsonl", scratch)
    records = map(json.loads, file.read_bytes().splitlines())
    return [(e["video"], e["label"], e["start"], e["end"]) for e in records]


class Script:
    """`found` and `refused` hold the events by the name of their video."""

    def __init__(self, monkeypatch):
        self.found, self.refused = {}, {}
        self.taught, self.searched, self.options = [], [], {}
        self.before_video = lambda name: None
        monkeypatch.setattr(teacher, "ActionRecognizer", self._make)
        monkeypatch.setattr(teacher, "load", lambda path, **work: self)
        monkeypatch.setattr(teacher, "describe_actions", lambda model: {})

    def search(self, workspace, *events, video="a.mp4"):
        """Teach again, and let that model find `events`."""
        self.found[video] = events
        for start in (workspace.teach, lambda: workspace.search(list(workspace.folder.videos))):
            start()
            assert finished(workspace.jobs).state == "done", workspace.jobs.last.notes

    def _make(self, **parameters):
        self.preset = parameters["preset"]
        return self

    def fit(self, examples, **_):
        self.taught = [(e.video.name, e.label, e.start, e.end) for e in examples]
        # Another script stands for another model.
        digest = repr((self.found, self.refused))
        clips = [
            SimpleNamespace(video=str(e.video), label=e.label, group=None, digest=digest)
            for e in examples
        ]
        self.model = SimpleNamespace(clips=clips)

    def save(self, path):
        path.write_text(repr(self.taught))

    def detect_each(self, paths, *, progress, **options):
        self.options = options
        actions = tuple(sorted({label for _, label, _, _ in self.taught} - {"background"}))
        curves = (Curves(None, 1, np.full((10, len(actions)), 0.25, np.float32)),)
        for path in paths:
            self.before_video(Path(path).name)
            progress(1, 2)
            self.searched.append(Path(path).name)
            unnamed = Unnamed(len(self._of(path, self.refused)))
            zones = tuple((options["zones"] or {}).get(path, ()))
            yield Recording(
                path, self._of(path, self.found), 10, (), unnamed, actions, zones, curves
            )

    def detect(self, path, **_):
        return self._of(path, self.found) + self._of(path, self.refused)

    def _of(self, path, events):
        evidence = (Evidence(self.model.clips[0].video, 0, 1, 1),)
        return [replace(e, video=path, evidence=evidence) for e in events.get(Path(path).name, ())]
