"""What both bag-of-words classifiers promise."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from actionvote.classify.pyramid import PyramidMatchClassifier
from actionvote.classify.words import ChiSquareClassifier
from actionvote.errors import UsageError

NOTHING = np.zeros((0, 12), np.uint8)


@pytest.fixture(params=[ChiSquareClassifier, PyramidMatchClassifier])
def kind(request):
    return request.param


def bags(labels, *, seed=0, points=30):
    """Synthetic clips, in which each letter brightens its own value."""
    found = np.random.default_rng(seed).integers(0, 100, (len(labels), points, 12), dtype=np.uint8)
    for bag, label in zip(found, labels, strict=True):
        bag[:, ord(label) - ord("a")] += 150
    return list(found)


@pytest.mark.parametrize("labels", ["a", "aaa", "ab", "cab", "abababab", "abbbbbbc", "abcd" * 4])
@pytest.mark.parametrize("points", [1, 30])
def test_learns_from_any_number_of_classes_and_clips(kind, labels, points):
    classifier = kind().fit(bags(labels, points=points), list(labels))
    for label, bag in zip(labels, bags(labels, seed=int(points > 1), points=points), strict=True):
        verdict = classifier.decide(bag)
        assert verdict.label == verdict.top == label
        assert np.isfinite(verdict.scores).all()
        assert verdict.probabilities.sum() == pytest.approx(1)
        assert verdict.confidence == verdict.probabilities.max()


def test_clips_without_points(kind):
    classifier = kind().fit([NOTHING, *bags("bcd"), NOTHING], list("abcdb"))
    assert classifier.predict([*bags("bcd", seed=1), NOTHING]) == ["b", "c", "d", None]
    assert classifier.decide(bags("a")[0]).scores.argmin() == 0


def test_background_is_never_a_label(kind):
    classifier = kind().fit(bags("abcabc"), ["a", "background", "c"] * 2)
    assert classifier.predict(bags("abc", seed=1)) == ["a", None, "c"]
    assert classifier.decide(bags("b")[0]).top in ("a", "c")


def test_identical_clips_give_no_confidence(kind):
    same = np.full((5, 12), 9, np.uint8)
    assert kind().fit([same] * 4, list("abab")).decide(same).confidence == pytest.approx(0.5)


def test_confidence_follows_held_out_accuracy(kind):
    labels = "abc" * 10
    sure, unsure = (
        np.mean([fitted.decide(bag).confidence for bag in bags(labels, seed=1)])
        for fitted in (kind().fit(bags(shown), list(labels)) for shown in (labels, sorted(labels)))
    )
    assert sure > 0.9
    assert unsure < 0.5


def test_the_seed_decides_the_scores(kind):
    first, again, other = (
        kind(seed).fit(bags("abcabc"), list("abcabc")).decide(bags("b", seed=1)[0]).scores
        for seed in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_restored_from_memory_maps(kind, tmp_path):
    fitted, state = kind().fit(bags("abcabc"), list("abcabc")), {}
    for name, array in fitted.state().items():
        np.save(tmp_path / name, array, allow_pickle=False)
        state[name] = np.load(tmp_path / f"{name}.npy", mmap_mode="r")
    restored, bag = kind().restore(fitted.classes_, state), bags("b", seed=1)[0]
    np.testing.assert_equal(vars(restored.decide(bag)), vars(fitted.decide(bag)))


def test_a_state_that_does_not_fit_is_refused(kind):
    state = kind().fit(bags("abc"), list("abc")).state()
    with pytest.raises(ValueError, match="expected weights"):
        kind().restore("ab", state)
    with pytest.raises(ValueError, match="expected histograms"):
        kind().restore("abc", state | {"histograms": state["histograms"][1:]})


def test_other_descriptors_are_refused(kind):
    with pytest.raises(UsageError, match="12"):
        kind().fit(bags("ab"), list("ab")).decide(np.zeros((3, 11), np.uint8))


def test_recognises_unseen_subjects(kind, data):
    paths = sorted((data / "weizmann-stip").glob("*/*.txt"))
    unseen = [path for path in paths if path.name.startswith(("daria", "denis", "eli"))]
    taught = [path for path in paths if path not in unseen]

    def read(paths):
        descriptors = [np.loadtxt(path, usecols=range(9, 171)) for path in paths]
        return descriptors, [path.parent.name for path in paths]

    descriptors, labels = read(unseen)
    assert np.mean(np.equal(kind().fit(*read(taught)).predict(descriptors), list(labels))) >= 0.75
