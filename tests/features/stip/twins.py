"""Slow, obvious versions of the kernels: whole arrays, every pixel, double precision."""

import itertools
import math

import numpy as np
from scipy import ndimage

from actionvote.features.points import POINT
from actionvote.features.stip.hog3d import AXES, LAYOUTS


def pyramid(video, levels=4):
    found = [video.astype(float)]
    for _ in range(levels - 1):
        blurred = found[-1]
        for axis in 1, 2:
            blurred = ndimage.correlate1d(blurred, [0.25, 0.5, 0.25], axis, mode="nearest")
        height, width = (max(side // 2, 1) for side in blurred.shape[1:])
        found.append(np.floor(blurred + 0.5)[:, ::2, ::2][:, :height, :width])
    return found


def smooth(video, s2, tau2):
    radii = int(3 * math.sqrt(tau2)), *[math.ceil(4 * math.sqrt(s2))] * 2
    return ndimage.gaussian_filter(video, np.sqrt([tau2, s2, s2]), mode="nearest", radius=radii)


def derivative(video, axis, across):
    """A central difference along one spatial axis, smoothed along the other."""
    difference = ndimage.correlate1d(video, [-1, 0, 1], axis, mode="nearest")
    return ndimage.correlate1d(difference, across, 3 - axis, mode="nearest")


def gradients(video, scale):
    level = pyramid(video)[scale.level]
    smoothed = smooth(np.pad(level, ((1, 1), (0, 0), (0, 0)), "edge"), scale.s2, scale.tau2)
    lx, ly = (derivative(smoothed[1:-1], axis, [1, 2, 1]) * scale.s2**0.5 / 2 for axis in (2, 1))
    return lx, ly, (smoothed[2:] - smoothed[:-2]) / 2 * scale.tau2**0.5


def harris(video, scale):
    """The set of (frame, row, column), in pixels of the scale's level."""
    parts = np.stack(gradients(video, scale)) / 255
    moments = np.array(
        [[smooth(a * b, 2 * scale.s2, 2 * scale.tau2) for a in parts] for b in parts]
    )
    moments = np.moveaxis(moments, (0, 1), (-2, -1))
    response = np.linalg.det(moments) - 0.0005 * np.trace(moments, axis1=-2, axis2=-1) ** 3
    others = np.arange(27).reshape(3, 3, 3) != 13
    rival = ndimage.maximum_filter(response, footprint=others, mode="constant")
    peaks = (response > np.maximum(rival, 1e-9))[:, 5:-5, 5:-5]
    return {(t, y + 5, x + 5) for t, y, x in np.argwhere(peaks).tolist()}


def flow_bins(video):
    """For each level, the bin of every pixel in every frame but the first."""
    bins, flow = [], None
    for grey in reversed(pyramid(video)):
        height, width = grey.shape[1:]
        rows, columns = max(height // 5, 1), max(width // 5, 1)
        coarse, flow = flow, np.zeros((len(grey) - 1, rows, columns, 2))
        slopes = np.stack(
            [derivative(grey, axis, np.array([3, 10, 3]) / 32) for axis in (2, 1)], -1
        )
        slopes = np.pad(slopes, ((0, 0), (5, 5), (5, 5), (0, 0)))
        for t, row, column in np.ndindex(flow.shape[:3]):
            y, x = min(5 * row + 2, height - 1), min(5 * column + 2, width - 1)
            if coarse is not None:
                at = [[row / 2 - 0.25], [column / 2 - 0.25]]
                flow[t, row, column] = [2 * _at(coarse[t, ..., axis], at)[0] for axis in (0, 1)]
            window = np.mgrid[y - 5 : y + 6, x - 5 : x + 6].reshape(2, -1)
            moved = window + flow[t, row, column, ::-1, None]
            if (moved[:, -1] < -1).any() or (moved[:, 0] >= (height, width)).any():
                continue  # the window has left the picture
            slope = slopes[t, y : y + 11, x : x + 11].reshape(-1, 2)
            change = _at(grey[t + 1], moved) - _at(grey[t], window)
            if np.linalg.eigvalsh(slope.T @ slope)[0] > 0.1 * 121:
                flow[t, row, column] -= np.linalg.solve(slope.T @ slope, slope.T @ change)
        quadrant = np.arctan2(flow[..., 1], flow[..., 0]) // (np.pi / 2) % 4
        blocks = np.where(np.linalg.norm(flow, axis=-1) < 0.4, 0, 1 + quadrant).astype(int)
        blocks = blocks[:, np.arange(height) * rows // height]
        bins.insert(0, blocks[:, :, np.arange(width) * columns // width])
    return bins


def _at(picture, places):
    return ndimage.map_coordinates(picture, places, order=1, mode="nearest")


def gradient_votes(lx, ly):
    angles = np.radians([0, 45, 90, 135])
    projections = abs(lx[..., None] * np.cos(angles) + ly[..., None] * np.sin(angles))
    return projections * (projections.argmax(axis=-1)[..., None] == np.arange(4))


def fill_in_odd_pixels(votes):
    """Give each odd row and column, but for the last, the mean of its neighbours."""
    votes = votes.copy()
    for lines in votes.swapaxes(0, 1), votes.swapaxes(0, 2):
        lines[1:-1:2] = (lines[:-2:2] + lines[2::2]) / 2
    return votes


def patch(votes, place, scale):
    """Pool (time, row, column, bin) votes in the cells round a place on the scale's level."""
    spans = []
    reaches = 4 * scale.tau2**0.5, 9 * scale.s2**0.5, 9 * scale.s2**0.5
    for centre, reach, count, size in zip(place, reaches, (2, 3, 3), votes.shape, strict=False):
        edges = np.floor(centre + np.linspace(-reach, reach, count + 1).round(6)).astype(int)
        spans.append([np.arange(a, b + 1).clip(0, size - 1) for a, b in itertools.pairwise(edges)])
    cells = np.array(
        [votes[np.ix_(t, y, x)].sum(axis=(0, 1, 2)) for x, y, t in itertools.product(*spans[::-1])]
    )
    return (cells / cells.sum(axis=1, keepdims=True)).ravel()


def hog3d(video, point, preset, *, faulty=False):
    """With `faulty`, polar votes are lost and misplaced as they are by Klaser's tool."""
    cells, size, sigmas, taus, bins = LAYOUTS[preset]
    grey = video / 255
    slopes = [np.diff(grey, axis=axis, append=grey.take([-1], axis)) for axis in (2, 1, 0)]
    slopes = np.stack(slopes, axis=-1)
    extents = *[sigmas * math.sqrt(point["sigma2"])] * 2, taus * math.sqrt(point["tau2"])
    spans = []
    for name, extent, count in zip(("x", "y", "frame"), extents, cells, strict=True):
        half = max(extent, count * size) / 2
        edges = np.linspace(-half, half, count * size + 1) + int(point[name])
        edges = np.floor(edges.round(6) + 0.5).astype(int).clip(0)
        spans.append([slice(*ends) for ends in itertools.pairwise(edges)])
    found = np.zeros((*cells, bins))
    for (ix, x), (iy, y), (it, t) in itertools.product(*map(enumerate, spans)):
        g = slopes[t, y, x].sum(axis=(0, 1, 2)).round(9)
        if g.any():
            votes = _polar(g, faulty) if bins == 15 else _faces(g, bins)
            found[ix // size, iy // size, it // size] += votes * np.linalg.norm(g)
    return (found / (np.linalg.norm(found, axis=-1, keepdims=True) + 0.02 * size**3)).ravel()


def _faces(g, bins):
    cosines = AXES @ g / np.linalg.norm(g)
    cosines = abs(cosines) if bins == 10 else np.concatenate([cosines, -cosines])
    votes = np.maximum(cosines - 1.290994 / 3**0.5, 0)
    return votes / votes.sum()


def _polar(g, faulty):
    g = -g if (g[0], g[1]) < (0, 0) else g
    azimuth = np.degrees(np.arctan2(abs(g[0]), g[1]))
    elevation = np.degrees(np.arccos(g[2] / np.linalg.norm(g)))
    round_about = np.maximum(1 - abs((azimuth - np.arange(5) * 36 + 90) % 180 - 90) / 36, 0)
    up = np.maximum(1 - abs(np.clip(elevation, 30, 150) - np.array([30, 90, 150])) / 60, 0)
    if faulty and not 30 <= elevation <= 150:
        up *= abs(elevation - 90) / 60 - 1
    if faulty and azimuth > 162:
        round_about[[1, 4]] = round_about[[4, 1]]
    return np.outer(round_about, up).ravel()


def restless(shape, seed=0, grain=3):
    """Synthetic blotches that come and go all over the picture."""
    noise = ndimage.gaussian_filter(
        np.random.default_rng(seed).normal(size=shape), (1.5, grain, grain)
    )
    return (128 + 60 * noise / noise.std()).clip(0, 255).astype(np.uint8)


def points_at(places, scale):
    """Make points from (frame, row, column) on the scale's level."""
    points = np.zeros(len(places), POINT)
    points["frame"], points["y"], points["x"] = (places << np.array([0, 1, 1]) * scale.level).T
    points["sigma2"], points["tau2"] = scale.sigma2, scale.tau2
    return points
