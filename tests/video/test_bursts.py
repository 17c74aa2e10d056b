import av
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from actionvote.video.bursts import Spreader, spread_bursts
from actionvote.video.live import Pusher, read_live
from actionvote.video.source import open_video
from tests.video.clips import encode, gather, read, scene, which
from tests.video.streams import serve_http

SCENE = scene(96)
RANDOM = np.random.default_rng(0)
SIZES = {
    "pairs": [2] * 60,
    "dozens": [12] * 15 + [7],
    "hundreds": [100] * 3,
    "irregular": RANDOM.integers(1, 30, 40),
    "now and then": [1] * 50 + [20] + [1] * 70 + [6] + [1] * 30,
}


def stamped(taken, sizes, *, by="last", step=0.001):
    """Stamp each burst with the time of its last or first frame, and its frames `step` apart."""
    bursts = np.split(taken, np.cumsum(sizes)[:-1])
    return np.concatenate([b[-1 if by == "last" else 0] + step * np.arange(len(b)) for b in bursts])


def spread_live(stamps):
    spreader = Spreader()
    timed = [pair for n, stamp in enumerate(stamps) for pair in spreader.feed(stamp, n)]
    times, numbers = zip(*timed, *spreader.flush(), strict=True)
    assert numbers == tuple(range(len(stamps)))
    return np.array(times)


@pytest.mark.parametrize("kind", SIZES)
@pytest.mark.parametrize("by", ["last", "first"])
@pytest.mark.parametrize(("fps", "step"), [(25, 0), (25, 0.001), (60, 1e-4), (5, 0.002)])
def test_bursts_get_their_true_steps_back(kind, by, fps, step):
    taken = np.arange(sum(SIZES[kind])) / fps
    times = spread_bursts(stamped(taken, SIZES[kind], by=by, step=step))
    assert_allclose(times - times[0], taken, atol=1e-6)


def test_bursts_that_are_slow_to_arrive():
    taken = np.arange(120) / 25
    assert_allclose(np.diff(spread_bursts(stamped(taken, [12] * 10, step=0.008))), 0.04)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("step", [0.001, 0.005])
def test_bursts_that_come_late_by_chance(seed, step):
    taken, random = np.arange(1200) / 25, np.random.default_rng(seed)
    stamps = stamped(taken, [12] * 100, step=step) + random.uniform(0, 0.2, 100).repeat(12)
    # Live, the rate is only a guess at first.
    for times in (spread_bursts(stamps), spread_live(stamps)[-800:]):
        assert np.mean(np.abs(np.diff(times) / 0.04 - 1) < 0.25) > 0.9
        assert np.ptp(times - taken[-len(times) :]) < 0.48  # one burst


def test_a_gap_and_a_change_of_rate_among_bursts():
    steps = np.repeat([0.04, 3, 0.04, 0.1], [239, 1, 1200, 1200])
    taken = np.cumsum([0, *steps])[:-1]
    found = np.diff(spread_bursts(stamped(taken, [12] * 220)))
    assert found[239] == pytest.approx(3)
    assert_allclose(found[240:1200], 0.04, rtol=0.05)
    assert_allclose(found[-900:], 0.1)
    assert np.ptp(np.cumsum(found - steps[:-1])) < 1.2  # one burst


def paused(step, lengths):
    pauses = RANDOM.uniform(0.1, 3, len(lengths))
    return np.concatenate([[step] * n + [pause] for n, pause in zip(lengths, pauses, strict=True)])


TRUE_STEPS = {
    "constant": [0.04] * 50,
    "fast": [0.001] * 900,
    "variable": RANDOM.choice([1 / 60, 1 / 30, 1 / 10, 1], 300),
    "a screen that changes now and then": paused(1 / 60, RANDOM.integers(1, 30, 30)),
    "the same at 240 frames/s": paused(1 / 240, RANDOM.integers(1, 60, 30)),
    "a slow-motion stretch": np.repeat([1 / 30, 1 / 240, 1 / 30], [60, 50, 60]),
    "triggered at 1,000 frames/s": paused(0.001, [500] * 4),
    "dropped frames at 120": RANDOM.choice([1 / 120, 2 / 120], 500, p=[0.9, 0.1]),
    "a stamp twice, before a freeze": [0.04] * 30 + [0, 2] + [0.04] * 30,
}


@pytest.mark.parametrize("kind", TRUE_STEPS)
def test_true_times_stay(kind):
    times = np.cumsum(TRUE_STEPS[kind])
    assert spread_bursts(times) is times
    assert_allclose(spread_live(times), times, atol=1e-9)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("sizes", [[12] * 8, [5, 20, 1, 9, 14, 3, 30, 14]], ids=["even", "uneven"])
def test_files(tmp_path, name, sizes):
    ticks = np.rint(1000 * stamped(np.arange(96) / 25, sizes)).astype(int).tolist()
    video = open_video(encode(tmp_path / name, SCENE, rate=1000, ticks=ticks, options={"crf": "5"}))
    whole = read(video)
    assert (which(whole.pixels, SCENE), whole.losses) == (list(range(96)), [])
    assert video.duration == pytest.approx(3.84)
    assert_array_equal(read(video, start=41, stop=60).pixels, whole.pixels[41:60])


def restamped(folder, size):
    """What a recorder writes that copies packets, and gives a burst one stamp."""
    with av.open(encode(folder / "a.mp4", SCENE)) as source, av.open(folder / "b.mkv", "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for number, packet in enumerate(p for p in source.demux() if p.size):
            packet.pts = packet.dts = round(number // size * size / 25 / packet.time_base)
            packet.stream = stream
            copy.mux(packet)
    return folder / "b.mkv"


@pytest.mark.parametrize("size", [12, 48])
def test_reordered_frames_that_share_a_stamp(tmp_path, size):
    video = open_video(restamped(tmp_path, size))
    assert which(read(video).pixels, SCENE) == list(range(96))
    assert which(read(video, start=50, stop=55).pixels, SCENE) == list(range(50, 55))


def test_an_opening_burst_lies_before_the_containers_start(tmp_path):
    ticks = [*range(25), *range(40, 40 * 72, 40)]
    video = open_video(encode(tmp_path / "a.mkv", SCENE, rate=1000, ticks=ticks))
    assert_allclose(video.times, np.arange(96) / 25)
    assert video.times[25] + video.offset == pytest.approx(0.04)


@pytest.mark.parametrize("step", [0, 0.001])
def test_pushed_frames(step):
    pusher, stamps = Pusher(size=48), 1.7e9 + stamped(np.arange(96) / 25, [12] * 8, step=step)
    got = gather(filter(None, [*map(pusher.push, SCENE, stamps), pusher.flush()]))
    assert_array_equal(got.pixels, SCENE)
    assert_array_equal(got.shown["frame"], range(96))


@pytest.mark.parametrize("shared", [False, True])
def test_streams(tmp_path, shared):
    ticks = [n // 12 * 480 + n % 12 for n in range(96)]
    path = (
        restamped(tmp_path, 12)
        if shared
        else encode(tmp_path / "a.mkv", SCENE, rate=1000, ticks=ticks, options={"crf": "5"})
    )
    with serve_http([path.read_bytes()], finite=True) as server:
        got = gather(read_live(server.url, size=48))
    assert which(got.pixels, SCENE) == list(range(96))


def test_a_live_source_that_stalls_and_catches_up():
    taken = np.arange(sum(SIZES["now and then"])) / 25
    assert_allclose(spread_live(stamped(taken, SIZES["now and then"])), taken, atol=1e-6)


def test_frames_on_time_never_wait():
    spreader = Spreader()
    for stamp in np.cumsum(RANDOM.uniform(0.03, 0.05, 100)):
        assert spreader.feed(stamp, "frame") == [(stamp, "frame")]
