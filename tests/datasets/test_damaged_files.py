"""Whatever a file holds, its reader gives a result or one of our own errors."""

import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actionvote.datasets.boxes import read_actor_boxes
from actionvote.datasets.check import check_examples
from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteError
from tests.datasets import test_boris, test_elan, test_label_studio, test_public, test_times
from tests.datasets.files import put, put_videos, put_workbook

pytestmark = pytest.mark.filterwarnings("ignore::actionvote.errors.ActionVoteWarning")

TABLE = "video,label,start,end,x1,y1,x2,y2,group\na.avi,walk,0.5,0:01.5,1,2,30,40,s1\nb.avi,run\n"
SAMPLES = {
    "table.csv": TABLE,
    "aggregated.csv": test_boris.NEW,
    "tabular.csv": test_boris.OLD_TABULAR,
    "playlist.csv": test_boris.export("a.avi;b.avi", "2;2", "x,STATE,1,3", "y,POINT,1,1"),
    "project.boris": json.dumps(test_boris.project()),
    "a.eaf": test_elan.EAF,
    "studio.json": json.dumps(
        [test_label_studio.task(test_label_studio.TIMELINE, test_label_studio.BOX)]
    ),
    "studio.csv": test_label_studio.as_csv([test_label_studio.FLAT]),
    **{f"{name}.csv": test_times.READ[name] for name in ("frames", "edges", "samples")},
    "a_labels.csv": test_times.DEEPETHOGRAM,
    "list.txt": "a.avi 0\nb.avi 1 2\n",
    "00sequences.txt": test_public.LISTING,
    "features.txt": "# point-type y x t\n# ido_run\n5 1 2\n# eli_run\n",
    "gt.json": json.dumps(
        {"database": {"a": {"annotations": [{"segment": [0, 1], "label": "x"}]}}}
    ),
    "boxes.csv": "video,frame,x1,y1,x2,y2\na.avi,0,1,2,30,40\n",
}
PIECES = [
    *(bytes([code]) for code in b"\0\xff\n\r\",;:\\/ -'<>[]{}"),
    *(b"1,234", b"1e999", b"nan", b"null", b"9" * 5000, b"C:", b"..", b"\\ud800", b"a" * 300),
]
edits = st.lists(
    st.tuples(
        st.integers(0, 9999), st.integers(0, 6), st.sampled_from(PIECES) | st.binary(max_size=3)
    ),
    min_size=1,
    max_size=4,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damaged")
    put_videos(folder, "a.avi", "b.avi", "person01_boxing_d1.avi")
    put_workbook(folder / "sound.xlsx", [line.split(",") for line in TABLE.splitlines()])
    return folder


def damage(content, edits):
    for place, length, piece in edits:
        place %= len(content) + 1
        content = content[:place] + piece + content[place + length :]
    return content


def assert_result_or_our_error(path):
    try:
        if path.name == "boxes.csv":
            outcome = read_actor_boxes(path)
        else:
            check_examples(outcome := read_examples(path))
    except ActionVoteError as error:
        outcome = str(path.parent) in str(error)
    assert outcome


@pytest.mark.parametrize("name", SAMPLES)
@given(edits=edits)
def test_text(folder, name, edits):
    assert_result_or_our_error(put(folder / name, damage(SAMPLES[name].encode(), edits)))


@given(edits=edits)
def test_a_workbooks_bytes(folder, edits):
    content = damage((folder / "sound.xlsx").read_bytes(), edits)
    assert_result_or_our_error(put(folder / "t.xlsx", content))


@given(part=st.sampled_from(["sheet1.xml", "workbook.xml", "styles.xml", ".rels"]), edits=edits)
def test_a_workbooks_xml(folder, part, edits):
    content = io.BytesIO()
    with zipfile.ZipFile(folder / "sound.xlsx") as sound, zipfile.ZipFile(content, "w") as damaged:
        for name in sound.namelist():
            damaged.writestr(name, damage(sound.read(name), edits if name.endswith(part) else []))
    assert_result_or_our_error(put(folder / "t.xlsx", content.getvalue()))
