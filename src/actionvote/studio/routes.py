"""The addresses that the page calls."""

import json
import struct
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Body, Query, Response
from fastapi.responses import FileResponse

from actionvote.errors import UsageError
from actionvote.studio import views
from actionvote.studio.exports import Export
from actionvote.studio.frames import FrameServer, keyframes
from actionvote.studio.labels import Edit
from actionvote.studio.marks import Mark
from actionvote.studio.options import Options
from actionvote.studio.suggestions import suggest_actors
from actionvote.studio.workspace import Workspace

Number = Annotated[int, Query(ge=0)]
Seconds = Annotated[float, Query(ge=0, allow_inf_nan=False)]
Side = Annotated[int, Query(ge=16, le=1920)]

_BINARY = "application/octet-stream"
_THUMBNAIL = 240


def reply(value: object, status: int = 200) -> Response:
    """Answer with JSON. FastAPI's own encoder takes ten times as long for a long list."""
    return Response(json.dumps(value), status, media_type="application/json")


def video_routes(workspace: Workspace) -> APIRouter:
    """Pictures, and what is drawn on them."""
    router, folder = APIRouter(prefix="/videos/{key}"), workspace.folder
    server = FrameServer(threads=workspace.threads)

    @router.get("")
    def describe(key: str) -> Response:
        video = folder.open(key)
        losses = [loss.text for loss in video.losses]
        facts = {"width": video.width, "height": video.height, "duration": video.duration}
        return reply(facts | {"keyframes": keyframes(video).tolist(), "losses": losses[:3]})

    @router.get("/times")
    def times(key: str) -> Response:
        return Response(folder.open(key).times.astype("<f8").tobytes(), media_type=_BINARY)

    @router.get("/frames")
    def frames(
        key: str, first: Number, count: Annotated[int, Query(ge=1, le=64)], side: Side
    ) -> Response:
        """JPEG files end to end, each after its length."""
        images = server.read(folder.open(key), first, count, max_side=side)
        parts = (struct.pack("<I", len(image)) + image for image in images)
        return Response(b"".join(parts), media_type=_BINARY)

    @router.get("/thumbnail")
    def thumbnail(key: str, time: Seconds) -> Response:
        video = folder.open(key)
        frame = int(video.times.searchsorted(time, "right")) - 1
        images = FrameServer().read(video, frame, 1, max_side=_THUMBNAIL)
        return Response(b"".join(images), media_type="image/jpeg")

    @router.get("/annotations")
    def annotations(key: str) -> Response:
        return reply(views.annotations(workspace, key))

    @router.get("/evidence")
    def evidence(key: str, number: Number) -> Response:
        return reply(views.evidence(workspace, key, number))

    @router.get("/curves")
    def curves(key: str) -> Response:
        return reply(views.curves(workspace, key))

    @router.get("/overlay")
    def overlay(key: str, start: Seconds, end: Seconds) -> Response:
        return reply(views.overlay(workspace, key, start, end))

    @router.get("/actors")
    def actors(key: str, start: Seconds, end: Seconds) -> Response:
        return reply(suggest_actors(folder, key, start, end, jobs=workspace.threads))

    return router


def label_routes(workspace: Workspace) -> APIRouter:
    """Changes to the labels. Each answers with its step, or with null if it changed nothing."""
    router, labels = APIRouter(), workspace.labels

    def done(step: Edit | None) -> Response:
        return reply(step and views.step(step))

    @router.post("/marks")
    def edit(before: Mark | None = None, after: Mark | None = None) -> Response:
        if (mark := before or after) is None:
            raise UsageError("Give the mark before the change, after it, or both.")
        verb = "Mark" if before is None else "Delete" if after is None else "Change"
        return done(labels.edit(f"{verb} {mark.label}", before, after))

    @router.post("/verdicts")
    def judge(number: Annotated[int, Body(ge=0)], verdict: Mark) -> Response:
        return done(workspace.judge(number, verdict))

    @router.post("/rename")
    def rename(old: Annotated[str, Body()], new: Annotated[str, Body()]) -> Response:
        return done(labels.rename(old, new))

    @router.post("/drop")
    def drop(name: Annotated[str, Body(embed=True)]) -> Response:
        return done(labels.drop(name))

    @router.post("/scored")
    def set_scored(video: Annotated[str, Body()], scored: Annotated[bool, Body()]) -> Response:
        return done(labels.set_scored(video, scored))

    @router.post("/subfolders")
    def subfolders() -> Response:
        return done(labels.adopt_subfolders())

    @router.post("/relink")
    def relink() -> Response:
        return done(labels.relink(workspace.moves()))

    @router.post("/bring-back")
    def bring_back() -> Response:
        return done(labels.bring_back())

    @router.post("/let-go")
    def let_go() -> None:
        labels.let_go()

    @router.post("/undo")
    def undo(number: Annotated[int | None, Body(embed=True)] = None) -> Response:
        return done(labels.undo(number))

    @router.post("/redo")
    def redo() -> Response:
        return done(labels.redo())

    return router


def work_routes(workspace: Workspace) -> APIRouter:
    """The state of the folder, and long work."""
    router = APIRouter()

    @router.get("/pulse")
    def pulse() -> Response:
        return reply(views.pulse(workspace))

    @router.get("/summary")
    def summary() -> Response:
        return reply(views.summary(workspace))

    @router.post("/scan")
    def scan() -> None:
        workspace.scan()

    @router.post("/options")
    def choose(options: Options) -> None:
        workspace.choose(options)

    @router.post("/teach")
    def teach(first: Annotated[str | None, Body(embed=True)] = None) -> None:
        workspace.teach(first)

    @router.post("/search")
    def search(videos: Annotated[list[str], Body(embed=True)]) -> None:
        workspace.search(videos)

    @router.post("/seek")
    def seek(mark: Mark) -> None:
        workspace.seek(mark)

    @router.post("/dismiss")
    def dismiss() -> None:
        workspace.dismiss_matches()

    @router.post("/cancel")
    def cancel() -> None:
        workspace.jobs.cancel()

    return router


def export_routes(workspace: Workspace) -> APIRouter:
    """Downloads."""
    router, bundle = APIRouter(prefix="/export"), workspace.folder.own_file("clips.zip")

    @router.post("/clips")
    def cut(
        unreviewed: Annotated[bool, Body()], video: Annotated[str | None, Body()] = None
    ) -> None:
        export = Export(workspace, None if video is None else [video], unreviewed=unreviewed)
        workspace.jobs.start(partial(export.cut_clips, bundle))

    @router.get("/clips")
    def clips(afterwards: BackgroundTasks) -> Response:
        if not workspace.folder.confine(bundle).is_file():
            raise UsageError("Cut the clips first.")
        afterwards.add_task(bundle.unlink, missing_ok=True)
        return FileResponse(bundle, media_type=_BINARY, filename=bundle.name)

    @router.get("/events")
    def events(
        format: str, afterwards: BackgroundTasks, unreviewed: bool = True, video: str | None = None
    ) -> Response:
        """The header ``Left-Out`` lists, in JSON, what the file lacks."""
        export = Export(workspace, None if video is None else [video], unreviewed=unreviewed)
        with ExitStack() as stack:
            file = export.write(format, Path(stack.enter_context(TemporaryDirectory())))
            afterwards.add_task(stack.pop_all().close)
        headers = {"Left-Out": json.dumps(views.some(workspace, export.notes))}
        return FileResponse(file, headers=headers, media_type=_BINARY, filename=file.name)

    @router.get("/model")
    def model() -> Response:
        if workspace.teacher.lesson is None:
            raise UsageError("Teach a model first.")
        file = workspace.teacher.model_file
        headers = {"Content-Disposition": f'attachment; filename="{file.name}"'}
        return Response(file.read_bytes(), headers=headers, media_type=_BINARY)

    return router
