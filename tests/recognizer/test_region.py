import numpy as np
import pytest

from actionvote import ActionRecognizer, InputError, load
from tests.footage import ACTIONS, frames_of

RIGHT = (128, 0, 256, 96)


def beside_a_boxer(action, seed):
    return np.concatenate([frames_of("box", seed), frames_of(action, seed)], axis=2)


@pytest.fixture(scope="module")
def recognizer(tmp_path_factory):
    clips = [beside_a_boxer(action, seed) for seed in (0, 1) for action in ACTIONS]
    path = tmp_path_factory.mktemp("region") / "model"
    ActionRecognizer().fit(clips, ACTIONS * 2, region=RIGHT).save(path)
    return load(path)


def test_the_taught_region_is_used_unless_another_is_given(recognizer):
    clip = beside_a_boxer("wave", 7)
    assert recognizer.info().region == RIGHT
    assert recognizer.recognize(clip) == recognizer.recognize(clip, region=RIGHT)
    assert recognizer.detect(clip) == recognizer.detect(clip, region=RIGHT) != []
    monitor = recognizer.monitor()
    (event,) = [event for frame in clip for event in monitor.push(frame)] + monitor.flush()
    assert (event.label, event.box[0] > 128) == ("wave", True)
    assert recognizer.recognize(clip, region=(0, 0, 128, 96)).label != "wave"


def test_it_follows_the_same_view_to_another_resolution(recognizer):
    (event,) = recognizer.detect(beside_a_boxer("wave", 7).repeat(2, axis=1).repeat(2, axis=2))
    assert (event.label, event.box[0] > 256) == ("wave", True)


def test_a_picture_of_another_shape_is_not_cropped_blindly(recognizer):
    with pytest.raises(InputError, match=r"is 128x96, but .* region of 256x96 pictures"):
        recognizer.recognize(frames_of("wave", 7))
    assert recognizer.recognize(frames_of("wave", 7), region=(0, 0, 128, 96)).label == "wave"


def test_it_outlasts_adding_and_removing(recognizer):
    grown = ActionRecognizer()._adopt(recognizer.model).add([beside_a_boxer("jack", 2)], ["jack"])
    grown.remove("walk")
    assert grown.info().region == RIGHT
    assert [event.label for event in grown.detect(beside_a_boxer("jack", 7))] == ["jack"]
