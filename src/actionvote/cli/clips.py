"""``--clips``, which ``detect`` and ``find`` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from actionvote.cli.console import counted, tell
from actionvote.errors import UsageError

if TYPE_CHECKING:
    from actionvote.datasets.zones import ZonePlan
    from actionvote.export.clips import ClipFolder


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

    def open(self, jobs: int | None, zones: "ZonePlan | None" = None) -> "ClipFolder | None":
        """Check the options, and give the folder if clips are asked for."""
        if self.clips is None:
            if self.margin is not None:
                raise UsageError("--margin shapes the clips; add --clips DIR")
            return None
        from actionvote.export.clips import MARGIN, ClipFolder

        margin = MARGIN if self.margin is None else self.margin
        return ClipFolder(self.clips, margin=margin, zones=zones, jobs=jobs)


def tell_of_clips(count: int, folder: Path) -> None:
    if count:
        tell(f"{counted(count, 'clip')} in {folder}")
