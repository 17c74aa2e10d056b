"""Time every feature beside its target and its peers, and print a Markdown table.

    python -m benchmarks.speed DATA [SECTION...] [--quick] [--json]

DATA holds ``weizmann/``, ``kth/`` and ``jhmdb.csv``. Times are CPU times of one thread, without the
feature cache, unless a row says otherwise. Rows of the command line include its start-up. It needs
Linux or macOS, the ``test`` extra, and a machine that is doing nothing else.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.speed import cores, growth, methods, neighbors, outputs, reading, startup
from benchmarks.speed.figures import HEADER, Figures, describe_machine
from benchmarks.speed.inputs import FULL, QUICK, Inputs

SECTIONS: dict[str, Callable[[Inputs], Figures]] = {
    "kth": reading.kth,
    "jhmdb": reading.jhmdb,
    "1080p": reading.full_hd,
    "cores": cores.two_cores,
    "search": neighbors.search,
    "teaching": methods.teaching,
    "methods": methods.other_methods,
    "outputs": outputs.outputs,
    "startup": startup.startup,
    "compilation": startup.compilation,
    "memory": growth.memory,
    "growth": growth.growth,
}
ON_REQUEST = {"search-3m": neighbors.search_ten_times}


def parse() -> argparse.Namespace:
    """Read the command line."""
    known = ", ".join(SECTIONS | ON_REQUEST)
    parser = argparse.ArgumentParser(prog="benchmarks.speed", description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("sections", nargs="*", help=f"{known}; by default all but the last")
    parser.add_argument("--quick", action="store_true", help="tiny inputs: the times mean nothing")
    parser.add_argument("--json", action="store_true", help="print JSON Lines instead")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the search's descriptors")
    options = parser.parse_intermixed_args()
    if unknown := set(options.sections) - {*SECTIONS, *ON_REQUEST}:
        parser.error(f"expected sections among {known}, got {', '.join(sorted(unknown))}")
    return options


def main() -> None:
    """Run the sections asked for, and print each figure as it is measured."""
    options = parse()
    machine = describe_machine()
    print(json.dumps({"machine": machine}) if options.json else f"{machine}\n\n{HEADER}")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ACTIONVOTE_CACHE"] = str(Path(scratch, "cache"))
        # An ordinary install has its bytecode, which start-up depends on.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        sizes = QUICK if options.quick else FULL
        inputs = Inputs(options.data.absolute(), sizes, Path(scratch), options.keep)
        for name in options.sections or SECTIONS:
            start = time.perf_counter()
            for figure in (SECTIONS | ON_REQUEST)[name](inputs):
                print(json.dumps(figure.record(name)) if options.json else figure.row(), flush=True)
            print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
