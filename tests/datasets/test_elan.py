import pytest
from pympi import Eaf

from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteError, ActionVoteWarning
from tests.datasets.files import brief, late_video_bytes, put, put_videos

EAF = """\
<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT><HEADER TIME_UNITS="milliseconds">
<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/lab/a.wav"/>
<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/lab/a.avi" TIME_ORIGIN="0"/></HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="s" TIME_VALUE="200"/>
<TIME_SLOT TIME_SLOT_ID="e" TIME_VALUE="1500"/></TIME_ORDER>
<TIER TIER_ID="hands"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="s" TIME_SLOT_REF2="e">
<ANNOTATION_VALUE>écart</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
</ANNOTATION_DOCUMENT>
"""


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (EAF.replace("\n", "\r\n").encode("utf-8-sig"), ("a.avi", "écart", 0.2, 1.5)),
        (EAF.replace("UTF-8", "UTF-16").encode("utf-16"), ("a.avi", "écart", 0.2, 1.5)),
        (EAF.replace('ORIGIN="0"', 'ORIGIN="300"'), ("a.avi", "écart", 0.5, 1.8)),
        (EAF.replace("a.avi", "day%201.avi"), ("day 1.avi", "écart", 0.2, 1.5)),
        (EAF.replace("a.avi", "late.mkv"), ("late.mkv", "écart", 0, 0.5)),
        (EAF.replace("a.avi", "b.wav"), ("a.avi", "écart", 0.2, 1.5)),
        (EAF.replace("écart", ""), ("a.avi", "hands", 0.2, 1.5)),
        (EAF.replace("écart", "X"), ("a.avi", "hands", 0.2, 1.5)),
    ],
    ids=["Windows", "UTF-16", "origin", "escaped", "late picture", "unlinked", "empty", "ticked"],
)
def test_one_annotation(tmp_path, content, expected):
    put_videos(tmp_path, "a.avi", "day 1.avi")
    put(tmp_path / "late.mkv", late_video_bytes())
    assert brief(read_examples(put(tmp_path / "a.eaf", content))) == [expected]


def test_the_tiers_of_a_file_that_pympi_wrote(tmp_path):
    put_videos(tmp_path, "media/a.avi")
    eaf, path = Eaf(), tmp_path / "session.eaf"
    eaf.add_linked_file("file:///gone/x.avi", "./media/a.avi", "video/x-msvideo")
    eaf.add_linguistic_type("gloss", "Symbolic_Association", timealignable=False)
    eaf.add_tier("body", part="anna")
    eaf.add_tier("head", part="anna")
    eaf.add_tier("kind", "gloss", parent="body")
    for tier, *annotation in [
        ("body", 0, 500, "jump"),
        ("body", 900, 2000, ""),
        ("head", 1, 700, "nod"),
    ]:
        eaf.add_annotation(tier, *annotation)
    eaf.add_ref_annotation("kind", "body", 100, "high")
    eaf.add_ref_annotation("kind", "body", 1000, "sit")
    eaf.to_file(path)

    with pytest.warns(ActionVoteWarning, match=r"tiers body, head for actions; .*eaf#body"):
        examples = read_examples(path)
    assert [(e.label, e.start, e.end, e.group) for e in examples] == [
        *[("jump", 0, 0.5, "anna"), ("sit", 0.9, 2, "anna"), ("nod", 0.001, 0.7, "anna")]
    ]
    assert brief(read_examples(f"{path}#kind")) == [
        ("a.avi", "high", 0, 0.5),
        ("a.avi", "sit", 0.9, 2),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (EAF[:200], "is not an ELAN file: .* line"),
        (EAF.replace('TIER_ID="hands"', ""), "is not an ELAN file: it lacks 'TIER_ID'"),
        (EAF.replace("a.avi", "a.mp3"), "links to no video"),
    ],
    ids=["cut short", "no name", "sound only"],
)
def test_refusals(tmp_path, text, message):
    put_videos(tmp_path, "other.avi")
    with pytest.raises(ActionVoteError, match=message):
        read_examples(put(tmp_path / "t.eaf", text))
