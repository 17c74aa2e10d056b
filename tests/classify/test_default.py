"""The default preset as a whole: projection, mirroring, balance and refusal."""

import numpy as np
import pytest

from actionvote import ActionRecognizer
from actionvote.classify.projection import COMPONENTS, Projection
from actionvote.demo.figures import Act, Actor, draw_scene
from actionvote.features.motion.layout import HISTOGRAM_VALUES, VALUES
from benchmarks import accuracy, distortions
from tests.footage import frames_of


def walker(direction, seed):
    actor = Actor([Act("walk")], x=0.5 - 0.25 * direction, direction=direction, seed=seed)
    return draw_scene([actor], seconds=1.6, size=(128, 96), seed=seed).frames


def test_projection_matches_whitened_principal_components():
    random = np.random.default_rng(0)
    causes = random.normal(size=(3000, 150)) * np.linspace(3, 1, 150)
    descriptors = (128 + causes @ random.normal(size=(150, VALUES))).round().astype(np.uint8)
    projection = Projection.fit(descriptors)
    found = projection(descriptors)

    histograms = descriptors[:, :HISTOGRAM_VALUES].astype(float)
    left, spread, _ = np.linalg.svd(histograms - histograms.mean(axis=0), full_matrices=False)
    white = left[:200, :COMPONENTS] * spread[:COMPONENTS] ** 0.2
    white /= np.linalg.norm(white, axis=1, keepdims=True)
    unit = (found[:200, :COMPONENTS] - 128.0) / 180
    np.testing.assert_allclose(unit @ unit.T, white @ white.T, atol=0.03)
    np.testing.assert_array_equal(found[:, COMPONENTS:], descriptors[:, HISTOGRAM_VALUES:])
    one_by_one = np.concatenate([projection(row[None]) for row in descriptors[:300]])
    np.testing.assert_array_equal(one_by_one, found[:300])


def test_walking_one_way_teaches_the_other():
    videos, labels = [walker(1, 0), frames_of("jack", 0)], ["walk", "jack"]
    assert ActionRecognizer().fit(videos, labels).recognize(walker(-1, 1)).label == "walk"
    unmirrored = ActionRecognizer(mirror=False).fit(videos, labels)
    assert unmirrored.recognize(walker(-1, 1)).label is None


@pytest.mark.parametrize(
    ("names", "seeds"),
    [
        (("out", "back"), [(0, 1), (2, 3)]),
        (("out", "back"), [(0,), (0,)]),
        (("Walk right", "Walk left"), [(0,), (1,)]),
    ],
)
def test_mirror_image_classes_stay_apart(names, seeds):
    taught = [
        (walker(d, s), n) for d, n, own in zip((1, -1), names, seeds, strict=True) for s in own
    ]
    recognizer = ActionRecognizer().fit(*zip(*taught, strict=True))
    for seed in (5, 6):
        for direction, name in zip((1, -1), names, strict=True):
            prediction = recognizer.recognize(walker(direction, seed))
            assert prediction.label == name
            assert prediction.probabilities[name] > 0.95


def test_one_clip_of_one_class_refuses_everything_else():
    recognizer = ActionRecognizer().fit([frames_of("jack", 0)], ["jack"])
    noise = np.random.default_rng(0).integers(0, 256, (40, 96, 128), np.uint8)
    still = frames_of("jack", 1)[:1].repeat(40, axis=0)
    others = [frames_of("walk", 1), frames_of("bend", 1), noise, still, distortions.shaken(still)]
    assert recognizer.predict([frames_of("jack", 1), *others]).tolist() == ["jack"] + [None] * 5


def test_weizmann_by_subject(data):
    clips = accuracy.clips_of(data / "weizmann")
    assert accuracy.accuracy(accuracy.answers(accuracy.by_group(clips))) >= 100 * 88.5 / 90
    assert accuracy.accuracy(accuracy.answers(accuracy.by_group(clips, teach_one=True))) >= 95


def test_weizmann_refuses_most_untaught_actions(data):
    clips = accuracy.clips_of(data / "weizmann")
    labels, random = sorted({clip.example.label for clip in clips}), np.random.default_rng(1)
    named, refused = [], []
    for taught, tested in list(accuracy.by_group(clips)) * 2:
        chosen = random.permutation(labels)[:6]
        split = [clip for clip in taught if clip.example.label in chosen], tested
        for label, verdict in accuracy.answers(iter([split])):
            (named if label in chosen else refused).append(
                verdict.label == (label if label in chosen else None)
            )
    assert np.mean(named) >= 0.9
    assert np.mean(refused) >= 0.7


def test_balance_keeps_a_rare_action_from_being_drowned(data):
    clips = accuracy.clips_of(data / "weizmann")
    clips = [clip for clip in clips if clip.example.label in ("jump", "run", "skip")]
    skips = [clip for clip in clips if clip.example.label == "skip"]

    def recall(balance):
        splits = (
            (
                [c for c in clips if c.example.label != "skip" or c is one],
                skips[n + 1 :] + skips[:n],
            )
            for n, one in enumerate(skips)
        )
        return accuracy.accuracy(accuracy.votes_alone(splits, balance=balance))

    assert recall(balance=True) > recall(balance=False) + 15
