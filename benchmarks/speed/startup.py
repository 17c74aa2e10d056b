"""How long a user waits for the first answer, on the wall clock."""

import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import actionvote
from actionvote.model.settings import Preset
from benchmarks.speed.clocks import run, timed
from benchmarks.speed.figures import Figure, Figures
from benchmarks.speed.inputs import Inputs


def startup(inputs: Inputs) -> Figures:
    """Whole commands, once the kernels are compiled."""
    repeats = inputs.sizes.repeats**2
    yield Figure("--help", timed(partial(run, "--help"), repeats).wall, "s", "wall clock", 0.3)
    for preset in inputs.presets:
        for command in "predict", "detect":
            work = partial(run, command, inputs.model(preset), inputs.short_clip, "--no-cache")
            seconds = timed(work, repeats).wall
            yield Figure(f"One short clip: {command}, {preset}", seconds, "s", "wall clock", 1.5)


def compilation(inputs: Inputs) -> Figures:
    """The first ``train`` and ``detect`` of an install, less what they take the second time."""
    for preset in inputs.presets if inputs.sizes.thorough else ():
        empty = {"NUMBA_CACHE_DIR": str(inputs.scratch / f"kernels-{preset}")}
        yield from _first_use(f"First use, {preset}", inputs, preset, empty)
    yield from _first_use("First use, default, read-only", inputs, "default", _read_only(inputs))


def _first_use(
    name: str, inputs: Inputs, preset: Preset, environment: Mapping[str, str]
) -> Figures:
    model, table = inputs.scratch / "first.model", inputs.table("few", inputs.first_subject[:2])
    messages: list[str] = []

    def use() -> None:
        lines = (
            ("train", table, "-o", model, "--preset", preset),
            ("detect", model, inputs.short_clip, "--boxes"),
        )
        messages.append("".join(run(*one, "--no-cache", environment=environment) for one in lines))

    first, second = timed(use).wall, timed(use).wall
    details = f"{first:.1f} s, then {second:.1f} s, wall clock"
    yield Figure(f"{name}: compiling", first - second, "s", details, 20)
    at_first, later = (text.count("compiling") for text in messages)
    yield Figure(f"{name}: announcements", at_first, "", least=1)
    yield Figure(f"{name}: commands that compile again", later, "", most=0)


def _read_only(inputs: Inputs) -> dict[str, str]:
    """Copy the package to where it can keep nothing, and return the environment that runs it."""
    root, home = inputs.scratch / "read-only", str(inputs.scratch / "home")
    package = Path(actionvote.__file__).parent
    shutil.copytree(package, root / package.name, ignore=shutil.ignore_patterns("__pycache__"))
    # A file where a folder is wanted stops every user from writing, root too.
    for module in root.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    return {"PYTHONPATH": str(root), "NUMBA_CACHE_DIR": "", "HOME": home, "XDG_CACHE_HOME": home}
