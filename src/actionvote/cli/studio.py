"""``actionvote studio``."""

import threading
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from actionvote.cli.console import say, tell
from actionvote.cli.options import Method, Work
from actionvote.errors import UsageError


def studio(
    folder: Annotated[
        Path, Argument(metavar="FOLDER", readable=False, help="The videos. Work is saved there.")
    ],
    *,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="The port; 0 is any that is free.")
    ] = 0,
    labels: Annotated[
        Path, Option(metavar="CSV", readable=False, help="The label table, within FOLDER.")
    ] = Path("labels.csv"),
    browser: Annotated[
        bool, Option("--browser/--no-browser", help="Open the address in the browser.")
    ] = True,
    method: Method,
    work: Work,
) -> None:
    """Mark, teach, review and export in the browser."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise UsageError("the studio needs FastAPI and uvicorn: pip install 'actionvote[studio]'")
    import webbrowser

    from actionvote.recognizer.recognizer import ActionRecognizer
    from actionvote.studio.server import serve

    def announce(address: str) -> None:
        say(address)
        tell("The studio is running at this address. Ctrl+C stops it; your work is always saved.")
        if browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    template = ActionRecognizer(**vars(method), **vars(work))
    serve(folder, table=labels, port=port, template=template, on_ready=announce)
