"""One walk, as real cameras and tools write it, through the three commands that read video."""

from pathlib import Path

import numpy as np
import pytest

from actionvote import ActionRecognizer, load, open_video, read_examples


@pytest.fixture(scope="module")
def model(data, tmp_path_factory):
    """Taught with the Weizmann set, less the subject who walks."""
    path = tmp_path_factory.mktemp("model") / "weizmann.model"
    examples = [e for e in read_examples(data / "weizmann") if e.group != "daria"]
    ActionRecognizer().fit(examples).save(path)
    return path


@pytest.fixture(scope="module")
def files(data):
    """All the files, named one by one, and those of each kind."""
    kinds = {k: sorted((data / "awkward" / k).iterdir()) for k in ("refused", "same", "damaged")}
    return {kind: list(map(str, paths)) for kind, paths in kinds.items()}


def assert_messages(outcome, files):
    """One error for each refused file, one warning for each damaged one, and nothing else."""
    assert outcome.status == 1
    expected = [["error", name] for name in files["refused"]]
    expected += [["warning", name] for name in files["damaged"]]
    assert [line.split(": ")[:2] for line in outcome.err] == expected
    assert all(line.split(": ")[2] for line in outcome.err)


@pytest.mark.parametrize("command", ["predict", "detect"])
def test_every_readable_file_is_one_walk(shell, model, files, command):
    outcome = shell(command, model, *np.concatenate(list(files.values())), "--json")
    assert_messages(outcome, files)
    found = [(record["video"], record["label"]) for record in outcome.records]
    assert found == [(name, "walk") for name in files["same"] + files["damaged"]]


def test_times_count_from_the_first_frame_and_boxes_are_in_upright_square_pixels(model, files):
    found = {Path(r.video).name: r for r in load(model).detect_each(files["same"], boxes=True)}

    def path_of(recording):
        """The box's centre and its height 1 s and 2 s before the end, in heights of the picture."""
        (event,), video = recording.events, open_video(recording.video)
        assert (event.start, event.end) == pytest.approx((0, video.duration), abs=0.35)
        times = np.array([place.time for place in event.boxes])
        places = [event.boxes[abs(video.duration - ago - times).argmin()] for ago in (1, 2)]
        x1, y1, x2, y2 = np.transpose([place.box for place in places])
        return np.array([(x1 + x2 - video.width) / 2, (y1 + y2) / 2, y2 - y1]) / video.height

    clean = path_of(found["clean.mp4"])
    for name, recording in found.items():
        np.testing.assert_allclose(path_of(recording), clean, atol=0.08, err_msg=name)


def test_every_readable_file_teaches_walking(shell, data, files):
    others = [e for e in read_examples(data / "weizmann") if e.group == "ido" and e.label != "walk"]
    rows = [f"{name},walk" for names in files.values() for name in names]
    rows += [f"{example.video},{example.label}" for example in others]
    Path("labels.csv").write_text("\n".join(["video,label", *rows]))
    outcome = shell("train", "labels.csv", "-o", "new.model")
    assert_messages(outcome, files)
    recognizer = load("new.model")
    points = [clip.points for clip in recognizer.model.clips if clip.label == "walk"]
    assert len(points) == len(files["same"] + files["damaged"])
    assert min(points) > 0.4 * np.median(points)
    assert recognizer.recognize(data / "weizmann" / "walk" / "ido_walk.avi").top == "walk"
