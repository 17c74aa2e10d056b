"""How long work reports to whoever started it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from actionvote.errors import InputError

Progress = Callable[[float, float], None]
"""Called with how much is done and how much there is in all."""

OnError = Callable[[InputError], None]
"""Called for each input that cannot be used. The work goes on without that input."""


def part_of(progress: Progress | None, start: float, end: float) -> Progress:
    """Report a step as the stretch from `start` to `end` of a whole that runs from 0 to 1."""
    if progress is None:
        return lambda done, total: None
    return lambda done, total: progress(start + (end - start) * done / (total or 1), 1)


@contextmanager
def passing_to(on_error: OnError | None) -> Iterator[None]:
    """Hand a block's `InputError` to `on_error` and go on. Without one, let it be raised."""
    try:
        yield
    except InputError as error:
        if on_error is None:
            raise
        on_error(error)
