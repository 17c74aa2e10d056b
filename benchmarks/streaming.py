"""Measure the peak memory of long recordings, and how late live events come.

    python -m benchmarks.streaming WEIZMANN [memory] [delay] [--minutes 12 120] [-- OPTION...]

A model is taught all subjects but one. That subject's clips, each followed by a pause, make a reel.
For memory, the reel's packets are repeated until the recording is long enough. For the delay, the
reel is served in real time over RTSP on loopback. Both run ``actionvote detect`` as a user would,
with any OPTIONs. It needs Linux or macOS, and for the delay a quiet machine.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from actionvote import ActionRecognizer, Example, open_video, read_examples
from actionvote.runtime.arrays import Bytes
from actionvote.video.frames import RATE
from actionvote.video.reader import read_pictures
from tests.video.clips import encode
from tests.video.streams import serve_rtsp

PAUSE = 50
"""Frames for which each clip's last picture stands, so that its action has a known end."""

# A child starts from its parent's peak, so a small parent has to stand between.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_maxrss * (1 if sys.platform == "darwin" else 1024), used.ru_utime + used.ru_stime)
"""


class Reel(NamedTuple):
    pictures: Bytes
    ends: list[int]
    """The last frame of each action."""


class Cost(NamedTuple):
    events: int
    megabytes: float
    cpu_seconds: float


def make_reel(examples: Sequence[Example]) -> Reel:
    """Join clips, with a pause after each."""
    pictures: list[Bytes] = []
    ends = []
    for example in examples:
        pictures += [rgb for _, _, rgb in read_pictures(open_video(example.video))]
        ends.append(len(pictures) - 1)
        pictures += [pictures[-1]] * PAUSE
    return Reel(np.array(pictures), ends)


def repeat(video: Path, minutes: float, path: Path) -> None:
    """Copy a video's packets over and over, without encoding them again."""
    with av.open(path, "w") as long:
        with av.open(video) as short:
            stream = long.add_stream_from_template(short.streams.video[0])
        length = open_video(video).duration
        for lap in count():
            with av.open(video) as short:
                for packet in filter(lambda packet: packet.size, short.demux()):
                    shift = round(lap * length / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    if packet.is_keyframe and packet.pts * packet.time_base >= 60 * minutes:
                        return
                    packet.stream = stream
                    long.mux(packet)


def measure_cost(command: Sequence[str], video: Path) -> Cost:
    """Detect in a recording, with an empty feature cache."""
    with tempfile.TemporaryDirectory() as cache:
        *events, used = subprocess.check_output(
            [sys.executable, "-c", _MEASURE, *command, video],
            env=os.environ | {"ACTIONVOTE_CACHE": cache},
        ).splitlines()
    peak, seconds = map(float, used.split())
    return Cost(len(events), peak / 1e6, seconds)


def measure_delays(command: Sequence[str], reel: Reel) -> list[float]:
    """Give each event's seconds from the sending of its action's last frame to its line.

    An event that ends before its clip does is timed from its own end instead.
    """
    with (
        serve_rtsp(reel.pictures, hold=True) as server,
        subprocess.Popen([*command, server.url], stdout=subprocess.PIPE, bufsize=0) as process,
    ):
        assert process.stdout is not None
        os.set_blocking(process.stdout.fileno(), False)
        arrivals, pending = [], b""
        while len(server.sent) < len(reel.pictures) and process.poll() is None:
            *lines, pending = (pending + (process.stdout.read() or b"")).split(b"\n")
            arrivals += [(json.loads(line), time.monotonic()) for line in lines]
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
        process.wait()
    delays = []
    for event, arrival in arrivals:
        first, last = round(event["start"] * RATE), round(event["end"] * RATE) - 1
        true_end = next((end for end in reel.ends if end >= first), last)
        delays.append(arrival - server.sent[min(last, true_end)])
    return delays


def main(arguments: Sequence[str]) -> None:
    """Print the measures asked for."""
    split = arguments.index("--") if "--" in arguments else len(arguments)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weizmann", type=Path)
    parser.add_argument("measures", nargs="*", default=["memory", "delay"])
    parser.add_argument("--minutes", type=float, nargs="+", default=[12, 120])
    parser.add_argument("--clips", type=int, default=10, help="clips in the reel")
    chosen = parser.parse_args(arguments[:split])

    examples = read_examples(chosen.weizmann)
    unseen = examples[0].group
    reel = make_reel([example for example in examples if example.group == unseen][: chosen.clips])
    with tempfile.TemporaryDirectory() as scratch:
        model, short, long = (Path(scratch, name) for name in ("model", "short.mp4", "long.mp4"))
        ActionRecognizer().fit([e for e in examples if e.group != unseen]).save(model)
        command = [sys.executable, "-m", "actionvote", "detect", str(model), "--json"]
        command += arguments[split + 1 :]
        if "memory" in chosen.measures:
            measure_cost(command, encode(short, reel.pictures))  # Compiling is not to be measured.
            for minutes in chosen.minutes:
                repeat(short, minutes, long)
                cost = measure_cost(command, long)
                print(
                    f"{minutes:g} minutes: {cost.events:,} events, peak {cost.megabytes:.0f} MB, "
                    f"{cost.cpu_seconds:.0f} CPU s",
                    flush=True,
                )
        if "delay" in chosen.measures:
            delays = measure_delays(command, reel)
            print(
                f"live: {len(delays)} events for {len(reel.ends)} actions, "
                f"median {np.median(delays):.2f} s late, at most {max(delays):.2f} s"
            )


if __name__ == "__main__":
    main(sys.argv[1:])
