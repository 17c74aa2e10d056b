"""Feature files for `numpy.load`: the points of all videos in one array, and so on.

docs/feature-files.md lists the arrays.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from actionvote.errors import InputError
from actionvote.features.formats.record import LENGTHS, MAX_FRAME, MAX_SIDE, FeatureRecord
from actionvote.features.points import BLOB, EDGES, LOOK, POINT, Features
from actionvote.features.settings import family_of
from actionvote.runtime.archive import Archive, write_archive
from actionvote.runtime.arrays import Array, Records
from actionvote.runtime.files import StrPath
from actionvote.video.frames import RATE

FORMAT = "actionvote features"
FORMAT_VERSION = 1

VIDEO = np.dtype(
    [
        ("points", np.int64),  # how many rows of `points` and `descriptors` are this video's
        ("blobs", np.int64),
        ("start", np.int64),  # its working frames
        ("stop", np.int64),
        ("width", np.int64),  # their size
        ("height", np.int64),
        ("region", np.float64, 4),  # what they show, in source pixels
    ]
)


def write_npz(path: StrPath, records: Iterable[FeatureRecord]) -> None:
    """Write one or more records of one kind and extractor."""
    records = list(records)
    parts = [record.features for record in records]
    points = np.concatenate([part.points for part in parts])
    arrays = {
        "names": np.array([record.name for record in records]),
        "videos": np.array([_summarise(record) for record in records], VIDEO),
        "points": points,
        "descriptors": np.concatenate([part.descriptors for part in parts]),
        "blobs": np.concatenate([part.blobs for part in parts]),
        "edges": np.concatenate([part.edges for part in parts]),
        "edge_counts": np.array([len(part.edges) for part in parts]),
        # The rest follows from the above, and is there for other programs.
        "video": np.repeat(np.arange(len(parts), dtype=np.int32), [len(part) for part in parts]),
        "seconds": points["frame"] / RATE,
        "positions": np.concatenate([_positions(record) for record in records]),
    }
    if any(counts := [len(part.looks) for part in parts]):
        arrays["looks"] = np.concatenate([part.looks for part in parts])
        arrays["look_counts"] = np.array(counts)
    manifest = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "kind": records[0].kind,
        "extractor": records[0].extractor,
    }
    write_archive(path, manifest, arrays)


def read_npz(path: StrPath) -> list[FeatureRecord]:
    """Map a file that `write_npz` wrote. The arrays are read-only."""
    archive = Archive(path, kind="feature file")
    manifest = archive.manifest
    if manifest.get("format") != FORMAT:
        raise InputError(path, "is not an actionvote feature file")
    with archive.refusing_damage():
        if manifest["version"] > FORMAT_VERSION:
            raise InputError(path, "was written by a newer actionvote: upgrade to read it")
        kind, extractor = str(manifest["kind"]), str(manifest["extractor"])
        names, descriptors = archive.array("names"), archive.array("descriptors")
        videos, points, blobs = (
            _table(archive, name, dtype)
            for name, dtype in (("videos", VIDEO), ("points", POINT), ("blobs", BLOB))
        )
        _require(names.dtype.kind == "U" and names.ndim == 1, "its names are not text")
        _check_descriptors(descriptors, kind, len(points))
        records = []
        for name, video, rows, blob_rows, edges, looks in zip(
            names.tolist(),
            videos.tolist(),
            _split(videos["points"], len(points)),
            _split(videos["blobs"], len(blobs)),
            _optional(archive, "edge", EDGES, len(videos)),
            _optional(archive, "look", LOOK, len(videos)),
            strict=True,
        ):
            start, stop, width, height, region = video[2:]
            features = Features(
                points[rows], descriptors[rows], start, stop, blobs[blob_rows], edges, looks
            )
            _check_frames(features)
            _require(min(width, height) > 0 and max(width, height) <= MAX_SIDE, "a size is absurd")
            records.append(
                FeatureRecord(
                    name, features, kind, extractor, width, height, tuple(region.tolist())
                )
            )
        return records


def _summarise(record: FeatureRecord) -> tuple[object, ...]:
    found = record.features
    counts, frames = (len(found), len(found.blobs)), (found.start, found.stop)
    return *counts, *frames, record.width, record.height, record.geometry.region


def _positions(record: FeatureRecord) -> Array:
    points = record.features.points
    return record.geometry.to_source(np.column_stack([points["x"], points["y"]])).astype(np.float32)


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _table(archive: Archive, name: str, dtype: np.dtype[np.void]) -> Records:
    table = archive.array(name)
    _require(table.dtype == dtype and table.ndim == 1, f"its {name} have the wrong columns")
    finite = all(np.isfinite(table[column]).all() for column in dtype.names or ())
    _require(finite, f"its {name} are not all finite")
    return table


def _optional(archive: Archive, row: str, dtype: np.dtype[np.void], videos: int) -> list[Records]:
    """Give each video's part of a table that a file may lack."""
    if f"{row}s" not in archive.names:
        return [np.zeros(0, dtype)] * videos
    table = _table(archive, f"{row}s", dtype)
    return [table[rows] for rows in _split(archive.array(f"{row}_counts"), len(table))]


def _split(counts: Array, length: int) -> list[slice]:
    _require((counts >= 0).all() and sum(counts.tolist()) == length, "its counts do not add up")
    return [slice(*ends) for ends in pairwise([0, *np.cumsum(counts).tolist()])]


def _check_descriptors(descriptors: Array, kind: str, count: int) -> None:
    _require(descriptors.ndim == 2 and len(descriptors) == count, "a point has no descriptor")
    if family_of(kind).dense:
        _require(descriptors.dtype == np.uint8, "its motion descriptors are not bytes")
        return
    fits = descriptors.dtype == np.float32 and descriptors.shape[1] in LENGTHS.get(kind, ())
    _require(fits, f"its descriptors are not {kind!r}")
    in_range = descriptors.min(initial=0) >= 0 and descriptors.max(initial=0) <= 1
    _require(in_range, "its descriptors do not lie between 0 and 1")


def _check_frames(features: Features) -> None:
    _require(0 <= features.start <= features.stop <= MAX_FRAME, "a range of frames is absurd")
    for table in features.points, features.blobs, features.edges, features.looks:
        frames = np.concatenate([[features.start], table["frame"], [features.stop - 1]])
        _require(len(table) == 0 or (np.diff(frames) >= 0).all(), "its frames are out of order")
