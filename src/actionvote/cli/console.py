"""What the commands print: results to stdout, and everything else to stderr.

File names and labels are users' text. They are printed as they are, except that characters which
could break a line or steer the terminal are spelled out.
"""

import errno
import io
import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import typer

from actionvote.errors import InputError, OutputError
from actionvote.runtime.progress import Progress

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CLOSED_PIPE = errno.EPIPE, errno.EINVAL  # The second is what Windows says.

_put_off: ContextVar[list[OSError] | None] = ContextVar("put_off", default=None)


class _Nowhere(io.TextIOBase):
    """Takes the place of a stream that has failed, which Python would else flush as it exits."""

    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def outlasting_stdout(has_files: bool) -> Iterator[None]:
    """Let a block that has files to save go on when stdout fails.

    Its reader may have seen enough, as ``head`` has, or have been ended by the same Ctrl-C. That is
    no error. Any other failure is raised after the block.
    """
    errors: list[OSError] = []
    token = _put_off.set(errors if has_files else None)
    try:
        yield
    finally:
        _put_off.reset(token)
    if errors and errors[0].errno not in _CLOSED_PIPE:
        raise errors[0]


@contextmanager
def printing() -> Iterator[None]:
    """Surround a write to stdout."""
    try:
        yield
    except OSError as error:
        sys.stdout = _Nowhere()
        if (errors := _put_off.get()) is not None:
            errors.append(error)
        elif error.errno in _CLOSED_PIPE:
            raise typer.Exit(1) from error
        else:
            raise


def printable(text: object) -> str:
    """Make one harmless line of any text."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(line: object = "") -> None:
    """Print one line of results, at once."""
    with printing():
        print(printable(line), flush=True)


def say_json(record: Mapping[str, object]) -> None:
    """Print one result as a line of JSON, at once."""
    with printing():
        print(json.dumps(record, allow_nan=False), flush=True)


def say_table(rows: Sequence[Sequence[object]]) -> None:
    """Print rows in columns: the first aligned left, the others right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *others in cells:
        say("  ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]))


def tell(line: object) -> None:
    """Print one line that is not a result. No work is given up for want of a listener."""
    try:
        print(printable(line), file=sys.stderr, flush=True)
    except OSError:
        sys.stderr = _Nowhere()


def tell_error(error: object) -> None:
    """Print the one line that an error gets."""
    tell(f"error: {error}")


def counted(number: int, noun: str) -> str:
    """Spell ``1 clip`` or ``2,000 clips``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Failures:
    """An ``on_error`` that reports each bad input of a batch as it comes."""

    def __init__(self) -> None:
        self.count = 0
        self.sources: set[str] = set()
        """The inputs that failed."""

    def __call__(self, error: InputError) -> None:
        self.count += 1
        if not isinstance(error, OutputError):
            self.sources.add(error.source)
        tell_error(error)

    def exit_if_any(self) -> None:
        """End the command with status 1 if an input failed."""
        if self.count:
            raise typer.Exit(1)


@contextmanager
def progress_bar(activity: str) -> Iterator[Progress]:
    """Show a bar with the time left, where stderr is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import console, progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=console.Console(
            stderr=True, soft_wrap=True, markup=False, highlight=False, emoji=False
        ),
        transient=True,
        # Results that go to a pipe must not be diverted to the terminal.
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(printable(activity), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
