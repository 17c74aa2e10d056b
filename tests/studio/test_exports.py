import csv
import zipfile

import pytest

from actionvote.errors import UsageError
from actionvote.export.events import FORMATS
from actionvote.studio.exports import Export
from actionvote.studio.marks import Mark
from actionvote.studio.options import Options, Zone
from tests.studio.scripted import LEFT, RIGHT, event, exported
from tests.tables import read_table

pytestmark = pytest.mark.usefixtures("examples")


def records(file):
    with file.open() as text:
        return list(csv.DictReader(text))


def test_the_csv_is_a_label_table_for_the_folder(workspace, script, folder, key):
    workspace.labels.edit("Mark", None, Mark(key, "still", 4, 5))
    script.search(workspace, event("wave", 1, 3), event("still", 6, 7, 1.0))
    file = Export(workspace, [key]).write("csv", folder)
    assert file.read_bytes().splitlines()[1].startswith(b"a.mp4,wave,1,3,")
    # An action that is called so must not pass for a rest, which is not taught.
    assert [e.label for e in read_table(file)] == ["wave", "still", "still"]


def test_mot_has_a_box_in_each_frame_of_a_trimmed_event(workspace, script, key, tmp_path):
    script.search(workspace, event("wave", 1, 2))
    workspace.judge(0, Mark(key, "wave", 1.96, 2.04, LEFT, (1, 2)))
    assert Export(workspace, [key]).write("mot", tmp_path).read_text().splitlines() == [
        "50,1,2.00,3.00,10.00,20.00,1.0000,-1,-1,-1",
        "51,1,1.00,1.00,30.00,48.00,1.0000,-1,-1,-1",
    ]


@pytest.mark.parametrize("format", [*FORMATS, "frames", "summary"])
def test_every_format_holds_marks_and_events(workspace, script, format, tmp_path):
    script.search(workspace, event("wave", 1, 3))
    file = Export(workspace).write(format, tmp_path)
    if format in ("vtt", "mot", "boris", "frames"):
        with zipfile.ZipFile(file) as archive:
            assert [one.filename[0] for one in archive.infolist() if one.file_size > 20] == [
                "a",
                "b",
            ]
    else:
        assert (file.read_text().count("wave"), "jump" in file.read_text()) == (2, True)


def test_the_summary_counts_a_mark_in_the_zone_of_its_box(workspace, key, tmp_path):
    workspace.choose(Options(zones=(Zone("left", LEFT, key), Zone("right", RIGHT, key))))
    workspace.labels.edit("Mark", None, Mark(key, "wave", 1, 3, (40, 5, 60, 40)))
    rows = records(Export(workspace, [key]).write("summary", tmp_path))
    assert [(r["zone"], r["action"], r["count"], r["share"]) for r in rows] == [
        ("left", "jump", "0", "0.000000"),
        ("left", "wave", "0", "0.000000"),
        ("right", "jump", "0", "0.000000"),
        ("right", "wave", "1", "0.200000"),
    ]


def test_what_is_left_out_is_named(workspace, folder, tmp_path):
    with (folder / "labels.csv").open("a") as table:
        table.write("a.mp4,wave,1,2,,,,,\nb.mp4,wave,5,4,,,,,\n")
    (folder / "a.mp4").write_text("not a video")
    export = Export(workspace)
    export.write("csv", tmp_path)
    assert ["a.mp4: not a video" in export.notes[0], *export.notes[1:]] == [
        True,
        "b.mp4: a mark of wave holds none of its time",
    ]
    assert exported(workspace, tmp_path) == [("b.mp4", "wave", 8, 9), ("b.mp4", "jump", 9, 10)]


def test_an_unreadable_table_does_not_pass_for_no_marks(workspace, script, folder):
    script.search(workspace, event("wave", 1, 3))
    (folder / "labels.csv").write_text("video,label,start\na.mp4,wave,soon\n")
    with pytest.raises(UsageError, match="row 2"):
        Export(workspace)
