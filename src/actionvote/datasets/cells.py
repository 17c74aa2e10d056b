"""What one cell says: a number, a time, or text that a spreadsheet must not interpret."""

import math
import re

_FORMULA = re.compile(r"[=+\-@#\uff1d\uff0b\uff0d\uff20]")
_REWRITTEN = re.compile(r"(?i)true|false|[.(]?\d[\d.,:/%)e+\- ]*")
_PLAIN_INTEGER = re.compile(r"0|[1-9]\d{0,10}")

_TWO_READINGS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_DECIMAL = re.compile(r"-?[\d:]*([.,])\d+")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>[.,'\s])\d{3}(?:(?P=mark)\d{3})*(?:[.,]\d+)?")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_CLOCK = re.compile(r"(?:(\d{1,6}):(?=[0-5]?\d:))?(\d{1,6}):([0-5]?\d(?:[.,]\d+)?)")
_UNIT = re.compile(r"(?i)(?<=\d)\s?(s|secs?|seconds?)$")


def protect(text: str) -> str:
    """Write text so that a spreadsheet leaves it alone and `unprotect` gives it back.

    An apostrophe goes before what would be run as a formula or turned into a number or a date,
    and on both sides of text with blanks around it.
    """
    if _is_padded(text):
        return f"'{text}'"
    return f"'{text}" if _is_interpreted(text) else text


def unprotect(cell: str) -> str:
    """Undo `protect`."""
    if not cell.startswith("'"):
        return cell
    if _is_padded(cell):
        return cell[1:].removesuffix("'")
    return cell[1:] if _is_interpreted(cell) else cell


def _is_padded(text: str) -> bool:
    bare = text.strip("'")
    return bare != bare.strip()


def _is_interpreted(text: str) -> bool:
    # Looking past apostrophes makes text that already starts with one come back unchanged.
    bare = text.lstrip("'")
    if _FORMULA.match(bare):
        return True
    return bool(_REWRITTEN.fullmatch(bare)) and not _PLAIN_INTEGER.fullmatch(bare)


def format_number(value: float) -> str:
    """Write the shortest text that reads back as `value`."""
    return repr(float(value)).removesuffix(".0")


def doubtful_mark(cell: str) -> str | None:
    """Give the mark of a number like ``1,234``, which could be a decimal or a thousand."""
    match = _TWO_READINGS.fullmatch(_UNIT.sub("", cell))
    return match[1] if match else None


def decimal_mark(cell: str) -> str | None:
    """Give the mark of a number like ``1,5``, which can only be a decimal."""
    match = _DECIMAL.fullmatch(_UNIT.sub("", cell))
    return match[1] if match and not doubtful_mark(cell) else None


def parse_number(cell: str) -> float | None:
    """Read ``1.5``, ``1,5`` or ``1,234.5``. A lone mark is a decimal one."""
    grouped = _GROUPED.fullmatch(cell)
    if grouped and not doubtful_mark(cell) and not decimal_mark(cell):
        if re.search(rf"{re.escape(grouped['mark'])}(?!\d{{3}}(?!\d))", cell):
            return None
        cell = cell.replace(grouped["mark"], "")
    cell = cell.replace(",", ".").replace("\u2212", "-")
    return float(cell) if _NUMBER.fullmatch(cell) and math.isfinite(float(cell)) else None


def parse_seconds(cell: str) -> float | None:
    """Read seconds, ``m:ss`` or ``h:mm:ss``, each with an optional fraction."""
    clock = _CLOCK.fullmatch(cell)
    if not clock:
        return parse_number(_UNIT.sub("", cell))
    whole, _, fraction = clock[3].replace(",", ".").partition(".")
    # Joined as text, so that 1:01.1 is the very float that 61.1 is.
    return float(f"{int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + int(whole)}.{fraction}")
