"""The one way in which loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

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
    return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))


def subkernel(function: Function) -> Function:
    """Compile a function that only kernels call, which spares it a Python entry point.

    Numba's cache watches only the calling kernel's file: after editing a subkernel that lives
    in another file, touch its callers' files.
    """
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))
