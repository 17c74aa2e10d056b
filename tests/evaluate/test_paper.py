import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from actionvote.datasets import kth
from actionvote.datasets.example import Example
from actionvote.datasets.public import PublicSet
from actionvote.demo.figures import draw_clip
from actionvote.errors import InputError
from actionvote.evaluate.cross_validation import cross_validate
from actionvote.evaluate.folds import make_folds
from actionvote.evaluate.paper import published
from actionvote.evaluate.paper.experiment import Sample, Variant, run_experiment
from actionvote.evaluate.paper.protocols import paper_folds, reproduce
from actionvote.evaluate.paper.tables import all_tables
from actionvote.evaluate.report.reproduction import write_report
from actionvote.recognizer.recognizer import ActionRecognizer
from actionvote.video.writer import write_video


@pytest.fixture(scope="module")
def synthetic_kth(tmp_path_factory):
    """Synthetic videos under KTH's names, two sequences each. Subject 02 is a test subject."""
    folder, lines = tmp_path_factory.mktemp("kth"), []
    for subject in (1, 2, 4):
        for label, action in {"walking": "walk", "running": "run", "boxing": "box"}.items():
            name = f"person{subject:02}_{label}_d1"
            frames = draw_clip(action, seed=subject, seconds=1.2, size=(80, 60), color=True)
            write_video(folder / f"{name}.mp4", ((n / 25, rgb) for n, rgb in enumerate(frames)))
            lines.append(f"{name}\tframes\t1-15, 16-30\n")
    (folder / "00sequences.txt").write_text("".join(lines))
    return folder


@pytest.fixture(scope="module")
def run(synthetic_kth):
    return reproduce("kth", synthetic_kth)


@pytest.mark.parametrize(
    ("classifier", "expected"), [("vote", (77, 84, 81)), ("nbnn", (71, 78, 79))]
)
def test_stipdets_features_give_the_independent_results(data, classifier, expected):
    for features, right in zip(("hog", "hof", "hoghof"), expected, strict=True):
        method = ActionRecognizer(preset="paper", features=features, classifier=classifier)
        found = cross_validate(data / "weizmann-stip", method)
        assert found.tally.total == 90
        assert abs(found.tally.right - right) <= 1


def test_the_published_confusion_gives_the_published_accuracy():
    confusion = np.array(published.KTH_CONFUSION)
    assert confusion.sum(axis=1) == pytest.approx(100, abs=0.02)
    assert confusion.diagonal().mean() == pytest.approx(91.08, abs=0.01)


def test_the_whole_of_kth_is_split_16_to_9():
    examples = [Example(Path(name), name.split("_")[1], group=name[:8]) for name in kth.CLIPS]
    [(taught, tested)] = paper_folds(PublicSet("KTH", examples, 599, ()))
    assert {examples[n].group for n in tested} == set(kth.TEST_SUBJECTS)
    assert {examples[n].group for n in taught} == set(kth.TRAINING_SUBJECTS)


def test_kth_without_test_subjects_takes_turns_and_says_so():
    examples = [Example(Path(f"{s}{a}"), a, group=s) for s in kth.TRAINING_SUBJECTS for a in "ab"]
    folds = paper_folds(PublicSet("KTH", examples, 599, ("some",)))
    assert len(folds) == 5
    assert "split is absent" in folds.warnings[0]


def test_weizmanns_measure_weighs_subjects_alike():
    # Subject z has one clip, and it lies with the other action.
    rows = [("x", "a", 0), ("x", "b", 200), ("y", "a", 0), ("y", "b", 200), ("z", "a", 150)]
    samples = [
        Sample(
            Example(Path(subject, label), label, group=subject),
            50,
            {"hof": np.full((3, 90), value, "u1")},
        )
        for subject, label, value in rows
    ]
    folds, variant = make_folds([sample.example for sample in samples]), Variant("hof", "vote")
    accuracies = [
        run_experiment(samples, folds, [variant], measure=measure, seed=0, jobs=1, progress=max)
        .trials[variant]
        .accuracy
        for measure in ("mean of the subjects' accuracies", "mean class accuracy")
    ]
    assert accuracies == pytest.approx([2 / 3, 5 / 6])


def test_an_incomplete_set_runs_and_says_what_is_missing(run):
    found = json.loads(json.dumps(run.as_dict(), allow_nan=False))
    assert (found["comparable"], len(found["missing"])) == (False, 599 - 9)
    assert "lacks 590 of its 599 videos" in found["notes"][0]
    assert {row["clips"] for row in found["results"]} == {6}
    assert {row["clips"] for row in found["walking_running"]["results"]} == {12}
    paper = {(r["classifier"], r["features"]): r["published"] for r in found["results"][::-1]}
    assert (paper["vote", "hog3d"], paper["bow-chi2", "hoghof"]) == (0.8934, 0.918)


def test_only_an_incomplete_sets_figures_are_starred(run):
    whole = replace(run, dataset=replace(run.dataset, missing=()))
    assert all_tables(run)[0].header == ["Method", "Paper", "Exact*", "Forest*"]
    assert all_tables(whole)[0].header == ["Method", "Paper", "Exact", "Forest"]


@pytest.mark.parametrize(
    "method",
    [
        {"features": "hog"},
        {"features": "hof", "classifier": "nbnn"},
        {"features": "hoghof", "neighbors": 9},
    ],
)
def test_the_figures_are_those_of_the_recogniser(run, method):
    taught, tested = kth.split(run.dataset.examples)
    recognizer = ActionRecognizer(preset="paper", **method)
    recognizer.fit_clips(recognizer.extract_clips(taught))
    labels = [example.label for example in tested]
    variant = Variant(**{"classifier": "vote"} | method)
    assert run.main.trials[variant].tally.accuracy == recognizer.score(tested, labels)


def test_the_report_has_every_table_and_figure_of_kth(run, tmp_path):
    write_report(run, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    for part in "Table 1:", "Table 2:", "Table 3:", "Figure 1:", "Figure 2:", "Walking against":
        assert f"<h2>{part}" in page
    assert page.count("data:image/jpeg") == 3


def test_one_subject_is_refused(synthetic_kth, tmp_path):
    for name in "00sequences.txt", "person01_walking_d1.mp4", "person01_running_d1.mp4":
        (tmp_path / name).write_bytes((synthetic_kth / name).read_bytes())
    with pytest.raises(InputError, match="at least two subjects"):
        reproduce("kth", tmp_path)
