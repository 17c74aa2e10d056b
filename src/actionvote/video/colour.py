"""Which frames are kept in colour. Imports nothing heavy, so that settings can name them."""

from typing import NamedTuple


class Colour(NamedTuple):
    """The working frames ``first``, ``first + period`` and so on."""

    first: int
    period: int
    size: int
    """Their short side, at most."""
