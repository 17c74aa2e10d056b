import copy
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actionvote import InputError, editing, load
from actionvote.model import file as model_file
from actionvote.runtime.archive import Archive, write_archive
from tests.footage import frames_of, held
from tests.recordings import assert_acts

KEPT = Path(__file__).with_name("format-1.model")
"""Never write it again: it stands for the models that users have kept.

It was taught synthetic clips with the defaults. Beside it lie another synthetic clip, and a quarter
of that clip's descriptors as they were extracted then.
"""

KEPT_2 = KEPT.with_name("format-2.model")
"""Likewise. It was taught these ranges of two synthetic recordings. A third lies beside it."""
KEPT_2_RANGES = [(0.0, 1.2, "jack"), (1.2, 3.2, "rest")]

JSON = st.sampled_from([None, True, -1, 0, 2, 10**30, 0.5, "", "x", [], [[]], ["x"], {}, {"x": 1}])


def contents(path):
    archive = Archive(path, kind="model")
    return archive.manifest, {name: archive.array(name) for name in archive.names}


def rewritten(model, path, **changes):
    manifest, arrays = contents(model)
    write_archive(path, manifest | changes, arrays)
    return path


def test_the_manifest_says_what_was_taught_and_how(paper_model):
    manifest, arrays = contents(paper_model)
    assert (manifest["format_version"], manifest["rate"]) == (2, 25)
    assert manifest["settings"]["features"]["size"] == 144
    assert manifest["labels"] == ["jump", "walk", "wave"]
    assert arrays["descriptors"].shape == (sum(clip["points"] for clip in manifest["clips"]), 162)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 3, "settings": "new"}, "format version 3, newer than .* upgrade"),
        ({"format": "something else"}, "is not an actionvote model"),
        ({"clips": []}, "damaged or incomplete model"),
    ],
)
def test_a_file_that_is_not_understood_is_refused(paper_model, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        load(rewritten(paper_model, tmp_path / "model", **changes))


def test_a_classifier_fitted_to_other_points_is_refused(paper_model, tmp_path):
    manifest, arrays = contents(paper_model)
    arrays["learned/store.source"] = arrays["learned/store.source"].clip(max=9)
    write_archive(tmp_path / "model", manifest, arrays)
    with pytest.raises(InputError, match="fitted to other points"):
        load(tmp_path / "model")


def test_a_release_that_learns_differently_fits_the_model_again(paper_model, unseen, tmp_path):
    manifest, arrays = contents(paper_model)
    taught = {name: array for name, array in arrays.items() if not name.startswith("learned/")}
    write_archive(tmp_path / "model", manifest | {"learned_version": 0}, taught)
    scores = load(tmp_path / "model").decision_function(unseen)
    np.testing.assert_array_equal(scores, load(paper_model).decision_function(unseen))


def test_a_file_of_format_1_opens_whole():
    model = load(KEPT).model
    assert [(clip.label, clip.group, clip.points) for clip in model.clips] == [
        ("jump", "figure 1", 56),
        ("walk", "figure 1", 56),
        ("jump", "figure 0", 58),
        ("walk", "figure 0", 56),
    ]
    assert {(clip.start, clip.end, clip.box) for clip in model.clips} == {
        (0.2, 0.72, (2, 2, 126, 95))
    }
    assert (model.settings.preset, model.settings.features.kind) == ("default", "motion")
    assert sum(int(bag.descriptors.sum()) for bag in model.bags()) == 6431331


@pytest.mark.parametrize("refitted", [False, True])
def test_a_file_of_format_1_still_gives_its_scores(refitted, tmp_path):
    path = rewritten(KEPT, tmp_path / "model", learned_version=0) if refitted else KEPT
    verdict = load(path).model.classifier.decide(np.load(KEPT.with_suffix(".npy")))
    assert verdict.label == "walk"
    # Another processor may round a projected value to the next byte.
    assert verdict.scores == pytest.approx([0.0924, 0.4658], abs=0.01)


def test_a_file_of_format_1_still_recognises_a_video():
    answer = load(KEPT, jobs=1).recognize(KEPT.with_suffix(".mp4"), boxes=True)
    assert answer.label == "walk"
    assert answer.boxes
    # The flow, and with it the points drawn, may differ a little between builds of OpenCV.
    assert answer.scores == pytest.approx({"jump": 0.107, "walk": 0.523}, abs=0.08)


def test_a_file_of_format_1_learns_moving_and_still_actions_and_keeps_its_own(tmp_path):
    path = shutil.copy(KEPT, tmp_path / "model")
    with editing(path, jobs=1) as recognizer:
        recognizer.add([frames_of("wave", 0), held("bend", 0)], ["wave", "stoop"])
    assert contents(path)[0]["format_version"] == 2
    videos = [KEPT.with_suffix(".mp4"), frames_of("wave", 1), held("bend", 0, seed=1)]
    assert load(path, jobs=1).predict(videos).tolist() == ["walk", "wave", "stoop"]


def test_a_file_of_format_1_with_a_clip_of_no_points_can_be_taught_a_pose(tmp_path):
    manifest = contents(KEPT)[0]
    empty = manifest["clips"][0] | {"points": 0, "digest": "0"}
    path = rewritten(KEPT, tmp_path / "model", clips=[*manifest["clips"], empty], held_out=[])
    recognizer = load(path, jobs=1).add([held("bend", 0)], ["stoop"])
    assert recognizer.recognize(held("bend", 0, seed=1)).label == "stoop"


@pytest.mark.parametrize("refitted", [False, True])
def test_a_file_of_format_2_opens_whole_and_finds_its_events(refitted, tmp_path):
    path = rewritten(KEPT_2, tmp_path / "model", scorer_version={}) if refitted else KEPT_2
    recognizer = load(path, jobs=1)
    ranges = sorted(
        (clip.start, clip.end, clip.label, clip.group) for clip in recognizer.model.clips
    )
    assert ranges == [(*span, label, f"take {n}") for *span, label in KEPT_2_RANGES for n in (0, 1)]
    assert [len(timeline.footage.features.edges) for timeline in recognizer.model.timelines()] == [
        20,
        20,
    ]
    assert len(recognizer.model.scorer.heads) == 2
    events = recognizer.detect(KEPT_2.with_suffix(".mp4"))
    assert_acts(events, [(label, start, end) for start, end, label in KEPT_2_RANGES])


@given(st.data())
def test_any_footage_or_scorer_gives_a_result_or_our_error(tmp_path_factory, data):
    manifest, arrays = copy.deepcopy(contents(KEPT_2))
    if data.draw(st.booleans()):
        timeline = manifest["timelines"][0]
        part = data.draw(st.sampled_from([timeline, timeline["rows"]]))
        part[data.draw(st.sampled_from(sorted(part)))] = data.draw(JSON)
    else:
        name = data.draw(
            st.sampled_from([n for n in arrays if n.startswith(("scorer", "footage"))])
        )
        array = arrays.pop(name)
        changed = [array[:-1], array[..., :-1], array[None], np.zeros_like(array)]
        if (choice := data.draw(st.integers(0, 4))) < 4:
            arrays[name] = changed[choice]
    write_archive(
        path := tmp_path_factory.mktemp("changed") / "model", manifest, arrays, durable=False
    )
    with suppress(InputError):
        events = load(path, jobs=1).detect(KEPT_2.with_suffix(".mp4"))
        assert {event.label for event in events} <= {"jack", "rest"}


def test_a_model_of_another_extractor_version_opens_but_refuses_videos(
    paper_model, unseen, tmp_path
):
    recognizer = load(
        rewritten(paper_model, tmp_path / "model", extractor="actionvote harris3d v0")
    )
    assert len(recognizer.remove("jump")) == 3
    for call in (recognizer.predict, lambda videos: recognizer.add(videos, ["wave"])):
        with pytest.raises(InputError, match=r"harris3d v0.*train it again from the videos"):
            call(unseen[:1])


def test_large_descriptors_are_read_only_to_teach_again(paper_model, unseen, tmp_path, monkeypatch):
    content = bytearray(paper_model.read_bytes())
    content[content.index(b"descriptors.npy") + 1000] ^= 1
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(InputError, match=r"descriptors\.npy fails its checksum"):
        load(tmp_path / "model")
    monkeypatch.setattr(model_file, "_CHECKED_AT_ONCE", 0)
    recognizer = load(tmp_path / "model")
    assert recognizer.recognize(unseen[1]).label == "walk"
    with pytest.raises(InputError, match="fails its checksum"):
        recognizer.remove("jump")


@given(st.data())
def test_any_manifest_or_array_gives_a_result_or_our_error(paper_model, unseen, data):
    manifest, arrays = copy.deepcopy(contents(paper_model))
    if data.draw(st.booleans()):
        settings = manifest["settings"]
        parts = [manifest, settings, settings["features"], manifest["clips"][0]]
        part = parts[data.draw(st.integers(0, 3))]
        part[data.draw(st.sampled_from(sorted(part)))] = data.draw(JSON)
    else:
        name = data.draw(st.sampled_from(sorted(arrays)))
        array = arrays.pop(name)
        changed = [array.ravel()[:-1], array[None], np.zeros(array.shape), np.full_like(array, 99)]
        if (choice := data.draw(st.integers(0, 4))) < 4:
            arrays[name] = changed[choice]
    write_archive(paper_model.with_name("changed"), manifest, arrays, durable=False)
    with suppress(InputError):
        recognizer = load(paper_model.with_name("changed"), jobs=1)
        assert len(recognizer.info().clips) == 9
        assert recognizer.recognize(unseen[1], boxes=True).scores.keys() == {"jump", "walk", "wave"}


@pytest.mark.parametrize("held_in_memory", [0, 1 << 30])
def test_a_loaded_model_can_replace_its_file_as_on_windows(tmp_path, monkeypatch, held_in_memory):
    def replace_unless_in_use(source, target):
        process = psutil.Process()
        if str(target) in {held.path for held in (*process.memory_maps(), *process.open_files())}:
            raise PermissionError(13, "Access is denied")
        return os.replace(source, target)  # noqa: PTH105 (this stands for Path.replace)

    monkeypatch.setattr(Path, "replace", replace_unless_in_use)
    monkeypatch.setattr("actionvote.runtime.archive._HELD_IN_MEMORY", held_in_memory)
    path = shutil.copy(KEPT, tmp_path / "model")
    recognizer = load(path).set_params(reject=False)
    recognizer.save(path)
    assert not load(path).reject
    assert sum(int(bag.descriptors.sum()) for bag in recognizer.model.bags()) == 6431331


def run_python(code, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)], stderr=subprocess.PIPE, text=True
    )


REMOVE_UNDER_A_SIZE_LIMIT = """
import resource, signal, sys
import actionvote
from actionvote.cli.app import run

actionvote.load(sys.argv[1]).remove("jump")  # compiles whatever it needs
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
sys.exit(run(["remove", sys.argv[1], "jump"]))
"""


@pytest.mark.parametrize("mishap", ["killed", "out of room"])
def test_a_save_that_is_cut_short_leaves_the_model_whole(paper_model, tmp_path, mishap):
    model = shutil.copy(paper_model, tmp_path / "model")
    # At the limit the system either kills the writer in mid-write, or fails the write.
    handling = "SIG_DFL" if mishap == "killed" else "SIG_IGN"
    writer = run_python(REMOVE_UNDER_A_SIZE_LIMIT, model, handling)
    errors = writer.communicate()[1]
    if mishap == "killed":
        assert writer.returncode == -signal.SIGXFSZ
    else:
        assert writer.returncode == 1
        assert errors == f"error: {model}: cannot be written: File too large\n"
        assert not list(tmp_path.glob("*partial*"))
    assert model.read_bytes() == paper_model.read_bytes()
    with editing(model) as recognizer:
        recognizer.remove("walk")
    assert load(model).classes_.tolist() == ["jump", "wave"]


def test_two_additions_at_once_lose_nothing(paper_model, unseen, tmp_path):
    model = shutil.copy(paper_model, tmp_path / "model")
    (tmp_path / "more.csv").write_text(f"video,label\n{unseen[0]},hop\n")
    with editing(model) as recognizer:
        other = run_python(
            "from actionvote.cli.app import main; main()", "add", model, tmp_path / "more.csv"
        )
        assert "waiting for another program" in other.stderr.readline()
        recognizer.add([unseen[1]], ["stroll"])
    other.communicate()
    assert other.returncode == 0
    assert load(model).classes_.tolist() == ["hop", "jump", "stroll", "walk", "wave"]
