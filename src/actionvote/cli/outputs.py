"""Where a command may write: never over an input, nor over what it cannot make again."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from actionvote.cli.console import Failures, tell
from actionvote.cli.receipts import Content, Receipt
from actionvote.errors import InputError, OutputError, UsageError
from actionvote.features.cache import fingerprint
from actionvote.model.file import FORMAT
from actionvote.runtime.archive import Archive
from actionvote.runtime.files import put_in_place, scratch_beside
from actionvote.video.names import numbered_images


class OutputFile:
    """A file that a command is to write. One that would do harm is refused here, before the work.

    Parameters
    ----------
    content
        What will be written. It takes the place only of an untouched output of the same sort.
    inputs
        All that the command reads. Whatever is not a path is passed over.
    live
        Whether a live source gives the content.
    """

    def __init__(
        self, path: Path, content: Content, *, inputs: Iterable[object], live: bool = False
    ) -> None:
        self.path, self.content, self.live = path, content, live
        self.file = Path(os.path.realpath(path))
        """Where `path` leads."""
        if os.path.exists(path):  # noqa: PTH110 (it takes any text, and never raises)
            self._check_earlier(inputs)
        # Even an existing file is replaced through its folder.
        folder = next(filter(os.path.exists, self.file.parents))
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise OutputError(path, f"cannot be written: {folder} is not a writable folder")

    def shows(self, origin: str | None) -> bool:
        """Tell whether the file is there already, made of the same finished work."""
        receipt = self._earlier_receipt()
        return origin is not None and receipt is not None and receipt.origin == origin

    @contextmanager
    def saving(self, *, lacks: Collection[str] = (), origin: str | None = None) -> Iterator[Path]:
        """Yield a scratch path that becomes the output, unless the earlier one is worth more.

        In that case it is kept under another name, which `OutputError` gives.

        Parameters
        ----------
        lacks
            The inputs that failed. It is consulted once the block has ended.
        """
        with scratch_beside(self.path) as scratch:
            yield scratch
            receipt = Receipt(self.content, fingerprint(scratch), self.live, sorted(lacks), origin)
            earlier = self._earlier_receipt()
            # The work may have taken hours, in which somebody got to the file.
            if objection := self._objection():
                target = free_name(self.file, "new")
            elif earlier and not self.live and not set(lacks) <= set(earlier.lacks):
                target, objection = free_name(self.file, "partial"), "is more complete"
            else:
                target = self.file
                if self.live or (earlier and earlier.live):
                    self.set_aside()
            put_in_place(scratch, target)
            receipt.leave_at(target)
        if objection:
            raise OutputError(
                self.path, f"{objection}, and is left as it was; this run's is {target.name}"
            )

    def set_aside(self) -> None:
        """Give an earlier file another name."""
        if self._is_taken():
            kept = self.file.rename(free_name(self.file, "earlier"))
            tell(f"Kept the earlier {self.path} as {kept.name}")

    def _check_earlier(self, inputs: Iterable[object]) -> None:
        path = self.path
        for source in {source for source in inputs if isinstance(source, str | Path)}:
            with suppress(OSError):
                # A folder among the inputs is a video made of its images.
                if path.samefile(source) or (path.parent.samefile(source) and _is_image(path)):
                    raise UsageError(
                        f"{path} is an input, and would be overwritten; choose another name"
                    )
        if not path.is_file():
            raise UsageError(f"{path} is a folder or a device; give the name of a file to write")
        if objection := self._objection():
            raise UsageError(
                f"{path} {objection}, and is not overwritten; choose another name, or delete it"
            )

    def _objection(self) -> str | None:
        """Say why the file that is there must stay, if it must."""
        if not self._is_taken():
            return None
        if not os.access(self.file, os.W_OK):
            return "is read-only"
        if self.content == "model":
            # Only our commands can change a model.
            return None if _is_model(self.file) else "is not a model"
        receipt = Receipt.of(self.file)
        if receipt is None or receipt.content != self.content:
            return f"is not a {self.content} that this command wrote"
        if receipt.digest is not None and receipt.digest != fingerprint(self.file):
            return "has been edited"
        return None

    def _earlier_receipt(self) -> Receipt | None:
        return Receipt.of(self.file) if self._is_taken() else None

    def _is_taken(self) -> bool:
        """An empty file holds nobody's work: scripts make one to reserve its name."""
        return self.file.is_file() and self.file.stat().st_size > 0


def free_name(file: Path, tag: str) -> Path:
    """Name a new file beside another: ``events.TAG-1.csv``."""
    names = (file.with_name(f"{file.stem}.{tag}-{number}{file.suffix}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def keep_if_incomplete(path: Path, failures: Failures) -> None:
    """Refuse to replace an earlier output with one that lacks some of its inputs."""
    if failures.count and path.exists():
        advice = "mend or take out what failed, or write to a new name to go without it"
        raise OutputError(path, f"is left as it was: {advice}")


def _is_image(path: Path) -> bool:
    return path in numbered_images(path.parent)


def _is_model(path: Path) -> bool:
    with suppress(InputError):
        return Archive(path, kind="model").manifest.get("format") == FORMAT
    return False
