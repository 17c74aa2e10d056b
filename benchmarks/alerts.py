"""Measure how soon an action's start is announced, and how many announcements are taken back.

    python -m benchmarks.alerts DATA [weizmann] [untaught] [kth] [falls]

DATA holds ``weizmann/``, ``kth/`` and ``falls.csv``. Each has three folds, and no tested group is
taught. Weizmann's clips are taught singly, and tested joined end to end. An action's delay runs
from its true start to the `at` of the first ``start`` that has its label, lies in it, and is not
cancelled. That is source time: the work on a frame adds some milliseconds.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from actionvote import ActionRecognizer, Event, Example, read_examples
from actionvote.datasets.kth import read_kth
from benchmarks import spliced

FOLDS = 3
UNTAUGHT = "pjump", "side", "skip", "wave2"


def folds(
    taught: Sequence[Example], tested: Sequence[Example]
) -> Iterator[tuple[ActionRecognizer, list[Path]]]:
    groups = sorted({example.group for example in taught})
    for unseen in (groups[fold::FOLDS] for fold in range(FOLDS)):
        recognizer = ActionRecognizer(jobs=1).fit([e for e in taught if e.group not in unseen])
        yield recognizer, sorted({e.video for e in tested if e.group in unseen})


def delay(true: Example, updates: Sequence[Event]) -> float | None:
    own = [u for u in updates if (u.video, u.label) == (str(true.video), true.label)]
    ends = [u for u in own if u.state == "end" and u.start < true.end and true.start < u.end]
    starts = [u.at for u in own if u.state == "start" and u.id in {end.id for end in ends}]
    return max(min(starts) - true.start, 0) if starts else None


def describe(updates: Sequence[Event], truth: Sequence[Example]) -> str:
    starts, cancels = (sum(u.state == state for u in updates) for state in ("start", "cancel"))
    delays = [found for true in truth if (found := delay(true, updates)) is not None]
    return (
        f"{len(delays)} of {len(truth)} actions announced, after a median of "
        f"{np.median(delays):.2f} s, {np.quantile(delays, 0.9):.2f} s for 90% and at worst "
        f"{max(delays):.2f} s; {cancels} of {starts} starts cancelled ({cancels / starts:.1%})"
    )


def measure(taught: Sequence[Example], tested: Sequence[Example], only: str = "") -> str:
    """Describe the updates of all actions, or `only` those of one."""
    updates = [
        update
        for recognizer, videos in folds(taught, tested)
        for video in videos
        for update in recognizer.watch(video, updates=True)
    ]
    return describe(*([e for e in each if only in ("", e.label)] for each in (updates, tested)))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measures", nargs="*", default=["weizmann", "untaught", "kth", "falls"])
    chosen = parser.parse_args(arguments)
    if {"weizmann", "untaught"} & set(chosen.measures):
        clips = read_examples(chosen.data / "weizmann")
        with tempfile.TemporaryDirectory() as folder:
            joined = read_examples(spliced.weizmann_joined(chosen.data, Path(folder)))
            if "weizmann" in chosen.measures:
                print("Weizmann:", measure(clips, joined), flush=True)
            if "untaught" in chosen.measures:
                some = ([e for e in each if e.label not in UNTAUGHT] for each in (clips, joined))
                print("Weizmann, four actions untaught:", measure(*some), flush=True)
    if "kth" in chosen.measures:
        ranges = read_kth(chosen.data / "kth").examples
        ranges = [each for each in ranges if each.label in ("walking", "running")]
        print("KTH:", measure(ranges, ranges), flush=True)
    if "falls" in chosen.measures:
        ranges = read_examples(chosen.data / "falls.csv")
        print("falls:", measure(ranges, ranges, only="falling"))


if __name__ == "__main__":
    main()
