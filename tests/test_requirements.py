import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]

BROUGHT_BY = {"distributed": "dask", "llvmlite": "numba", "starlette": "fastapi"}
"""Libraries whose version another requirement settles."""


def declared():
    extras = PROJECT["optional-dependencies"]
    lines = [*PROJECT["dependencies"], *extras["studio"], *extras["cluster"], *extras["appearance"]]
    return {one.name: one.specifier for one in map(Requirement, lines)}


def imported():
    modules = set()
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.partition(".")[0])
    owners = {**packages_distributions(), "cv2": ["opencv-python-headless"]}
    names = modules - sys.stdlib_module_names - {"actionvote"}
    return {BROUGHT_BY.get(name) or canonicalize_name(owners[name][0]) for name in names}


def test_the_requirements_are_what_the_source_imports():
    assert set(declared()) == imported() | {"scipy"}  # SciPy comes with scikit-learn in any case.


def test_every_requirement_has_a_floor_and_the_fragile_ones_a_cap():
    operators = {name: {one.operator for one in bounds} for name, bounds in declared().items()}
    assert all(">=" in used for used in operators.values())
    assert all("<" in operators[name] for name in ("av", "numba", "opencv-python-headless"))
