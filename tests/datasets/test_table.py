import datetime
import re
import unicodedata
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actionvote.datasets.example import Example, composed
from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteError, DataError, UsageError
from benchmarks.tables import write_table
from tests.datasets.files import brief, put, put_videos, put_workbook
from tests.tables import read_table

CLEAN = "video,label,start,end\nclips/a.avi,café,0.5,1.25\nclips/b.avi,run,0,2\n"
EXPECTED = [("a.avi", "café", 0.5, 1.25), ("b.avi", "run", 0, 2)]
SAVED_AS = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\n"
    + CLEAN.replace(",", ";").replace("5;1.25", "5;1,25").replace(".5", ",5"),
    "quoted decimal comma": CLEAN.replace("0.5,1.25", '"0,5","1,25"'),
    "title rows": "Trial 3; video, notes\n,,,\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "spaces": CLEAN.replace(",", " ,\xa0 ").replace("run", '"run"').replace('\xa0 "', ' "'),
    "clock times": CLEAN.replace("0.5,1.25", "0:00:00.500,0:01.25"),
    "backslashes": CLEAN.replace("clips/", ".\\clips\\"),
    "another computer": CLEAN.replace("clips/", "C:\\Users\\Lab\\clips\\"),
    "two tables joined": CLEAN.replace("\nclips/b", "\nVideo,Label,Start,End\n# day 2\nclips/b"),
    "other headings": (
        "End Time (s),notes,ACTION,File_Name,Start\n"
        '1.25,"slow,\nthen fast",café,clips/a.avi,0.5\n2,,run,clips/b.avi,0\n'
    ),
}


@pytest.fixture
def folder(tmp_path):
    put_videos(tmp_path, "clips/a.avi", "clips/b.avi")
    return tmp_path


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(folder, way):
    examples = read_examples(put(folder / "labels.csv", SAVED_AS[way]))
    assert brief(examples) == EXPECTED
    assert examples[0].video == folder / "clips" / "a.avi"


def test_boxes_groups_and_row_numbers(folder):
    table = put(
        folder / "t.csv",
        "Title\nvideo,label,x1,y1,x2,y2,group\n\nclips/a.avi,a,1,2,30.5,40,s1\nclips/b.avi,b\n",
    )
    assert read_examples(table) == [
        Example(
            folder / "clips/a.avi", "a", box=(1, 2, 30.5, 40), group="s1", origin=f"{table}, row 4"
        ),
        Example(folder / "clips/b.avi", "b", origin=f"{table}, row 5"),
    ]


def test_a_workbook_with_typed_and_merged_cells(folder):
    def change(workbook):
        workbook.active.merge_cells("B4:B5")
        workbook.create_sheet("Notes", 0).append(["read me"])
        hidden = workbook.create_sheet("Old")
        hidden.append(["video", "label"])
        hidden.sheet_state = "hidden"

    rows = [
        ["Trial 3"],
        [],
        [None, "Video", "Label", "Start", "End"],
        [None, "clips/a.avi", 3, datetime.time(0, 0, 0, 500_000), datetime.timedelta(seconds=1.25)],
        [None, None, "run", "0", 1.125],
    ]
    examples = read_examples(put_workbook(folder / "labels.XLSX", rows, change))
    assert brief(examples) == [("a.avi", "3", 0.5, 1.25), ("a.avi", "run", 0, 1.125)]
    assert examples[1].origin.endswith("row 5")


def test_two_sheets_of_labels_are_ambiguous(folder):
    def change(workbook):
        workbook.create_sheet("Copy").append(["video", "label"])

    with pytest.raises(ActionVoteError, match="'Sheet', 'Copy' each hold a table"):
        read_examples(put_workbook(folder / "t.xlsx", [["video", "label"]], change))


def test_a_spreadsheet_error_is_not_an_empty_cell(folder):
    rows = [["video", "label", "end"], ["clips/a.avi", "a", "#REF!"]]
    with pytest.raises(DataError, match="row 2: end holds the spreadsheet error #REF!"):
        read_examples(put_workbook(folder / "t.xlsx", rows))


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("video,label,end\na,x,1.234", 1.234),
        ("video;label;end\na;x;1,234", 1.234),
        ("video;label;end\na;x;1.234\na;x;1.5", 1.234),
        ("video\tlabel\tend\na\tx\t1,234\na\tx\t0,040", 1.234),
    ],
)
def test_the_rest_of_the_table_settles_a_doubtful_mark(tmp_path, text, end):
    assert read_table(put(tmp_path / "t.csv", text))[0].end == end


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('video,label,end\na,x,"1,234"', "row 2: end '1,234' could be a decimal or a thousand"),
        ("video;label;end\na;x;1.200\na;x;0,5", "row 2: end '1.200' .* write 1.2 or 1200"),
        ("video,label,start,end\na,x,0,5,1,5", "row 2: has 6 cells but the header has 4"),
        ('video,label,note\na.avi,x,"6 ft\nb.avi,y,\n', "row 2: a quotation mark is left open"),
        ("video,label,end\na,x,soon", "row 2: end 'soon' is not a time"),
        ("video,label\na,", "row 2: label is empty"),
        ("video,label,x1,y1\na,x,1,2", "row 2: the box lacks x2, y2"),
        ("video,label,start,End (min)\na,x,0,5", "row 1: the column 'end min' is not understood"),
        ("video,label,offset\na,x,5", "row 1: the column 'offset' is an end only beside 'onset'"),
        ("video,label,x,y,w,h\na,x,1,2,3,4", "row 1: a box as x,y,width,height"),
        ("video,action,class\na,x,y", "row 1: the columns 'action' and 'class' could each be"),
        ("video,label\nD:\\1\\clips\\a.avi,x\nD:\\2\\clips\\a.avi,x", "row 3: both .* would be"),
        ("video,label\na,café".encode("cp1252"), "line 2 is not UTF-8 text"),
        ("walk,clips/a.avi\n", "has no header row"),
        ("clips/a.avi,walk\n", "has no header row"),
        ("video,label\n", "holds no labelled clips"),
    ],
)
def test_doubt_gets_a_message_with_the_row_and_cause(folder, content, message):
    with pytest.raises(ActionVoteError, match=message):
        read_examples(put(folder / "t.csv", content))


def test_accents_are_found_in_either_encoding(tmp_path):
    put_videos(tmp_path, unicodedata.normalize("NFD", "é.avi"))
    assert read_table(put(tmp_path / "t.csv", "video,label\né.avi,x"))[0].video.is_file()


def test_composed_and_decomposed_accents_are_one_name(folder):
    apart = unicodedata.normalize("NFD", "é")
    text = f"video,label,group\nclips/a.avi,é,{apart}\nclips/b.avi,{apart},é"
    assert {(e.label, e.group) for e in read_examples(put(folder / "t.csv", text))} == {("é", "é")}


@pytest.mark.parametrize("written", ["clips/A.AVI", "CLIPS/a.avi", "clips/a", "D:\\Clips\\A.avi"])
def test_case_and_suffix_do_not_matter_where_one_video_matches(folder, written):
    put(folder / "clips/a/notes.txt", "a folder of results")
    (example,) = read_examples(put(folder / "t.csv", f"video,label\n{written},x"))
    assert example.video == folder / "clips/a.avi"


@pytest.mark.parametrize("written", ["A.AVI", "a"])
def test_two_videos_that_match_are_named(tmp_path, written):
    put_videos(tmp_path, "a.avi", "a.AVI")
    with pytest.raises(DataError, match=r"row 2: .* could be .*a\.AVI or .*a\.avi"):
        read_examples(put(tmp_path / "t.csv", f"video,label\n{written},x"))


@pytest.mark.parametrize("label", ['["wave"]', "['a', 'b']", '{"a": 1}', '[{"a": 1}]', "[3, 7]"])
def test_json_is_no_name(folder, label):
    rows = [["video", "label"], ["clips/a.avi", label], ["clips/b.avi", "[other]"]]
    with pytest.raises(DataError, match=r"row 2: the label is JSON or a list[^\n]*$"):
        read_examples(put_workbook(folder / "t.xlsx", rows))


@pytest.mark.parametrize(
    ("cell", "awaits", "end"),
    [
        (b"><f>C2+1</f><v />", True, "refused"),
        (b"><f>C2+1</f>", False, "refused"),
        (b'><f t="shared" si="0"/><v></v>', False, "refused"),
        (b"><f>C2+1</f><v>0</v>", True, "refused"),
        (b"><f>C2+1</f><v>0</v>", False, 0),
        (b"><f>C2+1</f><v>1.5</v>", True, 1.5),
        (b' t="str"><f>""</f><v></v>', False, None),
    ],
)
def test_a_formula_counts_only_with_its_result(folder, cell, awaits, end):
    rows = [["video", "label", "start", "end", "note"], ["clips/a.avi", "a", 0.5, "=C2+1", "=1"]]
    path = folder / "t.xlsx"
    with (
        zipfile.ZipFile(put_workbook(folder / "made.xlsx", rows)) as made,
        zipfile.ZipFile(path, "w") as changed,
    ):
        for name in made.namelist():
            xml = re.sub(rb"><f>C2\+1</f>.*?(?=</c>)", cell, made.read(name))
            changed.writestr(name, xml if awaits else xml.replace(b'fullCalcOnLoad="1"', b""))
    if end == "refused":
        with pytest.raises(DataError, match="row 2: end is a formula that was never calculated"):
            read_examples(path)
    else:
        assert read_examples(path)[0].end == end


def test_unreadable_rows_are_reported_with_the_faults_of_readable_ones(folder):
    table = put(folder / "t.csv", "video,label,end\nclips/a.avi,x,soon\nclips/c.avi,x,1\n")
    with pytest.raises(DataError) as raised:
        read_examples(table)
    first, second = raised.value.problems
    assert "row 2: end 'soon'" in first
    assert second == f"{table}, row 3: {folder / 'clips/c.avi'}: no such video"


names = st.text(st.characters(codec="utf-8") | st.sampled_from("'=,\" \n1"), min_size=1, max_size=8)
numbers = st.floats(0, 1e6) | st.just(1.234)


@given(
    st.lists(
        st.builds(
            Example,
            video=st.sampled_from(["a.avi", "=b, c.avi", "é/ d.avi", "#1.avi", " e.avi", "007"]),
            label=names.map(composed),
            start=st.none() | numbers,
            end=st.none() | numbers,
            box=st.none() | st.tuples(numbers, numbers, numbers, numbers),
            group=st.none() | names.map(composed),
            entry=st.none() | names,
        ),
        max_size=4,
    )
)
def test_a_written_table_comes_back_exactly(tmp_path_factory, examples):
    folder = tmp_path_factory.getbasetemp()
    examples = [replace(example, video=folder / example.video) for example in examples]
    write_table(folder / "written.csv", examples)
    assert [replace(e, origin="") for e in read_table(folder / "written.csv")] == examples


def test_written_paths_are_relative_also_from_a_linked_folder(folder):
    (folder / "deep" / "tables").mkdir(parents=True)
    (folder / "link").symlink_to(folder / "deep" / "tables")
    table = folder / "link" / "t.csv"
    write_table(table, [Example(folder / "clips" / "a.avi", "walk", end=2.0)])
    assert table.read_text() == "video,label,start,end\n../../clips/a.avi,walk,,2\n"
    assert read_table(table)[0].video.samefile(folder / "clips" / "a.avi")


def test_a_refused_table_leaves_the_earlier_one(tmp_path):
    table = put(tmp_path / "t.csv", CLEAN)
    with pytest.raises(UsageError, match="arrays"):
        write_table(table, [Example(tmp_path / "a.avi", "a"), Example(np.zeros((2, 9, 9)), "b")])
    assert table.read_text(encoding="utf-8") == CLEAN
