"""Our files in the hands of the programs that they are written for."""

import base64
import importlib
import json
import sys
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from unittest.mock import Mock

import numpy as np
import pytest

from actionvote.export.events import write_events
from actionvote.results.types import Event, FrameBox
from tests.export.sound import save_with_sound
from tests.studio.browsing import chromium, page_in

PLAY = """async ([film, subtitles]) => {
    const video = document.createElement("video"), track = document.createElement("track");
    const loaded = (element, name) => new Promise((resolve, reject) => {
        element.addEventListener(name, resolve, {once: true});
        element.addEventListener("error", reject);
    });
    document.body.append(video);
    video.append(track);
    video.src = `data:video/mp4;base64,${film}`;
    track.src = URL.createObjectURL(new Blob([subtitles], {type: "text/vtt"}));
    track.track.mode = "hidden";
    await Promise.all([loaded(video, "loadeddata"), loaded(track, "load")]);
    const canvas = document.createElement("canvas").getContext("2d"), cues = [];
    // A busy browser shows the new frame some time after it says that it has sought.
    const greyAt = async (time, bright) => {
        video.currentTime = time;
        await loaded(video, "seeked");
        for (let tries = 0; ; tries++) {
            canvas.drawImage(video, 0, 0);
            const grey = canvas.getImageData(9, 9, 1, 1).data[0];
            if (grey > 128 === bright || tries === 100) return grey;
            await new Promise((resolve) => setTimeout(resolve, 50));
        }
    };
    for (const cue of track.track.cues) {
        await greyAt(cue.startTime + 0.3, false);
        const grey = await greyAt(cue.startTime + 0.02, true);
        cues.push([cue.getCueAsHTML().textContent, cue.endTime - cue.startTime, grey]);
    }
    return cues;
}"""


def event(label, start, end, video="a.mp4", *, track=0, confidence=0.9):
    left, frames = 20 * track, range(round(start * 25), round(end * 25))
    box = (left + 2, 4, left + 12, 24)
    boxes = tuple(FrameBox(n, n / 25, box, (left + 7, 14)) for n in frames)
    return Event(str(video), label, start, end, confidence, track, box, boxes=boxes)


@pytest.mark.parametrize("late", [0, 40])
def test_chromium_shows_each_cue_as_text_from_the_first_frame_of_its_event(tmp_path, late):
    pictures = np.zeros((50, 48, 64), np.uint8)
    pictures[[10, 30]] = 255
    video = save_with_sound(tmp_path / "a.mp4", pictures, late=late)
    markup = "<b>走る</b> &amp; --> <v x>"
    events = [event("wave", 1.2, 2, video), event(markup, 0.4, 1.4, video)]
    (path,) = write_events(tmp_path / "a.vtt", events)
    with chromium() as browser, page_in(browser) as page:
        film = base64.b64encode(video.read_bytes()).decode()
        texts, lengths, greys = zip(
            *page.evaluate(PLAY, [film, path.read_text(encoding="utf-8")]), strict=True
        )
    assert (texts, lengths) == ((markup, "wave"), pytest.approx((1, 0.8)))
    assert min(greys) > 200


def test_trackeval_matches_every_box_also_where_actions_overlap(tmp_path):
    trackeval = pytest.importorskip("trackeval")
    events = [event("wave", 0.2, 0.6), event("walk", 0, 1), event("jump", 0.4, 1, track=1)]
    write_events(tmp_path / "actionvote/data/a.txt", events)
    truth = [f"{frame},7,3,5,10,20,1,1,1" for frame in range(1, 26)]
    truth += [f"{frame},8,23,5,10,20,1,1,1" for frame in range(11, 26)]
    (tmp_path / "gt.txt").write_text("\n".join(truth))
    challenge = trackeval.datasets.MotChallenge2DBox(
        {
            "GT_LOC_FORMAT": str(tmp_path / "gt.txt"),
            "TRACKERS_FOLDER": str(tmp_path),
            "TRACKERS_TO_EVAL": ["actionvote"],
            "SEQ_INFO": {"a": 25},
            "SKIP_SPLIT_FOL": True,
        }
    )
    read = challenge.get_raw_seq_data("actionvote", "a")
    sequence = challenge.get_preprocessed_seq_data(read, "pedestrian")
    scores = trackeval.metrics.CLEAR().eval_sequence(sequence)
    assert (scores["CLR_TP"], scores["MOTA"], scores["MOTP"]) == (40, 1, 1)


@pytest.fixture
def activitynet_scorer(monkeypatch):
    """MMAction2's port of the official scorer, without the deep-learning stack round it."""
    if not (installed := find_spec("mmaction")):
        pytest.skip("needs mmaction2, which can be installed with --no-deps")
    package = ModuleType("scorers")
    package.__path__ = [str(Path(installed.origin).parent / "evaluation" / "functional")]
    for name, module in {"scorers": package, "mmengine.logging": Mock()}.items():
        monkeypatch.setitem(sys.modules, name, module)
    return importlib.import_module("scorers.eval_detection").ActivityNetLocalization


def test_the_activitynet_scorer_finds_our_videos_in_its_ground_truth(tmp_path, activitynet_scorer):
    names = ["v_-aB3_x9Yz01", "v_0123456789a"]
    truth = {name: {"annotations": [{"label": "wave", "segment": [1, 5]}]} for name in names}
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    events = [
        event("wave", 1, 5, f"videos/{names[0]}.mp4"),
        event("wave", 1, 4, f"videos/{names[1]}.mkv", confidence=0.6),
    ]
    (path,) = write_events(tmp_path / "found.json", events)
    scorer = activitynet_scorer(tmp_path / "truth.json", path, tiou_thresholds=np.array([0.5, 0.8]))
    assert scorer.evaluate()[0].tolist() == [1, 0.5]
