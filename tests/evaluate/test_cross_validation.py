from dataclasses import replace

import numpy as np
import pytest

from actionvote.datasets.example import Example
from actionvote.demo.figures import draw_clip
from actionvote.errors import ActionVoteWarning, DataError
from actionvote.evaluate.cross_validation import cross_validate
from actionvote.recognizer.recognizer import ActionRecognizer


@pytest.fixture(scope="module")
def figures():
    return [
        Example(draw_clip(action, seed=seed, seconds=1.2, size=(96, 72)), action, group=f"s{seed}")
        for seed in range(4)
        for action in ("jack", "walk")
    ]


def record(monkeypatch, method):
    """Collect the first argument of each call."""
    calls, real = [], getattr(ActionRecognizer, method)

    def spy(self, first, **options):
        calls.append(first)
        return real(self, first, **options)

    monkeypatch.setattr(ActionRecognizer, method, spy)
    return calls


def test_features_are_extracted_once_and_no_model_sees_its_tested_group(figures, monkeypatch):
    extracted, taught = record(monkeypatch, "extract_clips"), record(monkeypatch, "fit_clips")
    recognizer, steps = ActionRecognizer(jobs=1), []
    found = cross_validate(figures, recognizer, details=True, progress=lambda *s: steps.append(s))
    assert len(extracted) == 1
    assert [len(clips) for clips in taught] == [2] * 4 + [4] * 4 + [6] * 4
    for number, clips in enumerate(taught):
        assert f"s{number % 4}" not in {clip.example.group for clip in clips}
    assert [outcome.fold for outcome in found.outcomes] == [0, 0, 1, 1, 2, 2, 3, 3]
    assert [step.clips_per_action for step in found.learning_curve] == [1, 2, 3]
    assert found.learning_curve[-1].mean_class_accuracy == found.mean_class_accuracy == 1
    assert not hasattr(recognizer, "classes_")
    assert steps == sorted(steps)
    assert steps[-1] == (1, 1)


def test_a_folds_answers_do_not_depend_on_its_own_labels_or_on_threads(figures):
    swapped = [replace(figures[0], label="walk"), replace(figures[1], label="jack"), *figures[2:]]
    honest = cross_validate(figures, ActionRecognizer(jobs=1))
    lying = cross_validate(swapped, ActionRecognizer(jobs=3), details=True)
    for before, after in zip(honest.outcomes[:2], lying.outcomes[:2], strict=True):
        assert (after.prediction.scores, after.right) == (before.prediction.scores, False)
        assert after.prediction.confidence == before.prediction.confidence


def test_mistakes_come_with_boxes_for_the_report(figures):
    mislabelled = [replace(figures[0], label="walk"), *figures[1:]]
    found = cross_validate(mislabelled, ActionRecognizer(preset="paper"), details=True)
    assert found.outcomes[0].prediction.top == "jack"
    assert [bool(o.prediction.boxes) for o in found.outcomes] == [
        not o.right for o in found.outcomes
    ]


def test_a_still_clip_is_wrong_and_is_named(figures):
    still = Example(np.zeros((30, 72, 96), np.uint8), "walk", group="s0")
    with pytest.warns(ActionVoteWarning, match="almost no points"):
        found = cross_validate([still, *figures], ActionRecognizer(classifier="bow-chi2"))
    assert found.outcomes[0].prediction.top is None
    assert found.actions["walk"].no_points == 1


def test_a_copy_that_was_encoded_again_never_teaches_its_original(data):
    examples = [
        Example(data / "weizmann" / action / f"{who}_{action}.avi", action, group=who)
        for who in ("daria", "denis", "eli")
        for action in ("jack", "walk")
    ]
    examples.append(Example(data / "awkward/same/no-frame-count.webm", "walk", group="other"))
    with pytest.warns(ActionVoteWarning) as caught:
        found = cross_validate(examples, ActionRecognizer(jobs=1))
    assert [outcome.fold for outcome in found.outcomes] == [0, 0, 1, 1, 2, 2, 0]
    assert found.warnings == tuple(str(warning.message) for warning in caught)
    assert "daria_walk.avi = " in found.warnings[0]


def test_one_action_is_refused(figures):
    with pytest.raises(DataError, match="at least two actions"):
        cross_validate(figures[::2])
