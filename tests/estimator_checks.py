"""scikit-learn's own checks, for estimators whose samples are not rows of a matrix."""

import warnings

import numpy as np
from sklearn.utils.estimator_checks import estimator_checks_generator

NOT_APPLICABLE = {
    "check_n_features_in_after_fitting": "a sample has no fixed number of features",
    "check_fit_score_takes_y": "y is called labels",
    "check_classifiers_regression_target": "any value may name an action",
    "check_estimator_sparse_tag": "bags and videos are never sparse",
    "check_estimator_sparse_array": "bags and videos are never sparse",
    "check_estimator_sparse_matrix": "bags and videos are never sparse",
    "check_array_api_input": "it needs SciPy to be started in another mode",
}


class OnRows:
    """Makes a sample of each row of the checks' matrices, and changes nothing else."""

    def sample(self, bag):
        return bag

    def samples(self, matrix):
        rows = np.asarray(matrix, float)
        squeezed = np.uint8(128 + 120 * np.tanh(rows / 4))
        return [self.sample(np.tile(row, (10, 1))) for row in squeezed]

    def fit(self, matrix, y):
        return super().fit(self.samples(matrix), np.asarray(y))

    def predict(self, matrix):
        return np.asarray(super().predict(self.samples(matrix)))

    def predict_proba(self, matrix):
        return super().predict_proba(self.samples(matrix))

    def decision_function(self, matrix):
        return super().decision_function(self.samples(matrix))

    def score(self, matrix, y):
        return super().score(self.samples(matrix), y)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        # Without the first no check is run; the second leaves out those of a matrix's validation.
        tags.input_tags.two_d_array = tags.no_validation = True
        tags.input_tags.one_d_array = tags.input_tags.three_d_array = False
        return tags


def checks_for(estimator):
    """List the checks that apply, each to be called with an estimator."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* does not inherit from `sklearn.base.BaseEstimator`")
        checks = [check for _, check in estimator_checks_generator(estimator)]
    return [check for check in checks if name_of(check) not in NOT_APPLICABLE]


def name_of(check):
    return check.func.__name__
