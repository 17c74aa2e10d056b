"""``actionvote download``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from actionvote.cli.console import counted, progress_bar, say, tell_error


def download(
    name: Annotated[
        Literal["kth", "weizmann"], typer.Argument(metavar="kth|weizmann", help="Which set.")
    ],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put the videos.")],
    mirror: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Fetch the same files from this address instead."),
    ] = None,
) -> None:
    """Fetch a public data set from its authors' site. Run it again to fetch what is missing."""
    from actionvote.datasets import download as sets

    with progress_bar(f"Downloading {name}") as progress:
        found = sets.download(name, folder, address=mirror, progress=progress)
    say(f"{folder}: {counted(found.expected - len(found.missing), 'video')} of {found.name}")
    if not found.complete:
        tell_error(found.describe_missing())
        raise typer.Exit(1)
