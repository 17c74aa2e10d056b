"""The demo: draw clips, teach on some figures, recognise others, and find events in a scene."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from actionvote.demo.figures import ACTIONS, Actor, draw_clip, draw_scene
from actionvote.errors import OutputError
from actionvote.export.overlay import Overlay
from actionvote.export.render import render
from actionvote.recognizer.recognizer import ActionRecognizer
from actionvote.results.types import Event, Prediction
from actionvote.runtime.arrays import Bytes
from actionvote.runtime.executors import open_executor
from actionvote.video.frames import RATE
from actionvote.video.reader import read_pictures
from actionvote.video.source import open_video
from actionvote.video.writer import write_video

NAME = "actionvote-demo"
TAUGHT_FIGURES = 3

_TAUGHT_SIZE = 240, 180
_SHOWN_SIZE = 480, 360
_SCENE_SIZE, _SCENE_SECONDS = (800, 300), 7

CAST = (
    Actor([("wave", 0.5, 3.5), ("box", 3.5, 6.5)], x=0.11, ground=0.9, seed=11),
    Actor([("walk", 1.5, 4.5)], x=0.3, ground=0.86, height=0.52, seed=12),
    Actor([("jack", 1, 4), ("bend", 5, 7)], x=0.88, ground=0.92, direction=-1, seed=13),
)
"""The figures of the scene, none of which is taught."""


@dataclass(frozen=True)
class Tour:
    """The steps of the demo, in order, and the files that they leave in `folder`."""

    folder: Path
    jobs: int | None = None

    @property
    def taught(self) -> Path:
        """A folder with one subfolder for each action, as users lay out their own."""
        return self.folder / "teach"

    @property
    def unseen(self) -> dict[str, Path]:
        """For each action, a clip of a figure that no taught clip shows."""
        return {action: self.folder / "unseen" / f"{action}.mp4" for action in ACTIONS}

    @property
    def model(self) -> Path:
        return self.folder / "figures.model"

    @property
    def video(self) -> Path:
        return self.folder / "recognised.mp4"

    @property
    def scene(self) -> Path:
        """A recording of the `CAST`."""
        return self.folder / "scene.mp4"

    @property
    def drawn_scene(self) -> Path:
        return self.folder / "detected.mp4"

    def draw_clips(self) -> None:
        """Write the clips to teach on, and the unseen ones."""
        orders = [
            (self.taught / action / f"figure{seed + 1}.mp4", action, seed, _TAUGHT_SIZE)
            for action in ACTIONS
            for seed in range(TAUGHT_FIGURES)
        ] + [
            (path, action, seed, _SHOWN_SIZE)
            for seed, (action, path) in enumerate(self.unseen.items(), TAUGHT_FIGURES)
        ]
        with open_executor(jobs=self.jobs) as executor:
            list(executor.map(lambda order: _write_clip(*order), orders))

    def teach(self) -> ActionRecognizer:
        """Teach the default method, and save the model."""
        recognizer = ActionRecognizer(jobs=self.jobs, cache=False).fit(self.taught)
        recognizer.save(self.model)
        return recognizer

    def recognize(self, recognizer: ActionRecognizer) -> dict[str, Prediction]:
        """Recognise the unseen clips, draw them into one video, and return each action's answer."""
        answers = {
            action: recognizer.recognize(path, boxes=True) for action, path in self.unseen.items()
        }
        _write(self.video, _reel(list(answers.values())))
        return answers

    def detect(self, recognizer: ActionRecognizer) -> list[Event]:
        """Draw the scene, find its events, and draw these on it."""
        scene = draw_scene(CAST, seconds=_SCENE_SECONDS, size=_SCENE_SIZE, seed=11, color=True)
        _write(self.scene, scene.frames)
        events = recognizer.detect(self.scene, boxes=True)
        render(self.scene, events, self.drawn_scene, jobs=self.jobs)
        return events


def claim_folder(wish: Path | None = None) -> Path:
    """Provide an empty folder: `wish` if it is new or empty, or else a new one inside it.

    Without a wish, the new folder is made in the current one.
    """
    parent = wish or Path()
    try:
        parent.mkdir(parents=True, exist_ok=True)
        if wish is not None and not any(wish.iterdir()):
            return wish
        names = (NAME if number == 1 else f"{NAME}-{number}" for number in count(1))
        folder = next(parent / name for name in names if not os.path.lexists(parent / name))
        folder.mkdir()
    except OSError as error:
        raise OutputError(parent, f"cannot hold the demo: {error.strerror}") from error
    return folder


def _write_clip(path: Path, action: str, seed: int, size: tuple[int, int]) -> None:
    _write(path, draw_clip(action, seed=seed, size=size, color=True))


def _write(path: Path, pictures: Iterable[Bytes]) -> None:
    write_video(path, ((number / RATE, picture) for number, picture in enumerate(pictures)))


def _reel(predictions: Sequence[Prediction]) -> Iterator[Bytes]:
    """Play the clips one after another, with their answers drawn on them."""
    for prediction in predictions:
        overlay = Overlay([prediction], source_size=_SHOWN_SIZE)
        for frame, time, rgb in read_pictures(open_video(prediction.video)):
            yield overlay.draw(rgb, frame, time)
