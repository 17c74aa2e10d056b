"""How large a file of labels may be. Larger ones are refused before they are parsed."""

import gzip
import zlib
from pathlib import Path

from actionvote.errors import InputError

MAX_BYTES = 64 << 20
MAX_UNPACKED_BYTES = 256 << 20
MAX_ROWS = 1 << 20
MAX_CELLS = 10_000_000


def read_bytes(path: Path) -> bytes:
    """Read a whole file of at most `MAX_BYTES`, unpacking it if its name ends in ``.gz``."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(path, f"cannot be read: {cause}") from error
    if len(content) > MAX_BYTES:
        raise InputError(path, f"is larger than the limit of {MAX_BYTES >> 20} MiB for a table")
    return content


def check_size(path: Path, rows: int, cells: int) -> None:
    """Refuse a grid with too many rows or cells."""
    if rows > MAX_ROWS:
        raise InputError(path, f"has more than the limit of {MAX_ROWS:,} rows")
    if cells > MAX_CELLS:
        raise InputError(path, f"has more than the limit of {MAX_CELLS:,} cells")


def check_unpacked_size(path: Path, size: int) -> None:
    """Refuse a workbook that would take `size` bytes."""
    if size > MAX_UNPACKED_BYTES:
        raise InputError(path, f"unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB")
