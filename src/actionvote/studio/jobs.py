"""One long piece of work at a time, in the background, with progress and a way to stop it."""

import logging
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from actionvote.errors import ActionVoteError, ActionVoteWarning, UsageError


class _Cancelled(Exception):
    """Unwinds the work from inside its progress report."""


@dataclass
class Job:
    """What the browser is told about the work."""

    number: int
    activity: str = "Starting"
    fraction: float | None = None
    """None while there is no telling how long it takes."""
    state: Literal["running", "stopping", "done", "cancelled", "failed"] = "running"
    result: str = ""
    notes: list[str] = field(default_factory=list)
    """Warnings and inputs that were left out, or why the work failed."""

    @property
    def busy(self) -> bool:
        return self.state in ("running", "stopping")

    def check(self, *_: object) -> None:
        """End here if the job has been cancelled."""
        if self.state == "stopping":
            raise _Cancelled

    def begin(self, activity: str) -> None:
        """Enter a stage."""
        self.check()
        self.activity, self.fraction = activity, None

    def progress(self, done: float, total: float) -> None:
        """Report on the current stage."""
        self.check()
        self.fraction = done / total if 0 < done < total else None

    def note(self, problem: object, *_: object) -> None:
        """Pass on something that does not end the work."""
        if str(problem) not in self.notes:
            self.notes.append(str(problem))


class Jobs:
    """Runs jobs, and remembers the last."""

    def __init__(self) -> None:
        self.last: Job | None = None
        self._lock = threading.Lock()

    def start(self, work: Callable[[Job], str]) -> None:
        """Start `work`, which returns a sentence on what it achieved."""
        with self._lock:
            if self.last and self.last.busy:
                raise UsageError("Wait for the current work to finish, or cancel it.")
            self.last = Job(self.last.number + 1 if self.last else 1)
            threading.Thread(target=self._run, args=(self.last, work), daemon=True).start()

    def cancel(self) -> bool:
        """Ask the current job to stop, and say if there is one. What it has finished is kept."""
        with self._lock:
            if self.last is None or not self.last.busy:
                return False
            self.last.state = "stopping"
            return True

    def _run(self, job: Job, work: Callable[[Job], str]) -> None:
        state: Literal["done", "cancelled", "failed"] = "failed"
        try:
            with warnings.catch_warnings(action="always", category=ActionVoteWarning):
                warnings.showwarning = job.note  # type: ignore[assignment]
                job.result, state = work(job), "done"
        except _Cancelled:
            state = "cancelled"
        except ActionVoteError as error:
            job.notes += str(error).splitlines()
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", job.activity)
            job.note(f"unexpected {type(error).__name__}: {error}")
        with self._lock:
            job.state = state
