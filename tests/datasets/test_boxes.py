import pytest

from actionvote.datasets.boxes import read_actor_boxes
from actionvote.errors import ActionVoteError
from tests.datasets.files import put

HEADER = "video,frame,x1,y1,x2,y2\n"


def test_boxes_are_gathered_by_video_in_order_of_frame(tmp_path):
    video = put(tmp_path / "a.avi", "")
    text = (
        "Frame;Video;xmin;ymin;xmax;ymax\n7;a.avi;1,5;2;3;4\n0;../x/a.avi;5;6;7;8\n0;b.avi;1;1;2;2"
    )
    text = text.replace("/x/", f"/{tmp_path.name}/")
    boxes = read_actor_boxes(put(tmp_path / "boxes.csv", text))
    assert list(boxes) == [video.resolve()]
    assert boxes[video.resolve()]["frame"].tolist() == [0, 7]
    assert boxes[video.resolve()]["box"].tolist() == [[5, 6, 7, 8], [1.5, 2, 3, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADER}a.avi,0.5,1,2,3,4", "row 2: frame '0.5' is not a whole number"),
        (f"{HEADER}a.avi,0,9,2,3,4", "row 2: the box 9,2,3,4 is empty"),
        (f"{HEADER}a.avi,0,1,2,3,1e99", "row 2: the box is larger than any picture"),
        (f"{HEADER}a.avi,0", "row 2: has no box"),
        (f"{HEADER}b.avi,0,1,2,3,4", "names no video that exists"),
        ("video,label\na.avi,walk", "has no header row with the columns video, frame, x1"),
    ],
)
def test_refusals(tmp_path, text, message):
    put(tmp_path / "a.avi", "")
    with pytest.raises(ActionVoteError, match=message):
        read_actor_boxes(put(tmp_path / "boxes.csv", text))


def test_real_boxes(data):
    boxes = read_actor_boxes(data / "weizmann-boxes.csv")
    assert len(boxes) == 90
    first = boxes[(data / "weizmann" / "bend" / "daria_bend.avi").resolve()][0]
    assert (first["frame"], first["box"].tolist()) == (0, [52, 52, 67, 114])
