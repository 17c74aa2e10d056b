import pytest

from actionvote.datasets import kth, weizmann
from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteWarning, DataError, InputError
from tests.datasets.files import brief, put, put_videos

LISTING = """Training:   person11, 12
person01_boxing_d1\t\tframes\t1-20, 26-50
person02_running_d4    \tframes\t11-25
person13_handclapping_d3\t*missing*
"""


@pytest.mark.parametrize("layout", ["{name}", "{action}/{name}"])
def test_kth_videos_become_their_sequences(tmp_path, layout):
    for name in ("person01_boxing_d1_uncomp.avi", "person02_running_d4_uncomp.avi"):
        put_videos(tmp_path, layout.format(name=name, action=name.split("_")[1]))
    listing = put(tmp_path / kth.SEQUENCES, LISTING)
    found = kth.read_kth(tmp_path)
    assert brief(found.examples) == [
        ("person01_boxing_d1_uncomp.avi", "boxing", 0, 0.8),
        ("person01_boxing_d1_uncomp.avi", "boxing", 1, 2),
        ("person02_running_d4_uncomp.avi", "running", 0.4, 1),
    ]
    assert read_examples(tmp_path) == read_examples(listing) == found.examples
    assert kth.split(found.examples) == (found.examples[:2], found.examples[2:])
    assert found.describe_missing().startswith("KTH lacks 597 of its 599 videos: 99 of boxing, ")


def test_a_sequence_that_overruns_its_video_stops_at_the_end(tmp_path):
    put_videos(tmp_path, "person01_boxing_d1.avi")
    put(tmp_path / kth.SEQUENCES, "person01_boxing_d1 frames 26-55")
    with pytest.warns(ActionVoteWarning, match="line 1: frames 26-55 run past the end"):
        assert read_examples(tmp_path)[0].end == 2


def test_kth_needs_the_frames_of_every_video(tmp_path):
    put_videos(tmp_path, "person03_boxing_d1.avi")
    with pytest.raises(InputError, match=r"lacks 00sequences\.txt"):
        kth.read_kth(tmp_path)
    put(tmp_path / kth.SEQUENCES, LISTING)
    with pytest.raises(DataError, match=r"gives no frames for .*person03_boxing_d1"):
        kth.read_kth(tmp_path)
    put(tmp_path / kth.SEQUENCES, "person03_boxing_d1 frames 1-20, 21")
    with pytest.raises(DataError, match="line 1: expected ranges"):
        kth.read_kth(tmp_path)


def test_the_official_listing(data):
    listing = data / "kth" / kth.SEQUENCES
    sequences = kth.read_sequences(listing)
    assert sorted(sequences) == sorted(kth.CLIPS)
    assert sum(len(ranges) for _, ranges in sequences.values()) == 2391
    line = next(line for line in listing.read_text().splitlines() if line.startswith("Test:"))
    numbers = line.partition("person")[2].split(",")
    assert sorted(f"person{number.strip()}" for number in numbers) == list(kth.TEST_SUBJECTS)
    assert len(kth.TRAINING_SUBJECTS) == 16


@pytest.mark.parametrize("folder", ["weizmann", "weizmann-stip"])
def test_weizmann_without_its_second_takes(data, folder):
    found = weizmann.read_weizmann(data / folder)
    assert found.examples == read_examples(data / folder)
    assert found.describe_missing() == (
        "Weizmann lacks 3 of its 93 videos: lena_run2, lena_skip2, lena_walk2."
    )


def test_the_whole_of_weizmann_in_one_folder(tmp_path):
    for name in weizmann.CLIPS:
        put(tmp_path / "unpacked" / f"{name}.avi", "")
    found = weizmann.read_weizmann(tmp_path)
    assert found.complete
    assert [e.label for e in found.examples if e.group == "lena"].count("run") == 2
    assert len(found.examples) == 93
    assert read_examples(tmp_path / "unpacked") == found.examples


def test_a_clip_that_is_there_twice_would_be_its_own_neighbour(tmp_path):
    put(tmp_path / "ido_run.avi", "")
    put(tmp_path / "run" / "ido_run.avi", "")
    with pytest.raises(DataError, match="is the same Weizmann clip as"):
        weizmann.read_weizmann(tmp_path)
