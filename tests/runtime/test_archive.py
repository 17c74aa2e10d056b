import io
import shutil
import tempfile
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actionvote.errors import InputError
from actionvote.runtime import archive as archive_module
from actionvote.runtime.archive import Archive, write_archive

ARRAYS = {
    "bytes": np.arange(35, dtype=np.uint8).reshape(5, 7),
    "a/transposed": np.arange(6.0).reshape(2, 3).T,
    "scalar": np.array(3, np.int32),
    "empty": np.zeros((0, 4), np.float32),
    "records": np.ones(3, [("frame", "i4"), ("box", "f4", 4)]),
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("archive") / "sound"
    write_archive(path, {"label": "走る"}, ARRAYS)
    return path


def read_all(path):
    archive = Archive(path, kind="model")
    return archive.manifest, {name: archive.array(name) for name in archive.names}


def test_arrays_come_back_read_only_and_aligned(path):
    manifest, arrays = read_all(path)
    assert manifest["label"] == "走る"
    assert arrays.keys() == ARRAYS.keys()
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, ARRAYS[name], strict=True)
        assert not array.flags.writeable
        assert array.ctypes.data % 64 == 0 or array.size == 0


def test_numpy_opens_it(path):
    with np.load(path) as arrays:
        np.testing.assert_array_equal(arrays["bytes"], ARRAYS["bytes"])


@pytest.mark.parametrize("held_in_memory", [0, 1 << 20])
def test_it_outlives_being_written_over(tmp_path, monkeypatch, held_in_memory):
    monkeypatch.setattr(archive_module, "_HELD_IN_MEMORY", held_in_memory)
    write_archive(tmp_path / "a", {}, {"x": np.arange(3)})
    write_archive(tmp_path / "b", {}, {"x": np.arange(50, 90)})
    archive = Archive(tmp_path / "a", kind="model")
    early = archive.array("x")
    shutil.copyfile(tmp_path / "b", tmp_path / "a")
    assert early.tolist() == archive.array("x").tolist() == [0, 1, 2]


def test_a_large_file_needs_the_temporary_folder(path, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert read_all(path)[1].keys() == ARRAYS.keys()
    monkeypatch.setattr(archive_module, "_HELD_IN_MEMORY", 0)
    with pytest.raises(InputError, match="cannot be copied to the temporary folder"):
        read_all(path)


@given(st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 255)), max_size=3))
def test_damage_never_changes_an_array_unnoticed(path, changes):
    content = bytearray(path.read_bytes())
    for place, value in changes:
        content[int(place * len(content))] = value
    path.with_name("damaged").write_bytes(content)
    try:
        _, arrays = read_all(path.with_name("damaged"))
    except InputError:
        return
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(arrays[name], array, strict=True)


def test_every_truncation_is_refused(path, tmp_path):
    content = path.read_bytes()
    for length in range(0, len(content), 13):
        (tmp_path / "cut").write_bytes(content[:length])
        with pytest.raises(
            InputError, match=r"cut: is (not an actionvote|a damaged or incomplete)"
        ):
            read_all(tmp_path / "cut")


def test_objects_are_never_unpickled(tmp_path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}], object))
    with zipfile.ZipFile(tmp_path / "objects", "w") as archive:
        archive.writestr("manifest.json", '{"arrays": ["x"]}')
        archive.writestr("x.npy", pickled.getvalue())
    with pytest.raises(InputError, match="damaged"):
        read_all(tmp_path / "objects")


def test_size_limits_are_checked_before_anything_is_unpacked(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "big", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", "{}")
        archive.writestr("x.npy", bytes(3 << 20))
    with pytest.raises(InputError, match="with compression"):
        read_all(tmp_path / "big")
    monkeypatch.setattr(archive_module, "MAX_UNPACKED", 2 << 20)
    with pytest.raises(InputError, match="big: unpacks to 3 MiB, past the limit of 2 MiB"):
        read_all(tmp_path / "big")
