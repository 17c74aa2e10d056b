import shutil
from pathlib import Path

import pytest

from actionvote import load


def test_options_reach_the_model(shell, clips):
    options = "--features hof --classifier vote --neighbors 3 --index kdforest --no-mirror"
    outcome = shell(
        "train", clips, "-o", "m", *f"{options} --no-reject --size 100 --seed 5".split()
    )
    assert (outcome.status, outcome.err) == (0, [])
    assert outcome.out[0].startswith("Wrote m: 3 actions, 6 clips, ")
    expected = {"features": "hof", "classifier": "vote", "neighbors": 3, "index": "kdforest"}
    expected |= {"mirror": False, "reject": False, "size": 100, "seed": 5}
    assert load("m").get_params().items() >= expected.items()
    assert [path.name for path in Path().iterdir()] == ["m"]


def test_a_bad_video_is_left_out_but_no_model_is_replaced_by_a_lesser_one(shell, clips, model):
    shutil.copytree(clips, "data")
    Path("data/wave/wave-0.mp4").write_text("not a video")
    outcome = shell("train", "data", "-o", "new", "--preset", "paper")
    assert (outcome.status, len(outcome.err)) == (1, 1)
    assert outcome.err[0].startswith("error: data/wave/wave-0.mp4: ")
    assert len(load("new").info().clips) == 5

    shutil.copy(model, "old")
    outcome = shell("train", "data", "-o", "old", "--preset", "paper")
    assert outcome.status == 1
    assert outcome.err[1].startswith("error: old: is left as it was")
    assert Path("old").read_bytes() == model.read_bytes()


def test_mistakes_in_a_table_are_reported_together(shell, clips):
    video = clips / "wave" / "wave-0.mp4"
    rows = f"gone.mp4,wave,,\n{video},wave,50,60\n{video},Wave,0,1\n"
    Path("labels.csv").write_text(f"video,label,start,end\n{rows}")
    outcome = shell("train", "labels.csv", "-o", "m")
    assert (outcome.status, len(outcome.err)) == (1, 3)
    assert not Path("m").exists()


@pytest.mark.parametrize("data", ["missing", "empty"])
def test_no_data_is_one_line(shell, data):
    Path("empty").mkdir()
    outcome = shell("train", data, "-o", "m")
    assert (outcome.status, len(outcome.err)) == (1, 1)
    assert outcome.err[0].startswith(f"error: {data}: ")


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("labels.csv", "is an input"),
        ("link", "is an input"),
        ("other.csv", "is not a model"),
        ("other.mp4", "is not a model"),
        (".", "is a folder"),
    ],
)
def test_the_output_never_replaces_what_it_should_not(shell, clips, output, cause):
    for name in ("taught.mp4", "other.mp4"):
        shutil.copy(clips / "wave" / "wave-0.mp4", name)
    for name in ("labels.csv", "other.csv"):
        Path(name).write_text("video,label\ntaught.mp4,wave\n")
    Path("link").symlink_to("taught.mp4")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    outcome = shell("train", "labels.csv", "-o", output)
    assert outcome.status == 2
    assert cause in outcome.err[0]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_add_remove_and_info(shell, clips, model):
    shutil.copy(model, "m")
    assert shell("remove", "m", "jump", "wave-1.mp4").out[-1].startswith("Removed 3 clips from m")
    (record,) = shell("info", "m", "--json").records
    assert {name: each["clips"] for name, each in record["actions"].items()} == {
        "walk": 2,
        "wave": 1,
    }

    outcome = shell("add", "m", clips)
    assert outcome.status == 0
    assert outcome.out[0].startswith("Added 3 clips to m: 3 actions, 6 clips")
    assert ["is already taught" in line for line in outcome.err] == [True] * 3
    assert Path("m").read_bytes() == model.read_bytes()

    Path("again.csv").write_text(f"video,label\n{clips}/walk/walk-0.mp4,wave\n")
    shell("add", "m", "again.csv")
    listing = shell("info", "m", "--clips").out
    assert listing[listing.index("Duplicated:") + 1].count("walk-0.mp4") == 2
    assert [line.split()[:2] for line in listing[4:7]] == [
        ["jump", "2"],
        ["walk", "2"],
        ["wave", "3"],
    ]


def test_a_bag_of_words_gives_labels_only(shell, clips):
    assert shell("train", clips, "-o", "m", "--classifier", "bow-chi2").status == 0
    assert shell("predict", "m", clips / "walk").status == 0
    for refused in (["predict", "m", clips, "--boxes"], ["add", "m", clips]):
        outcome = shell(*refused)
        assert outcome.status == 2
        assert "bow-chi2 gives clip labels only" in outcome.err[0]
