from dataclasses import replace

import numpy as np
import pytest

from actionvote import ActionRecognizer, Example, InputError, UsageError, load
from actionvote.model.bags import Bag
from actionvote.model.groups import groups_for_appearance
from actionvote.model.steadiness import is_unsteady
from actionvote.network.dinov2 import Network
from tests import things
from tests.footage import frames_of
from tests.things import COLOURS, extracted, swinging

UNSEEN = [(label, swinging([label], 100 + n)) for n, label in enumerate(list(COLOURS) * 4)]


@pytest.fixture(scope="module")
def seeing():
    return things.seeing()


def count_right(recognizer):
    return sum(recognizer.recognize(video).top == label for label, video in UNSEEN)


def test_it_tells_apart_what_moves_alike(seeing):
    blind = ActionRecognizer().fit_clips(extracted())
    assert count_right(blind) < count_right(seeing) == len(UNSEEN)
    assert blind.model.extractor == ActionRecognizer().settings.features.extractor
    parts = {own.part: own for own in seeing.info().contributions}
    assert parts["appearance"].without < 0.8 < parts["appearance"].alone
    assert sum(own.weight for own in parts.values()) == pytest.approx(1)


def test_evidence_and_boxes_still_work(seeing):
    answer = seeing.recognize(UNSEEN[0][1], boxes=True)
    assert (answer.label, len(answer.boxes)) == ("fruit", 30)
    assert answer.evidence


def test_a_saved_model_answers_and_grows_as_before_and_holds_no_network(seeing, tmp_path):
    seeing.save(path := tmp_path / "model")
    assert path.stat().st_size < 15e6  # The network's bytes alone are 21 million.
    label, video = UNSEEN[1]
    assert load(path).recognize(video).scores == seeing.recognize(video).scores
    more = [Example(video, label, group="0")]
    afresh = ActionRecognizer(preset="appearance").fit_clips(
        extracted() + seeing.extract_clips(more)
    )
    grown = load(path).add(more)
    assert grown.recognize(UNSEEN[0][1]).scores == afresh.recognize(UNSEEN[0][1]).scores


@pytest.mark.parametrize("seeds", [[0], [0, 1, 2]], ids=["untried", "no gain"])
def test_without_a_weight_it_is_the_default_and_never_runs_the_network(seeds, monkeypatch):
    examples = [Example(frames_of(a, s), a, group=str(s)) for a in ("walk", "wave") for s in seeds]
    models = [ActionRecognizer(preset=preset).fit(examples) for preset in ("appearance", "default")]
    tried = "appearance" in [own.part for own in models[0].info().contributions]
    assert tried == (len(seeds) > 1)
    monkeypatch.delattr(Network, "__call__")
    video = frames_of("wave", 7)
    assert models[0].recognize(video).scores == models[1].recognize(video).scores
    assert models[0].detect(video) == models[1].detect(video) != []


def test_clips_of_one_scene_are_held_out_together(seeing):
    def groups(scene_of):
        clips = [Bag.of(clip, {}).clip for clip in extracted()]
        timelines = []
        for number, timeline in enumerate(sorted(seeing.model.timelines(), key=lambda t: t.ranges)):
            looks = timeline.footage.features.looks.copy()
            looks["token"] = 100 * np.eye(384)[scene_of(number)] + number % 3
            footage = replace(
                timeline.footage, features=replace(timeline.footage.features, looks=looks)
            )
            timelines.append(replace(timeline, footage=footage))
        return groups_for_appearance([replace(clip, group=None) for clip in clips], timelines)

    assert groups(lambda number: number // 6) == [number // 6 for number in range(24)]
    assert groups(lambda number: 0) is None
    assert groups(lambda number: number % 2) is None  # Each action has a scene of its own.


def test_in_recordings_it_finds_where_one_thing_gives_way_to_another():
    def story(seed):
        return np.random.default_rng(seed).permutation(list(COLOURS) * 2).tolist()

    examples = []
    for seed in range(6):
        video = swinging(story(seed), seed, frames=60)
        examples += [
            Example(video, label, 2.4 * n, 2.4 * (n + 1), group=str(seed))
            for n, label in enumerate(story(seed))
        ]
    recognizer = ActionRecognizer(preset="appearance").fit(examples)
    weights = {own.part: own.weight for own in recognizer.info().contributions}
    assert weights["appearance in events"] > 0
    video, monitor = swinging(["leaf", "fruit", "leaf"], 9, frames=80), recognizer.monitor()
    pushed = [event for picture in video for event in monitor.push(picture)] + monitor.flush()
    for events in recognizer.detect(video), pushed:
        assert [event.label for event in events] == ["leaf", "fruit", "leaf"]
        # Only a look can tell, so a start is known to the time between two, and a step.
        assert [event.start for event in events] == pytest.approx([0, 3.2, 6.4], abs=0.8 + 0.16)


def test_features_without_looks_and_other_methods_are_refused(seeing):
    blind = [clip.without_looks() for clip in extracted()]
    with pytest.raises(InputError, match="holds no looks"):
        seeing.recognize_clip(blind[0])
    with pytest.raises(InputError, match="holds no looks"):
        ActionRecognizer(preset="appearance").fit_clips(blind)
    with pytest.raises(UsageError, match="needs motion features"):
        ActionRecognizer(preset="appearance", features="hog").fit_clips(extracted())


def test_hand_held_footage_is_noticed():
    view = np.random.default_rng(0).integers(0, 256, (24, 60), np.uint8).repeat(6, 0).repeat(6, 1)
    panned = np.array([view[:96, 2 * t : 2 * t + 128] for t in range(40)]) // 2
    steady = frames_of("wave", 0)
    for video, expected in (steady, False), (steady // 2 + panned, True):
        assert is_unsteady(ActionRecognizer().fit([video], ["wave"]).model) == expected
