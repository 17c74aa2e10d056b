import shutil
from unittest.mock import Mock

import numpy as np
import pytest

from actionvote import (
    ActionRecognizer,
    ActionVoteWarning,
    DataError,
    Example,
    InputError,
    load,
    read_examples,
)
from actionvote.video import source
from tests.footage import ACTIONS, frames_of, save


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_adding_needs_no_earlier_video_and_equals_teaching_afresh(preset, taught, unseen, tmp_path):
    early = shutil.copytree(
        taught, tmp_path / "early", ignore=shutil.ignore_patterns("jump", "*2*")
    )
    ActionRecognizer(preset=preset).fit(early).save(tmp_path / "model")
    shutil.rmtree(early)
    late = [e for e in read_examples(taught) if e.label == "jump" or "2" in e.video.name]
    grown = load(tmp_path / "model").add(late)
    afresh = ActionRecognizer(preset=preset).fit(taught)
    assert grown.classes_.tolist() == list(ACTIONS)
    np.testing.assert_array_equal(grown.predict_proba(unseen), afresh.predict_proba(unseen))


def test_a_clip_that_is_already_taught_is_noticed_under_any_name(taught, paper_model, tmp_path):
    copy = shutil.copy(taught / "wave" / "wave-1.mp4", tmp_path / "copy.mp4")
    recognizer = load(paper_model)
    with pytest.warns(ActionVoteWarning, match=r"copy\.mp4 is already taught \(from .*wave-1"):
        assert len(recognizer.add([copy], ["wave"]).info().clips) == 9
    with pytest.warns(ActionVoteWarning, match="added as 'jump', but is already taught as 'wave'"):
        (copies,) = recognizer.add([copy], ["jump"]).info().duplicates
    assert [clip.label for clip in copies] == ["jump", "wave"]


def test_a_label_that_differs_only_in_case_is_refused(paper_model, unseen):
    with pytest.raises(DataError, match="'Wave' differs only in case from 'wave'"):
        load(paper_model).add(unseen[2:], ["Wave"])


def test_removing_equals_never_having_taught(taught, paper_model, unseen):
    recognizer = load(paper_model)
    assert len(recognizer.remove("jump")) == 3
    assert len(recognizer.remove("wave-0.mp4", taught / "walk" / "walk-1.mp4")) == 2
    gone = ("jump", "wave-0", "walk-1")
    rest = [e for e in read_examples(taught) if not e.video.name.startswith(gone)]
    afresh = ActionRecognizer(preset="paper").fit(rest)
    assert recognizer.classes_.tolist() == ["walk", "wave"]
    np.testing.assert_array_equal(recognizer.predict_proba(unseen), afresh.predict_proba(unseen))


def test_removing_one_range_and_refusing_to_guess(tmp_path):
    first = save(tmp_path / "a" / "take.mp4", frames_of("walk", 0))
    second = save(tmp_path / "b" / "take.mp4", frames_of("wave", 0))
    examples = [
        Example(first, "walk", 0, 0.8),
        Example(first, "walk", 0.8),
        Example(second, "wave"),
    ]
    recognizer = ActionRecognizer(preset="paper").fit(examples)
    for names, options, message in [
        (["take.mp4"], {}, "could mean .*a/take.mp4 or .*b/take.mp4"),
        (["ake.mp4"], {}, "neither a taught action nor a taught video"),
        ([], {"action": "run"}, "not a taught action; the model has walk, wave"),
    ]:
        with pytest.raises(InputError, match=message):
            recognizer.remove(*names, **options)
    with pytest.raises(DataError, match="nothing taught"):
        recognizer.remove("walk", "wave")
    assert [clip.start for clip in recognizer.remove("a/take.mp4", at=0.8)] == [0.8]
    assert len(recognizer.info().clips) == 2


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_info_counts_and_finds_the_mislabelled_clip(preset, taught, unseen):
    recognizer = ActionRecognizer(preset=preset).fit(taught)
    clean = recognizer.info()
    assert [action.clips for action in clean.actions.values()] == [3, 3, 3]
    assert sum(action.points for action in clean.actions.values()) == len(recognizer.model.points)
    assert clean.duplicates == ()
    # The paper's features, taught by two figures, do mistake some rightly labelled clips.
    assert len(clean.mislabelled) <= (2 if preset == "paper" else 0)
    suspects = recognizer.add([unseen[1]], ["wave"]).info().mislabelled
    assert (str(unseen[1]), "walk") in [(s.clip.video, s.looks_like) for s in suspects]


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_info_tells_a_copy_that_was_encoded_again_from_other_takes(preset, data):
    takes = sorted(data.glob("weizmann/walk/*.avi"))
    copy = data / "awkward" / "same" / "no-frame-count.webm"
    recognizer = ActionRecognizer(preset=preset).fit([*takes, copy], ["walk"] * 10)
    (copies,) = recognizer.info().duplicates
    assert [clip.video for clip in copies] == [str(copy), str(takes[0])]


def test_teaching_probes_each_video_once(taught, monkeypatch):
    scan = Mock(wraps=source.scan)
    monkeypatch.setattr(source, "scan", scan)
    examples = read_examples(taught)[:2]
    assert len(ActionRecognizer().extract_clips(examples)) == scan.call_count == 2


def test_background_alone_is_no_model():
    clips, recognizer = [frames_of("walk", 0), frames_of("jump", 0)], ActionRecognizer(jobs=1)
    with pytest.raises(DataError, match="every clip is background"):
        recognizer.fit(clips, ["Background", "Background"])
    with pytest.raises(DataError, match="nothing taught"):
        recognizer.fit(clips, ["background", "jump"]).remove("jump")
