import sys

import huggingface_hub
import pytest
from numpy.testing import assert_array_equal

from actionvote.errors import UsageError, WeightsError
from actionvote.network.weights import FILE, load_network, published_file
from tests.network.reference import picture


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """Take away the hub, its cache and ours. Gives the real file."""

    def refuse(*arguments, **options):
        raise OSError("no route\nto anywhere")

    real = published_file()
    monkeypatch.setenv("ACTIONVOTE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *a, **k: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    return real


def test_a_named_folder_needs_no_hub_and_is_needed_only_once(offline, monkeypatch, tmp_path):
    monkeypatch.setenv("ACTIONVOTE_WEIGHTS", str(offline.parent))
    first = load_network()
    monkeypatch.delenv("ACTIONVOTE_WEIGHTS")
    assert load_network() is not first
    assert_array_equal(load_network()(picture()).patches, first(picture()).patches)

    (prepared,) = (tmp_path / "cache").glob("*.npz")
    prepared.write_bytes(prepared.read_bytes()[:-5000])
    monkeypatch.setenv("ACTIONVOTE_WEIGHTS", str(offline.parent))
    assert_array_equal(load_network()(picture()).patches, first(picture()).patches)


def test_a_failed_download_says_why_and_what_else_to_do(offline):
    with pytest.raises(WeightsError, match=r"cannot be fetched \(no route\).*ACTIONVOTE_WEIGHTS"):
        load_network()


def test_a_corrupt_download_is_named(offline, monkeypatch, tmp_path):
    (cut := tmp_path / FILE).write_bytes(offline.read_bytes()[:-1])
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *a, **k: str(cut))
    with pytest.raises(WeightsError, match=f"{cut}: is damaged.*delete it"):
        load_network()


def test_a_folder_without_the_file_is_named(offline, monkeypatch, tmp_path):
    monkeypatch.setenv("ACTIONVOTE_WEIGHTS", str(tmp_path))
    with pytest.raises(WeightsError, match=f"{tmp_path / FILE}: cannot be read"):
        load_network()


def test_a_missing_extra_is_named(offline, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(UsageError, match="the extra appearance"):
        load_network()
