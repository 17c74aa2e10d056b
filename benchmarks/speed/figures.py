"""A measured figure with its target, and how it is printed."""

import os
import platform
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

from actionvote.runtime.threads import count_jobs
from benchmarks.search import HAS_HNSWLIB, LEFT_OUT

HEADER = "| Work | Measured | Target | Met | Details |\n|---|---|---|---|---|"

_PACKAGES = "actionvote", "numba", "numpy", "opencv-python-headless", "av", "faiss-cpu"


@dataclass(frozen=True)
class Figure:
    """One row of the table. It has a target if it has `most` or `least`."""

    work: str
    value: float
    unit: str
    details: str = ""
    most: float | None = None
    least: float | None = None

    @property
    def met(self) -> bool | None:
        if self.most is not None:
            return bool(self.value <= self.most)
        return None if self.least is None else bool(self.value >= self.least)

    def row(self) -> str:
        """Format it as a line under `HEADER`."""
        bounds = ("≤", self.most), ("≥", self.least)
        target = "".join(f"{sign} {self._show(at)}" for sign, at in bounds if at is not None)
        met = {True: "yes", False: "**no**", None: ""}[self.met]
        return f"| {self.work} | {self._show(self.value)} | {target} | {met} | {self.details} |"

    def record(self, section: str) -> dict[str, object]:
        """Format it for JSON."""
        return {"section": section, **asdict(self), "met": self.met}

    def _show(self, value: float) -> str:
        digits = np.format_float_positional(value, 3, fractional=False, trim="-")
        return f"{digits}x" if self.unit == "x" else f"{digits} {self.unit}".strip()


Figures = Iterator[Figure]


def describe_machine() -> str:
    """Name the processor, the system and the libraries on which the figures depend."""
    processor = platform.machine()
    if (listing := Path("/proc/cpuinfo")).exists():
        names = re.findall(r"model name\s*: (.+)", listing.read_text())
        processor = f"{names[0]} ({processor})" if names else processor
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    packages = [*_PACKAGES, "hnswlib"] if HAS_HNSWLIB else _PACKAGES
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in packages)
    blas = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    return (
        f"{processor}, {count_jobs(None)} cores, {memory:.0f} GiB, {platform.system()}. "
        f"Python {platform.python_version()}, {versions}"
        + "".join(f", OpenBLAS for {name}" for name in sorted(blas))
        + f". {LEFT_OUT}".rstrip()
    )
