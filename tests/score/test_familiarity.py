import numpy as np
import pytest

from actionvote import ActionRecognizer, Example, open_video, read_examples
from actionvote.classify.projection import COMPONENTS
from actionvote.demo.figures import draw_clip
from actionvote.features.motion.layout import HISTOGRAM_VALUES, REVERSED, SHUFFLED
from actionvote.score.familiarity import Scenes, timing_margin
from benchmarks import accuracy, distortions


def features(frames):
    return ActionRecognizer().extract_clips([Example(frames, "any")])[0].features


def test_the_permutation_describes_the_video_played_backwards():
    frames = draw_clip("walk", seed=1, seconds=3)
    ahead, back = (
        features(own).descriptors[:, :HISTOGRAM_VALUES] for own in (frames, frames[::-1])
    )

    def gap(descriptors):
        return np.linalg.norm(descriptors.mean(axis=0) - back.mean(axis=0))

    assert gap(ahead[:, REVERSED]) < 0.6 * gap(ahead)
    for order in (REVERSED, SHUFFLED):
        assert order[order].tolist() == list(range(HISTOGRAM_VALUES))


def test_scrambled_vectors_are_near_those_of_scrambled_descriptors(taught):
    voting = ActionRecognizer().fit(taught).model.voting
    descriptors = features(draw_clip("walk", seed=9)).descriptors
    vectors = voting.embed(descriptors)
    for order, quick in zip((REVERSED, SHUFFLED), voting.scramble(vectors), strict=True):
        turned = np.hstack([descriptors[:, order], descriptors[:, HISTOGRAM_VALUES:]])
        exact = voting.embed(turned)[:, :COMPONENTS].astype(float)
        near, far = (np.linalg.norm(own[:, :COMPONENTS] - exact) for own in (quick, vectors))
        assert near < 0.75 * far


def test_scenes_are_known_whoever_acts_in_them(data):
    weizmann, kth = accuracy.clips_of(data / "weizmann"), read_examples(data / "kth")[::60]
    scenes = Scenes.of((clip.features.edges for clip in weizmann[::2]), [25])
    assert len(scenes.grids) < 20
    assert np.mean([scenes.are_new(c.features.edges).mean() for c in weizmann[1::2]]) < 0.05
    others = ActionRecognizer().extract_clips(kth)
    assert np.mean([scenes.are_new(clip.features.edges).mean() for clip in others]) > 0.9
    assert not Scenes().are_new(others[0].features.edges).any()


@pytest.mark.parametrize(
    ("taught_at", "used_at", "kept"),
    [([25], 25, 1), ([60], 30, 1), ([25], 5, 0.7), ([5], 25, 0.7), ([5], 5, 1), ([5, 25], 5, 1)],
)
def test_the_level_falls_only_for_a_frame_rate_that_was_not_taught(taught_at, used_at, kept):
    assert Scenes.of([], taught_at).lenience(used_at) == pytest.approx(kept)


def test_another_cameras_walks_are_found_by_their_timing(data):
    weizmann = accuracy.clips_of(data / "weizmann")
    walks = [e for e in read_examples(data / "kth") if e.label == "walking"][::12]
    clips = ActionRecognizer().extract_clips(walks)
    knowing = ActionRecognizer().fit_clips(weizmann)
    answers = [knowing.recognize_clip(clip) for clip in clips]
    assert np.mean([answer.label == "walk" for answer in answers]) > 0.65
    assert [e.label for e in knowing.detect(data / "reference" / "walk-simple.avi")] == ["walk"]

    voting, number = knowing.model.voting, knowing.model.voting.names_.index("walk")
    noise = np.random.default_rng(0).integers(100, 156, (128, 128), np.uint8)
    assert timing_margin(voting, noise, number) < 0

    others = [clip for clip in weizmann if clip.example.label not in ("walk", "run", "skip")]
    ignorant = ActionRecognizer().fit_clips(others)
    assert np.mean([ignorant.recognize_clip(clip).label is None for clip in clips]) > 0.7


def test_a_substream_of_five_frames_a_second_gives_the_same_actions(data):
    clips = accuracy.clips_of(data / "weizmann")
    clips = [clip for clip in clips if clip.example.label in ("jack", "wave2", "walk", "bend")]
    recognizer = ActionRecognizer().fit_clips([c for c in clips if c.example.group < "ira"])
    right = []
    for clip in (clip for clip in clips if clip.example.group >= "lena"):
        slow = open_video(distortions.read_grey(clip.example.video)[::5], fps=5)
        right.append([event.label for event in recognizer.detect(slow)] == [clip.example.label])
    assert sum(right) >= len(right) - 2
