import shutil
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("suffix", "features"), [("npz", "motion"), ("npz", "hoghof"), ("txt", "hoghof")]
)
def test_feature_files_stand_for_their_videos(shell, clips, suffix, features):
    for action in ("jump", "walk", "wave"):
        output = f"features/{action}/all.{suffix}"
        outcome = shell("extract", clips / action, "-o", output, "--features", features)
        assert (outcome.status, outcome.err) == (0, [])
    assert shell("train", "features", "-o", "from-features").status == 0
    assert shell("train", clips, "-o", "from-videos", "--features", features).status == 0
    answers = [
        [record["scores"] for record in shell("predict", model, videos, "--json").records]
        for model in ("from-features", "from-videos")
        for videos in ("features", clips)
    ]
    assert len(answers[0]) == 6
    for others in answers[1:]:
        assert others == [pytest.approx(scores, abs=0.01) for scores in answers[0]]


def test_feature_files_bring_their_size_and_keep_source_pixels(shell, clips):
    video = clips / "walk" / "walk-0.mp4"
    shell("extract", video, "-o", "data/walk/a.npz", "--features", "hof", "--size", "72")
    assert shell("train", "data", "-o", "m", "--preset", "paper").status == 0
    stored, read = shell("predict", "m", "data/walk/a.npz", video, "--json", "--boxes").records
    assert stored["boxes"] == read["boxes"] != []


def test_a_model_refuses_other_features(shell, model, clips):
    video = clips / "walk" / "walk-0.mp4"
    shell("extract", video, "-o", "motion.npz")
    shell("extract", video, "-o", "small.npz", "--features", "hoghof", "--size", "64")
    shell("extract", video, "-o", "right.txt")
    outcome = shell("predict", model, "motion.npz", "small.npz", "right.txt")
    assert (outcome.status, outcome.out) == (1, ["right.txt: walk (100%)"])
    assert ["do not mix" in line for line in outcome.err] == [True, True]


def test_stipdets_own_files_teach_a_model_that_refuses_videos(shell, data):
    files = sorted(data.glob("weizmann-stip/*/eli_*"))
    Path("eli.csv").write_text("video,label\n" + "".join(f"{f},{f.parent.name}\n" for f in files))
    assert (
        shell("train", "eli.csv", "-o", "m", "--preset", "paper", "--features", "hof").status == 0
    )
    (record,) = shell("predict", "m", *data.glob("weizmann-stip/*/ira_jack*"), "--json").records
    assert record["label"] == "jack"
    outcome = shell("predict", "m", data / "weizmann" / "jack" / "ira_jack.avi")
    assert (outcome.status, outcome.out) == (1, [])
    assert "stipdet" in outcome.err[0]


def test_failures_never_cost_an_earlier_output_or_an_input(shell, clips, model):
    video = shutil.copy(clips / "walk" / "walk-0.mp4", "a.mp4")
    assert shell("extract", "gone.mp4", "-o", "out.npz").status == 1
    assert not Path("out.npz").exists()
    assert shell("extract", "gone.mp4", video, "-o", "out.npz").status == 1
    earlier = Path("out.npz").read_bytes()
    assert shell("extract", "gone.mp4", clips / "jump", "-o", "out.npz").status == 1
    assert Path("out.npz").read_bytes() == earlier
    for precious in (video, shutil.copy(model, "m")):
        assert shell("extract", video, "-o", precious).status == 2
