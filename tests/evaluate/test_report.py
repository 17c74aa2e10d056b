import base64
from html.parser import HTMLParser

import cv2
import numpy as np
import pytest

from actionvote.evaluate.report.evaluation import MOST_MISTAKES, write_report
from actionvote.evaluate.results import CurvePoint
from actionvote.video.writer import write_video
from tests.evaluate.outcomes import evaluation, outcome


class Parsed(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data

    def pictures(self, media_type):
        sources = [value.split(",") for name, value in self.attributes if name == "src"]
        return [base64.b64decode(data) for kind, data in sources if media_type in kind]


@pytest.fixture
def report(tmp_path):
    def write(*outcomes, title="Title", **details):
        write_report(evaluation(*outcomes, **details), tmp_path / "report.html", title=title)
        return Parsed(tmp_path / "report.html")

    return write


def test_users_text_stays_text_and_nothing_is_loaded(report):
    label = '"><script>a</script>{{ 7 * 7 }} $\\x$ 歩く'
    wrong = outcome(label, "b", video="<iframe>\udcff.txt")
    page = report(wrong, outcome("b", "b"), title=label, warnings=(label,))
    assert f"{label}, taken for b (90%)" in page.text
    assert not page.tags & {"script", "iframe", "link", "a"}
    assert all(value.startswith("data:") for name, value in page.attributes if name == "src")


def test_a_mistake_is_shown_in_three_frames_of_its_video(report, tmp_path):
    shades = [(n / 25, np.full((48, 64, 3), 8 * n, np.uint8)) for n in range(30)]
    write_video(tmp_path / "fade.mp4", shades)
    page = report(outcome("a", "b", video=tmp_path / "fade.mp4"), outcome("b", "b"))
    stills = [cv2.imdecode(np.frombuffer(data, np.uint8), 0) for data in page.pictures("jpeg")]
    assert [np.median(still) / 8 for still in stills] == pytest.approx([5, 15, 25], abs=0.5)


def test_only_so_many_mistakes_are_shown(report):
    page = report(*[outcome("a", "b")] * 30)
    assert page.text.count("taken for b") == MOST_MISTAKES
    assert "24 of 30" in page.text


@pytest.mark.parametrize(
    ("accuracies", "advice"),
    [
        ((0.5, 0.7), "still rising"),
        ((0.7, 0.7), "look at the mistakes"),
        ((0.69, 0.6, 0.69), "cannot tell"),
        ((0.69, 0.6, 0.75), "still rising. From 1 to 4 taught"),
        ((0.9, 1.0), "little left to gain"),
        ((0.5,), "no curve to draw"),
        ((), "not measured"),
    ],
)
def test_the_advice_follows_the_learning_curve(report, accuracies, advice):
    page = report(outcome("a", "a"), learning_curve=tuple(map(CurvePoint, (1, 2, 4), accuracies)))
    assert advice in page.text
    assert len(page.pictures("svg")) == 1 + (len(accuracies) > 1)
    assert "every clip got the right answer" in page.text


def test_a_report_without_any_answer(report):
    page = report(outcome("a", None, 0), outcome("b", "b", refused=True))
    assert "0 of 2" in page.text
    assert "b, refused; nearest was b" in page.text
    assert "none got an answer" in page.text
    assert "a, but no points were found" in page.text
