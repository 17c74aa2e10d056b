import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_validate

from actionvote import ChiSquareClassifier, PyramidMatchClassifier, UsageError, VotingClassifier
from tests.estimator_checks import OnRows, checks_for, name_of

KINDS = [VotingClassifier, ChiSquareClassifier, PyramidMatchClassifier]


class VotingOnRows(OnRows, VotingClassifier):
    pass


class ChiSquareOnRows(OnRows, ChiSquareClassifier):
    pass


class PyramidOnRows(OnRows, PyramidMatchClassifier):
    pass


def bags_of(labels):
    rng = np.random.default_rng(0)
    return [np.uint8(rng.integers(0, 40, (20 + n, 4)) + 20 * y) for n, y in enumerate(labels)]


@pytest.mark.parametrize("kind", [VotingOnRows, ChiSquareOnRows, PyramidOnRows])
@pytest.mark.parametrize("check", checks_for(VotingOnRows()), ids=name_of)
def test_scikit_learn_s_checks(kind, check):
    check(kind())


@pytest.mark.parametrize("kind", KINDS)
def test_bags_of_any_size_are_cross_validated(kind):
    labels = [10, 2] * 6  # As text these would sort the other way.
    bags, scoring = bags_of(labels), ["accuracy", "roc_auc"]
    scores = cross_validate(kind(), bags, labels, cv=3, scoring=scoring, error_score="raise")
    assert scores["test_accuracy"].tolist() == scores["test_roc_auc"].tolist() == [1, 1, 1]
    bags[0] = bags[0][:0]
    assert cross_val_predict(kind(), bags, labels, cv=3).tolist() == [-1, *labels[1:]]


def test_parameters_are_searched_and_arrays_among_them_cloned():
    labels = [1, 5, 9] * 4
    classifier = VotingClassifier(mirror=np.array([1, 0, 3, 2]))
    search = GridSearchCV(classifier, {"rule": ["nbnn"], "balance": [True]}, cv=2)
    assert search.fit(bags_of(labels), labels).best_score_ == 1
    assert search.best_estimator_.calibration_ is not None
    assert repr(clone(classifier)) == "VotingClassifier(mirror=array([1, 0, 3, 2]))"


def test_a_fit_that_fails_leaves_it_unfitted():
    classifier = VotingClassifier(project=True)
    with pytest.raises(UsageError):
        classifier.fit(bags_of([1]), [1])
    for call in (classifier.decide, classifier.vote):
        with pytest.raises(NotFittedError):
            call(bags_of([1])[0])
