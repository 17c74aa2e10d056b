import os
import shutil

import numpy as np
import pytest

from actionvote import ActionVoteWarning, find
from actionvote.features import cache
from actionvote.features.motion import layout
from actionvote.features.points import POINT, STEP, Features
from actionvote.retrieval import archive, vectors
from actionvote.retrieval.entries import BLOCK, ROW, thin_out
from actionvote.retrieval.index import index_file
from actionvote.video.frames import RATE
from tests.footage import frames_of, save


@pytest.fixture(autouse=True)
def own_index(tmp_path, monkeypatch):
    monkeypatch.setenv("ACTIONVOTE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def folder(tmp_path):
    for action in "jump", "wave":
        save(tmp_path / "archive" / f"{action}.mp4", frames_of(action, 0))
    return tmp_path / "archive"


@pytest.fixture
def work(monkeypatch):
    """The files that are hashed, and a mark for each video that is read."""
    done, fingerprint, make_entry = [], cache.fingerprint, archive.make_entry
    monkeypatch.setattr(cache, "fingerprint", lambda p: done.append(p.name) or fingerprint(p))
    monkeypatch.setattr(archive, "make_entry", lambda s: done.append("read") or make_entry(s))
    return done


def descriptors(count):
    return np.random.default_rng(0).integers(0, 256, (count, layout.VALUES), np.uint8)


def test_a_mirror_only_changes_signs():
    given = descriptors(5)
    mirrored = vectors.shorten(given[:, layout.MIRROR])
    np.testing.assert_array_equal(mirrored, vectors.shorten(given) * vectors.MIRROR)


def test_packing_keeps_components_roughly_and_places_closely():
    given = vectors.shorten(descriptors(500))
    back = vectors.unpack(vectors.pack(given))
    error = (back - given).std(axis=0) / given.std(axis=0)
    assert error[: vectors.COMPONENTS].max() < 0.3
    assert error[vectors.COMPONENTS :].max() < 0.02
    np.testing.assert_allclose(vectors.unpack(vectors.pack(given[:1])), given[:1], atol=1)


@pytest.mark.parametrize("tracks", [1, 2, 3, 4, 12])
def test_the_busiest_video_takes_under_19_mb_an_hour(tracks):
    points = np.zeros(BLOCK * 96, POINT)
    points["frame"], points["track"] = np.arange(len(points)) // 24, np.arange(len(points)) % tracks
    rows, kept = thin_out(Features(points, descriptors(len(points)), 0, BLOCK * STEP), (160, 120))
    blocks = np.split(kept, np.cumsum(rows["count"], dtype=int)[BLOCK - 1 : -1 : BLOCK])
    size = len(rows) * ROW.itemsize + sum(len(vectors.pack(block)) for block in blocks)
    assert 14e6 < size * 3600 * RATE / (BLOCK * STEP) < 19e6


def test_only_what_is_new_is_hashed_and_read(folder, work):
    example = frames_of("wave", 1)
    first = find(example, folder)
    assert work == ["jump.mp4", "wave.mp4", "read", "read"]
    work.clear()
    assert (find(example, folder), work) == (first, [])

    (folder / "jump.mp4").rename(folder / "moved.mp4")
    save(folder / "walk.mp4", frames_of("walk", 0))
    find(example, folder)
    assert work == ["moved.mp4", "walk.mp4", "read"]


def test_a_file_replaced_by_one_of_the_same_size_and_time_is_read_again(folder):
    jump, wave = folder / "jump.mp4", folder / "wave.mp4"
    size = max(jump.stat().st_size, wave.stat().st_size) + 8
    for file in jump, wave:
        missing = size - file.stat().st_size
        file.write_bytes(file.read_bytes() + missing.to_bytes(4) + b"free" + bytes(missing - 8))
        os.utime(file, (1e9, 1e9))
    assert find(frames_of("wave", 1), folder)[0].video == str(wave)
    spare = shutil.copy2(jump, folder.parent / "spare")
    shutil.copy2(wave, jump)
    shutil.copy2(spare, wave)
    assert find(frames_of("wave", 1), folder)[0].video == str(jump)


def test_a_damaged_index_or_none_costs_only_time(folder):
    example = frames_of("wave", 1)
    unkept = find(example, folder, cache=False)
    assert not index_file().exists()
    assert find(example, folder) == unkept
    index_file().write_bytes(b"not an index" * 100)
    assert find(example, folder) == unkept
    index_file().unlink()
    index_file().mkdir()
    with pytest.warns(ActionVoteWarning, match="reads the whole archive"):
        assert find(example, folder) == unkept
