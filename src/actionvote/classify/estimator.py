"""scikit-learn's habits for any classifier, without the second that importing it takes."""

import inspect
import operator
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from actionvote.datasets.example import is_background
from actionvote.errors import UsageError
from actionvote.runtime.arrays import Array, Floats


class Estimator:
    """Parameters that can be read, set and cloned.

    A subclass's constructor stores each argument under its own name, and does nothing else.
    """

    classes_: Array
    """The taught labels in order, of the type that they were given in."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments. None of them is an estimator, however `deep`."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change constructor arguments. `reject` acts at once, other methods at the next fit."""
        known = self.get_params()
        if unknown := params.keys() - known.keys():
            raise UsageError(f"expected parameters among {', '.join(known)}, got {min(unknown)}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        # Compared as text, because a value may be an array.
        texts = {name: repr(value) for name, value in self.get_params().items()}
        changed = [f"{k}={text}" for k, text in texts.items() if text != repr(defaults[k].default)]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(one_d_array=True, two_d_array=False, three_d_array=True),
        )

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            from actionvote.classify.unfitted import NotFittedError

            name = type(self).__name__
            raise NotFittedError(f"this {name} has not been taught: call fit, or load a model")

    def _table(self, rows: Sequence[Floats | Sequence[float]]) -> Floats:
        return np.array(rows, np.float64).reshape(len(rows), len(self.classes_))


def decision_values(scores: Floats) -> Floats:
    """Shape ``(samples, classes)`` scores as scikit-learn does: of two, the second one's lead."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


def share_right(answers: Sequence[str | None], labels: Iterable[object]) -> float:
    """Give the share of right answers. For ``None`` and ``background``, no label is right."""
    names = (None if label is None else str(label) for label in labels)
    truths = [None if is_background(name) else name for name in names]
    if len(answers) != len(truths) or not truths:
        raise UsageError(f"got {len(answers)} clips but {len(truths)} labels")
    return sum(map(operator.eq, answers, truths)) / len(truths)
