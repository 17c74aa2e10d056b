"""``actionvote find``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from actionvote.cli.clips import Clips
from actionvote.cli.console import Failures, outlasting_stdout, progress_bar, say, say_json, tell
from actionvote.cli.options import Json, Work, parse_region
from actionvote.errors import UsageError
from actionvote.runtime.progress import passing_to

if TYPE_CHECKING:
    from actionvote.datasets.example import Example
    from actionvote.retrieval.ranking import Moment


def find(
    example: Annotated[
        str,
        Argument(
            metavar="EXAMPLE",
            help="A video; or for several examples, a folder of clips or a label table.",
        ),
    ],
    archive: Annotated[
        list[str], Argument(metavar="ARCHIVE", help="The videos, or folders of videos, to search.")
    ],
    *,
    start: Annotated[
        str | None, Option(metavar="S", help="Where the example starts, in seconds or m:ss.")
    ] = None,
    end: Annotated[str | None, Option(metavar="S", help="Where the example ends.")] = None,
    box: Annotated[
        str | None, Option(metavar="X1,Y1,X2,Y2", help="The actor meant, if several are in view.")
    ] = None,
    label: Annotated[
        str | None,
        Option(metavar="NAME", help="The action: which rows of a table, and the clips' folder."),
    ] = None,
    top: Annotated[int, Option(metavar="N", help="How many moments to give.")] = 10,
    json: Json = False,
    report: Annotated[
        Path | None,
        Option(metavar="OUT.html", readable=False, help="Write a page on which the moments play."),
    ] = None,
    clips: Clips,
    work: Work,
) -> None:
    """Find the moments that are most like an example, with no model.

    The first search reads the archive and keeps an index. Later ones read only what has changed.
    """
    from actionvote.retrieval import search
    from actionvote.retrieval.examples import as_examples

    times = _parse_time("start", start), _parse_time("end", end)
    examples = as_examples(_read_examples(example, label), *times, parse_region(box, "--box"))
    page, failures = None, Failures()
    if report:
        from actionvote.cli.outputs import OutputFile

        page = OutputFile(report, "report", inputs=[example, *archive])
    with clips.recording(jobs=work.jobs, failures=failures) as recorder:
        with progress_bar("Indexing") as progress:
            moments = search.find(
                examples, archive, top=top, progress=progress, on_error=failures, **vars(work)
            )
        with outlasting_stdout(bool(page or recorder)):
            (_say_records if json else _say_table)(moments)
        if not moments and not failures.count:
            tell("nothing moves in the archive, apart from any example")
        if page and (moments or not failures.count):
            from actionvote.retrieval.sheet import write_sheet

            with passing_to(failures):
                with page.saving(lacks=failures.sources) as scratch:
                    write_sheet(moments, scratch, examples=examples)
                tell(f"Wrote {report}")
        if recorder:
            for moment in moments:
                recorder.cut(moment)
    failures.exit_if_any()


def _read_examples(name: str, label: str | None) -> list["Example"]:
    from actionvote.datasets.example import Example, composed
    from actionvote.datasets.feature_files import is_feature_file
    from actionvote.datasets.paths import exists
    from actionvote.video.names import has_video_suffix
    from actionvote.video.source import find_videos

    path = Path(name)
    if exists(path) and path.is_dir():
        videos = find_videos(path)
        if videos and all(path in (video, video.parent) for video in videos):
            return [Example(video, label or path.resolve().name) for video in videos]
    elif has_video_suffix(path) or is_feature_file(path):
        return [Example(path, label or path.stem)]
    from actionvote.datasets.read import read_examples

    examples = read_examples(name)
    labels = sorted({example.label for example in examples})
    if label is None and len(labels) == 1:
        return examples
    if label is None or composed(label) not in labels:
        raise UsageError(f"{name} shows {', '.join(labels)}; choose one of those with --label")
    return [example for example in examples if example.label == composed(label)]


def _parse_time(option: str, text: str | None) -> float | None:
    from actionvote.datasets.cells import parse_seconds

    seconds = None if text is None else parse_seconds(text)
    if text is not None and seconds is None:
        raise UsageError(f"expected --{option} in seconds or m:ss, got {text!r}")
    return seconds


def _say_records(moments: list["Moment"]) -> None:
    for moment in moments:
        say_json(vars(moment))


def _say_table(moments: list["Moment"]) -> None:
    from actionvote.results.wording import clock

    rows = [(f"{m.score:.3f}", clock(m.start), clock(m.end), m.video) for m in moments]
    for score, start, end, video in [("score", "start", "end", "video"), *rows] if rows else ():
        say(f"{score}{start:>12}{end:>12}  {video}")
