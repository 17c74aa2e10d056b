"""Measure search by example: how right it is, how fast a second search is, and the index's size.

    python -m benchmarks.find DATA [weizmann] [falls] [hours] [--hours 10]

DATA holds ``weizmann/``, ``falls/`` and ``falls.csv``. Each Weizmann clip is looked for among the
other subjects' 80, and each fall in the other recordings. A hit is right if half of it, or half of
a labelled range of the action, lies in the other. A clip or range counts once.

The long archive is made of re-muxed copies of the falls' recordings, each with a hash of its own.
A copy has its original's pictures, so it is given that one's entry instead of being read. The
search is the command, in a new process, and reads every copy's entry.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path

import av
import numpy as np

from actionvote import Example, InputError, Moment, find, read_examples
from actionvote.features.extraction import Extraction, unchanged
from actionvote.features.request import Request
from actionvote.retrieval.entries import make_entry
from actionvote.retrieval.index import SETTINGS, index_file, open_index


def count_right(moments: Sequence[Moment], truth: Sequence[Example]) -> int:
    def shows(moment: Moment, true: Example) -> bool:
        start, end = true.start or 0, true.end or np.inf
        shared = min(end, moment.end) - max(start, moment.start)
        shorter = min(end - start, moment.end - moment.start)
        return moment.video == str(true.video) and 2 * shared >= shorter

    return len({next((t for t in truth if shows(m, t)), None) for m in moments} - {None})


def precision(
    examples: Sequence[Example], labelled: Sequence[Example], apart: Callable, top: int
) -> str:
    """Search the videos that differ from each example in `apart`. A refused example scores 0."""
    right = []
    for example in examples:
        others = [each for each in labelled if apart(each) != apart(example)]
        try:
            moments = find(example, {each.video: None for each in others}, top=top, jobs=1)
        except InputError:
            moments = []
        right.append(count_right(moments, [e for e in others if e.label == example.label]))
    return f"{np.mean(right) / top:.1%} of the best {top}, over {len(examples)} examples"


def remux(video: Path, copy: Path) -> None:
    with av.open(video) as source, av.open(copy, "w") as target:
        target.metadata["title"] = copy.name
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda packet: packet.size, source.demux(video=0)):
            packet.stream = stream
            target.mux(packet)


def build_archive(videos: Sequence[Path], hours: float, folder: Path) -> float:
    """Fill a folder and the index. Return the hours that they hold."""
    streams = Extraction(SETTINGS, jobs=1).streams([Request(v) for v in videos], unchanged)
    entries, seconds = [make_entry(stream.snippets) for stream in streams], 0.0
    with open_index(keep=True) as index:
        for number, (video, entry) in enumerate(cycle(zip(videos, entries, strict=True))):
            if seconds >= hours * 3600:
                break
            remux(video, copy := folder / f"{number}.mp4")
            index.put(index.content_of(copy), entry)
            seconds += entry.duration
    return seconds / 3600


def time_search(example: Example, folder: Path) -> tuple[float, float]:
    """Give the wall's and the CPU's seconds for the whole command."""
    command = [sys.executable, "-m", "actionvote", "find", example.video, folder, "--jobs", "1"]
    command += ["--start", str(example.start), "--end", str(example.end)]
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - began, sum(after[:2]) - sum(before[:2])


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measures", nargs="*", default=["weizmann", "falls", "hours"])
    parser.add_argument("--hours", type=float, default=10)
    chosen = parser.parse_args(arguments)
    ranges = read_examples(chosen.data / "falls.csv")
    falls = [each for each in ranges if each.label == "falling"]
    if "weizmann" in chosen.measures:
        clips = read_examples(chosen.data / "weizmann")
        print("Weizmann:", precision(clips, clips, lambda clip: clip.group, 8), flush=True)
    if "falls" in chosen.measures:
        print("falls:", precision(falls, ranges, lambda each: each.video, 10), flush=True)
    if "hours" in chosen.measures:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["ACTIONVOTE_CACHE"] = str(Path(scratch, "cache"))
            (folder := Path(scratch, "archive")).mkdir()
            hours = build_archive(sorted({each.video for each in ranges}), chosen.hours, folder)
            print(f"index: {index_file().stat().st_size / 1e6 / hours:.1f} MB an hour")
            wall, cpu = np.median([time_search(fall, folder) for fall in falls[::4]], axis=0)
            print(f"second search of {hours:.1f} hours: {cpu:.2f} CPU s, {wall:.2f} s on the wall")


if __name__ == "__main__":
    main()
