"""Writing files so that a crash or a full disk never damages what was there."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from actionvote.errors import OutputError

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: StrPath, *, durable: bool = True) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has succeeded.

    A file that can be made again need not be `durable`, which spares it the wait for the disk.
    """
    with scratch_beside(path) as scratch:
        yield scratch
        if durable:
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
        put_in_place(scratch, Path(path).resolve())


@contextmanager
def scratch_beside(path: StrPath) -> Iterator[Path]:
    """Yield a hidden path that ends with the block. A failure to write it is `path`'s.

    The scratch file keeps the suffix, from which encoders choose their format.
    """
    target = Path(path).resolve()
    scratch = target.with_name(f".{secrets.token_hex(6)}.partial{target.suffix}")
    try:
        if target.exists() and not target.is_file():
            raise OutputError(path, "cannot be written: it is a folder, a pipe or a device")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(path, f"cannot be written: {error.strerror or error}") from error
    except OutputError as error:
        if error.source != str(scratch):
            raise
        raise OutputError(path, error.cause) from error


def put_in_place(scratch: Path, target: Path) -> None:
    """Rename a file in one step. It takes the permissions of the one that it replaces."""
    with suppress(OSError):
        shutil.copymode(target, scratch)
    scratch.replace(target)


def cache_folder() -> Path:
    """Return where files are kept that can be made again: ``ACTIONVOTE_CACHE``, or the user's."""
    chosen = os.environ.get("ACTIONVOTE_CACHE")
    return Path(chosen).expanduser() if chosen else user_cache_path("actionvote", appauthor=False)
