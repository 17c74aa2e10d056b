import pickle

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, confusion_matrix

from actionvote.classify.labels import LabelList


@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.parametrize(
    ("classes", "stand_in"),
    [(["a", "b"], "background"), (["Background", "b"], "Background"), ([0, 7], -1), ([-1, 1], -2)],
)
def test_a_refusal_is_none_to_programs_and_a_label_to_metrics(classes, stand_in, as_array):
    last = classes[-1]
    made = LabelList([str(last), None], np.array(classes))
    made = made.as_array() if as_array else made
    for labels in (made, pickle.loads(pickle.dumps(made))):
        assert labels[1] is None
        assert None in labels
        assert list(labels) == [last, None]
        assert np.asarray(labels).tolist() == [last, stand_in]
        assert accuracy_score([last, last], labels) == 0.5
        assert confusion_matrix([last, last], labels, labels=[last, stand_in])[0].tolist() == [1, 1]


def test_an_array_with_refusals_compares_and_prints_as_one_of_objects():
    labels = LabelList(["a", None, "b"], np.array(["a", "b"])).as_array()
    assert (labels == None).tolist() == [False, True, False]  # noqa: E711
    assert labels[labels != None].tolist() == ["a", "b"]  # noqa: E711
    assert (labels == ["a", "a", "b"]).tolist() == [True, False, True]
    assert labels[1:].tolist() == [None, "b"]
    assert str(labels) == "['a' None 'b']"
