"""Taking values from JSON and XML that may not have the shape of their format."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from actionvote.errors import InputError


@contextmanager
def expecting(source: object, kind: str) -> Iterator[None]:
    """Blame the file for whatever is missing from it, or is of the wrong type."""
    try:
        yield
    except KeyError as error:
        raise InputError(source, f"is not {kind}: it lacks {error}") from error
    except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise InputError(source, f"is not {kind}: {error}") from error


def finite(value: Any) -> float:
    """Read a number, raising `ValueError` for JSON's ``NaN`` and ``Infinity`` too."""
    if not math.isfinite(number := float(value)):
        raise ValueError(f"{value} is not a finite number")
    return number
