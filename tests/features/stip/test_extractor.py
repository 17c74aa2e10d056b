"""The stream: any way of feeding it gives the same features, in bounded memory."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actionvote import StipExtractor, UsageError, harris3d, hog3d, hoghof
from actionvote.features.points import Features
from actionvote.video.frames import SOURCE_FRAME, Frames, Geometry
from tests.features.stip.twins import restless

KINDS = [("hoghof", "kth"), ("hog3d", "default")]


def chunks(video, size, start=0):
    height, width = video.shape[1:]
    geometry = Geometry((0, 0, width, height), width, height)
    for first in range(start, len(video), size):
        pixels = video[first : first + size]
        yield Frames(pixels, first, np.zeros(len(pixels)), np.zeros(0, SOURCE_FRAME), geometry)


def extract(video, kind="hoghof", preset="kth", *, size=16, start=0):
    extractor = StipExtractor(kind, hog3d=preset)
    return Features.join([*map(extractor.feed, chunks(video, size, start)), extractor.flush()])


def assert_same(found, expected):
    assert (found.start, found.stop) == (expected.start, expected.stop)
    np.testing.assert_array_equal(found.points, expected.points)
    np.testing.assert_array_equal(found.descriptors, expected.descriptors)


@pytest.fixture(scope="module")
def video():
    """Synthetic change in a part of the picture that wanders, and stops for a while."""
    frames = restless((110, 70, 120))
    for t, frame in enumerate(frames):
        frame[:, : t // 2] = frame[:, t // 2 + 60 :] = 90
    frames[60:85] = frames[60]
    return frames


@pytest.mark.parametrize(("kind", "preset"), KINDS)
@pytest.mark.parametrize("size", [1, 7, 17, 1000])
def test_chunk_size_does_not_matter(video, kind, preset, size):
    whole = extract(video, kind, preset)
    assert len(whole) > 100
    assert_same(extract(video, kind, preset, size=size), whole)


@pytest.mark.parametrize(("kind", "preset"), KINDS)
@pytest.mark.parametrize(("start", "stop"), [(17, 40), (35, 62), (80, 93)])
def test_a_piece_with_its_context_and_delay_equals_the_whole(video, kind, preset, start, stop):
    whole = extract(video, kind, preset).between(start, stop)
    first, last = start - StipExtractor.context, stop + StipExtractor.delay
    assert len(whole)
    assert_same(extract(video[:last], kind, preset, start=first).between(start, stop), whole)


def test_the_stream_equals_the_functions_on_arrays(video):
    points, found = harris3d(video), extract(video)
    np.testing.assert_array_equal(found.points, points)
    np.testing.assert_array_equal(found.descriptors, hoghof(video, points))
    np.testing.assert_array_equal(extract(video, "hog").descriptors, found.descriptors[:, :72])
    np.testing.assert_array_equal(extract(video, "hof").descriptors, found.descriptors[:, 72:])
    np.testing.assert_array_equal(extract(video, "hog3d").descriptors, hog3d(video, points))


def test_frames_are_complete_after_the_stated_delay(video):
    extractor, stop = StipExtractor("hog"), 0
    for frames in chunks(video, 5):
        found = extractor.feed(frames)
        assert (found.start, found.stop) == (stop, max(frames.stop - extractor.delay, 0))
        assert set(found.points["frame"]) <= set(range(found.start, found.stop))
        stop = found.stop
    assert extractor.flush().stop == len(video)


@given(st.integers(1, 20), st.integers(1, 50), st.integers(1, 50), st.sampled_from(KINDS))
def test_any_shape_works_and_nothing_is_left_from_the_video_before(length, height, width, kind):
    other = restless((40, height, width), seed=1)
    clip = restless((length + 1, height, width))[:length]
    fresh = extract(clip, *kind)
    extract(other, *kind)
    assert_same(extract(clip, *kind, size=3), fresh)
    assert (fresh.start, fresh.stop, fresh.descriptors.dtype) == (0, length, np.float32)
    assert ((fresh.descriptors >= 0) & (fresh.descriptors <= 1)).all()


def test_two_extractors_at_once_do_not_share_memory(video):
    expected = extract(video), extract(video[::-1])
    pair = StipExtractor("hoghof"), StipExtractor("hoghof")
    fed = [
        (pair[0].feed(a), pair[1].feed(b))
        for a, b in zip(chunks(video, 16), chunks(video[::-1], 16), strict=True)
    ]
    for extractor, parts, whole in zip(pair, zip(*fed, strict=True), expected, strict=True):
        assert_same(Features.join([*parts, extractor.flush()]), whole)


@pytest.mark.parametrize("kind", ["hoghof", "hog3d"])
def test_memory_does_not_grow(video, kind):
    extractor, parts = StipExtractor(kind), list(chunks(np.tile(video, (4, 1, 1)), 16))
    extractor.feed(parts[0])
    tracemalloc.start()
    for frames in parts[1:]:
        extractor.feed(frames)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < parts[0].pixels.nbytes


def test_unknown_names_are_refused():
    with pytest.raises(UsageError, match="expected descriptor among hog, hof, hoghof, hog3d"):
        StipExtractor("motion")
