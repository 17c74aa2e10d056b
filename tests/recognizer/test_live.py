"""Real streams, served on the loopback interface."""

import threading
import time
from itertools import islice

import pytest

from actionvote import ActionVoteWarning, Event, InputError
from actionvote.recognizer import live
from tests.recordings import assert_acts, new_recognizer, solo
from tests.video.streams import live_ts, serve_http, serve_rtsp

UNFINISHED = [("jump", 0.4, 1.8)]
"""What the first 45 frames of `solo` hold."""


@pytest.fixture(autouse=True)
def _no_drops(monkeypatch):
    """A busy test machine must not change what is seen."""
    read = live.read_live
    monkeypatch.setattr(live, "read_live", lambda *a, **k: read(*a, **k, drop=False))


def test_an_event_comes_while_the_stream_goes_on_and_stopping_gives_the_last():
    stop = threading.Event()
    with serve_rtsp(solo()[:115], pace=100, login="me:hunter2", hold=True) as server:
        watching = new_recognizer().watch(server.url.replace("//", "//me:hunter2@"), stop=stop)
        first = next(watching)
        threading.Timer(1.5, stop.set).start()
        events = [first, *watching]
    assert [event.label for event in events] == ["jump", "jack"]
    assert {event.video for event in events} == {server.url.replace("//", "//***@")}
    assert not [thread for thread in threading.enumerate() if "_follow" in thread.name]


def test_a_break_ends_the_event_at_once_and_the_stream_is_taken_up_again(caplog):
    with serve_rtsp(solo()[:45], pace=100) as server:
        watching = new_recognizer().watch(server.url)
        with pytest.warns(ActionVoteWarning) as warned:
            first, second = islice(watching, 2)
        watching.close()
    assert_acts([first], UNFINISHED)
    assert (second.label, second.start > first.end) == ("jump", True)
    assert "the stream broke off" in str(warned[0].message)
    assert "no frames from" in str(warned[1].message)
    assert "reconnecting" in caplog.text


def test_falling_behind_drops_frames_and_says_so(monkeypatch):
    class Stumbling(live.Pipeline):
        def feed_frames(self, frames):
            while frames.start == 0 and len(server.sent) < 70:
                time.sleep(0.01)
            return super().feed_frames(frames)

    monkeypatch.undo()
    monkeypatch.setattr(live, "Pipeline", Stumbling)
    with serve_rtsp(solo(acts=(("jack", 0, 4),), seconds=6), pace=40, hold=True) as server:
        watching = new_recognizer().watch(server.url)
        with pytest.warns(ActionVoteWarning, match=r"dropped \d+ frames .* to keep up"):
            event = next(watching)
        watching.close()
    assert (event.label, event.start > 0.5) == ("jack", True)


def test_an_interrupt_is_passed_on_after_the_last_event(monkeypatch):
    fed = threading.Event()

    class Watched(live.Pipeline):
        def feed_frames(self, frames):
            if frames.stop >= 40:
                fed.set()
            return super().feed_frames(frames)

    class Interrupted(live.SimpleQueue):
        def get(self, timeout):
            monkeypatch.delattr(Interrupted, "get")
            assert fed.wait(60)
            raise KeyboardInterrupt

    monkeypatch.setattr(live, "Pipeline", Watched)
    monkeypatch.setattr(live, "SimpleQueue", Interrupted)
    with serve_http(live_ts(solo()[:45]), hold=True) as server:
        watching = new_recognizer().watch(server.url)
        assert_acts([next(watching)], UNFINISHED)
        with pytest.raises(KeyboardInterrupt):
            next(watching)


def test_several_sources_are_watched_at_once_and_a_bad_one_disturbs_no_other():
    parts, errors, stop, labels = live_ts(solo()), [], threading.Event(), {}
    with (
        serve_http(parts, hold=True) as server,
        serve_http([], status="403 Forbidden") as closed,
    ):
        sources = [f"{server.url}?token=one", f"{server.url}?token=two", f"{closed.url}?token=one"]
        for item in new_recognizer().follow(sources, stop=stop, on_error=errors.append):
            if isinstance(item, Event):
                labels.setdefault(item.video, item.label)
            if len(labels) == 2 and errors:
                stop.set()
        with pytest.raises(InputError, match="403"):
            list(new_recognizer().watch(closed.url))
    assert labels == {f"{server.url}?*** ({number})": "jump" for number in (1, 2)}
    assert [error.source for error in errors] == [f"{closed.url}?***"]


def test_a_recording_on_a_web_server_is_read_whole():
    with serve_http(live_ts(solo()), finite=True) as server:
        assert_acts(new_recognizer().detect(server.url))
