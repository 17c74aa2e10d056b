"""Which frames are kept in colour. Imports nothing heavy, so that settings can name them."""

from typing import NamedTuple


class Colour(NamedTuple):
    """The working frames that are among `phases` in each `cycle` of frames."""

    phases: frozenset[int]
    cycle: int
    size: int
    """Their short side, at most."""
