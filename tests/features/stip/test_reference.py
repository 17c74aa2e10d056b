"""Agreement with the output of Laptev's and Klaser's tools. ``pytest -s`` prints the figures."""

import av
import cv2
import numpy as np
import pytest

from actionvote import hof, hog3d, hoghof, read_features
from actionvote.features.points import POINT
from actionvote.features.stip.arrays import harris3d
from actionvote.video.reader import read_frames
from actionvote.video.source import open_video
from tests.features.stip import twins


def median_cosine(first, second):
    norms = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return np.median((first * second).sum(axis=1) / norms)


def test_harris3d_hog_and_hof_agree_with_stipdet(data):
    chunks = read_frames(open_video(data / "kth/boxing/person01_boxing_d1_uncomp.avi"), size=144)
    video = np.concatenate([chunk.pixels for chunk in chunks])
    (record,) = read_features(data / "reference/stip-person01_boxing_d1.txt")
    theirs, ours = record.features.points, harris3d(video)

    a, b = theirs[:, None], ours[None]
    pixel = 2 ** (np.log2(a["sigma2"] / 4) // 2)
    apart = np.maximum(abs(a["x"] - b["x"]), abs(a["y"] - b["y"])) / pixel
    apart = np.maximum(apart, abs(a["frame"] - b["frame"]))
    apart[(a["sigma2"] != b["sigma2"]) | (a["tau2"] != b["tau2"])] = np.inf
    found = apart.min(axis=1) <= 1
    matches = ours[apart.argmin(axis=1)[found]]
    first, margin = np.where(ours["tau2"] == 2, [[7], [13]], [[9], [17]])
    covered = (ours["frame"] >= first) & (ours["frame"] <= len(video) - margin)
    extra = (covered & (apart.min(axis=0) > 1)).sum()

    gradients, flow = np.split(hoghof(video, matches), [72], axis=1)
    later = matches.copy()
    later["frame"] += np.where(later["tau2"] == 2, 5, 7)  # where stipdet takes its flow
    hog_cosine = median_cosine(gradients, record.descriptors_for("hog")[found])
    hof_cosine = median_cosine(hof(video, later), record.descriptors_for("hof")[found])
    unshifted = median_cosine(flow, record.descriptors_for("hof")[found])
    print(
        f"\nfound {found.sum()} of {len(theirs)}, {(apart.min(axis=1) == 0).sum()} exactly,"
        f" {extra} extra; HOG {hog_cosine:.4f}, HOF {hof_cosine:.4f} ({unshifted:.4f} unshifted)"
    )
    assert found.mean() >= 0.9
    assert extra <= 0.15 * len(theirs)
    assert hog_cosine >= 0.98
    assert hof_cosine >= 0.98 > unshifted


@pytest.fixture(scope="module")
def walk(data):
    """Grey as Klaser's tool makes it: from RGB."""
    with av.open(data / "reference/walk-simple.avi") as container:
        pictures = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    return np.array([cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in pictures])


def read_hog3d(path):
    table = np.loadtxt(path)
    points = np.zeros(len(table), POINT)
    points["x"], points["y"], points["frame"] = table[:, :3].T
    points["sigma2"], points["tau2"] = np.rint(table[:, 6:8].T ** 2)
    return points, table[:, 8:]


def test_hog3d_kth_agrees_with_klasers_tool(data, walk):
    points, theirs = read_hog3d(data / "reference/hog3d-kth.txt")
    errors = abs(hog3d(walk, points) - theirs).mean(axis=1)
    print(f"\nmean error {errors.mean():.2g}, median {np.median(errors):.2g}", end="; ")
    print(f"over 0.001 at frames {points['frame'][errors > 1e-3]} of {len(walk)}")
    assert errors.mean() < 1e-3
    # The tool took the last frame for black, which accounts for nearly all of that.
    as_seen = np.concatenate([walk[:-1], 0 * walk[-1:]])
    rest = abs(hog3d(as_seen, points) - theirs).mean()
    print(f"with a black last frame {rest:.2g}")
    assert rest < 1e-4


def test_hog3d_default_differs_from_klasers_tool_by_its_two_faults(data, walk):
    points, theirs = read_hog3d(data / "reference/hog3d-default.txt")
    ours = hog3d(walk, points, preset="default")
    lossy = np.array([twins.hog3d(walk, p, "default", faulty=True) for p in points[::16]])
    error, explained = abs(ours - theirs).mean(), abs(lossy - theirs[::16]).mean()
    print(f"\nmean error {error:.2g}, cosine {median_cosine(ours, theirs):.3f}", end="; ")
    print(f"with the tool's faults {explained:.2g}")
    assert error < 0.035
    assert explained < 1e-3
