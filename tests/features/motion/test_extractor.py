import numpy as np
import pytest

from actionvote.demo.figures import clip_scene
from actionvote.features.motion.extractor import MotionExtractor
from actionvote.features.motion.layout import MIRROR, VALUES
from actionvote.features.points import Features
from actionvote.video.reader import read_frames
from actionvote.video.source import open_video
from benchmarks.distortions import read_grey, shaken
from tests.footage import frames_of


def extract(video, **options):
    extractor = MotionExtractor()
    parts = [extractor.feed(f) for f in read_frames(open_video(video), size=120, **options)]
    return Features.join([*parts, extractor.flush()])


def assert_same(found, expected):
    assert len(expected) > 0
    for name, value in vars(expected).items():
        np.testing.assert_array_equal(getattr(found, name), value, err_msg=name)


@pytest.fixture(scope="module", params=["steady", "shaken"])
def walk(request):
    frames = frames_of("walk", 0, 3.0)
    return frames if request.param == "steady" else shaken(frames).array


@pytest.mark.parametrize("chunk", [1, 3, 7, 100])
def test_chunk_size_does_not_matter(walk, chunk):
    assert_same(extract(walk, chunk=chunk), extract(walk))


@pytest.mark.parametrize(("start", "stop"), [(30, 40), (31, 41), (34, 47)])
def test_a_piece_with_its_context_and_delay_equals_the_whole(walk, start, stop):
    piece = extract(walk, start=start - MotionExtractor.context, stop=stop + MotionExtractor.delay)
    assert_same(piece.between(start, stop), extract(walk).between(start, stop))


def test_points_and_blobs_lie_on_the_actor():
    scene = clip_scene("walk", seed=3)
    found = extract(scene.frames)
    boxes = scene.boxes[0, found.points["frame"]]
    places = np.column_stack([found.points["x"], found.points["y"]])
    assert len(found) > 150
    assert ((places > boxes[:, :2] - 4) & (places < boxes[:, 2:] + 4)).mean() > 0.98
    assert np.median(np.abs(found.blobs["box"] - scene.boxes[0, found.blobs["frame"]])) < 2.5


@pytest.mark.parametrize("action", ["walk", "wave"])
def test_the_permutation_describes_the_mirrored_video(action):
    frames = frames_of(action, 1, 3.0)
    plain, flipped = (extract(f).descriptors.mean(axis=0) for f in (frames, frames[:, :, ::-1]))
    for part in [*np.split(np.arange(1080).reshape(-1, 5, 8), 5, axis=1), np.arange(1080, VALUES)]:
        error, unmirrored = (np.linalg.norm((d - flipped)[part]) for d in (plain[MIRROR], plain))
        assert error < 0.7 * unmirrored  # flow and sampling are not quite symmetric
    assert MIRROR[MIRROR].tolist() == list(range(VALUES))


@pytest.mark.parametrize(
    "light",
    [lambda t: 1, lambda t: 1 - 0.6 * t, lambda t: 0.8 + 0.1 * np.sin(60 * t)],
    ids=["steady", "fading", "flickering"],
)
@pytest.mark.parametrize("noise", [2, 12])
def test_an_empty_scene_has_no_points(light, noise):
    scene = frames_of("wave", 2)[0] * light(np.linspace(0, 1, 40)[:, None, None])
    frames = scene + np.random.default_rng(0).normal(0, noise, (40, *scene.shape[-2:]))
    assert len(extract(frames.clip(0, 255).astype(np.uint8))) == 0


def test_shimmering_grass_gives_next_to_no_points(data):
    frames = read_grey(data / "kth/walking/person12_walking_d1_uncomp.avi")
    found = extract(frames)
    walking, empty = found.between(10, 70), found.between(90, 140)
    assert len(walking) > 200
    assert len(empty) < 20


@pytest.mark.parametrize("shape", [(1, 48, 64), (2, 48, 64), (9, 2, 2), (9, 17, 301), (9, 301, 9)])
def test_tiny_and_odd_videos_are_taken(shape):
    frames = np.zeros(shape, np.uint8)
    for t, frame in enumerate(frames):
        frame[t : t + 6, t : t + 6] = 200
    found = extract(frames)
    assert (found.start, found.stop) == (0, shape[0])
    assert found.descriptors.shape == (len(found), VALUES)
    assert (len(found) > 0) == (min(shape) > 2)
