"""Labels as small pictures, in whatever script they are written."""

from functools import lru_cache
from itertools import filterfalse
from pathlib import Path

import cv2
import numpy as np

from actionvote.runtime.arrays import Bytes

Color = tuple[int, int, int]

_INK = (16, 18, 24)
_WEIGHT = 600


@lru_cache(maxsize=256)
def draw_tag(text: str, *, size: int, color: Color) -> Bytes:
    """Return one line of dark `text`, `size` pixels high, on a patch of `color`, as RGB."""
    font = cv2.FontFace(font_for(frozenset(filterfalse(str.isascii, text))))
    margin = size // 3
    _, _, width, _ = cv2.getTextSize((0, 0), text, (0, 0), font, size, _WEIGHT)
    tag = np.full((size * 3 // 2, width + 2 * margin, 3), color, np.uint8)
    origin = margin, size * 11 // 10
    cv2.putText(tag, text, origin, _INK, font, size, _WEIGHT)
    return tag


@lru_cache(maxsize=256)
def font_for(letters: frozenset[str]) -> str:
    """Name the installed font that has most of the letters. OpenCV's own has few scripts."""
    if not letters:
        return "sans"
    from matplotlib.font_manager import FontEntry, fontManager, get_font

    def merit(font: FontEntry) -> tuple[int, bool, bool, int]:
        glyphs = get_font(font.fname)
        covered = sum(glyphs.get_char_index(ord(letter)) > 0 for letter in letters)
        return covered, font.style == "normal", "Sans" in font.name, -len(font.name)

    # The Last Resort font claims every character, and draws a placeholder for each.
    usable = [
        f for f in fontManager.ttflist if "Last Resort" not in f.name and Path(f.fname).exists()
    ]
    return max(usable, key=merit).fname
