"""Results in words, for the terminal and for notebooks."""

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from actionvote.results.types import Unnamed


def clock(time: float) -> str:
    """Spell seconds as a player shows them, and as a label table may: ``1:02:03.50``."""
    minutes, hundredths = divmod(round(time * 100), 6000)
    return f"{minutes // 60}:{minutes % 60:02}:{hundredths / 100:05.2f}"


def in_zone(text: str, zone: str | None) -> str:
    """Put the zone, if there is one, before a label."""
    return text if zone is None else f"{zone}: {text}"


def describe_unnamed(
    unnamed: "Unnamed", *, has_events: bool, min_confidence: float | None, in_python: bool = False
) -> list[str]:
    """Say what moved and gave no event, and then what to do about it."""

    def option(name: str, value: float) -> str:
        return f"{name}={value:g}" if in_python else f"--{name.replace('_', '-')} {value:g}"

    if not unnamed.stretches:
        if has_events:
            return []
        if not unnamed.brief:
            return ["no movement"]
        return [
            f"only brief movement: {_stretches(unnamed.brief)} under the minimum duration",
            f"{option('min_duration', 0)} looks at those too",
        ]
    fate = "fitted nothing taught"
    if min_confidence is not None:
        fate = f"fell under {option('min_confidence', min_confidence)}"
    seen = f"{_stretches(unnamed.stretches)} of movement ({unnamed.seconds:.1f} s) {fate}"
    teach = f"mark it in a label table, and teach it with {'' if in_python else 'actionvote '}add"
    if unnamed.nearest is None:
        return [seen, teach]
    # Rounded down, so that this very value lets it through.
    least = math.floor(unnamed.confidence * 100) / 100
    return [
        f"{seen}; the nearest is {unnamed.nearest} at {clock(unnamed.start)}, {least:.0%}",
        f"{option('min_confidence', least)} shows it; or {teach}",
    ]


def _stretches(count: int) -> str:
    return f"{count:,} stretch{'' if count == 1 else 'es'}"
