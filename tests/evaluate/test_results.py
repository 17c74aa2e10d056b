import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from actionvote.evaluate.tables import confusion_table, headlines
from actionvote.evaluate.wording import coefficient, percent
from tests.evaluate.outcomes import evaluation, outcome

MIXED = evaluation(
    outcome("run", "run", 1.0),
    outcome("walk", "walk", 0.9),
    outcome("walk", "walk", 0.3, refused=True),
    outcome("walk", "run", 0.8),
    outcome("walk", None, 0),
    outcome("background", "run", refused=True),
    outcome("Background", "run"),
)


def test_a_refusal_is_wrong_and_naming_background_lowers_precision():
    found = json.loads(json.dumps(MIXED.as_dict(), allow_nan=False))
    assert found["labels"] == ["run", "walk"]
    assert found["confusion"] == [[1, 0], [1, 1]]
    assert (found["mean_class_accuracy"], found["accuracy"]) == ((1 + 1 / 4) / 2, 2 / 5)
    assert (found["no_points"], found["refused"]) == (1, 2)
    assert found["by_top_score"] == {"mean_class_accuracy": (1 + 2 / 4) / 2, "accuracy": 3 / 5}
    assert found["background"] == {"refused": 1, "clips": 2}
    assert found["actions"]["walk"] == pytest.approx(
        {"clips": 4, "recall": 1 / 4, "precision": 1, "f1": 2 / 5, "refused": 2, "no_points": 1}
    )
    assert found["actions"]["run"]["precision"] == 1 / 3
    assert [clip["top"] for clip in found["clips"]][2:5] == ["walk", "run", None]
    assert "62.5%" in repr(MIXED)


def test_reliability_pools_the_labels_given_by_confidence():
    assert [vars(band) for band in MIXED.reliability] == [
        pytest.approx({"clips": 4, "confidence": 0.9, "accuracy": 2 / 4})
    ]


def test_the_most_confident_mistake_comes_first_and_refusals_last():
    assert [(m.example.label, m.prediction.top) for m in MIXED.mistakes] == [
        ("Background", "run"),
        ("walk", "run"),
        ("walk", "walk"),
        ("walk", None),
    ]


def test_refused_clips_have_their_own_column_only_where_there_are_any():
    table = confusion_table(MIXED.tally, title="")
    assert table.header == ["", "run", "walk", "refused"]
    assert table.rows == [["run", "1", "0", "0"], ["walk", "1", "1", "2"]]
    assert table.shares[1] == [0.25, 0.25, 0.5]
    assert confusion_table(evaluation(outcome("a", "a")).tally, title="").header == ["", "a"]


def test_headlines():
    figures = [figure for figure, _ in headlines(MIXED)]
    assert figures == ["62.5%", "2 of 5", "2", "75.0%", "1 of 2"]


def test_rounding_makes_nothing_perfect():
    assert [percent(0.9996), percent(0.996, digits=0), percent(1)] == ["99.9%", "99%", "100.0%"]
    assert [coefficient(value) for value in (0.999, 1, -0.001)] == ["0.99", "1.00", "0.00"]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([*"abcd", None])), min_size=1))
def test_figures_agree_with_scikit_learn(pairs):
    found = evaluation(*(outcome(truth, top) for truth, top in pairs))
    truths, tops = [truth for truth, _ in pairs], [top or "" for _, top in pairs]
    precision, recall, f1, clips = precision_recall_fscore_support(
        truths, tops, labels=found.labels, zero_division=0
    )
    for place, own in enumerate(found.actions.values()):
        expected = precision[place], recall[place], f1[place], clips[place]
        assert (own.precision, own.recall, own.f1, own.clips) == pytest.approx(expected)
    assert found.mean_class_accuracy == pytest.approx(recall[clips > 0].mean())
