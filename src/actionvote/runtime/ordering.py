"""Waiting for tasks in order, with only a few under way."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

LOOK_AHEAD = 3
"""Tasks handed out for each worker: enough that short tasks can pass a long one."""


def in_order(started: Iterable[Callable[[], Result]], workers: int) -> Iterator[Result]:
    """Wait for each task in turn. Taking an item from `started` is what starts a task."""
    waiting: deque[Callable[[], Result]] = deque()
    for result in started:
        waiting.append(result)
        if len(waiting) >= LOOK_AHEAD * workers:
            yield waiting.popleft()()
    while waiting:
        yield waiting.popleft()()
