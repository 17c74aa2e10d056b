"""``--clips``, which ``detect`` and ``find`` share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from actionvote.cli.console import Failures, counted, tell
from actionvote.errors import UsageError

if TYPE_CHECKING:
    from actionvote.datasets.zones import ZonePlan
    from actionvote.export.recorder import ClipRecorder


@dataclass(frozen=True, kw_only=True)
class Clips:
    """Where clips go, and how they are cut."""

    clips: Annotated[
        Path | None,
        Option(metavar="DIR", readable=False, help="Cut each one out, as DIR/LABEL/NAME.mp4."),
    ] = None
    margin: Annotated[
        float | None,
        Option(metavar="SECONDS", help="What a clip shows before and after; 1 if left out."),
    ] = None

    @contextmanager
    def recording(
        self, *, jobs: int | None, failures: Failures, zones: "ZonePlan | None" = None
    ) -> "Iterator[ClipRecorder | None]":
        """Check the options, and give a recorder if clips are asked for."""
        if self.clips is None:
            if self.margin is not None:
                raise UsageError("--margin shapes the clips; add --clips DIR")
            yield None
            return
        from actionvote.export.clips import MARGIN
        from actionvote.export.recorder import ClipRecorder

        margin = MARGIN if self.margin is None else self.margin
        recorder = ClipRecorder(
            self.clips, margin=margin, zones=zones, jobs=jobs, on_error=failures
        )
        with recorder:
            yield recorder
        if recorder.paths:
            tell(f"{counted(len(set(recorder.paths)), 'clip')} in {self.clips}")
