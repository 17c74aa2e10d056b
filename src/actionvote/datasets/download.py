"""Fetching KTH and Weizmann from their authors' sites.

No published checksums are known to us. What arrives is checked in other ways: each archive's own
CRCs, the names that the set is known to have, and that each video opens.
"""

import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from re import Pattern

from actionvote.datasets import kth, names, weizmann
from actionvote.datasets.public import PublicSet
from actionvote.datasets.workbook import ZIP_ERRORS
from actionvote.errors import DataError, InputError, OutputError, UsageError
from actionvote.runtime.files import StrPath, replacing
from actionvote.video.source import open_video

MAX_ARCHIVE_BYTES = 4 << 30
"""The most that one archive may hold, packed or unpacked."""
TIMEOUT = 60


@dataclass(frozen=True)
class Site:
    """Where a set is published: one ``<action>.zip`` for each action, and perhaps a listing."""

    address: str
    actions: tuple[str, ...]
    clips: tuple[str, ...]
    pattern: Pattern[str]
    read: Callable[[Path], PublicSet]
    listing: str | None = None


SITES = {
    "kth": Site(
        "https://www.csc.kth.se/cvap/actions/",
        names.KTH_ACTIONS,
        kth.CLIPS,
        names.KTH,
        kth.read_kth,
        listing=kth.SEQUENCES,
    ),
    "weizmann": Site(
        "https://www.wisdom.weizmann.ac.il/~vision/VideoAnalysis/Demos/SpaceTimeActions/DB/",
        names.WEIZMANN_ACTIONS,
        weizmann.CLIPS,
        names.WEIZMANN,
        weizmann.read_weizmann,
    ),
}


def download(
    name: str,
    folder: StrPath,
    *,
    address: str | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> PublicSet:
    """Fetch a public set into ``folder/<action>/``, skipping actions that are already whole.

    Parameters
    ----------
    name
        ``"kth"`` or ``"weizmann"``.
    address
        A mirror: an HTTP address under which the same file names are found.
    progress
        Called with the number of archives done, fractions included, and their total.

    Returns
    -------
    PublicSet
        What `folder` now holds. It lacks any videos that the archives lacked.

    Raises
    ------
    DataError
        Naming each file that could not be fetched or was damaged. The others are kept.
    """
    if name not in SITES:
        raise UsageError(f"the data set must be {' or '.join(SITES)}, not {name!r}")
    site, folder = SITES[name], Path(folder)
    base = (address or site.address).rstrip("/")
    report = progress or (lambda done, total: None)
    problems: list[str] = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if site.listing and not (folder / site.listing).exists():
            _fetch_listing(f"{base}/{site.listing}", folder / site.listing)
        for done, action in enumerate(site.actions):
            meter = _Meter(report, done, len(site.actions))
            try:
                if not _is_whole(site, action, folder / action):
                    _fetch_action(site, f"{base}/{action}.zip", folder / action, meter)
            except _UnreachableError as error:
                raise DataError([*problems, str(error)]) from error
            except OutputError:
                raise
            except InputError as error:
                problems.append(str(error))
            report(done + 1, len(site.actions))
    except OSError as error:
        raise OutputError(folder, f"cannot be written: {error.strerror or error}") from error
    if problems:
        raise DataError(problems)
    return site.read(folder)


class _UnreachableError(InputError):
    """The site does not answer, so that its other files are not worth waiting for."""


@dataclass
class _Meter:
    """Reports a download's progress, and ends one that is too large."""

    report: Callable[[float, float], None] = lambda done, total: None
    earlier_files: int = 0
    files: int = 1
    total: int = 0
    received: int = 0

    def update(self, count: int) -> None:
        self.received += count
        if max(self.received, self.total) > MAX_ARCHIVE_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_ARCHIVE_BYTES >> 30} GiB")
        if self.total:
            self.report(self.earlier_files + min(self.received / self.total, 1), self.files)


def _fetch(url: str, target: Path, meter: _Meter) -> None:
    import requests

    try:
        with requests.get(url, stream=True, timeout=TIMEOUT) as reply, target.open("wb") as file:
            reply.raise_for_status()
            meter.total = int(reply.headers.get("Content-Length", 0))
            for chunk in reply.iter_content(1 << 16):
                meter.update(len(chunk))
                file.write(chunk)
    except requests.HTTPError as error:
        raise InputError(
            url, f"the server answers {str(error).partition(' for url')[0]}"
        ) from error
    except (requests.ConnectionError, requests.Timeout) as error:
        raise _UnreachableError(url, f"cannot be reached ({type(error).__name__})") from error
    except (requests.RequestException, ValueError) as error:
        raise InputError(url, f"did not arrive whole: {error}") from error


def _fetch_listing(url: str, target: Path) -> None:
    with replacing(target) as scratch:
        _fetch(url, scratch, _Meter())
        try:
            kth.read_sequences(scratch)
        except (InputError, DataError) as error:
            raise InputError(url, "is not KTH's list of sequences") from error


def _is_whole(site: Site, action: str, folder: Path) -> bool:
    matches = (site.pattern.fullmatch(video.stem) for video in folder.glob("*.avi"))
    present = {match["clip"] for match in matches if match}
    return present.issuperset(c for c in site.clips if names.name_part(c, "label") == action)


def _fetch_action(site: Site, url: str, folder: Path, meter: _Meter) -> None:
    """Fetch, unpack and check an archive out of sight, and only then move its videos in."""
    with tempfile.TemporaryDirectory(prefix=".download-", dir=folder.parent) as scratch:
        archive = Path(scratch, "archive.zip")
        _fetch(url, archive, meter)
        try:
            videos = set(_unpack(site, folder.name, archive))
        except ZIP_ERRORS as error:
            raise InputError(url, f"is not a sound zip archive: {error}") from error
        if not videos:
            raise InputError(url, f"holds none of the set's {folder.name} videos")
        folder.mkdir(exist_ok=True)
        damaged = []
        for video in sorted(videos):
            if (folder / video.name).exists():
                continue  # The user may have cut or mended it.
            try:
                open_video(video)
                video.replace(folder / video.name)
            except InputError as error:
                damaged.append(f"{video.name} ({error.cause})")
        if damaged:
            raise InputError(url, f"holds videos that do not open: {', '.join(damaged)}")


def _unpack(site: Site, action: str, path: Path) -> Iterator[Path]:
    """Write only the set's own file names, so that no path or link in the archive is followed."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_ARCHIVE_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_ARCHIVE_BYTES >> 30} GiB")
        for member in archive.infolist():
            name = PureWindowsPath(member.filename)
            match = site.pattern.fullmatch(name.stem)
            if match and match["label"] == action and name.suffix.lower() == ".avi":
                video = path.with_name(f"{name.stem}.avi")
                with archive.open(member) as packed, video.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
                yield video
