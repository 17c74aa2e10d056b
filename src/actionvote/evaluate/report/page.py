"""The parts of a report, and the one page that shows them.

Every string is text, and is escaped. Pictures are embedded, and the page's own policy lets it run
no script and load nothing.
"""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import jinja2

from actionvote.evaluate.tables import Table
from actionvote.runtime.files import StrPath, replacing


@dataclass(frozen=True)
class Image:
    """An encoded picture, and what it shows in words."""

    data: bytes
    media_type: str
    description: str

    @property
    def address(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.data).decode()}"


@dataclass(frozen=True)
class Card:
    """One clip in a gallery."""

    title: str
    lines: Sequence[str]
    images: Sequence[Image]


@dataclass(frozen=True)
class Bar:
    """Some time on a timeline, whose whole runs from 0 to 1."""

    start: float
    end: float
    text: str
    marked: bool = False


@dataclass(frozen=True)
class TimelineRow:
    """One action's true and found events, and the time that only one side has."""

    label: str
    color: str
    true: Sequence[Bar]
    found: Sequence[Bar]
    differences: Sequence[Bar]


@dataclass(frozen=True)
class Timeline:
    """One video's actions along time."""

    video: str
    summary: str
    rows: Sequence[TimelineRow]
    ticks: Sequence[tuple[float, str]]


@dataclass(frozen=True)
class Section:
    """A heading, then whichever of the other parts are given."""

    title: str
    text: str = ""
    chart: Image | None = None
    table: Table | None = None
    cards: Sequence[Card] = ()
    legend: Mapping[str, str] = field(default_factory=dict)
    """The chart's colours, by name."""
    timelines: Sequence[Timeline] = ()
    narrow: bool = False
    """Whether it may share a row with its neighbour."""


@dataclass(frozen=True)
class Page:
    """A whole report."""

    title: str
    subtitle: str
    headlines: Sequence[tuple[str, str]]
    """Each a figure, and what it is."""
    notices: Sequence[str]
    sections: Sequence[Section]
    footer: str

    def write(self, path: StrPath) -> None:
        """Save the page as one HTML file."""
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__, ""),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=jinja2.StrictUndefined,
        )
        html = environment.get_template("page.html").render(page=self)
        with replacing(path) as scratch:
            # File names need not be valid Unicode.
            scratch.write_text(html, encoding="utf-8", errors="replace")
