"""The model file: an archive of arrays and a manifest. docs/models.md describes the format.

It has two parts. What was *taught* (settings, clips and their footage) is the format proper,
which every later release reads. What was *learned* follows from it, and is stored only to save
time: a release that learns differently fits all that again as it opens the file.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from actionvote.channels.encoder import CHANNELS
from actionvote.classify.voting import VotingClassifier
from actionvote.errors import InputError, OutputError
from actionvote.features.settings import FeatureSettings
from actionvote.learn.trial import TRIAL
from actionvote.model import video_paths
from actionvote.model.bags import TAUGHT_POINT, TaughtClip
from actionvote.model.footage import footage_for_file, read_footage
from actionvote.model.model import Model
from actionvote.model.settings import Settings
from actionvote.runtime.archive import Archive, write_archive
from actionvote.runtime.arrays import Array
from actionvote.runtime.files import StrPath
from actionvote.score.scorer import Scorer
from actionvote.video.frames import RATE
from actionvote.video.reading import TaughtRegion

FORMAT = "actionvote model"
FORMAT_VERSION = 2
LEARNED_VERSION = 1
"""Raise it when a classifier's or an index's ``state`` changes its layout or its meaning."""
SCORER_VERSION = 4
"""Likewise for a `Scorer`'s."""

_LEARNED, _SCORER = "learned/", "scorer/"
_CHECKED_AT_ONCE = 32 << 20
"""Bytes. More descriptors than this are left unchecked until there is a use for them."""

_log = logging.getLogger(__name__)


def write_model(path: StrPath, model: Model) -> None:
    """Write the file whole or not at all."""
    timelines, footage = footage_for_file(model.timelines())
    manifest = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "settings": asdict(model.settings),
        "rate": RATE,
        "extractor": model.extractor,
        "labels": model.classifier.names_,
        "clips": [vars(clip) for clip in video_paths.for_file(model.clips, _folder_of(path))],
        "timelines": timelines,
        "region": model.region and asdict(model.region),
        "learned_version": LEARNED_VERSION,
        "scorer_version": _scorer_version(),
        "held_out": model.held_out,
    }
    arrays = {"points": model.points, **footage}
    arrays |= {} if model.mirror is None else {"mirror": model.mirror}
    arrays |= {_LEARNED + name: array for name, array in model.classifier.state().items()}
    if model.settings.learns:
        arrays |= {_SCORER + name: array for name, array in model.scorer.state().items()}
        arrays["trial"] = model.trial
    write_archive(path, manifest, arrays)


def read_model(path: StrPath) -> Model:
    """Open a model, or raise `InputError`. No code from the file is run."""
    archive = Archive(path, kind="model")
    manifest = archive.manifest
    if manifest.get("format") != FORMAT:
        raise InputError(path, "is not an actionvote model")
    with archive.refusing_damage():
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(
                path,
                f"has format version {manifest['format_version']}, newer than this release's "
                f"{FORMAT_VERSION}: upgrade actionvote",
            )
        model = _read_taught(archive)
        # Format 1 has no scorer, and answers by its votes as it always did.
        scored = model.settings.learns and manifest["format_version"] > 1
        if manifest["learned_version"] != LEARNED_VERSION or (
            scored and manifest["scorer_version"] != _scorer_version()
        ):
            _log.info("%s is from another release: fitting it again from its footage", path)
            return model.taught_again(model.bags())
        classifier = model.classifier.restore(manifest["labels"], _part(archive, _LEARNED))
        points = len(model.points)
        if isinstance(classifier, VotingClassifier) and classifier.taught_points != points:
            raise ValueError("the classifier was fitted to other points")
        if not scored:
            return model
        scorer = Scorer.restore(len(classifier.names_), _part(archive, _SCORER))
        if any(
            not set(head.origins["clip"].tolist()) <= set(range(len(model.clips)))
            for head in scorer.heads
        ):
            raise ValueError("the heads were fitted to other clips")
        trial = archive.array("trial")
        if trial.dtype != TRIAL or trial.shape not in ((0,), (len(classifier.names_),)):
            raise ValueError("the trial was of other classes")
        return replace(model, scorer=scorer, trial=trial.copy())


@contextmanager
def locked(path: StrPath) -> Iterator[None]:
    """Keep other writers away from a model file. The lock ends with its process at the latest."""
    target = Path(path).resolve()
    if not os.path.isfile(target):  # noqa: PTH113 (it never raises)
        yield  # Nobody can be changing it, and a lock file would stay behind.
        return
    from filelock import FileLock, Timeout

    lock = FileLock(target.with_name(f".{target.name}.lock"), is_singleton=True)
    with ExitStack() as held:
        try:
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                _log.info("waiting for another program that is changing %s", path)
                held.enter_context(lock)
        except OSError as error:
            raise OutputError(path, f"cannot be written: {error.strerror or error}") from error
        yield


def _scorer_version() -> dict[str, int]:
    return {"scorer": SCORER_VERSION} | {channel.name: channel.version for channel in CHANNELS}


def _part(archive: Archive, prefix: str) -> dict[str, Array]:
    names = [name for name in archive.names if name.startswith(prefix)]
    return {name.removeprefix(prefix): archive.array(name) for name in names}


def _folder_of(path: StrPath) -> Path:
    return Path(path).resolve().parent


def _read_taught(archive: Archive) -> Model:
    """Read all but what was learned, and see that the parts fit together."""
    manifest = archive.manifest
    method = dict(manifest["settings"])
    settings = Settings(features=FeatureSettings(**method.pop("features")), **method)
    folder = _folder_of(archive.path)
    clips = tuple(video_paths.from_file(_read_clip(fields), folder) for fields in manifest["clips"])
    points, descriptors = archive.array("points"), archive.array("descriptors", verify=False)
    mirror = archive.array("mirror").copy() if "mirror" in archive.names else None
    count, held_out = sum(clip.points for clip in clips), tuple(manifest["held_out"])
    labels = sorted({clip.label for clip in clips})
    checks = {
        "rate": manifest["rate"] == RATE,
        "extractor": isinstance(manifest["extractor"], str),
        "labels": manifest["labels"] == labels,
        "held_out": len(held_out) in (0, len(clips)) and set(held_out) <= {None, *labels},
        "points": points.dtype == TAUGHT_POINT and points.shape == (count,),
        "descriptors": descriptors.dtype == np.uint8 and descriptors.ndim == 2,
        "mirror": mirror is None
        or (mirror.dtype.kind == "i" and sorted(mirror.tolist()) == [*range(descriptors.shape[1])]),
    }
    if wrong := [part for part, sound in checks.items() if not sound]:
        raise ValueError(f"{', '.join(wrong)} and the rest do not fit together")
    fetch = partial(read_footage, archive, clips)
    if descriptors.nbytes <= _CHECKED_AT_ONCE:
        fetch()
    extractor, classifier = manifest["extractor"], settings.new_classifier(mirror)
    scorer = Scorer.of_votes(labels)
    region = manifest.get("region")
    model = Model(settings, extractor, mirror, clips, points, fetch, classifier, scorer, held_out)
    return replace(model, region=region and _read_region(**region))


def _read_region(box: list[float], picture: list[int] | None) -> TaughtRegion:
    (x1, y1, x2, y2), (width, height) = map(float, box), map(int, picture or (1, 1))
    if not (x1 < x2 and y1 < y2 and width > 0 and height > 0):
        raise ValueError("the region is empty")
    return TaughtRegion((x1, y1, x2, y2), (width, height) if picture else None)


def _read_clip(fields: dict[str, Any]) -> TaughtClip:
    box = fields.pop("box")
    clip = TaughtClip(box=None if box is None else tuple(box), **fields)
    numbers = [clip.start or 0, clip.end or 0, clip.fps, *(clip.box or ())]
    texts = [clip.video, clip.label, clip.digest, clip.path or "", clip.group or ""]
    if not (
        all(isinstance(text, str) for text in texts)
        and np.isfinite(numbers).all()
        and type(clip.points) is int
        and clip.points >= 0
    ):
        raise ValueError("the list of clips is not as it was written")
    return clip
