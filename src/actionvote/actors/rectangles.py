"""Arithmetic on single boxes, in plain floats: for code that follows a few actors over time."""

from collections.abc import Sequence

Rectangle = Sequence[float]
"""``(x1, y1, x2, y2)``."""


def area(box: Rectangle) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def longest(box: Rectangle) -> float:
    """Return the length of the longer side."""
    return max(box[2] - box[0], box[3] - box[1])


def shifted(box: Rectangle, x: float, y: float) -> Rectangle:
    return box[0] + x, box[1] + y, box[2] + x, box[3] + y


def union(a: Rectangle, b: Rectangle) -> Rectangle:
    """Return the smallest box that holds both."""
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def gap(a: Rectangle, b: Rectangle) -> float:
    """Return the wider of the gaps along the two axes. It is negative where the boxes overlap."""
    return max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3])


def shared(a: Rectangle, b: Rectangle) -> float:
    """Return the area of the intersection."""
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    return width * height if width > 0 and height > 0 else 0.0


def covered(box: Rectangle, by: Rectangle) -> float:
    """Return the share of `box` that lies in `by`."""
    return shared(box, by) / max(area(box), 1e-9)


def overlap(a: Rectangle, b: Rectangle) -> float:
    """Return the intersection over the union."""
    common = shared(a, b)
    return common / max(area(a) + area(b) - common, 1e-9)
