"""Errors, warnings and notices as single lines on stderr."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from actionvote.cli.console import tell, tell_error
from actionvote.errors import ActionVoteError, ActionVoteWarning, DataError, UsageError


def debugging() -> bool:
    """Tell whether ``ACTIONVOTE_DEBUG`` asks for tracebacks."""
    return os.environ.get("ACTIONVOTE_DEBUG", "0") not in ("", "0")


def explain(error: Exception) -> int:
    """Say what ended the command, and return the exit status that goes with it."""
    match error:
        case typer.TyperException():
            tell_error(f"{error.format_message()} (--help shows the usage)")
            return error.exit_code
        case DataError():
            for problem in error.problems:
                tell_error(problem)
        case ActionVoteError():
            tell_error(error)
        case MemoryError():
            tell_error("out of memory; fewer --jobs need less")
        case OSError(strerror=str()):
            tell_error(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
        case _:
            tell_error(
                f"unexpected {type(error).__name__}: {error} "
                "(a fault in actionvote: ACTIONVOTE_DEBUG=1 shows where)"
            )
    return 2 if isinstance(error, UsageError) else 1


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


@contextmanager
def plain_messages() -> Iterator[None]:
    """Print the library's warnings and notices, without the places in the code that raise them."""
    logger, notices = logging.getLogger("actionvote"), _Notices()
    level = logger.level
    logger.addHandler(notices)
    logger.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings(action="always", category=ActionVoteWarning):
            warnings.showwarning = lambda message, *_, **__: tell(f"warning: {message}")
            yield
    finally:
        logger.removeHandler(notices)
        logger.setLevel(level)
