import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from actionvote.errors import UsageError
from actionvote.features.cache import FeatureCache, cache_key, fingerprint
from actionvote.features.points import BLOB, POINT, Features
from actionvote.features.stream import Snippet
from actionvote.video.frames import SOURCE_FRAME, Geometry
from tests.footage import assert_same_snippet

STRETCH = Snippet(
    Features(np.ones(9, POINT), np.full((9, 1000), 0.5, np.float32), 1, 4, np.ones(2, BLOB)),
    Geometry((0.0, 5.0, 64.0, 53.0), 64, 48),
    np.ones(3, SOURCE_FRAME),
    ("frame 2 is damaged",),
)
KEY = cache_key("a video")


def test_an_entry_comes_back_with_its_losses(tmp_path):
    cache = FeatureCache(tmp_path, 1 << 30)
    assert cache.get(KEY) is None
    cache.put(KEY, STRETCH)
    assert_same_snippet(cache.get(KEY), STRETCH)
    assert cache.get(KEY).losses == STRETCH.losses


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-40], lambda b: b[:9000] + b"x" + b[9001:]]
)
def test_a_corrupt_entry_is_a_miss(tmp_path, damage):
    cache = FeatureCache(tmp_path, 1 << 30)
    cache.put(KEY, STRETCH)
    (entry,) = tmp_path.rglob("*.npz")
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.get(KEY) is None


def test_an_unwritable_folder_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    cache = FeatureCache(tmp_path / "file" / "cache", 1 << 30)
    cache.put(KEY, STRETCH)
    assert cache.get(KEY) is None


def test_the_entries_used_longest_ago_go_first(tmp_path):
    cache = FeatureCache(tmp_path, 16 * 100_000)  # two entries to a subfolder
    for age, key in enumerate(["a1", "a2"]):
        cache.put(key, STRETCH)
        os.utime(tmp_path / "a" / f"{key}.npz", (age, age))
    cache.get("a1")
    cache.put("a3", STRETCH)
    assert [key in cache for key in ("a1", "a2", "a3")] == [True, False, True]


def test_concurrent_users_see_whole_entries_and_keep_the_limit(tmp_path):
    cache = FeatureCache(tmp_path, 16 * 100_000)

    def use(number):
        cache.put(f"a{number % 5}", STRETCH)
        return cache.get(f"a{number % 5}")

    with ThreadPoolExecutor(4) as pool:
        found = [snippet for snippet in pool.map(use, range(100)) if snippet]
    assert found
    for snippet in found:
        assert_same_snippet(snippet, STRETCH)
    assert sum(path.stat().st_size for path in tmp_path.glob("a/*")) <= 100_000


def test_fingerprints_follow_content_not_place(tmp_path):
    (first := tmp_path / "first").mkdir()
    (first / "1.png").write_bytes(b"one")
    (first / "2.png").write_bytes(b"two")
    second = shutil.copytree(first, tmp_path / "second")
    assert fingerprint(first) == fingerprint(second)
    (second / "2.png").rename(second / "0.png")
    assert fingerprint(first) != fingerprint(second)
    assert fingerprint(first / "2.png") == fingerprint(second / "0.png")
    assert fingerprint(first / "2.png") != fingerprint(first / "1.png")


def test_the_environment_sets_folder_and_limit(tmp_path, monkeypatch):
    monkeypatch.setenv("ACTIONVOTE_CACHE", str(tmp_path))
    monkeypatch.setenv("ACTIONVOTE_CACHE_MB", "3")
    assert FeatureCache.of_user() == FeatureCache(tmp_path / "features", 3 << 20)
    monkeypatch.setenv("ACTIONVOTE_CACHE_MB", "3 GB")
    with pytest.raises(UsageError, match="ACTIONVOTE_CACHE_MB as a whole number"):
        FeatureCache.of_user()
