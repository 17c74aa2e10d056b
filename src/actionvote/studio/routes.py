"""The addresses that the page calls."""

import json
import struct
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body, Query, Response

from actionvote.errors import UsageError
from actionvote.studio import views
from actionvote.studio.exports import export_events
from actionvote.studio.frames import FrameServer, keyframes
from actionvote.studio.labels import Edit
from actionvote.studio.marks import Mark
from actionvote.studio.workspace import Workspace

Number = Annotated[int, Query(ge=0)]
Seconds = Annotated[float, Query(ge=0, allow_inf_nan=False)]
Side = Annotated[int, Query(ge=16, le=1920)]

_BINARY = "application/octet-stream"
_THUMBNAIL = 240


@dataclass(frozen=True)
class Rules:
    """The options of `ActionRecognizer.detect` that the page offers."""

    min_duration: float | None = None
    min_gap: float | None = None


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
        losses = [loss.text for loss in video.frame_index.losses] if video.frame_index else []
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

    @router.get("/overlay")
    def overlay(key: str, start: Seconds, end: Seconds) -> Response:
        return reply(views.overlay(workspace, key, start, end))

    @router.get("/actors")
    def actors(key: str, start: Seconds, end: Seconds) -> Response:
        return reply(workspace.teacher.actors(key, start, end))

    return router


def label_routes(workspace: Workspace) -> APIRouter:
    """Changes to the label table."""
    router, labels = APIRouter(), workspace.labels

    def saved(mark: Mark | None) -> Response:
        return reply(mark and vars(mark))

    def travelled(step: Edit | None) -> Response:
        if step is None:
            return reply(None)
        mark = step.changes[0].after or step.changes[0].before
        return reply({"title": step.title, "mark": mark and vars(mark)})

    @router.post("/marks")
    def edit(before: Mark | None = None, after: Mark | None = None) -> Response:
        if (mark := before or after) is None:
            raise UsageError("Give the mark before the change, after it, or both.")
        verb = "Mark" if before is None else "Delete" if after is None else "Change"
        return saved(labels.edit(f"{verb} {mark.label}", before, after))

    @router.post("/verdicts")
    def judge(number: Annotated[int, Body(ge=0)], verdict: Mark) -> Response:
        return saved(workspace.judge(number, verdict))

    @router.post("/rename")
    def rename(old: Annotated[str, Body()], new: Annotated[str, Body()]) -> None:
        labels.rename(old, new)

    @router.post("/subfolders")
    def subfolders() -> int:
        return labels.adopt_subfolders()

    @router.post("/undo")
    def undo() -> Response:
        return travelled(labels.undo())

    @router.post("/redo")
    def redo() -> Response:
        return travelled(labels.redo())

    return router


def work_routes(workspace: Workspace) -> APIRouter:
    """The state of the folder, long work, and downloads."""
    router = APIRouter()

    @router.get("/pulse")
    def pulse() -> Response:
        return reply(views.pulse(workspace))

    @router.get("/summary")
    def summary() -> Response:
        return reply(views.summary(workspace))

    @router.post("/scan")
    def scan() -> None:
        workspace.folder.scan()

    @router.post("/teach")
    def teach(rules: Rules, first: Annotated[str | None, Body()] = None) -> None:
        workspace.teach(first, vars(rules))

    @router.post("/search")
    def search(videos: list[str], rules: Rules) -> None:
        workspace.search(videos, vars(rules))

    @router.post("/cancel")
    def cancel() -> None:
        workspace.jobs.cancel()

    @router.get("/export/events")
    def events(format: str, unreviewed: bool = True, video: str | None = None) -> Response:
        keys = None if video is None else [video]
        return _download(*export_events(workspace, keys, format=format, unreviewed=unreviewed))

    @router.get("/export/model")
    def model() -> Response:
        if workspace.teacher.lesson is None:
            raise UsageError("Teach a model first.")
        return _download("actions.model", workspace.teacher.model_file.read_bytes())

    return router


def _download(name: str, content: bytes) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=_BINARY)
