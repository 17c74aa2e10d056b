"""ELAN's EAF: tiers of annotations, which refer to time slots in milliseconds."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from actionvote.datasets.bouts import without_shared_groups
from actionvote.datasets.clocks import from_player
from actionvote.datasets.example import Example
from actionvote.datasets.limits import read_bytes
from actionvote.datasets.notes import Notes, choose
from actionvote.datasets.paths import VideoFinder, exists
from actionvote.datasets.tools.documents import expecting, finite
from actionvote.errors import InputError
from actionvote.video.names import has_video_suffix

SUFFIX = ".eaf"
_TICKS = {"", "x", "1", "+", "y", "yes", "true"}


def read_elan(path: Path, part: str, notes: Notes) -> list[Example]:
    """Read the annotations of the tiers that `part` names, or of all that have times."""
    try:
        document = ElementTree.fromstring(read_bytes(path))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(path, f"is not an ELAN file: {error}") from error
    videos, examples, worded = VideoFinder(path.parent), [], []
    with expecting(path, "an ELAN file"):
        video, origin = _video(path, document, videos)
        slots = {
            slot.attrib["TIME_SLOT_ID"]: (finite(slot.attrib["TIME_VALUE"]) + origin) / 1000
            for slot in document.iterfind("TIME_ORDER/TIME_SLOT[@TIME_VALUE]")
        }
        tiers = {tier.attrib["TIER_ID"]: tier for tier in document.iterfind("TIER")}
        for name in choose(path, part, list(tiers), "tier"):
            found = list(_annotations(document, tiers[name], referring=bool(part)))
            # A tier that only ticks off stretches of time is named after its action.
            ticked = {value.lower() for _, value in found} <= _TICKS
            worded += [] if ticked else [name]
            for span, value in found:
                where = f"{path}, tier {name!r}, annotation {span.get('ANNOTATION_ID')}"
                start, end = (slots.get(span.attrib[f"TIME_SLOT_REF{side}"]) for side in "12")
                if start is None or end is None:
                    notes.doubts.append(f"{path}: left out what has no times in the tier {name!r}")
                elif not (ticked or value):
                    notes.doubts.append(f"{path}: left out what has no value in the tier {name!r}")
                else:
                    label, group = name if ticked else value, tiers[name].get("PARTICIPANT") or None
                    examples.append(Example(video, label, start, end, group=group, origin=where))
    if len(worded) > 1 and not part:
        notes.doubts.append(
            f"{path}: took the values of the tiers {', '.join(worded)} for actions; "
            f"to read one, give {path}#{worded[0]}"
        )
    placed = (from_player(example, videos.peek(video)) for example in examples)
    return without_shared_groups(list(filter(None, placed)))


def _video(path: Path, document: Element, videos: VideoFinder) -> tuple[Path, float]:
    """Find the first linked video, and its millisecond at which the annotations start."""
    for medium in document.iterfind("HEADER/MEDIA_DESCRIPTOR"):
        urls = filter(None, (medium.get("RELATIVE_MEDIA_URL"), medium.get("MEDIA_URL")))
        written = [url.removeprefix("file://").removeprefix("file:") for url in urls]
        names = [form for url in written for form in (url, unquote(url))]
        if names and has_video_suffix(Path(PurePosixPath(names[0]).name)):
            found = (videos.find(name, str(path), moved=True) for name in names)
            video = next(filter(exists, found), videos.find(names[0], str(path), moved=True))
            return video, finite(medium.get("TIME_ORIGIN") or 0)
    if namesake := videos.namesake(path):
        return namesake, 0
    raise InputError(path, "links to no video in ELAN, and no video has this file's name")


def _annotations(
    document: Element, tier: Element, *, referring: bool
) -> Iterator[tuple[Element, str]]:
    """Yield each value of a tier, with the annotation that has its times.

    An annotation that refers to another describes it, and is an action only if that one has no
    value, or with `referring`.
    """
    own = [(span, _value(span)) for span in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION")]
    references = list(document.iterfind("TIER/ANNOTATION/REF_ANNOTATION"))
    described = {each.get("ANNOTATION_REF"): _value(each) for each in references[::-1]}
    for span, value in own:
        yield span, value or described.get(span.get("ANNOTATION_ID"), "")
    if referring:
        by_id = {each.get("ANNOTATION_ID"): each for each in document.iterfind("TIER/ANNOTATION/*")}
        for reference in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
            span, passed = reference, set()
            while (parent := span.get("ANNOTATION_REF")) and parent not in passed:
                passed.add(parent)
                span = by_id[parent]
            yield span, _value(reference)


def _value(annotation: Element) -> str:
    return " ".join(annotation.findtext("ANNOTATION_VALUE", "").split())
