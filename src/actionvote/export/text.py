"""Labels as small pictures, in whatever script they are written."""

from functools import lru_cache
from itertools import filterfalse
from pathlib import Path

import numpy as np

from actionvote.runtime.arrays import Bytes

Color = tuple[int, int, int]

_INK = (16, 18, 24)


@lru_cache(maxsize=256)
def draw_tag(text: str, *, size: int, color: Color) -> Bytes:
    """Return one line of dark `text`, `size` pixels high, on a patch of `color`, as RGB."""
    from PIL import Image, ImageDraw, ImageFont

    letters = frozenset(filterfalse(str.isascii, text))
    font = ImageFont.truetype(font_for(letters), size) if letters else ImageFont.load_default(size)
    margin = size // 3
    tag = Image.new("RGB", (round(font.getlength(text)) + 2 * margin, size * 3 // 2), color)
    origin = margin, size * 11 // 10
    # The stroke makes any font bold enough to survive the video's compression.
    ImageDraw.Draw(tag).text(origin, text, _INK, font, anchor="ls", stroke_width=size / 50)
    return np.asarray(tag)


@lru_cache(maxsize=256)
def font_for(letters: frozenset[str]) -> str:
    """Name the installed font that has most of the letters. Pillow's own has few scripts."""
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
