"""scikit-learn's habits for a recogniser, without the second that importing it takes."""

import inspect
import operator
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from actionvote.datasets.example import Example, is_background
from actionvote.errors import UsageError
from actionvote.features.request import Source
from actionvote.locate.results import Prediction
from actionvote.runtime.arrays import Array, Floats

Videos = Iterable[Source | Example]


class Estimator(ABC):
    """Parameters that can be read and set, and answers as arrays."""

    classes_: Array
    """The taught labels in order, of the type that they were given in."""

    @abstractmethod
    def recognize_each(self, videos: Videos) -> Iterator[Prediction]:
        """Yield the full answer for each video."""

    def predict(self, videos: Videos) -> Array:
        """Label each video: ``(videos,)``, with ``None`` where nothing taught fits."""
        answers = list(self.recognize_each(videos))
        places = {str(label): place for place, label in enumerate(self.classes_)}
        labels = [None if a.label is None else self.classes_[places[a.label]] for a in answers]
        return np.array(labels, dtype=object if None in labels else self.classes_.dtype)

    def predict_proba(self, videos: Videos) -> Floats:
        """Give ``(videos, classes)`` probabilities in the order of `classes_`."""
        return self._table([answer.probabilities for answer in self.recognize_each(videos)])

    def decision_function(self, videos: Videos) -> Floats:
        """Give ``(videos, classes)`` scores in the order of `classes_`. Higher is better."""
        return self._table([answer.scores for answer in self.recognize_each(videos)])

    def score(self, videos: Videos, labels: Iterable[object]) -> float:
        """Give the share of right labels. For ``None`` and ``background``, no label is right."""
        names = (None if label is None else str(label) for label in labels)
        truths = [None if is_background(name) else name for name in names]
        answers = [answer.label for answer in self.recognize_each(videos)]
        if len(answers) != len(truths) or not truths:
            raise UsageError(f"got {len(answers)} videos but {len(truths)} labels")
        return sum(map(operator.eq, answers, truths)) / len(truths)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments. None of them is an estimator, however `deep`."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change constructor arguments. A change of method takes effect at the next fit."""
        known = self.get_params()
        if unknown := params.keys() - known.keys():
            raise UsageError(f"expected parameters among {', '.join(known)}, got {min(unknown)}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = [f"{k}={v!r}" for k, v in self.get_params().items() if v != defaults[k].default]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True),
        )

    def _table(self, rows: Sequence[dict[str, float]]) -> Floats:
        values = [[row[str(label)] for label in self.classes_] for row in rows]
        return np.array(values, np.float64).reshape(len(rows), len(self.classes_))
