"""An output that is kept up to date on disk while a live source is watched."""

import os
from dataclasses import replace

from actionvote.cli.console import tell
from actionvote.cli.outputs import OutputFile, free_name
from actionvote.cli.receipts import Receipt
from actionvote.errors import OutputError
from actionvote.export.events import encode_text
from actionvote.features.cache import fingerprint
from actionvote.runtime.files import replacing
from actionvote.runtime.stamps import Stamp


class LiveFile:
    """Is either added to, after its `head`, or rewritten. Nothing is touched before the first text.

    A full disk, or a program that holds the file, must not end the watch. So what cannot be
    written waits for the next try.
    """

    def __init__(self, output: OutputFile, head: str = "") -> None:
        self._output, self._file, self._head = output, output.file, encode_text(head)
        self._receipt = Receipt(output.content, None, live=True)
        self._waiting: bytes | None = None
        self._is_whole = self._is_failing = False
        self._stamp: Stamp | None = None
        """The file as we left it."""

    def append(self, text: str) -> None:
        """Add to the file."""
        self._waiting = (self._waiting or b"") + encode_text(text)
        self._try()

    def rewrite(self, text: str) -> None:
        """Replace the file's content in one step."""
        self._waiting, self._is_whole = encode_text(text), True
        self._try()

    def close(self) -> None:
        """Write what still waits, to another file if need be, or raise `OutputError`."""
        if self._waiting is not None:
            self._try()
        try:
            if self._waiting is not None:
                self._go_on_elsewhere("still cannot be written")
                self._write()
            if self._stamp is not None and self._file.exists():
                # No fingerprint may vouch for what somebody else has written.
                is_ours = Stamp.of(self._file) == self._stamp
                digest = fingerprint(self._file) if is_ours else ""
                replace(self._receipt, digest=digest).leave_at(self._file)
                tell(
                    f"Wrote {self._output.path if self._file == self._output.file else self._file}"
                )
        except OSError as error:
            raise OutputError(self._file, f"cannot be written: {error.strerror}") from error

    def _try(self) -> None:
        try:
            if self._stamp is None:
                self._output.set_aside()
            elif self._file.exists() and Stamp.of(self._file) != self._stamp:
                replace(self._receipt, digest="").leave_at(self._file)
                self._go_on_elsewhere("has been edited")
            self._write()
            self._is_failing = False
        except (OSError, OutputError) as error:
            if not self._is_failing:
                cause = error.strerror if isinstance(error, OSError) else error.cause
                tell(f"warning: {self._output.path}: {cause}; trying again at each event")
            self._is_failing = True

    def _go_on_elsewhere(self, why: str) -> None:
        left, self._file = self._file, free_name(self._output.file, "continued")
        tell(f"warning: {left.name} {why}; going on in {self._file.name}")

    def _write(self) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        if self._stamp is None or not self._file.exists():
            self._receipt.leave_at(self._file)
        if self._is_whole:
            with replacing(self._file) as scratch:
                scratch.write_bytes(self._waiting or b"")
            self._stamp = Stamp.of(self._file)
        else:
            self._add(self._waiting or b"")
        self._waiting = None

    def _add(self, text: bytes) -> None:
        # It is opened each time, so that it may be moved away, as logs are.
        with self._file.open("ab", buffering=0) as file:
            size = file.tell()
            rest = text if size else self._head + text
            try:
                while rest:
                    rest = rest[file.write(rest) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(size)  # Half a row would spoil the next.
                raise
            finally:
                self._stamp = Stamp.of(self._file)
