from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actionvote import FeatureRecord, InputError, UsageError, read_features, write_features
from actionvote.datasets.feature_files import entry_names, is_feature_file
from actionvote.features.formats import stipdet
from actionvote.features.points import BLOB, POINT, Features
from actionvote.runtime.archive import Archive, write_archive

OURS = "actionvote harris3d v1 size=144"
HEADER_2 = "# point-type y-norm x-norm t-norm y x t sigma2 tau2 dscr-hog(72)\n"
LINE_2 = "5 0.358333 0.46875 0.0222222 44 76 9 4 2 " + "0.25 " * 72 + "\n"


def make_record(name="clip.avi", kind="hoghof", length=162, count=5):
    rng = np.random.default_rng(count)
    points = np.zeros(count, POINT)
    points["frame"] = np.sort(rng.integers(0, 50, count))
    points["x"], points["y"] = rng.integers(5, 115, (2, count))
    points["sigma2"], points["tau2"] = 8, 2
    features = Features(points, rng.random((count, length), np.float32), 0, 50)
    return FeatureRecord(name, features, kind, OURS, 160, 120)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("features")


@pytest.mark.parametrize("suffix", ["npz", "txt"])
@pytest.mark.parametrize(
    ("kind", "length"), [("hog", 72), ("hof", 90), ("hoghof", 162), ("hog3d", 300), ("points", 0)]
)
def test_what_is_written_reads_back(tmp_path, suffix, kind, length):
    written = [make_record(f"{count}.avi", kind, length, count) for count in (5, 0, 3)]
    write_features(tmp_path / f"out.{suffix}", iter(written))
    read = read_features(tmp_path / f"out.{suffix}")
    for before, after in zip(written, read, strict=True):
        assert (after.name, after.kind, after.extractor) == (before.name, kind, OURS)
        np.testing.assert_array_equal(after.features.points, before.features.points)
        np.testing.assert_allclose(after.descriptors_for(kind), before.features.descriptors, 1e-5)
    assert (read[0].width, read[0].height, read[0].features.stop) == (160, 120, 50)


def test_npz_holds_motion_features_and_suits_plain_numpy(tmp_path):
    record = replace(make_record(kind="motion"), region=(100, 0, 420, 240))
    blobs = np.array([(3, (1, 2, 3, 4), (1, 0), 9, 2)], BLOB)
    codes = np.arange(20, dtype=np.uint8).reshape(5, 4)
    record = replace(record, features=replace(record.features, descriptors=codes, blobs=blobs))
    write_features(tmp_path / "out.npz", [record, record])

    second = read_features(tmp_path / "out.npz")[1]
    assert second.geometry == record.geometry
    np.testing.assert_array_equal(second.features.blobs, blobs)
    points = record.features.points
    with np.load(tmp_path / "out.npz") as file:
        assert file["names"].tolist() == ["clip.avi", "clip.avi (2)"]
        rows = file["video"] == 1
        np.testing.assert_array_equal(file["descriptors"][rows], codes, strict=True)
        np.testing.assert_array_equal(file["seconds"][rows], points["frame"] / 25)
        np.testing.assert_array_equal(
            file["positions"][rows].T, [100 + 2 * points["x"], 2 * points["y"]]
        )


def test_the_content_tells_an_npz_under_another_name(tmp_path):
    write_features(tmp_path / "out.features", [make_record()], format="npz")
    assert len(read_features(tmp_path / "out.features")[0].features) == 5


def test_our_text_has_stipdets_own_lines(data, tmp_path):
    source = data / "reference/stip-person01_boxing_d1.txt"
    write_features(tmp_path / "out.txt", read_features(source))
    theirs, ours = source.read_text().splitlines(), (tmp_path / "out.txt").read_text().splitlines()
    assert ours[0] == theirs[0] + ' extractor:"stipdet 2.0"'
    assert sorted(ours[1:]) == sorted(theirs[1:])


def test_late_frames_keep_every_digit(tmp_path):
    record = make_record()
    record.features.points["frame"] += 1_234_567
    write_features(
        tmp_path / "out.txt", [replace(record, features=replace(record.features, stop=1_300_000))]
    )
    (read,) = read_features(tmp_path / "out.txt")
    np.testing.assert_array_equal(read.features.points, record.features.points)


def test_real_files_with_two_videos_and_with_bare_points(data):
    simple, complex_ = read_features(data / "reference/stip-two-videos.txt")
    assert (simple.name, len(simple.features)) == ("walk-simple", 218)
    assert (complex_.name, len(complex_.features)) == ("walk-complex", 845)
    assert (simple.extractor, simple.width, simple.height) == ("stipdet 2.0", 160, 120)
    assert simple.features.points[0].item()[:5] == (8, 93, 86, 4, 2)
    assert (np.diff(complex_.features.points["frame"]) >= 0).all()
    (bare,) = read_features(data / "reference/stip-1x-points-only.txt")
    assert (bare.kind, bare.extractor, len(bare.features)) == ("points", "stipdet 1.x", 242)
    assert bare.features.points[0] == simple.features.points[0]


@pytest.mark.parametrize("header", [True, False])
def test_version_1_has_x_first(tmp_path, header):
    head = (
        "\ufeff# STIP-format-1.0\r\n"
        '# source: "a.avi" frame-width:180 frame-height:144 frame-offset:0\r\n'
        "# point-type x y t sigma2 tau2 detector-confidence dscr-hog(72) dscr-hof(90)\r\n"
    )
    line = "5\t93\t86\t8\t4\t2\t1e-7\t" + "0.25\t" * 72 + "0.2\t" * 90 + "\r\n"
    (tmp_path / "a.txt").write_bytes((head * header + line + "\r\n").encode())
    (record,) = read_features(tmp_path / "a.txt")
    assert (record.name, record.kind, record.extractor) == ("a", "hoghof", "stipdet 1.x")
    assert record.features.points[0].item()[:5] == (8, 93, 86, 4, 2)
    assert (record.width, record.height) == ((180, 144) if header else (94, 87))
    assert record.descriptors_for("hog").tolist() == [[0.25] * 72]
    assert record.descriptors_for("hof").shape == (1, 90)
    with pytest.raises(UsageError, match="expected hog3d features, got hoghof"):
        record.descriptors_for("hog3d")


def test_joined_files_and_ranges_of_one_video_are_gathered_by_name(tmp_path):
    (tmp_path / "all.txt").write_text("".join(f"{HEADER_2}# {name}\n{LINE_2}" for name in "aba"))
    records = read_features(tmp_path / "all.txt")
    assert [(record.name, len(record.features)) for record in records] == [("a", 2), ("b", 1)]
    assert entry_names(tmp_path / "all.txt") == ["a", "b"]


@given(
    st.lists(
        st.text(max_size=8) | st.sampled_from(["source: a", "a\n1 2", "a ", "./"]),
        min_size=1,
        max_size=3,
    )
)
def test_any_name_stays_one_name(folder, names):
    for path in folder / "names.txt", folder / "names.npz":
        write_features(path, [make_record(name, "hog", 72, 1) for name in names])
        records = read_features(path)
        assert [len(record.features) for record in records] == [1] * len(names)
        assert is_feature_file(path)
        assert entry_names(path) == [record.name for record in records]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header and no points"),
        ("hello\n", "line 1 is not a line of stipdet"),
        ("# point-type a b\n", "line 1 names columns"),
        (HEADER_2 + LINE_2 + LINE_2[:200], "line 3 has 41 numbers instead of 81"),
        (HEADER_2 + LINE_2.replace("76", "seven"), "line 2 has something that is not a number"),
        (HEADER_2 + LINE_2.replace(" 9 ", " 1e9 "), "line 2 has t outside"),
        (HEADER_2 + LINE_2.replace("0.25", "nan", 1), "line 2 has a descriptor value outside"),
        (HEADER_2 + LINE_2 + HEADER_2[:-1] + ' extractor:"x"\n', "line 3 changes the columns or"),
        ("0 " * 40_000, "line 1 is longer than the limit"),
    ],
    ids=range(9),
)
def test_bad_text_is_refused_with_its_line(tmp_path, text, message):
    (tmp_path / "bad.txt").write_text(text)
    with pytest.raises(InputError, match=f"bad.txt: .*{message}"):
        read_features(tmp_path / "bad.txt")


def test_missing_and_oversized_files_are_refused(tmp_path, monkeypatch):
    for name in "absent.txt", "absent.npz", "":
        with pytest.raises(InputError, match="cannot be read"):
            read_features(tmp_path / name)
    monkeypatch.setattr(stipdet, "MAX_BYTES", 100)
    (tmp_path / "large.txt").write_text(LINE_2)
    with pytest.raises(InputError, match="past the limit"):
        read_features(tmp_path / "large.txt")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest.update(version=2), "newer actionvote"),
        (lambda manifest, _: manifest.update(format="model"), "not an actionvote feature file"),
        (lambda manifest, _: manifest.update(kind="hog"), "descriptors are not 'hog'"),
        (lambda _, arrays: arrays.pop("points"), "damaged"),
        (lambda _, arrays: arrays.update(points=arrays["points"][::-1]), "out of order"),
        (lambda _, arrays: arrays["points"]["x"].fill(np.inf), "not all finite"),
        (lambda _, arrays: arrays["videos"]["points"].fill(4), "do not add up"),
        (lambda _, arrays: arrays["videos"]["stop"].fill(2**40), "range of frames"),
        (lambda _, arrays: arrays["descriptors"].fill(np.nan), "between 0 and 1"),
    ],
)
def test_an_npz_that_contradicts_itself_is_refused(tmp_path, change, message):
    write_features(tmp_path / "good.npz", [make_record()])
    good = Archive(tmp_path / "good.npz", kind="feature file")
    arrays = {name: good.array(name).copy() for name in good.names}
    change(good.manifest, arrays)
    write_archive(tmp_path / "bad.npz", good.manifest, arrays)
    with pytest.raises(InputError, match=message):
        read_features(tmp_path / "bad.npz")


@pytest.mark.parametrize("suffix", ["npz", "txt"])
@given(
    at=st.floats(0, 1),
    lost=st.sampled_from([0, 1, 5, 10**6]),
    put=st.binary(max_size=4) | st.sampled_from([b"e99", b"e-99", b"-", b"\n#", b"\r", b" inf "]),
)
def test_damage_gives_a_result_or_our_error(folder, suffix, at, lost, put):
    path = folder / f"damaged.{suffix}"
    write_features(path, [make_record(name, "points", 0, 2) for name in "ab"])
    content = path.read_bytes()
    cut = int(at * len(content))
    path.write_bytes(content[:cut] + put + content[cut + lost :])
    try:
        records = read_features(path)
    except InputError:
        return
    for found in (record.features for record in records):
        assert len(found.between(found.start, found.stop).descriptors) == len(found)


@pytest.mark.parametrize(
    ("suffix", "records", "message"),
    [
        ("npz", [], "at least one video"),
        ("txt", [make_record(kind="motion")], "write motion as npz"),
        ("txt", [make_record(), replace(make_record(), extractor="stipdet 2.0")], "like those"),
    ],
)
def test_a_refused_write_leaves_the_old_file(tmp_path, suffix, records, message):
    path = tmp_path / f"out.{suffix}"
    path.write_text("old")
    with pytest.raises(UsageError, match=message):
        write_features(path, records)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
