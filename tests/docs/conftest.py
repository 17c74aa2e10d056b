"""The files that the manual's examples name, made of synthetic clips."""

import shutil

import pytest

from actionvote import ActionRecognizer
from actionvote.demo.figures import Actor, draw_scene
from tests.footage import frames_of, save, save_actions

ACTS = (("jump", 0.4, 2.0), ("wave", 3.0, 4.6))


@pytest.fixture(scope="session")
def stock(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    save_actions(folder / "clips", seeds=range(3))
    save_actions(folder / "more-clips", seeds=[3], actions=["wave"])
    save(folder / "clip.mp4", frames_of("wave", 4))
    labels, boxes = ["video,label,start,end"], ["video,frame,x1,y1,x2,y2"]
    for seed, video in enumerate(("recordings/monday.mp4", "recordings/tuesday.mp4"), 7):
        scene = draw_scene([Actor(ACTS, seed=seed)], seconds=5.4, size=(128, 96), seed=seed)
        save(folder / video, scene.frames)
        labels += [_row(video, *act) for act in ACTS]
        boxes += [_row(video, frame, *box.round(1)) for frame, box in enumerate(scene.boxes[0])]
    for name in ("monday.mp4", "recording.mp4"):
        shutil.copy(folder / "recordings/monday.mp4", folder / name)
    (folder / "labels.csv").write_text("\n".join(labels))
    (folder / "boxes.csv").write_text("\n".join(boxes))
    ActionRecognizer().fit(folder / "clips").save(folder / "gym.model")
    return folder


@pytest.fixture
def stocked(stock, tmp_path, monkeypatch):
    """Work in a copy of the stock."""
    monkeypatch.chdir(shutil.copytree(stock, tmp_path / "stocked"))


def _row(*cells):
    return ",".join(map(str, cells))
