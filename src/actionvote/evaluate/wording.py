"""Figures and lists as readers see them."""

from collections.abc import Sequence

_NAMED = 3


def percent(share: float | None, *, digits: int = 1) -> str:
    """Spell a share from 0 to 1, or a dash where there is none."""
    return "-" if share is None else f"{_short_of_one(share, digits + 2):.{digits}%}"


def coefficient(value: float | None) -> str:
    """Spell a figure such as kappa, or a dash where there is none."""
    return "-" if value is None else f"{_short_of_one(value, 2):z.2f}"


def some(names: Sequence[str]) -> str:
    """List the first few, and count the rest."""
    rest = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + rest


def _short_of_one(value: float, digits: int) -> float:
    """Keep rounding from making a figure look perfect."""
    return min(value, 1 - 0.1**digits) if value < 1 - 1e-12 else value
