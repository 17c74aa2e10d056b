import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score
from sklearn.model_selection import cross_validate

from actionvote import ActionRecognizer, FeatureRecord, UsageError, load, write_features
from actionvote.features.points import POINT, Features
from tests.estimator_checks import OnRows, checks_for, name_of
from tests.footage import ACTIONS, frames_of


class RecognizerOnRows(OnRows, ActionRecognizer):
    """Each row becomes a feature file in `folder`."""

    folder = None

    def sample(self, bag):
        path = self.folder / f"{bag[0].tobytes().hex()}.npz"
        if not path.exists():
            descriptors = np.float32(np.resize(bag[0], 72) / 255)[None].repeat(len(bag), axis=0)
            features = Features(np.zeros(len(bag), POINT), descriptors, 0, 1)
            write_features(path, [FeatureRecord("row", features, "hog", "rows", 64, 48)])
        return path


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    RecognizerOnRows.folder = tmp_path_factory.mktemp("rows")
    return RecognizerOnRows(preset="paper", jobs=1)


@pytest.mark.parametrize("check", checks_for(RecognizerOnRows()), ids=name_of)
def test_scikit_learn_s_checks(rows, check):
    check(rows)


def test_two_actions_in_a_data_frame_are_ranked(taught):
    videos = sorted(taught.glob("[jw][ua][ml]*/*.mp4"))
    table = pd.DataFrame({"video": videos, "label": np.repeat([0, 1], 3)})
    scoring = ["roc_auc", "average_precision"]
    recognizer = ActionRecognizer(jobs=1)
    scores = cross_validate(recognizer, table, table.label, cv=3, scoring=scoring)
    assert [scores[f"test_{name}"].tolist() for name in scoring] == [[1, 1, 1]] * 2
    assert recognizer.fit(table).predict(table[["video"]]).tolist() == table.label.tolist()


def test_a_data_frame_teaches_ranges_and_groups(taught):
    videos = sorted(taught.glob("*/*-0.mp4"))
    table = pd.DataFrame({"video": videos, "label": ACTIONS, "end": [1, None, 1.2]})
    recognizer = ActionRecognizer(preset="paper").fit(table[:2], groups=pd.Series(["tom", None]))
    clips = recognizer.add(table[2:]).info().clips
    assert [(clip.end, clip.group) for clip in clips] == [(1, "tom"), (None, None), (1.2, None)]
    with pytest.raises(UsageError, match="labels as a flat list"):
        recognizer.fit(table, table[["label"]].to_numpy())


def test_accuracy_counts_refusals_as_score_does(paper_model, unseen):
    still = np.zeros((30, 96, 128), np.uint8)
    videos, labels = [unseen[1], still, still], ["walk", "wave", "background"]
    recognizer = load(paper_model)
    assert accuracy_score(labels, recognizer.predict(videos)) == 2 / 3
    assert recognizer.score(videos, labels) == 2 / 3


def test_an_untaught_recogniser_says_so_as_scikit_learn_does(unseen, tmp_path):
    recognizer = ActionRecognizer()
    for call in (recognizer.recognize, recognizer.detect, recognizer.save):
        with pytest.raises(NotFittedError, match="has not been taught"):
            call(tmp_path / "any")


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("reject", [False, True])
def test_reject_changes_a_loaded_model_as_teaching_afresh_would(preset, reject, taught, tmp_path):
    ActionRecognizer(preset=preset, reject=not reject).fit(taught).save(tmp_path / "model")
    strange = [frames_of("bend", 1), frames_of("jack", 1)]
    changed = load(tmp_path / "model").set_params(reject=reject)
    afresh = ActionRecognizer(preset=preset, reject=reject).fit(taught)
    changed.save(tmp_path / "changed")
    afresh.save(tmp_path / "afresh")
    assert (tmp_path / "changed").read_bytes() == (tmp_path / "afresh").read_bytes()
    assert (None in changed.predict(strange)) == reject
