from collections import Counter
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import assume, given, reject
from hypothesis import strategies as st

from actionvote.datasets.example import Example
from actionvote.errors import DataError, UsageError
from actionvote.evaluate.folds import make_folds


def clips(subjects, *, grouped=True, labels=("run", "walk")):
    return [
        Example(Path(f"{n}-{label}.avi"), label, group=f"s{n}" if grouped else None)
        for n in range(subjects)
        for label in labels
    ]


def ranges(video, label, *spans):
    return [Example(Path(video), label, start, end) for start, end in spans]


def test_few_groups_are_left_out_one_at_a_time():
    folds = make_folds(clips(3))
    assert folds.description == "leave one group out, 3 folds"
    assert [test.tolist() for _, test in folds] == [[0, 1], [2, 3], [4, 5]]
    assert [taught.tolist() for taught, _ in folds] == [[2, 3, 4, 5], [0, 1, 4, 5], [0, 1, 2, 3]]
    assert not folds.warnings


@pytest.mark.parametrize(("asked", "made"), [(None, 5), (4, 4), (20, 20), (99, 20)])
def test_many_groups_are_dealt_evenly(asked, made):
    folds = make_folds(clips(20), folds=asked)
    assert [len(test) for _, test in folds] == [40 // made] * made


def test_ungrouped_clips_are_stratified_by_a_seed():
    examples = clips(10, grouped=False) + clips(5, grouped=False, labels=["rare"])
    folds = make_folds(examples)
    for _, test in folds:
        assert Counter(examples[n].label for n in test) == {"run": 2, "walk": 2, "rare": 1}
    assert (make_folds(examples).tested_in == folds.tested_in).all()
    assert (make_folds(examples, seed=1).tested_in != folds.tested_in).any()


def test_ranges_of_one_video_stay_together_however_its_path_is_written():
    examples = [
        example
        for name in "abc"
        for example in ranges(name, "run", (0, 1), (2, 3)) + ranges(f"x/../{name}", "walk", (4, 5))
    ]
    assert make_folds(examples).tested_in.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_a_lone_video_is_parted_but_not_where_ranges_overlap():
    examples = ranges("a", "run", (0, 9), (1, 2), (8, 10), (10, 11))
    examples += ranges("a", "walk", (20, 21), (22, None))
    folds = make_folds(examples)
    assert folds.tested_in.tolist() == [0, 0, 0, 1, 2, 3]
    assert "only one video shows 'run', 'walk'" in folds.warnings[0]


def test_overlapping_ranges_stay_together_whatever_their_actions():
    examples = ranges("a", "run", (0, 2), (5, 6)) + ranges("a", "walk", (1, 3), (8, 9))
    assert make_folds(examples).tested_in.tolist() == [0, 1, 0, 2]


def test_groups_that_share_footage_count_as_one():
    examples = [*clips(3), Example(Path("0-run.avi"), "walk", 1, 2, group="s2")]
    for folds in make_folds(examples), make_folds(clips(3), copies=[[0, 5]]):
        assert folds.tested_in.tolist()[:6] == [0, 0, 1, 1, 0, 0]
        assert "'s0', 's2' share a video or its footage" in folds.warnings[0]


def test_a_copy_between_the_only_two_groups_changes_sides_alone():
    folds = make_folds(clips(2, labels="abc"), copies=[[0, 3]])
    assert folds.tested_in.tolist() == [0, 0, 0, 0, 1, 1]
    assert "the groups share footage" in folds.warnings[0]


def test_a_range_without_a_group_goes_with_its_video():
    examples = [replace(example, start=0, end=1) for example in clips(3)]
    folds = make_folds(examples + ranges("1-run.avi", "run", (5, 6)))
    assert folds.tested_in.tolist() == [0, 0, 1, 1, 2, 2, 1]


def test_the_protocol_says_when_groups_are_lacking():
    assert "one subject may both teach" in make_folds(clips(3, grouped=False)).description


@given(
    st.lists(
        st.tuples(*map(st.sampled_from, ("uvwxyz", "abc", range(9), (1, 2), [None, *"pqr"]))),
        min_size=3,
        max_size=14,
    ),
    st.none() | st.integers(2, 4),
)
def test_shared_footage_never_straddles(rows, count):
    examples = [Example(Path(v), a, t, t + long, group=g) for v, a, t, long, g in rows]
    try:
        fold = make_folds(examples, folds=count, copies=[[0, 1]]).tested_in
    except DataError:
        reject()
    assert fold[0] == fold[1]
    assert set(fold) == set(range(max(fold.max(), 1) + 1))
    for (m, one), (n, other) in combinations(enumerate(examples), 2):
        if one.video == other.video and one.start < other.end and other.start < one.end:
            assert fold[m] == fold[n]


def test_a_single_group_is_parted_with_a_warning():
    folds = make_folds([Example(Path(f"{n}"), "ab"[n % 2], group="me") for n in range(4)])
    assert len(folds) == 4
    assert "all clips are in one group" in folds.warnings[0]


def test_an_action_that_cannot_be_taught_is_named():
    folds = make_folds(clips(3) + clips(1, labels=["rare"]))
    assert [warning.split(":")[0] for warning in folds.warnings] == ["'rare' counts as wrong"]


def test_too_little_is_refused():
    with pytest.raises(UsageError, match="got 1"):
        make_folds(clips(3), folds=1)
    with pytest.raises(DataError, match="at least two clips"):
        make_folds(clips(1, labels=["run"]))


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 20)), min_size=2, max_size=60),
    st.none() | st.integers(2, 8),
)
def test_groups_never_straddle_and_no_fold_is_empty(rows, count):
    assume(len({group for _, group in rows}) > 1)
    examples = [Example(Path(f"{n}"), row[0], group=f"{row[1]}") for n, row in enumerate(rows)]
    tested = []
    for taught, test in make_folds(examples, folds=count):
        assert len(test) > 0
        assert not {examples[n].group for n in taught} & {examples[n].group for n in test}
        tested += test.tolist()
    assert sorted(tested) == list(range(len(examples)))


def test_a_copy_without_a_group_has_its_originals():
    folds = make_folds([*clips(3), Example(Path("copy.avi"), "run")], copies=[[2, 6]])
    assert (folds.tested_in[6], folds.description) == (1, "leave one group out, 3 folds")
