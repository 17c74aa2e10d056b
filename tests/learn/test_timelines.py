import numpy as np
import pytest

from actionvote import ActionRecognizer, Example
from actionvote.learn.timelines import Range, Timeline, stitch
from tests.footage import assert_same_snippet
from tests.recordings import solo


@pytest.fixture(scope="module")
def footage():
    examples = [Example(solo(seed), "any") for seed in (1, 2)]
    return [clip.footage for clip in ActionRecognizer(jobs=1).extract_clips(examples)]


def test_overlapping_footage_of_one_video_is_joined_and_a_namesakes_is_not(footage):
    one, other = footage
    parts = [
        one.between(40, 100),
        other.between(20, 80),
        one.between(0, 60),
        one.between(48, 52),
        one.between(120, 140),
    ]
    ranges = [Range(n, part.features.start, part.features.stop) for n, part in enumerate(parts)]
    timelines = stitch(parts, ranges, ["take.mp4"] * 5)
    assert [sorted(own.clip for own in each.ranges) for each in timelines] == [[0, 2, 3], [1], [4]]
    assert_same_snippet(timelines[0].footage, one.between(0, 100))


@pytest.mark.parametrize(
    ("second", "both"),
    [((36, 120), 0), ((40, 120), 0), ((8, 120), 8), ((12, 24), 3)],
    ids=["a careless boundary", "back to back", "a long overlap", "one within the other"],
)
def test_only_a_real_overlap_gives_a_step_two_classes(footage, second, both):
    timeline = Timeline(footage[0], (Range(0, 0, 40), Range(1, *second)))
    painted, _ = timeline.paint(np.arange(0, 140, 4), np.array([0, 1]), 2)
    assert painted.all(axis=1).sum() == both
    assert painted.any(axis=1).sum() == max(second[1], 40) // 4


@pytest.mark.parametrize(("start", "stop"), [(0, 50), (3, 41), (7, 8)])
def test_a_trimmed_clip_has_no_unlabelled_step(footage, start, stop):
    timeline = Timeline(footage[0].between(start, stop), (Range(0, start, stop),))
    assert timeline.paint(np.arange(start // 4 * 4, stop, 4), np.array([0]), 1)[0].all()
