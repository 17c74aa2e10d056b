import pickle

import pytest

import actionvote as av
from actionvote.results.notebook import MOST_ROWS
from actionvote.results.wording import describe_unnamed
from tests.recordings import new_recognizer, solo

RISKY = "<script>x</script>"


def test_users_text_stays_text():
    event = av.Event(RISKY, RISKY, 1, 2, 0.9, 0, (0, 0, 9, 9), zone=RISKY)
    recording = av.Recording(RISKY, [event], 4.0, (RISKY,))
    answer = av.Prediction(RISKY, RISKY, 0.9, {}, {RISKY: 0.9}, RISKY)
    for result in (recording, answer, av.Summary(recording), av.compare([recording], [recording])):
        html = result._repr_html_()
        assert "<script" not in html
        assert "<td>&lt;script&gt;x&lt;/script&gt;</td>" in html
    assert "margin-left:25.00%;width:25.00%" in recording._repr_html_()


def test_a_long_table_is_cut_and_says_so():
    events = [av.Event("a", "walk", n, n + 1, 1, 0, (0, 0, 9, 9)) for n in range(MOST_ROWS + 5)]
    html = av.Recording("a", events, 99, ())._repr_html_()
    assert html.count("<td>walk</td>") == MOST_ROWS
    assert "and 5 more rows" in html


def test_detect_gives_a_list_that_shows_what_it_holds_now():
    events = new_recognizer().detect(solo())
    assert isinstance(events, list)
    assert pickle.loads(pickle.dumps(events)) == list(events)
    assert "<td>jack</td>" in events._repr_html_()
    events.pop()
    assert "<td>jack</td>" not in events._repr_html_()
    events.append("a note")
    assert events._repr_html_() is None


@pytest.mark.parametrize(
    ("unnamed", "has_events", "least", "lines"),
    [
        (av.Unnamed(), False, None, ["no movement"]),
        (av.Unnamed(brief=2), True, None, []),
        (av.Unnamed(brief=1), False, None, ["only brief movement: 1 stretch ", "--min-duration 0"]),
        (
            av.Unnamed(2, 3.6, 0, "wave", 64, 0.318),
            True,
            None,
            [
                "2 stretches of movement (3.6 s) fitted nothing taught; "
                "the nearest is wave at 0:01:04.00, 31%",
                "--min-confidence 0.31 shows it; or mark it",
            ],
        ),
        (
            av.Unnamed(1, 2, 0, "wave", 0, 0.899),
            False,
            0.9,
            [
                "1 stretch of movement (2.0 s) fell under --min-confidence 0.9",
                "--min-confidence 0.89",
            ],
        ),
    ],
)
def test_what_was_not_named_is_told(unnamed, has_events, least, lines):
    told = describe_unnamed(unnamed, has_events=has_events, min_confidence=least)
    assert len(told) == len(lines)
    assert [line[: len(start)] for line, start in zip(told, lines, strict=True)] == lines
