"""The label table belongs to the user: the studio changes only what it is asked to."""

import os
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteError, DataError, OutputError
from actionvote.studio.grid import Grid
from actionvote.studio.marks import Mark

THEIRS = (
    "Pilot study;;;;\r\n"
    "Notes;Action;File;Start (s);End (s)\r\n"
    '"slow; limps\r\nbadly";walk;a.mp4;0:01,5;3\r\n'
    "\r\n"
    "# second day\r\n"
    "elsewhere;run;../other.mp4;1;2\r\n"
    "gone;run;missing.mp4;;\r\n"
)


@pytest.fixture
def table(folder):
    return folder / "labels.csv"


@pytest.fixture
def labels(workspace):
    return workspace.labels


def add(labels, mark):
    """Give the mark as it was saved."""
    return labels.edit("Mark", None, mark).own.before


def test_marks_make_a_table_that_the_commands_read(labels, table, key, folder):
    add(labels, Mark(key, "wave", 1, 2.5))
    add(labels, Mark(key, "=jump, high", 3, 4, (1, 2, 30, 40)))
    assert table.read_text().splitlines() == [
        "video,label,start,end,x1,y1,x2,y2",
        "a.mp4,wave,1,2.5,,,,",
        'a.mp4,"\'=jump, high",3,4,1,2,30,40',
    ]
    assert [(e.video, e.label, e.box) for e in read_examples(table)] == [
        (folder / "a.mp4", "wave", None),
        (folder / "a.mp4", "=jump, high", (1, 2, 30, 40)),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_from_a_spreadsheet_keeps_every_byte(labels, table, key, encoding):
    table.write_bytes(THEIRS.encode(encoding))
    add(labels, Mark(key, "wave", 4.125, 5))
    assert table.read_bytes() == f"{THEIRS};wave;a.mp4;4,125;5\r\n".encode(encoding)
    labels.undo()
    assert table.read_bytes() == THEIRS.encode(encoding)


def test_an_edit_touches_only_its_own_cell(labels, table, key):
    table.write_bytes(THEIRS.encode())
    walk = Mark(key, "walk", 1.5, 3)
    labels.edit("Trim", walk, replace(walk, end=2.5))
    assert table.read_bytes() == THEIRS.replace("0:01,5;3", "0:01,5;2,5").encode()


def test_undoing_a_deletion_brings_back_the_users_cells_in_their_place(labels, table, key):
    table.write_bytes(THEIRS.encode())
    labels.edit("Delete", Mark(key, "walk", 1.5, 3), None)
    assert "limps" not in table.read_text()
    labels.undo()
    assert table.read_bytes() == THEIRS.encode()
    labels.redo()
    assert "limps" not in table.read_text()


def test_a_new_column_leaves_the_other_rows_readable(labels, table, key):
    table.write_text("video,label,notes\na.mp4,walk,fine\nb.mp4,run")
    add(labels, Mark(key, "wave", 1, 2))
    assert table.read_text().splitlines() == [
        "video,label,notes,start,end",
        "a.mp4,walk,fine,,",
        "b.mp4,run,,,",
        "a.mp4,wave,,1,2",
    ]


def test_rows_added_outside_survive_marking_and_undoing(labels, table, key):
    add(labels, Mark(key, "wave", 1, 2))
    table.write_text("video,label,start,end,who\nb.mp4,run,0,1,me\na.mp4,wave,1,2,you\n")
    add(labels, Mark(key, "jump", 3, 4))
    labels.undo()
    labels.undo()
    assert table.read_text() == "video,label,start,end,who\nb.mp4,run,0,1,me\n"


def test_an_outside_edit_that_keeps_size_and_time_is_not_lost(labels, table, key):
    add(labels, Mark(key, "wave", 1, 2))
    labels.now()
    before = table.stat()
    table.write_text(table.read_text().replace("wave", "walk"))
    os.utime(table, ns=(before.st_atime_ns, before.st_mtime_ns))
    add(labels, Mark(key, "jump", 3, 4))
    assert [example.label for example in read_examples(table)] == ["walk", "jump"]


def test_an_outside_edit_during_a_save_wins(labels, table, key, monkeypatch):
    encode, theirs = Grid.encode, "video,label\nb.mp4,run\n"
    monkeypatch.setattr(Grid, "encode", lambda grid: table.write_text(theirs) and encode(grid))
    with pytest.raises(OutputError, match="just changed by another program"):
        add(labels, Mark(key, "wave", 1, 2))
    assert table.read_text() == theirs


def test_a_step_whose_row_was_changed_outside_does_not_block_earlier_ones(labels, table, key):
    add(labels, Mark(key, "wave", 1, 2))
    add(labels, Mark(key, "jump", 3, 4))
    table.write_text(table.read_text().replace("jump", "leaping"))
    with pytest.raises(DataError, match="no longer in the table"):
        labels.undo()
    labels.undo()
    assert [example.label for example in read_examples(table)] == ["leaping"]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"name,size\nx,1\n", "no header row"),
        (b"video,label,start\na.mp4,wave,soon\n", "row 2: start 'soon'"),
        (b"video,label\na.mp4,caf\xe9\n", 'save the table as "CSV UTF-8"$'),
    ],
)
def test_an_unreadable_table_is_never_overwritten(labels, table, key, content, problem):
    table.write_bytes(content)
    with pytest.raises(DataError, match=problem):
        add(labels, Mark(key, "wave", 1, 2))
    assert table.read_bytes() == content
    table.write_text("video,label\n")
    add(labels, Mark(key, "wave", 1, 2))
    assert len(read_examples(table)) == 1


def test_rows_without_a_video_in_the_folder_are_not_taught(labels, table, key):
    table.write_bytes(THEIRS.encode())
    assert [entry.mark for entry in labels.teachable()] == [Mark(key, "walk", 1.5, 3)]


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"label": "  "}, "needs a name"),
        ({"end": 0.5}, "before start"),
        ({"end": 11}, "outside"),
        ({"start": float("nan")}, "not a time"),
        ({"box": (5, 5, 5, 9)}, "is empty"),
        ({"video": "unknown"}, "no longer in the folder"),
    ],
)
def test_a_mark_that_teaching_would_refuse_is_refused_at_once(labels, table, key, changes, problem):
    with pytest.raises(ActionVoteError, match=problem):
        add(labels, replace(Mark(key, "wave", 1, 2), **changes))
    assert not table.exists()


def test_another_spelling_means_the_same_action(labels, key):
    add(labels, Mark(key, "Sit down", 1, 2))
    assert add(labels, Mark(key, " sit  DOWN", 3, 4)).label == "Sit down"


def test_the_same_mark_is_not_added_twice(labels, key):
    add(labels, Mark(key, "wave", 1, 2))
    with pytest.raises(ActionVoteError, match="there already"):
        add(labels, Mark(key, "Wave", 1, 2))


def test_renaming_reaches_every_row_and_keeps_the_actions_key(labels, table, key):
    table.write_bytes(THEIRS.encode())
    labels.now()
    labels.rename("walk", "Walk")
    labels.rename("run", "jog")
    expected = THEIRS.replace("walk", "Walk").replace("gone;run", "gone;jog")
    assert table.read_bytes() == expected.encode()
    assert labels.roster.listed == {"Walk": 0, "jog": 1}


def test_an_actions_key_outlasts_its_marks_a_join_and_a_restart(labels, open_workspace, key):
    marks = [add(labels, Mark(key, name, n, n + 1)) for n, name in enumerate("abc")]
    labels.edit("Delete", marks[0], None)
    labels.rename("b", "c")
    assert labels.roster.listed == {"a": 0, "c": 2}
    labels.undo()
    assert open_workspace().labels.roster.listed == {"a": 0, "b": 1, "c": 2}
    labels.drop("a")
    add(labels, Mark(key, "d", 5, 6))
    assert labels.roster.listed == {"d": 0, "b": 1, "c": 2}


def test_a_name_that_is_replaced_in_a_spreadsheet_keeps_its_key(labels, table, key):
    table.write_text("video,label,start,end\na.mp4,walk,0,1\na.mp4,run,1,2\na.mp4,walk,2,3\n")
    labels.now()
    table.write_text(table.read_text().replace("walk", "stroll"))
    labels.now()
    assert labels.roster.listed == {"stroll": 0, "run": 1}


def test_undo_finds_a_notes_column_under_its_new_name(labels, table, key):
    table.write_text("video,label,notes\na.mp4,walk,limps\nb.mp4,run,fast\n")
    labels.edit("Delete", Mark(key, "walk"), None)
    table.write_text(table.read_text().replace("notes", "remarks"))
    labels.undo()
    assert table.read_text() == "video,label,remarks\na.mp4,walk,limps\nb.mp4,run,fast\n"


def test_the_row_that_proves_a_decimal_point_can_be_deleted(labels, table, key):
    table.write_text("video;label;start;end\na.mp4;bend;1.001;2.002\na.mp4;walk;3.5;4\n")
    labels.edit("Delete", Mark(key, "walk", 3.5, 4), None)
    assert [(e.label, e.start, e.end) for e in read_examples(table)] == [("bend", 1.001, 2.002)]


def test_what_a_stale_copy_saves_over_can_be_brought_back(labels, open_workspace, table, key):
    stale = "video,label,start,end,notes\na.mp4,walk,0,2,limps\na.mp4,run,3,4,\nb.mp4,run,0,1,\n"
    table.write_text(stale)
    labels.edit("Trim", Mark(key, "walk", 0, 2), Mark(key, "walk", 0, 1))
    labels.edit("Delete", Mark(key, "run", 3, 4), None)
    add(labels, Mark(key, "wave", 5, 6))
    table.write_text(stale.replace("0,1,", "0,1,theirs"))
    open_workspace().labels.bring_back()
    rows = ["a.mp4,walk,0,1,limps", "b.mp4,run,0,1,theirs", "a.mp4,wave,5,6,"]
    assert table.read_text().splitlines()[1:] == rows


def test_a_new_name_that_is_saved_over_and_brought_back_keeps_its_key(labels, table, key):
    add(labels, Mark(key, "wave", 1, 2))
    stale = table.read_text()
    labels.rename("wave", "greet")
    table.write_text(stale)
    labels.bring_back()
    assert (labels.roster.listed, table.read_text()) == (
        {"greet": 0},
        stale.replace("wave", "greet"),
    )


def test_an_edit_or_deletion_that_was_meant_is_not_offered_back(labels, table, key):
    for mark in (Mark(key, "wave", 1, 2), Mark(key, "wave", 3, 4), Mark(key, "jump", 5, 6)):
        add(labels, mark)
    table.write_text("video,label,start,end\na.mp4,wave,1,2.5\na.mp4,clap,3,4\n")
    assert [change.after.label for change in labels.now().overwritten] == ["jump"]
    labels.let_go()
    assert not labels.now().overwritten


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (("wave", 3, 5), [("wave", 2, 5), ("background", 6, 9)]),
        (("jump", 3, 5), [("wave", 2, 4), ("background", 6, 9), ("jump", 3, 5)]),
        (
            ("wave", 7, 8),
            [("wave", 2, 4), ("background", 6, 7), ("wave", 7, 8), ("background", 8, 9)],
        ),
        (
            ("background", 1, 5),
            [("wave", 2, 4), ("background", 6, 9), ("background", 1, 2), ("background", 4, 5)],
        ),
    ],
)
def test_no_time_counts_twice_or_as_action_and_background(labels, table, key, new, expected):
    before = "video,label,start,end\na.mp4,wave,2,4\na.mp4,background,6,9\n"
    table.write_text(before)
    add(labels, Mark(key, *new))
    assert [(e.label, e.start, e.end) for e in read_examples(table)] == expected
    labels.undo()
    assert table.read_text() == before


def test_a_fully_scored_video_teaches_what_the_background_option_does(labels, table, key, folder):
    add(labels, Mark(key, "wave", 2, 4))
    labels.set_scored(key, True)
    rest = [(e.start, e.end) for e in read_examples(table) if e.label == "background"]
    assert rest == [(0, 1.5), (4.5, 10)]
    labels.set_scored(key, False)
    assert len(read_examples(table)) == 1


def test_subfolders_become_labels_once(folder, open_workspace, table):
    for name, action in (("a.mp4", "walk"), ("b.mp4", "run")):
        (folder / action).mkdir()
        (folder / name).rename(folder / action / name)
    labels = open_workspace().labels
    assert len(labels.adopt_subfolders().changes) == 2
    assert labels.adopt_subfolders() is None
    assert table.read_text() == "video,label,start,end\nrun/b.mp4,run,,\nwalk/a.mp4,walk,,\n"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(label=st.text(min_size=1), frame=st.integers(0, 290), delimiter=st.sampled_from(",;\t"))
def test_any_name_and_frame_read_back(labels, table, key, label, frame, delimiter):
    table.write_text(f"video{delimiter}label\n")
    start = frame * 1001 / 30000
    try:
        saved = add(labels, Mark(key, label, start, 10))
    except ActionVoteError:
        assert not (label.strip() and label.isprintable())
        return
    (example,) = read_examples(table)
    assert example.label == saved.label
    assert start - 1e-6 < example.start <= start + 1e-9
