"""The indexes to choose from. Imports nothing heavy, so that the command line can list them."""

from typing import Literal

IndexKind = Literal["auto", "exact", "kdforest"]
