from dataclasses import replace

import numpy as np
import pytest

from actionvote.features.extractors import new_extractor
from actionvote.features.settings import FeatureSettings
from actionvote.features.stream import Snippet
from actionvote.video.reader import read_frames
from actionvote.video.source import open_video
from tests.footage import assert_same_snippet, bouncing, stream_features

KINDS = [FeatureSettings("hoghof", 144), FeatureSettings("motion", 120)]
every_kind = pytest.mark.parametrize("settings", KINDS, ids=lambda settings: settings.kind)


def extract(video, settings, **options):
    chunks = read_frames(video, **settings.reading, **options)
    return list(stream_features(chunks, settings))


@every_kind
@pytest.mark.parametrize("fps", [12, 60])
def test_snippets_tile_the_video_and_its_source_frames(settings, fps):
    video = open_video(bouncing(4 * fps), fps=fps)
    snippets = extract(video, settings, chunk=7)
    starts, stops = zip(*((s.features.start, s.features.stop) for s in snippets), strict=True)
    assert (*starts, 100) == (0, *stops)
    for snippet in snippets:
        times = snippet.shown["time"]
        assert ((snippet.features.start / 25 <= times) & (times < snippet.features.stop / 25)).all()
    whole = Snippet.join(snippets)
    np.testing.assert_array_equal(whole.shown["frame"], np.arange(4 * fps))
    assert_same_snippet(whole, Snippet.join(extract(video, settings, chunk=100)))


@every_kind
def test_a_gap_restarts_the_extractor_and_its_loss_is_passed_on(settings):
    video = open_video(bouncing(140))
    (before,) = read_frames(video, size=settings.size, stop=50, chunk=50)
    (after,) = read_frames(video, size=settings.size, start=90, chunk=50)
    whole = Snippet.join(list(stream_features([before, replace(after, losses=("gap",))], settings)))
    apart = [*stream_features([before], settings), *stream_features([after], settings)]
    assert_same_snippet(whole, Snippet.join(apart))
    assert whole.losses == ("gap",)


@every_kind
def test_features_come_within_the_stated_delay(settings):
    read = []
    chunks = read_frames(open_video(bouncing(120)), size=settings.size, chunk=4)
    delay = new_extractor(settings).delay
    for snippet in stream_features((read.append(c.stop) or c for c in chunks), settings):
        assert snippet.features.stop >= read[-1] - delay
    assert read[-1] == 120
