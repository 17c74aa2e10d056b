"""The one way in which loops are compiled."""

import hashlib
import logging
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from actionvote.runtime.files import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, which lets them vectorise; infinities and NaNs keep their meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile at the first call, keep the machine code on disk, and run without the GIL."""
    # Numba watches only the kernel's own file, yet compiles in the subkernels and constants of
    # its neighbours. The name goes into the cache's file name, so an upgrade is never stale.
    function.__qualname__ += f"_{_digest_of(Path(function.__code__.co_filename).parent)}"
    with suppress(RuntimeError):
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    # Numba can write neither beside the source nor in the user's home, as in many containers.
    chosen = numba.config.CACHE_DIR
    try:
        for folder in (cache_folder, _private_temporary_folder):
            with suppress(RuntimeError, OSError):
                numba.config.CACHE_DIR = str(folder() / "kernels")
                return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = chosen
    return cast(Function, numba.njit(**_OPTIONS)(function))


def subkernel(function: Function) -> Function:
    """Compile a function that only kernels call, which spares it a Python entry point.

    Unlike `numba.njit`, this does not compile it again for every constant that it is passed.
    Keep it in the folder of its callers, where `kernel` notices a change.
    """
    return cast(Function, register_jitable(**_OPTIONS)(function))


@cache
def _digest_of(folder: Path) -> str:
    shared = Path(__file__), Path(__file__).with_name("instructions.py")
    sources = (path.read_bytes() for path in [*shared, *sorted(folder.glob("*.py"))])
    return hashlib.sha256(b"".join(sources)).hexdigest()[:8]


def _private_temporary_folder() -> Path:
    """Machine code is run as it is found, so nobody else may be able to put any there."""
    if sys.platform == "win32":
        return Path(tempfile.gettempdir(), "actionvote")
    folder = Path(tempfile.gettempdir(), f"actionvote-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private")
    return folder


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the pause, once, when a kernel of ours is not found on disk."""

    announced = False

    def on_start(self, compiling: Any) -> None:
        if not self.announced and compiling.data["dispatcher"].__module__.startswith("actionvote"):
            self.announced = True
            logging.getLogger(__name__).info(
                "compiling for this processor: up to 20 s, on first use only"
            )

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
