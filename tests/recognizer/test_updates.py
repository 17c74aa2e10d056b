import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from actionvote import Summary
from actionvote.video.clocks import WallClock
from tests.recordings import SOLO, assert_acts, duo, new_recognizer, solo
from tests.video.streams import live_ts, serve_http

ZONES = {"left": (0, 0, 128, 96), "right": (128, 0, 256, 96)}

_PUSHING = """
import sys, cv2, numba.core.dispatcher, gc, numpy as np, actionvote

def loaded():
    kernels = [o for o in gc.get_objects() if type(o) is numba.core.registry.CPUDispatcher]
    return {(k.__name__, s) for k in kernels for s in k.signatures}

monitor, frames = actionvote.load(sys.argv[1]).monitor(fps=10), np.load(sys.argv[2])
before = loaded()
events = [e for f in frames for e in monitor.push(np.pad(f, 200, "edge"))] + monitor.flush()
assert before and loaded() == before, loaded() - before
"""


def pushed(monitor, frames, origin=None):
    times = [None if origin is None else origin + n / 25 for n in range(len(frames))]
    return [
        e for pair in zip(frames, times, strict=True) for e in monitor.push(*pair)
    ] + monitor.flush()


def test_a_file_gives_the_updates_of_pushed_frames():
    recognizer = new_recognizer()
    read = list(recognizer.watch(solo(), updates=True))
    live = pushed(recognizer.monitor(name="<array>", updates=True), solo())
    assert [(u.state, u.label) for u in read] == [(s, a[0]) for a in SOLO for s in ("start", "end")]
    assert [(u.state, u.id, u.start, u.end) for u in live] == [
        (u.state, u.id, u.start, u.end) for u in read
    ]
    assert [u.at for u in live] == pytest.approx([u.at for u in read], abs=0.05)
    assert all(start.at < end.end for start, end in (read[:2], read[2:]))


def test_only_ends_count_as_events():
    recognizer = new_recognizer()
    assert_acts(recognizer.detect(solo(), updates=True))
    totals = Summary(recognizer.watch(solo(), updates=True)).actions()
    assert [total.count for total in totals] == [1, 1]


def test_zones_have_their_own_updates_in_one_order():
    updates = list(new_recognizer().watch(duo(), zones=ZONES, updates=True))
    assert {(u.zone, u.label) for u in updates[:2]} == {("left", "jump"), ("right", "jack")}
    assert [u.state for u in updates] == ["start", "start", "end", "end"]
    assert {u.id for u in updates[:2]} == {u.id for u in updates[2:]} == {1, 2}


def test_pushed_times_are_kept_as_given():
    plain, dated = (
        pushed(new_recognizer().monitor(updates=True, boxes=True), solo()[:75], origin)
        for origin in (None, 1.8e9)
    )

    def times(event):
        return np.r_[event.start, event.end, event.at, [b.time for b in event.boxes]]

    for one, other in zip(plain, dated, strict=True):
        np.testing.assert_allclose(times(other) - 1.8e9, times(one), atol=1e-4)
    np.testing.assert_allclose(
        dated[-1].voters["time"] - 1.8e9, plain[-1].voters["time"], atol=1e-4
    )
    assert len(dated[-1].boxes) > 25


@pytest.mark.parametrize("updates", [False, True])
def test_a_monitor_tells_what_is_going_on(updates):
    monitor, seen = new_recognizer().monitor(updates=updates), {}
    for number, picture in enumerate(solo()):
        monitor.push(picture)
        if number in (10, 45, 82, 115):
            seen[number] = [(event.label, event.id) for event in monitor.current()]
    ids = (1, 2) if updates else (None, None)
    assert seen == {10: [], 45: [("jump", ids[0])], 82: [], 115: [("jack", ids[1])]}


def test_no_push_loads_a_kernel(tmp_path):
    new_recognizer().save(tmp_path / "model")
    np.save(tmp_path / "frames.npy", solo()[:75:2])
    command = [sys.executable, "-c", _PUSHING, tmp_path / "model", tmp_path / "frames.npy"]
    subprocess.run(command, check=True)


def test_live_events_are_dated():
    with serve_http(live_ts(solo()), finite=True) as server:
        began = datetime.now(UTC)
        events = new_recognizer().detect(server.url)
    assert_acts(events)
    for event in events:
        # The stream came at once, so its pictures seem to have been taken before that.
        assert began - timedelta(seconds=5.6) < event.started_at < datetime.now(UTC)
        assert (event.ended_at - event.started_at).total_seconds() == pytest.approx(
            event.end - event.start
        )
    assert {event.started_at for event in new_recognizer().detect(solo())} == {None}


def test_the_wall_clock_follows_a_slow_camera_and_not_a_late_picture():
    wall, now = WallClock(), time.monotonic()
    for second in range(0, 86401, 10):
        wall.note(second * (1 - 1e-4), now - 86400 + second)
    wall.note(86400 * (1 - 1e-4), now + 3)
    late = datetime.now(UTC) - timedelta(seconds=time.monotonic() - now) - wall.date(86391.36)
    assert abs(late.total_seconds()) < 0.5
