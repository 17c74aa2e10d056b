"""Each kernel against a slow, obvious twin or an answer known by construction."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

from actionvote.features.motion import areas, blocks, change, flow, histograms, moments
from actionvote.features.motion.layout import BINS, DEPTH, SIDE
from actionvote.features.motion.sampling import sample_strides


def texture(seed, shape=(96, 128)):
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 1.5)
    return np.clip(120 + 40 * smooth / smooth.std(), 10, 245).astype(np.uint8)


def with_patch(x, y=30):
    picture = texture(0)
    picture[y : y + 36, x : x + 14] = texture(1, (36, 14)) // 2
    return picture


def plain_directions(x, y):
    """Write each vector as a sum of the two unit directions on either side of it."""
    out = np.zeros((*x.shape, 8))
    for place in np.ndindex(x.shape):
        first = int(np.arctan2(y[place], x[place]) // (np.pi / 4))
        angles = np.array([first, first + 1]) * np.pi / 4
        parts = np.linalg.solve([np.cos(angles), np.sin(angles)], [x[place], y[place]])
        out[place][[first % 8, (first + 1) % 8]] = parts
    return out


def test_histograms_match_their_twin():
    random = np.random.default_rng(0)
    grey, changed = texture(0, (12, 15)), random.random((12, 15), np.float32)
    field = random.normal(size=(12, 15, 2)).astype(np.float32)

    def gradient(plane):
        down, right = np.gradient(plane.astype(float))
        return plain_directions(2 * right, 2 * down)

    speed = np.hypot(*field.transpose(2, 0, 1))
    sure, near = (changed * speed / (speed + 0.15))[..., None], (0.5 + changed)[..., None]
    relative = plain_directions(field[..., 0] - 0.7, field[..., 1])
    boundaries = [gradient(field[..., part]) * near for part in (0, 1)]
    pixels = 2 * np.dstack([gradient(grey) * sure, relative * sure, *boundaries, gradient(changed)])
    pixels[[0, -1]] = pixels[:, [0, -1]] = 0
    expected = pixels.reshape(4, 3, 5, 3, BINS).sum(axis=(1, 3)).cumsum(0).cumsum(1)

    found = histograms.integrate(grey, changed, field, 0.7, 2.0)
    np.testing.assert_allclose(found[1:, 1:], expected, rtol=1e-4, atol=1e-4)
    assert not found[0].any()
    assert not found[:, 0].any()


def test_blocks_match_sums_over_their_cells():
    random = np.random.default_rng(0)
    cells = random.random((6, 10, 12, BINS))  # six strides, on a grid of 2 x 2 pixels from (10, 20)
    integrals = np.pad(cells.cumsum(1).cumsum(2), [(0, 0), (1, 0), (1, 0), (0, 0)])
    placement = np.array([10.0, 20, 2, 2])
    grids = [areas.Area(40 + n, None, i.astype("f"), placement) for n, i in enumerate(integrals)]
    block = np.zeros(1, blocks.BLOCK)
    block["first"], block["strides"], block["cell"] = 40, 2, 5
    block["path"][0, :6] = [(14.5 + 3 * age, 30.5) for age in range(6)]  # it overhangs both sides

    pixels = np.pad(cells.repeat(2, 1).repeat(2, 2), [(0, 0), (20, 20), (10, 20), (0, 0)])
    sums = np.zeros((DEPTH, SIDE, SIDE, BINS))
    for age in range(6):
        patch = pixels[age, 23:38, 7 + 3 * age : 22 + 3 * age]
        sums[age // 2] += patch.reshape(SIDE, 5, SIDE, 5, BINS).sum(axis=(1, 3))
    sums = sums.reshape(-1, 5, 8)
    expected = 500 * np.sqrt(sums / sums.sum(axis=(0, 2), keepdims=True))
    np.testing.assert_allclose(blocks.describe_blocks(block, grids)[0], expected.ravel(), atol=0.51)


def test_moments_match_their_twin():
    random = np.random.default_rng(0)
    weight = np.zeros((40, 50), np.float32)
    weight[5:25, 10:22] = 1 + random.random((20, 12))
    field = random.normal(size=(40, 50, 2)).astype(np.float32)
    found = moments.summarise(weight, field, np.array([100.0, 200, 2, 3]), 7)[0]

    rows, columns = np.indices(weight.shape) + 0.5
    places, share = np.dstack([100 + 2 * columns, 200 + 3 * rows]), weight / weight.sum()
    centre = np.tensordot(share, places)
    assert found["area"] == 20 * 12 * 6
    assert found["box"].tolist() == [120, 215, 144, 275]
    assert found["mass"] == pytest.approx(6 * weight.sum(), rel=1e-5)
    assert found["centre"] == pytest.approx(centre, rel=1e-5)
    assert found["variance"] == pytest.approx(np.tensordot(share, (places - centre) ** 2), rel=1e-3)
    assert found["flow"] == pytest.approx(np.tensordot(share, field), abs=1e-5)
    x, y = ((found["samples"][:, :2] - (100, 200)) // (2, 3)).astype(int).T
    assert weight[y, x].all()
    assert len(set(y)) == moments.SAMPLES
    np.testing.assert_array_equal(found["samples"][:, 2:], field[y, x])


def test_change_weights_match_their_twin():
    before, after = texture(0, (32, 36)), texture(1, (32, 36))
    changed, weight, strength = areas._weigh_change(before, after, (4.0, 6.0, 30.0, 20.0), 1.1, 5.0)
    cross = np.array([[0, 1, 0], [1, 2, 1], [0, 1, 0]]) / 6
    excess = np.zeros(before.shape)
    excess[6:20, 4:30] = (np.abs(ndimage.convolve(before - 1.1 * after, cross)) - 5)[6:20, 4:30]
    excess = excess.clip(0)
    np.testing.assert_allclose(changed, excess / (excess + 7.5), atol=1e-4)
    np.testing.assert_allclose(weight**2, excess, atol=1e-3)
    assert strength == pytest.approx(np.average(changed, weights=weight), rel=1e-4)

    field = np.full((32, 36, 2), (6, 2), np.float32)
    areas._weigh_flow(weight, field, 0.5, 2.0)
    assert (field == (3, 4)).all()
    np.testing.assert_allclose(weight**2, excess * 4.95, atol=1e-2)


def test_changed_tiles_match_their_twin():
    before, after = with_patch(40), with_patch(46)
    found = change.find_change(before, after)
    old, new = (f.reshape(48, 2, 64, 2).mean(axis=(1, 3)) for f in (before, after))
    edges = sum(np.abs(2 * part) for part in np.gradient(old))
    changed = np.abs(old - new) > found.threshold + 0.04 * edges
    assert (found.gain, found.threshold) == (1, pytest.approx(old.mean() / 30, rel=0.02))
    np.testing.assert_array_equal(found.tiles, changed.reshape(24, 2, 32, 2).any(axis=(1, 3)))
    assert found.areas().tolist() == [[36, 24, 64, 72]]


def test_areas_come_largest_first():
    before, after = with_patch(20), with_patch(26)
    after[10:18, 100:112] = 255
    assert change.find_change(before, after).areas()[:, 0].tolist() == [16, 96]


@pytest.mark.parametrize("shift", [(3, -2), (-1.5, 0.5)])
def test_camera_motion_is_removed_and_the_actor_is_not(shift):
    matrix = np.column_stack([np.eye(2), shift])
    after = cv2.warpAffine(with_patch(48), matrix, (128, 96), borderMode=cv2.BORDER_REFLECT)
    found = change.find_change(with_patch(40), after)
    assert found.camera == pytest.approx(shift, abs=0.15)
    assert found.areas()[0] == pytest.approx([36, 24, 68, 72], abs=8)


def test_a_change_of_exposure_is_no_change():
    found = change.find_change(texture(0), (texture(0) * 0.7).round().astype(np.uint8))
    assert found.gain == pytest.approx(1 / 0.7, rel=0.01)
    assert len(found.areas()) == 0


@pytest.mark.parametrize("shift", [-12, -3, 1, 11])
def test_flow_follows_a_thin_fast_actor(shift):
    before, after = (with_patch(x)[16:80, 24:88].copy() for x in (48, 48 + shift))
    field = flow.FlowEstimator()(before, after, 4.0)
    assert np.median(field[14:50, 24:38], axis=(0, 1)) == pytest.approx((shift, 0), abs=0.3)


def test_points_are_placed_on_their_own_actor():
    table = np.zeros(14, moments.MOMENTS)  # seven strides of a walker, and of one who stands afar
    table["stride"], table["unit"] = np.arange(14) // 2, 1
    table["mass"], table["area"], table["speed"], table["variance"] = 100, 400, 2, (34, 62)
    table["flow"][::2, 0] = 2
    table["centre"] = 200, 50
    table["centre"][::2, 0] = 30 + 4 * np.arange(7)
    table["box"] = np.tile(table["centre"], 2) + np.array([-10, -20, 10, 20])
    table["samples"][:, :, :2] = table["centre"][:, None] + (5, -10)

    found = sample_strides(table, np.zeros((blocks.SPAN, 2)), 3, 4)
    assert found.points["frame"].tolist() == [7] * 16
    assert found.blobs["box"].tolist() == [[34, 30, 50, 70], [190, 30, 210, 70]]
    # The radius is sqrt(36 + 64), so each point is half a radius right and a whole one up.
    assert found.places[:, [0, 1, 4]].astype(int) - 128 == pytest.approx(
        np.tile([32.5, -32.5, -68], (16, 1)), abs=0.51
    )
    strides = np.diff(found.blocks["path"][[0, 8], :6], axis=1)
    np.testing.assert_allclose(strides, [[[4, 0]] * 5, [[0, 0]] * 5], atol=1e-9)
