import shutil
import threading
from dataclasses import replace
from functools import cache

import cv2
import pytest

from actionvote.errors import InputError
from actionvote.features import pieces
from actionvote.features.extraction import Extraction, unchanged
from actionvote.features.extractors import new_extractor
from actionvote.features.request import Request
from actionvote.features.settings import HARRIS3D, FeatureSettings
from actionvote.features.stream import Snippet
from actionvote.video import reader
from actionvote.video.source import open_video
from tests.footage import assert_same_snippet, bouncing, save, stream_features

PAPER, MOTION = FeatureSettings("hoghof", 144), FeatureSettings("motion", 120)
every_kind = pytest.mark.parametrize("settings", [PAPER, MOTION], ids=["hoghof", "motion"])


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    return save(tmp_path_factory.mktemp("long") / "long.mp4", bouncing(480), fps=30)


@pytest.fixture(autouse=True)
def reads(monkeypatch, tmp_path):
    """Make pieces short and the cache empty, and list the ranges of frames that get decoded."""
    monkeypatch.setenv("ACTIONVOTE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(reader, "PIECE", 90)
    ranges = []

    def read_frames(video, **options):
        ranges.append((options["start"], options["stop"]))
        return reader.read_frames(video, **options)

    monkeypatch.setattr(pieces, "read_frames", read_frames)
    return ranges


@pytest.fixture
def unseekable(monkeypatch):
    monkeypatch.setattr(reader, "can_enter", lambda *_: False)
    monkeypatch.setattr(pieces, "LONGEST", 200)
    monkeypatch.setattr(pieces, "_SHARE", 100)


@cache
def in_one_pass(path, settings):
    chunks = reader.read_frames(open_video(path), **settings.reading)
    return Snippet.join(list(stream_features(chunks, settings)))


def extract(request, settings=PAPER, **work):
    streams = Extraction(settings, **{"jobs": 1} | work).streams([request], unchanged)
    (snippets,) = [list(stream.snippets) for stream in streams]
    return snippets


@every_kind
@pytest.mark.parametrize("jobs", [1, 3])
def test_pieces_join_up_to_one_pass(long, settings, jobs):
    snippets = extract(Request(long), settings, jobs=jobs)
    assert len(snippets) >= 3
    assert_same_snippet(Snippet.join(snippets), in_one_pass(long, settings))


@every_kind
@pytest.mark.usefixtures("unseekable")
def test_an_unseekable_video_is_decoded_once_and_comes_in_short_snippets(long, settings, reads):
    snippets = extract(Request(long), settings, jobs=2)
    assert [s.features.stop - s.features.start for s in snippets] == [100] * 4
    assert_same_snippet(Snippet.join(snippets), in_one_pass(long, settings))
    extract(Request(long), settings)
    assert len(reads) == 1


def test_a_range_reads_only_what_it_needs(long, reads):
    found = Snippet.join(extract(Request(long, 6.0, 9.0)))
    assert_same_snippet(found, in_one_pass(long, PAPER).between(150, 225))
    assert found.shown["frame"][[0, -1]].tolist() == [180, 269]
    extractor = new_extractor(PAPER)
    assert (reads[0][0], reads[-1][1]) == (150 - extractor.context, 225 + extractor.delay)


@pytest.mark.parametrize(
    ("start", "end", "frames"), [(0.28, 0.56, (7, 14)), (0.1, 0.3, (3, 8)), (0.01, 0.02, (0, 1))]
)
def test_a_range_holds_the_frames_shown_in_it(start, end, frames):
    assert Request("video", start, end).frames == frames


@pytest.mark.parametrize("seekable", [True, False])
def test_an_interrupted_run_resumes_at_the_next_piece(long, reads, seekable, request):
    if not seekable:
        request.getfixturevalue("unseekable")
    streams = Extraction(PAPER, jobs=1).streams([Request(long)], unchanged)
    done = next(next(streams).snippets).features.stop
    streams.close()
    reads.clear()
    assert_same_snippet(Snippet.join(extract(Request(long))), in_one_pass(long, PAPER))
    assert reads[0][0] == done - new_extractor(PAPER).context


def test_the_cache_follows_content_settings_and_version(tmp_path, reads, monkeypatch):
    def extracts(request, settings=PAPER, **work):
        reads.clear()
        extract(request, settings, **work)
        return bool(reads)

    video = save(tmp_path / "a.mp4", bouncing(30))
    assert extracts(Request(video), cache=False)
    assert not (tmp_path / "cache").exists()
    assert extracts(Request(video))
    assert not extracts(Request(shutil.copy(video, tmp_path / "copy.mp4")))
    assert extracts(Request(video), cache=False)
    assert extracts(Request(video, region=(0, 0, 50, 40)))
    assert extracts(Request(video), FeatureSettings("hog", 144))
    assert extracts(Request(video), FeatureSettings("hoghof", 32))
    with monkeypatch.context() as patch:
        patch.setattr("actionvote.features.settings.HARRIS3D", replace(HARRIS3D, version=0))
        assert extracts(Request(video))
    assert extracts(Request(save(video, bouncing(30)[::-1].copy())))


@pytest.mark.parametrize("jobs", [1, 2])
def test_bad_sources_and_unread_streams_disturb_no_other(long, tmp_path, jobs):
    (tmp_path / "text.mp4").write_text("not a video")
    requests = [
        Request(long),
        Request(tmp_path / "missing.mp4"),
        Request(long, 99.0),
        Request(tmp_path / "text.mp4"),
        Request(tmp_path / "missing.npz"),
        Request(long, region=(500, 500, 600, 600)),
        Request(bouncing(30)),
        Request(long, 0.0, 2.0),
    ]
    outcomes, told = [], []
    extraction = Extraction(PAPER, jobs=jobs)
    for stream in extraction.streams(requests, unchanged, progress=lambda *at: told.append(at)):
        if stream.request is requests[0]:
            continue
        try:
            outcomes.append(Snippet.join(list(stream.snippets)).features.stop)
        except InputError as error:
            outcomes.append(error.source)
    assert outcomes == [*(request.name for request in requests[1:6]), 30, 50]
    assert told == sorted(told)
    assert (told[0], told[-1]) == ((0, 8), (8, 8))


def test_the_step_after_extraction_runs_in_the_workers(long):
    threads = set()

    def then(snippet):
        threads.add(threading.current_thread())
        return snippet

    for stream in Extraction(PAPER, jobs=2).streams([Request(long, 0, 8)], then):
        list(stream.snippets)
    assert threads
    assert threading.current_thread() not in threads


@pytest.mark.parametrize(("jobs", "videos", "threads"), [(1, 1, 1), (4, 1, 4), (4, 4, 1)])
def test_spare_cores_decode_big_frames(tmp_path, monkeypatch, jobs, videos, threads):
    video = save(tmp_path / "big.mp4", bouncing(3).repeat(12, axis=1).repeat(12, axis=2))
    asked = set()

    def read_frames(video, **options):
        asked.add(options["threads"])
        return reader.read_frames(video, **options)

    monkeypatch.setattr(pieces, "read_frames", read_frames)
    list(Extraction(PAPER, jobs=jobs, cache=False).streams([Request(video)] * videos, unchanged))
    assert asked == {threads}


def change_while_read(video, change):
    """Extract a video, and change its file once the first piece is done."""
    for stream in Extraction(PAPER, jobs=1).streams([Request(video)], unchanged):
        next(stream.snippets)
        change()
        list(stream.snippets)


def test_a_video_replaced_midway_fails_and_leaves_the_originals_entries_true(long, tmp_path):
    video = shutil.copy(long, tmp_path / "current.mp4")
    other = save(tmp_path / "other.mp4", bouncing(480)[:, ::-1].copy(), fps=30)
    with pytest.raises(InputError, match="was replaced while it was being read"):
        change_while_read(video, lambda: other.replace(video))
    assert_same_snippet(Snippet.join(extract(Request(long))), in_one_pass(long, PAPER))


def test_a_video_that_grows_is_read_but_no_longer_cached(tmp_path):
    video = save(tmp_path / "recording.mp4", bouncing(480), fps=30)
    video.write_bytes(video.read_bytes() + bytes(1 << 16))
    change_while_read(video, lambda: video.write_bytes(video.read_bytes() + bytes(8)))
    assert len(list((tmp_path / "cache").rglob("*.npz"))) == 1


def test_an_output_among_a_folders_frames_is_no_change_of_the_video(tmp_path):
    (folder := tmp_path / "frames").mkdir()
    for number, frame in enumerate(bouncing(200)):
        cv2.imwrite(str(folder / f"{number}.png"), frame)
    change_while_read(folder, lambda: (folder / ".events.csv").write_text("video,label"))
    assert len(list((tmp_path / "cache").rglob("*.npz"))) == 2
