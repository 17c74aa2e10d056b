"""Predicted labels, of which some may be refusals.

To a program a refusal is ``None``. scikit-learn's metrics sort the labels, which ``None`` does not
allow, but they first call `numpy.asarray`. There a refusal is a *stand-in* of the labels' own type.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from actionvote.datasets.example import BACKGROUND, is_background
from actionvote.runtime.arrays import Array


class LabelList(list[Any]):
    """The `classes` with these `names`, as a list."""

    def __init__(self, names: Iterable[str | None], classes: Array) -> None:
        by_name = dict(zip(map(str, classes), classes.tolist(), strict=True))
        super().__init__(None if name is None else by_name[name] for name in names)
        self._classes = classes

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if None not in self:
            return np.array(list(self), dtype or self._classes.dtype)
        stand_in = _stand_in(self._classes)
        return np.array([stand_in if label is None else label for label in self], dtype)

    def as_array(self) -> Array:
        """Give the same as an array, which is a plain one unless it has refusals."""
        values = np.asarray(self)
        return _marking(values, _stand_in(self._classes)) if None in self else values


class LabelArray(np.ndarray[Any, Any]):
    """Labels ``(samples,)`` that hold the stand-in, and give ``None`` for it."""

    _stand_in: object

    def __array_finalize__(self, source: object) -> None:
        self._stand_in = getattr(source, "_stand_in", None)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array  # What is computed from labels is not labels.

    def __reduce__(self) -> tuple[Any, ...]:
        return _marking, (np.asarray(self), self._stand_in)

    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(key)
        return None if np.isscalar(found) and found == self._stand_in else found

    def __iter__(self) -> Iterator[Any]:
        return (self[place] for place in range(len(self)))

    def __contains__(self, label: object) -> bool:
        return bool(np.any(self == label))

    def __eq__(self, other: object) -> Any:
        return (self._objects() == other) | (np.asarray(self) == other)

    def __ne__(self, other: object) -> Any:
        return ~(self == other)

    def __repr__(self) -> str:
        return repr(self._objects())

    def __str__(self) -> str:
        return str(self._objects())

    def tolist(self) -> Any:
        return self._objects().tolist()

    def _objects(self) -> Array:
        values = np.asarray(self)
        return np.where(values == self._stand_in, np.array(None), values)


def _marking(values: Array, stand_in: object) -> LabelArray:
    labels = values.view(LabelArray)
    labels._stand_in = stand_in
    return labels


def _stand_in(classes: Array) -> object:
    """Choose what no answer can be. ``background`` makes accuracy agree with ``score``."""
    if classes.dtype.kind in "biuf":
        return min(-1, int(classes.min()) - 1)
    return next(filter(is_background, map(str, classes)), BACKGROUND)
