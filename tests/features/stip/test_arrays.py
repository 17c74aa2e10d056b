"""The detector and the descriptors against known answers and their plain twins."""

import doctest

import numpy as np
import pytest

from actionvote import UsageError, harris3d, hof, hog, hog3d, hoghof
from actionvote.features.stip import arrays
from actionvote.features.stip.extractor import StipExtractor
from actionvote.features.stip.scales import SCALES, Scale
from tests.features.stip import twins

FINEST = Scale(0, 4, 2)


def on_level(points, scale):
    points = points[scale.holds(points)]
    places = np.column_stack([points["frame"], points["y"], points["x"]]).astype(int)
    return places >> np.array([0, 1, 1]) * scale.level


def corners_and_middle(shape, scale):
    last = np.array([shape[0], shape[1] >> scale.level, shape[2] >> scale.level]) - 1
    return np.array([last, last // 2, last * 0, last * (0, 1, 0)])


def test_the_documented_example_holds():
    result = doctest.testmod(arrays)
    assert result.attempted
    assert not result.failed


@pytest.mark.parametrize("shape", [(24, 72, 96), (5, 67, 75)])
def test_points_are_those_of_the_full_resolution_twin(shape):
    video = twins.restless(shape)
    video[:, :, :24] = video[0, :, :24]  # a still part, which the detector skips
    points = harris3d(video)
    ours = {(scale, *place) for scale in SCALES for place in on_level(points, scale).tolist()}
    plain = {(scale, *place) for scale in SCALES for place in twins.harris(video, scale)}
    assert len(plain) > 10
    assert len(ours & plain) >= 0.9 * max(len(ours), len(plain))


def test_skipping_loses_no_point_just_above_the_threshold():
    counts = []
    for contrast in range(10, 90, 4):
        video = np.full((20, 32, 32), 100, np.uint8)
        video[9:12, 10:22, 10:22] += contrast
        counts.append(len(twins.harris(video, FINEST)))
        assert len(on_level(harris3d(video), FINEST)) == counts[-1]
    assert counts[0] == 0 < counts[-1]


def test_points_are_kept_at_the_first_and_last_frames():
    video = np.zeros((30, 48, 48), np.uint8)
    video[[1, 28], 18:30, 18:30] = 255
    frames = harris3d(video)["frame"]
    assert frames.min() <= 2
    assert frames.max() >= 27


def test_a_still_video_has_no_points():
    assert len(harris3d(twins.restless((1, 60, 60)).repeat(20, axis=0))) == 0


@pytest.mark.parametrize("scale", SCALES, ids=str)
def test_hog_agrees_with_its_twin(scale):
    video = twins.restless((20, 90, 101))
    votes = twins.gradient_votes(*twins.gradients(video, scale)[:2])
    places = corners_and_middle(video.shape, scale)
    ours = hog(video, twins.points_at(places, scale))
    sampled = [twins.patch(twins.fill_in_odd_pixels(votes), place, scale) for place in places]
    assert abs(ours - sampled).mean() < 1e-5
    assert abs(ours - [twins.patch(votes, place, scale) for place in places]).mean() < 0.02


@pytest.mark.parametrize(("direction", "dx", "dy"), [(0, 2, 0), (1, 1, 1), (2, 0, 2), (3, -1, 1)])
def test_hog_of_a_ramp_lies_in_one_direction(direction, dx, dy):
    y, x = np.mgrid[-40:40, -40:40]
    video = (128 + dx * x + dy * y).astype(np.uint8)[None]
    cells = hog(video, twins.points_at(np.array([[0, 40, 40]]), FINEST)).reshape(18, 4)
    np.testing.assert_allclose(cells[:, direction], 1, atol=1e-6)


def test_hof_agrees_with_its_twin():
    video = twins.restless((7, 53, 66))
    bins = twins.flow_bins(video)
    for scale in SCALES:
        votes = np.eye(5)[np.concatenate([bins[scale.level][:1], bins[scale.level]])]
        places = corners_and_middle(video.shape, scale)
        plain = [twins.patch(votes, place, scale) for place in places]
        np.testing.assert_allclose(hof(video, twins.points_at(places, scale)), plain, atol=1e-6)


@pytest.mark.parametrize(
    ("expected", "dx", "dy"), [(0, 0, 0), (1, 1, 2), (2, -3, 1), (3, -1, -1), (4, 5, -4)]
)
def test_hof_of_a_sliding_picture_lies_in_one_bin(expected, dx, dy):
    picture = twins.restless((1, 96, 96))[0]
    video = np.array([np.roll(picture, (t * dy, t * dx), (0, 1)) for t in range(12)])
    cells = hof(video, twins.points_at(np.array([[6, 48, 48]]), FINEST)).reshape(18, 5)
    assert cells[:, expected].mean() > 0.97


@pytest.mark.parametrize("preset", ["kth", "default", "wang"])
def test_hog3d_agrees_with_its_twin_inside_and_across_the_edges(preset):
    video = twins.restless((60, 70, 80))
    inside = twins.points_at(np.array([[47, 35, 40]]), Scale(0, 8, 4))
    across = twins.points_at(np.array([[0, 2, 37], [58, 33, 1]]), Scale(1, 4, 2))
    points = np.concatenate([inside, across])
    plain = [twins.hog3d(video, point, preset) for point in points]
    np.testing.assert_allclose(hog3d(video, points, preset=preset), plain, atol=1e-4)


def test_hog3d_is_exact_after_its_sums_have_wrapped_round():
    clip = twins.restless((40, 200, 240))
    long = np.concatenate([np.full((400, 200, 240), 255, np.uint8), clip])
    assert long.sum() > 2**32
    early, late = (twins.points_at(np.array([[t, 190, 230]]), FINEST) for t in (20, 420))
    np.testing.assert_array_equal(hog3d(long, late), hog3d(clip, early))


@pytest.mark.parametrize(
    ("kind", "preset"),
    [("hog", "kth"), ("hof", "kth"), ("hoghof", "kth")]
    + [("hog3d", preset) for preset in ("kth", "default", "wang")],
)
def test_mirror_describes_the_mirrored_video(kind, preset):
    video = twins.restless((20, 80, 80), grain=6)
    options = {"preset": preset} if kind == "hog3d" else {}
    points = twins.points_at(np.array([[10, 40, 40]]), FINEST)
    plain = getattr(arrays, kind)(video, points, **options)
    mirrored = getattr(arrays, kind)(video[:, :, ::-1], points, **options)
    mirror = StipExtractor(kind, hog3d=preset).mirror
    assert sorted(mirror) == list(range(plain.shape[1]))
    assert abs(plain[:, mirror] - mirrored).mean() < 0.3 * abs(plain - mirrored).mean()


def test_descriptors_follow_the_order_of_the_points():
    video = twins.restless((40, 60, 60))
    points = harris3d(video)
    order = np.random.default_rng(0).permutation(len(points))
    both = np.hstack([hog(video, points), hof(video, points)])
    np.testing.assert_array_equal(hoghof(video, points[order]), both[order])
    assert hoghof(video, points[:0]).shape == (0, 162)


def test_colour_and_float_videos_give_the_same_points():
    video = twins.restless((10, 48, 48))
    points = harris3d(video)
    assert len(points)
    np.testing.assert_array_equal(harris3d(video / 255), points)
    np.testing.assert_array_equal(harris3d(np.stack([video] * 3, axis=-1)), points)


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("frame", 5, "frame from 0 to 4, got 5"),
        ("x", -1, "x from 0 to 29, got -1"),
        ("y", np.nan, "y from 0 to 19, got nan"),
        ("sigma2", 5, "got 5.0 and 2.0"),
    ],
)
def test_points_that_cannot_be_described_are_refused(field, value, message):
    points = twins.points_at(np.array([[0, 0, 0]]), FINEST)
    points[field] = value
    with pytest.raises(UsageError, match=message):
        hog(np.zeros((5, 20, 30), np.uint8), points)


def test_other_wrong_arguments_are_refused():
    video = np.zeros((5, 20, 30), np.uint8)
    with pytest.raises(UsageError, match="with the fields"):
        hof(video, np.zeros((3, 5)))
    with pytest.raises(UsageError, match="expected preset"):
        hog3d(video, harris3d(video), preset="other")
    with pytest.raises(UsageError, match="got str"):
        harris3d("clip.avi")
