"""One file of named arrays and a JSON manifest.

The file is an uncompressed ZIP of ``manifest.json`` and one ``.npy`` to an array, so `numpy.load`
opens it too. Each array starts on a multiple of 64 bytes. Nothing in it is ever unpickled.

Arrays are views of a private copy, never of the file itself. Writing over a mapped file kills its
readers with SIGBUS, and Windows cannot replace a file that is mapped or open.
"""

import io
import json
import math
import mmap
import os
import shutil
import struct
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np

from actionvote.errors import InputError
from actionvote.runtime.arrays import Array
from actionvote.runtime.files import StrPath, replacing

MAX_UNPACKED = 64 << 30
MAX_MANIFEST = 64 << 20

_MANIFEST = "manifest.json"
_ALIGNMENT = np.lib.format.ARRAY_ALIGN
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and of the extras
_PADDING = struct.Struct("<HH")  # an extra's tag and length
_PADDING_TAG = 0xD935  # as Android's zipalign has it
_ZIP64_EXTRA = 20
_MAX_HEADER = 4096
_BLOCK = 1 << 22
_HELD_IN_MEMORY = 32 << 20
"""Bytes. A larger file is copied to disk, so that only the parts in use take up memory."""
_DAMAGE = (
    ArithmeticError,
    LookupError,
    RuntimeError,
    SyntaxError,
    TokenError,
    TypeError,
    ValueError,
    struct.error,
    zipfile.BadZipFile,
)


def write_archive(
    path: StrPath, manifest: Mapping[str, Any], arrays: Mapping[str, Array], *, durable: bool = True
) -> None:
    """Write the file whole or not at all. The same content gives the same bytes."""
    with (
        replacing(path, durable=durable) as scratch,
        scratch.open("wb") as file,
        zipfile.ZipFile(file, "w") as archive,
    ):
        # ZIP's own list of names has no checksum.
        text = json.dumps({**manifest, "arrays": list(arrays)}, allow_nan=False)
        archive.writestr(zipfile.ZipInfo(_MANIFEST), text)
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            headers = _LOCAL_HEADER.size + len(entry.filename) + _PADDING.size + _ZIP64_EXTRA
            padding = -(file.tell() + headers) % _ALIGNMENT
            entry.extra = _PADDING.pack(_PADDING_TAG, padding) + bytes(padding)
            with archive.open(entry, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array, order="C"), allow_pickle=False)


class Archive:
    """An open archive. It stays valid whatever becomes of its file.

    Raises `InputError` for a file that is missing, damaged or past the limits; `kind` says in
    those messages what the file should have been.
    """

    manifest: dict[str, Any]

    def __init__(self, path: StrPath, *, kind: str) -> None:
        self.path, self._kind = path, kind
        with self.refusing_damage(), Path(path).open("rb") as file:
            if file.read(4) != b"PK\x03\x04":
                raise InputError(path, f"is not an actionvote {kind}")
            with zipfile.ZipFile(file) as archive:
                self._entries = {entry.filename: entry for entry in archive.infolist()}
            self._check_entries()
            size = file.seek(0, os.SEEK_END)
            file.seek(0)
            self._on_disk = size > _HELD_IN_MEMORY
            if self._on_disk:
                self._map = self._copy_to_disk(file)
            else:
                self._map = mmap.mmap(-1, size)
                file.readinto(self._map)
            self._verify(_MANIFEST)
            self.manifest = dict(json.loads(self._map[slice(*self._extent(_MANIFEST))]))

    @property
    def names(self) -> list[str]:
        """The arrays that there are."""
        with self.refusing_damage():
            return [str(name) for name in self.manifest["arrays"]]

    def array(self, name: str, *, verify: bool = True) -> Array:
        """Give an array, read-only. Without `verify` its checksum is left for a later call."""
        with self.refusing_damage():
            if verify:
                self._verify(f"{name}.npy")
            start, stop = self._extent(f"{name}.npy")
            header = io.BytesIO(self._map[start : start + _MAX_HEADER])
            np.lib.format.read_magic(header)
            shape, transposed, dtype = np.lib.format.read_array_header_1_0(header)
            start += header.tell()
            if transposed or math.prod(shape) * dtype.itemsize != stop - start:
                raise ValueError(f"{name} does not have the size that it claims")
            content = memoryview(self._map).toreadonly()
            return np.frombuffer(content, dtype, math.prod(shape), start).reshape(shape)

    @contextmanager
    def refusing_damage(self) -> Iterator[None]:
        """Turn whatever the file's content makes a block raise into one `InputError`."""
        try:
            yield
        except OSError as error:
            raise InputError(self.path, f"cannot be read: {error.strerror or error}") from error
        except _DAMAGE as error:
            cause = f"is a damaged or incomplete {self._kind} ({error})"
            raise InputError(self.path, cause) from error

    def _copy_to_disk(self, file: BinaryIO) -> mmap.mmap:
        """Map a nameless copy, which the system deletes with the map."""
        try:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(file, copy)
                copy.flush()
                return mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            cause = f"cannot be copied to the temporary folder: {error.strerror or error}"
            raise InputError(self.path, f"{cause}; TMPDIR chooses another") from error

    def _check_entries(self) -> None:
        if _MANIFEST not in self._entries:
            raise InputError(self.path, f"is not an actionvote {self._kind}")
        entries = self._entries.values()
        for what, size, limit in (
            ("unpacks to", sum(entry.file_size for entry in entries), MAX_UNPACKED),
            ("has a manifest of", self._entries[_MANIFEST].file_size, MAX_MANIFEST),
        ):
            if size > limit:
                cause = f"{what} {size >> 20:,} MiB, past the limit of {limit >> 20:,} MiB"
                raise InputError(self.path, cause)
        if any(entry.compress_type != zipfile.ZIP_STORED for entry in entries):
            raise ValueError("it was packed again, with compression")

    def _extent(self, filename: str) -> tuple[int, int]:
        """Find the bytes of the file that an entry's content takes."""
        entry = self._entries[filename]
        lengths = _LOCAL_HEADER.unpack_from(self._map, entry.header_offset)
        start = entry.header_offset + _LOCAL_HEADER.size + sum(lengths)
        if entry.header_offset < 0 or start + entry.file_size > len(self._map):
            raise ValueError(f"{filename} lies outside the file")
        return start, start + entry.file_size

    def _verify(self, filename: str) -> None:
        start, stop = self._extent(filename)
        checksum = 0
        for block in range(start, stop, _BLOCK):
            end = min(block + _BLOCK, stop)
            checksum = zlib.crc32(memoryview(self._map)[block:end], checksum)
            if sys.platform != "win32" and self._on_disk:
                # Checking a large model must not leave all of it resident.
                page = block - block % mmap.PAGESIZE
                self._map.madvise(mmap.MADV_DONTNEED, page, end - page)
        if checksum != self._entries[filename].CRC:
            raise ValueError(f"{filename} fails its checksum")
