"""Putting the studio together, and serving it on this machine alone."""

import logging
import mimetypes
import os
import secrets
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from filelock import FileLock, Timeout
from starlette.staticfiles import StaticFiles

from actionvote.errors import ActionVoteError, InputError, OutputError, UsageError
from actionvote.recognizer.recognizer import ActionRecognizer
from actionvote.studio import routes
from actionvote.studio.folder import Folder
from actionvote.studio.guard import Guard
from actionvote.studio.views import in_brief
from actionvote.studio.workspace import Workspace

LOOPBACK = "127.0.0.1"


def serve(
    path: Path,
    *,
    table: Path,
    port: int,
    template: ActionRecognizer,
    on_ready: Callable[[str], None],
) -> None:
    """Run the studio on a folder until it is interrupted.

    Parameters
    ----------
    table
        The label table, relative to the folder.
    port
        0 takes any that is free.
    template
        An untaught recogniser with the method to teach by.
    on_ready
        Called with the address, once it can be opened.
    """
    template.settings.require_votes("the studio")
    if table.suffix.lower() not in (".csv", ".tsv"):
        raise UsageError(f"{table}: the studio keeps labels in a CSV or TSV table")
    folder = Folder(path)
    table = folder.confine(folder.root / table).resolve()
    with listen(port) as listener, _only_studio(folder):
        workspace = Workspace(folder, table, template)
        server, address = make_server(workspace, listener)
        try:
            with suppress(KeyboardInterrupt):
                on_ready(address)
                server.run([listener])
        finally:
            if workspace.jobs.cancel():
                logging.getLogger(__name__).info("stopping the work under way")


def make_server(workspace: Workspace, listener: socket.socket) -> tuple[uvicorn.Server, str]:
    """Give a server that is to be run on `listener`, and its address."""
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    config = uvicorn.Config(
        Guard(_application(workspace, token), token=token, port=port),
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config), f"http://{LOOPBACK}:{port}/{token}/"


def _application(workspace: Workspace, token: str) -> FastAPI:
    app = FastAPI(openapi_url=None)
    for router in (
        routes.video_routes,
        routes.label_routes,
        routes.work_routes,
        routes.export_routes,
    ):
        app.include_router(router(workspace), prefix=f"/{token}/api")
    # Windows may have been told otherwise, and browsers then refuse to run a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount(f"/{token}", StaticFiles(directory=Path(__file__).with_name("static"), html=True))

    @app.exception_handler(ActionVoteError)
    @app.exception_handler(OSError)
    def explain(request: Request, error: Exception) -> Response:
        return routes.reply({"error": in_brief(workspace, error)}, 409)

    @app.exception_handler(RequestValidationError)
    def refuse(request: Request, error: RequestValidationError) -> Response:
        faults = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
        return routes.reply({"error": "\n".join(faults)}, 422)

    return app


def listen(port: int) -> socket.socket:
    """Open a port that only this machine can reach."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        advice = "give another --port, or none to take any that is free"
        raise InputError(f"port {port}", f"cannot be used ({cause}); {advice}") from error
    # Without this, an answer's body waits for the acknowledgement of its headers: 40 ms a frame.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _only_studio(folder: Folder) -> Iterator[None]:
    """Two studios in one folder would replace each other's model and events."""
    lock = FileLock(folder.own_file("studio.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise InputError(folder.root, "is already open in another studio") from error
    except OSError as error:
        cause = f"cannot be written ({error.strerror}), and the studio saves its work there"
        raise OutputError(folder.root, cause) from error
    try:
        yield
    finally:
        lock.release()
