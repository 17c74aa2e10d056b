import numpy as np
import pytest

from actionvote import ActionRecognizer, UsageError
from actionvote.results.types import Unnamed
from tests.footage import frames_of
from tests.results.scripted import Part, film, finder, found

STORY = [Part("wave", 10, 60), Part(None, 90, 140), Part("background", 170, 220)]


def unnamed(parts, frames, **rules):
    pipeline = finder(**rules)
    pipeline.feed(film(parts, frames))
    pipeline.flush()
    return pipeline.finished().unnamed


def test_lowering_the_least_confidence_shows_what_was_refused():
    assert [label for label, *_ in found(STORY, 250)] == ["wave"]
    assert found(STORY, 250, min_confidence=0.5) == found(STORY, 250)
    everything = found(STORY, 250, min_confidence=0)
    assert np.allclose([span for _, *span in everything], [(10, 60), (90, 140), (170, 220)], atol=2)
    assert "background" not in [label for label, *_ in everything]
    assert found(STORY, 250, min_confidence=1) == []


def test_what_gave_no_event_is_counted():
    refused = unnamed(STORY, 250)
    assert (refused.stretches, refused.brief) == (2, 0)
    assert refused.seconds == pytest.approx(4, abs=0.2)
    assert refused.confidence < 0.5
    assert unnamed([], 100) == Unnamed()
    assert unnamed([Part("wave", 10, 30)], 100, min_duration=2) == Unnamed(brief=1)
    strict = unnamed(STORY, 250, min_confidence=1)
    assert (strict.stretches, strict.nearest, strict.start) == (
        3,
        "wave",
        pytest.approx(0.4, abs=0.1),
    )


def test_a_clips_refusal_gives_way_to_the_least_confidence(taught):
    recognizer = ActionRecognizer().fit(taught)
    untaught, known = frames_of("bend", 7), frames_of("wave", 7)
    refused = recognizer.recognize(untaught)
    assert (refused.label, refused.confidence < 0.5) == (None, True)
    shown = recognizer.recognize(untaught, min_confidence=refused.confidence, boxes=True)
    assert (shown.label, bool(shown.evidence), bool(shown.boxes)) == (refused.top, True, True)
    assert recognizer.recognize(known, min_confidence=0.5).label == "wave"
    assert recognizer.recognize(known, min_confidence=1).label is None


@pytest.mark.parametrize("wrong", [50, -0.1, float("nan")])
def test_a_percentage_is_refused(taught, wrong):
    recognizer = ActionRecognizer().fit(taught)
    for call in (recognizer.recognize, recognizer.detect):
        with pytest.raises(UsageError, match="from 0 to 1"):
            call(frames_of("wave", 7), min_confidence=wrong)
