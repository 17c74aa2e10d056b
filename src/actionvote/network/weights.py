"""Where the network comes from. This is the only module that may go online for it."""

import hashlib
import logging
import os
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from actionvote.errors import InputError, UsageError, WeightsError
from actionvote.network.dinov2 import Network, prepare
from actionvote.runtime.archive import Archive, write_archive
from actionvote.runtime.files import cache_folder

REPOSITORY, FILE = "facebook/dinov2-small", "model.safetensors"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"

_PREPARED = "dinov2-small-1.npz"
"""Give it another number when `prepare` gives other arrays."""
_BY_HAND = f"put {FILE} from {REPOSITORY} in a folder, and name that in ACTIONVOTE_WEIGHTS"

_lock = threading.Lock()
_log = logging.getLogger(__name__)


def load_network() -> Network:
    """Return the process's one network, or raise `WeightsError`."""
    with _lock:
        return _load(os.environ.get("ACTIONVOTE_WEIGHTS", ""), cache_folder() / _PREPARED)


def published_file(folder: str = "") -> Path:
    """Find the published weights, whole: in `folder`, or else through the hub's client."""
    path = Path(folder).expanduser() / FILE if folder else _download()
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise WeightsError(f"{path}: cannot be read: {error.strerror}; {_BY_HAND}") from error
    if digest != SHA256:
        advice = "fetch it again" if folder else "delete it, and it will be fetched again"
        cause = f"is damaged, or is not the file of {REPOSITORY} (its SHA-256 differs)"
        raise WeightsError(f"{path.resolve()}: {cause}; {advice}")
    return path


@lru_cache(maxsize=1)
def _load(folder: str, prepared: Path) -> Network:
    named = published_file(folder) if folder else None
    with suppress(InputError, KeyError):
        archive = Archive(prepared, kind="network")
        return Network({name: archive.array(name) for name in archive.names})
    try:
        from safetensors.numpy import load_file

        arrays = prepare(load_file(named or published_file()))
    except ModuleNotFoundError as error:
        raise UsageError(
            'this preset needs the extra appearance: in the project, pip install ".[appearance]"'
        ) from error
    with suppress(InputError):  # Then the next run prepares it again.
        write_archive(prepared, {}, arrays, durable=False)
    return Network(arrays)


def _download() -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(kept := try_to_load_from_cache(REPOSITORY, FILE, revision=REVISION), str):
        return Path(kept)
    _log.info("fetching %s (88 MB) from the Hugging Face hub, on first use only", REPOSITORY)
    try:
        return Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION, token=False))
    except Exception as error:  # The client passes on the errors of several libraries.
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise WeightsError(f"{REPOSITORY}: cannot be fetched ({cause}); or {_BY_HAND}") from error
