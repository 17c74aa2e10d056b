from pathlib import Path

from actionvote import read_features


def test_it_goes_through_feature_files_and_says_what_became_of_it(shell, clips):
    rows = ["video,label,group"]
    for video in sorted(clips.glob("*/*.mp4")):
        assert (
            shell("extract", video, "-o", f"{video.stem}.npz", "--preset", "appearance").status == 0
        )
        rows.append(f"{video.stem}.npz,{video.parent.name},{video.stem[-1]}")
    assert len(read_features("wave-0.npz")[0].features.looks) >= 2
    Path("labels.csv").write_text("\n".join(rows))

    taught = shell("train", "labels.csv", "-o", "m", "--preset", "appearance")
    assert taught.out[-1] == "It did not clearly help on the held-out groups."
    assert ["appearance", "0%"] in [line.split()[:2] for line in shell("info", "m").out]
    (record,) = shell("info", "m", "--json").records
    assert [own["part"] for own in record["contributions"]] == [
        "votes",
        "pooled head",
        "appearance",
    ]
    for source in "wave-0.npz", clips / "wave" / "wave-0.mp4":
        assert shell("predict", "m", source, "--json").records[0]["label"] == "wave"


def test_the_report_shows_what_each_part_contributes(shell, taught):
    rows = [f"{v},{v.parent.name},{v.stem[-1]}" for v in sorted(taught.glob("*/*.mp4"))]
    Path("labels.csv").write_text("\n".join(["video,label,group", *rows]))
    assert (
        shell("evaluate", "labels.csv", "--preset", "appearance", "--report", "r.html").status == 0
    )
    assert ">appearance<" in Path("r.html").read_text().partition("each part contribute")[2]


def test_bad_weights_are_one_error_before_any_work(shell, clips, monkeypatch, tmp_path):
    (tmp_path / "model.safetensors").write_text("<html>Not found</html>")
    monkeypatch.setenv("ACTIONVOTE_WEIGHTS", str(tmp_path))
    outcome = shell("train", clips, "-o", "m", "--preset", "appearance")
    assert (outcome.status, len(outcome.err), Path("m").exists()) == (1, 1, False)
    assert "model.safetensors: is damaged" in outcome.err[0]
