"""The videos and models that the sections share, each made when it is first needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from actionvote import ActionRecognizer, Example, load, read_examples
from actionvote.model.settings import Preset
from actionvote.video.source import find_videos
from benchmarks.streaming import Reel, make_reel, repeat
from benchmarks.tables import write_table
from tests.video.clips import encode

PRESETS: tuple[Preset, ...] = "default", "paper"


@dataclass(frozen=True)
class Sizes:
    """How much work is timed."""

    repeats: int
    """Runs of a short measure, of which the best counts."""
    film_clips: int
    """J-HMDB clips that are predicted."""
    minutes: float
    """The long recording. Memory is also measured on ten times as much."""
    camera_seconds: float
    camera_rates: tuple[int, ...]
    descriptors: int
    queries: int
    events: int
    thorough: bool
    """Whether both presets are timed, and each one's compilation in an ordinary install."""


FULL = Sizes(
    repeats=2,
    film_clips=132,
    minutes=4,
    camera_seconds=20,
    camera_rates=(30, 60),
    descriptors=300_000,
    queries=2000,
    events=1000,
    thorough=True,
)
QUICK = Sizes(
    repeats=1,
    film_clips=2,
    minutes=0.02,
    camera_seconds=0.2,
    camera_rates=(30,),
    descriptors=600,
    queries=20,
    events=10,
    thorough=False,
)


@dataclass(frozen=True)
class Inputs:
    """`data` is only read. `kept`, if given, outlasts the run, and `scratch` does not."""

    data: Path
    sizes: Sizes
    scratch: Path
    kept: Path | None

    @property
    def presets(self) -> tuple[Preset, ...]:
        return PRESETS if self.sizes.thorough else PRESETS[:1]

    @cached_property
    def weizmann(self) -> list[Example]:
        return read_examples(self.data / "weizmann")

    @cached_property
    def jhmdb(self) -> list[Example]:
        return read_examples(self.data / "jhmdb.csv")

    @cached_property
    def kth(self) -> list[Path]:
        """The outdoor videos of subjects 1 and 15: two of each action."""
        videos = find_videos(self.data / "kth")
        found = [v for v in videos if v.name[:8] in ("person01", "person15") and "_d1" in v.name]
        if not found:
            raise FileNotFoundError(f"{self.data / 'kth'} lacks the d1 videos of subjects 1 and 15")
        return found

    @cached_property
    def first_subject(self) -> list[Example]:
        """One Weizmann clip of each action."""
        return [example for example in self.weizmann if example.group == self.weizmann[0].group]

    @cached_property
    def short_clip(self) -> Path:
        return Path(self.weizmann[0].video)

    @cached_property
    def reel(self) -> Reel:
        """The first subject's clips in a row."""
        return make_reel(self.first_subject)

    def recording(self, minutes: float) -> Path:
        """The reel over and over, as H.264 with a keyframe every two seconds."""
        reel, path = self.scratch / "reel.mp4", self.scratch / f"{minutes:g}-minutes.mp4"
        if not reel.exists():
            encode(reel, self.reel.pictures, options={"g": "50"})
        if not path.exists():
            repeat(reel, minutes, path)
        return path

    def model(self, preset: Preset) -> Path:
        """A model of all Weizmann's clips. Its kernels are compiled by the time it is returned."""
        path = self.scratch / f"{preset}.model"
        if not path.exists():
            ActionRecognizer(preset=preset, cache=False).fit(self.weizmann).save(path)
            load(path, cache=False).detect(self.short_clip, boxes=True)
        return path

    def recognizer(self, preset: Preset, *, jobs: int = 1) -> ActionRecognizer:
        """Load `model`, without the feature cache."""
        return load(self.model(preset), jobs=jobs, cache=False)

    def table(self, name: str, examples: Sequence[Example]) -> Path:
        """Write examples down for the command line."""
        path = self.scratch / f"{name}.csv"
        write_table(path, examples)
        return path


def spread(examples: Sequence[Example], count: int) -> list[Example]:
    """Take `count` examples at even steps, or all if there are fewer."""
    count = min(count, len(examples))
    return [examples[number * len(examples) // count] for number in range(count)]


def paths(examples: Sequence[Example]) -> list[Path]:
    """List the examples' videos."""
    return [Path(example.video) for example in examples]
