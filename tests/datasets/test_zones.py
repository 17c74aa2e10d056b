from dataclasses import replace
from pathlib import Path

import pytest

from actionvote import read_examples
from actionvote.datasets.check import check_examples
from actionvote.datasets.zones import plan_zones
from actionvote.errors import DataError, InputError, UsageError
from tests.footage import bouncing, save

LEFT, RIGHT = (0, 0, 64, 96), (64, 0, 128.5, 96)


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Write a table in ``study``, beside ``a.mp4`` and ``b.mp4``."""
    monkeypatch.chdir(tmp_path)
    Path("study").mkdir()
    for name in "ab":
        Path(f"study/{name}.mp4").touch()

    def write(text, encoding="utf-8"):
        Path("study/zones.csv").write_text(text, encoding=encoding)
        return plan_zones("study/zones.csv")

    return write


def test_a_table_gives_each_video_its_zones_however_it_is_named(table):
    text = "Video;Arena;X1;Y1;X2;Y2\r\nA.MP4;left;0;0;64;96\r\na.mp4;7;64;0;128,5;96\r\n"
    plan = table(text, "utf-8-sig")
    for name in ("study/a.mp4", "study/../study/a.mp4", str(Path("study/a.mp4").absolute())):
        assert plan(name) == {"left": LEFT, "7": RIGHT}
    with pytest.raises(InputError, match=r"b\.mp4: has no zones in study.zones\.csv"):
        plan("study/b.mp4")


def test_a_table_without_videos_serves_all(table):
    assert table("zone,x1,y1,x2,y2\nleft,0,0,64,96\n")("any.mp4") == {"left": LEFT}


def test_a_stream_goes_by_its_address_and_its_password_is_not_kept(table):
    plan = table("video,zone,x1,y1,x2,y2\nrtsp://me:secret@camera.example/live,left,0,0,64,96\n")
    assert plan("rtsp://***@camera.example/live") == {"left": LEFT}
    assert "secret" not in repr(plan)


def test_every_bad_row_is_named(table):
    rows = ["a.mp4,left,0,0,64,96", "a.mp4,left,1,1,9,9", "b.mp4,,0,0,9,9", "b.mp4,c,9,0,1,9"]
    with pytest.raises(DataError) as caught:
        table("\n".join(["video,zone,x1,y1,x2,y2", *rows, "b.mp4,d,,,,"]))
    causes = ["row 3: the zone 'left' is given twice", "row 4: zone is empty", "X1 < X2", "no box"]
    for cause, problem in zip(causes, caught.value.problems, strict=True):
        assert cause in problem


@pytest.mark.parametrize(
    ("text", "cause"), [("zone,x1,y1,x2,y2\n", "holds no zones"), ("a,b\n1,2\n", "no header row")]
)
def test_a_table_of_no_zones_is_refused(table, text, cause):
    with pytest.raises(InputError, match=cause):
        table(text)


def test_dicts_serve_all_videos_or_each(table):
    assert plan_zones({1: LEFT})("study/a.mp4") == {"1": LEFT}
    plan = plan_zones({Path("study/a.mp4"): {"left": LEFT}, "door": {"right": RIGHT}})
    assert (plan("./study/a.mp4"), plan("door")) == ({"left": LEFT}, {"right": RIGHT})


@pytest.mark.parametrize(
    "zones", [{}, [LEFT], {"a": (0, 0, 9)}, {"a": (0, 0, 0.5, 1)}, {" ": LEFT}, {"a": None}]
)
def test_what_is_no_zone_is_refused(zones):
    with pytest.raises(UsageError, match="zone"):
        plan_zones(zones)


@pytest.mark.parametrize(
    "table",
    [
        "video,label,start,end,zone\na.mp4,wave,0,1,left\na.mp4,jump,0.5,1.5,right\n",
        "video,zone,frame,background,wave,jump\n"
        + "".join(f"a.mp4,left,{n},0,1,0\n" for n in range(20))
        + "".join(f"a.mp4,right,{n},0,0,1\n" for n in range(20)),
    ],
)
def test_zones_that_act_at_once_teach_only_with_boxes(tmp_path, table):
    save(tmp_path / "a.mp4", bouncing(40))
    (tmp_path / "labels.csv").write_text(table)
    examples = read_examples(tmp_path / "labels.csv")
    assert [(e.label, e.zone) for e in examples] in (
        [("wave", "left"), ("jump", "right")],
        [("jump", "right"), ("wave", "left")],
    )
    with pytest.raises(DataError, match="several zones act at once"):
        check_examples(examples)
    check_examples([replace(example, box=(0, 0, 30, 40)) for example in examples])
    check_examples([examples[0], replace(examples[1], start=1.1, end=1.5)])
