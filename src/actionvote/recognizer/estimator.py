"""A recogniser's answers as the arrays that scikit-learn expects."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from actionvote.classify.estimator import Estimator, decision_values, share_right
from actionvote.classify.labels import LabelList
from actionvote.datasets.example import DataFrame, Example
from actionvote.features.request import Source
from actionvote.results.types import Prediction
from actionvote.runtime.arrays import Array, Floats

Videos = Iterable[Source | Example] | DataFrame


class VideoEstimator(Estimator, ABC):
    """A scikit-learn classifier whose samples are videos."""

    @abstractmethod
    def recognize_each(self, videos: Videos) -> Iterator[Prediction]:
        """Yield the full answer for each video."""

    def predict(self, videos: Videos) -> Array:
        """Label each video: ``(videos,)``, with ``None`` where nothing taught fits.

        `numpy.asarray`, and so scikit-learn, sees ``"background"`` there, or -1 among numbers.
        """
        names = [answer.label for answer in self.recognize_each(videos)]
        return LabelList(names, self.classes_).as_array()

    def predict_proba(self, videos: Videos) -> Floats:
        """Give ``(videos, classes)`` probabilities in the order of `classes_`."""
        return self._in_order([answer.probabilities for answer in self.recognize_each(videos)])

    def decision_function(self, videos: Videos) -> Floats:
        """Give ``(videos, classes)`` scores in the order of `classes_`. Higher is better.

        With two classes it is ``(videos,)``: the second one's score less the first's.
        """
        scores = [answer.scores for answer in self.recognize_each(videos)]
        return decision_values(self._in_order(scores))

    def score(self, videos: Videos, labels: Iterable[object]) -> float:
        """Give the share of right labels. For ``None`` and ``background``, no label is right."""
        return share_right([answer.label for answer in self.recognize_each(videos)], labels)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags

    def _in_order(self, rows: Sequence[dict[str, float]]) -> Floats:
        return self._table([[row[str(label)] for label in self.classes_] for row in rows])
