import numpy as np
import pandas as pd
import pytest

from actionvote import FrameTable, open_video
from actionvote.errors import UsageError
from actionvote.export.events import write_events
from actionvote.results.types import Event
from tests.video.clips import encode

PICTURES = np.zeros((6, 48, 64), np.uint8)


def event(label, start, end, video="a.mp4"):
    return Event(str(video), label, start, end, 0.9, 0, (0, 0, 9, 9))


def test_the_rows_are_the_frames_of_a_video_with_a_variable_rate(tmp_path):
    video = encode(tmp_path / "a.mp4", PICTURES, ticks=[0, 1, 2, 10, 25, 26])
    events = [event("wave", 0.04, 1, video), event("=run", 0.1 + 0.2 + 0.1, 1.04, video)]
    (path,) = write_events(tmp_path / "e.csv", events, format="frames", actions=["sit"])
    assert path.read_text().splitlines() == [
        "frame,background,'=run,sit,wave",
        "0,1,0,0,0",
        "1,0,0,0,1",
        "2,0,0,0,1",
        "3,0,1,0,1",
        "4,0,1,0,0",
        "5,1,0,0,0",
    ]


def test_a_folder_gets_the_names_and_columns_that_deepethogram_and_simba_read(tmp_path):
    videos = [str(encode(tmp_path / name, PICTURES)) for name in ("rat 1.mp4", "rat 2.mp4")]
    events = [event("frame", 0, 0.08, videos[0])]
    files = write_events(tmp_path / "out", events, format="frames", videos=videos)
    assert [file.name for file in files] == ["rat 1_labels.csv", "rat 2_labels.csv"]
    assert [pd.read_csv(file, index_col=0).sum().to_dict() for file in files] == [
        {"background": 4, "frame": 2},
        {"background": 6, "frame": 0},
    ]


def test_frames_that_were_not_reached_do_not_pass_for_background(tmp_path):
    video = open_video(PICTURES, fps=2)
    options = {"format": "frames", "videos": [video], "unread": [video.name]}
    (path,) = write_events(tmp_path / "e.csv", [event("wave", 0.5, 1.5, video.name)], **options)
    assert path.read_text().split()[1:] == ["0,1,0", "1,0,1", "2,0,1"]


def test_a_table_needs_one_known_video():
    with pytest.raises(UsageError, match="describes one video"):
        FrameTable(PICTURES, [event("wave", 0, 1), event("wave", 0, 1, "b.mp4")])
    with pytest.raises(UsageError, match="needs to know the video"):
        write_events(None, [], format="frames")
