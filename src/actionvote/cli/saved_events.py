"""The files of ``detect -o``: written at the end for recordings, and event by event when live."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

from actionvote.cli.console import Failures, tell
from actionvote.cli.live_file import LiveFile
from actionvote.cli.outputs import OutputFile
from actionvote.export.events import ROW_FORMATS, event_files, event_text, write_text
from actionvote.results.types import Event, Finished
from actionvote.runtime.progress import passing_to


class SavedEvents:
    """One file for all `videos`, or one for each in a format that describes a single video."""

    def __init__(
        self,
        path: Path,
        format: str,
        videos: Sequence[str],
        *,
        inputs: Sequence[object],
        live: bool,
        zoned: bool,
        failures: Failures,
    ) -> None:
        self._path, self._format, self._videos = path, format, list(dict.fromkeys(videos))
        self._live, self._zoned, self._failures = live, zoned, failures
        self._checked = partial(OutputFile, content="table", inputs=inputs, live=live)
        self.outputs = list(map(self._checked, event_files(path, videos, format=format)))
        is_shared = [output.path for output in self.outputs] == [path]
        self._own = {} if is_shared else dict(zip(self._videos, self.outputs, strict=True))
        self._owners = {output: [video] for video, output in self._own.items()}
        self._actions: Sequence[str] = ()

    def save(
        self, found: Iterable[Event | Finished], unread: Collection[str], actions: Sequence[str]
    ) -> None:
        """Write what is found. `unread` are the videos that have not been finished so far."""
        self._actions = actions
        if self._live:
            self._save_as_they_end(found, unread)
        elif not self._own:
            self._save_at_end(self.outputs[0], found, unread, lacks=self._failures.sources)
        else:
            for video, items in groupby(found, lambda item: item.video):
                if video not in self._own:  # A feature file may hold a video that it does not name.
                    *_, file = event_files(self._path, [*self._own, video], format=self._format)
                    self._own[video] = self._checked(file)
                    self._owners[self._own[video]] = [video]
                lacks: set[str] = set()
                own = _noting_failure(items, lacks)
                self._save_at_end(self._own[video], own, unread, lacks=lacks)

    def _save_at_end(
        self,
        output: OutputFile,
        found: Iterable[Event | Finished],
        unread: Collection[str],
        *,
        lacks: Collection[str],
    ) -> None:
        with passing_to(self._failures):
            with output.saving(lacks=lacks) as scratch:
                write_text(scratch, self._text(output, found, unread))
            tell(f"Wrote {output.path}")

    def _save_as_they_end(self, found: Iterable[Event | Finished], unread: Collection[str]) -> None:
        heads = {output: "".join(self._text(output, (), unread)) for output in self.outputs}
        files = {output: LiveFile(output, head) for output, head in heads.items()}
        so_far: dict[OutputFile, list[Event]] = defaultdict(list)
        # One writer lasts for the whole watch, since an event's rows may depend on earlier ones.
        waiting: deque[Event] = deque()
        rows = {output: self._text(output, iter(waiting.popleft, None), unread) for output in heads}
        try:
            for item in found:
                if isinstance(item, Finished) and not item.duration:
                    continue  # It never gave a picture.
                output = self._own.get(item.video, self.outputs[0])
                events = [item] if isinstance(item, Event) else []
                if self._format in ROW_FORMATS:
                    waiting += events
                    text = ""
                    while waiting:
                        text = next(rows[output])  # The head comes before any event is taken.
                    files[output].append(text)
                else:
                    so_far[output] += events
                    files[output].rewrite("".join(self._text(output, so_far[output], unread)))
        finally:
            for file in files.values():
                with passing_to(self._failures):
                    file.close()

    def _text(
        self, output: OutputFile, found: Iterable[Event | Finished], unread: Collection[str]
    ) -> Iterator[str]:
        return event_text(
            found,
            self._format,
            folder=output.path.parent,
            videos=self._owners.get(output, self._videos),
            unread=unread,
            actions=self._actions,
            zoned=self._zoned,
            live=self._live,
        )


def _noting_failure(
    items: Iterable[Event | Finished], lacks: set[str]
) -> Iterator[Event | Finished]:
    """Pass on one video's items, and leave its name in `lacks` unless it was read to its end."""
    for item in items:
        (lacks.discard if isinstance(item, Finished) else lacks.add)(item.video)
        yield item
