"""What the readers have to say besides their examples."""

from dataclasses import dataclass, field
from pathlib import Path

from actionvote.errors import InputError


@dataclass
class Notes:
    """Gathered while reading, so that the user hears of everything at once."""

    problems: list[str] = field(default_factory=list)
    """With any of these, there is no result."""
    doubts: list[str] = field(default_factory=list)
    """Each becomes a warning."""


def choose(path: Path, part: str, names: list[str], kind: str) -> list[str]:
    """Give the `names` that ``FILE#PART`` asks for: one, several with commas between, or all."""
    if not part:
        return names
    wanted = [part] if part in names else [name.strip() for name in part.split(",")]
    if absent := [name for name in wanted if name not in names]:
        known = ", ".join(map(repr, names)) or "none"
        raise InputError(path, f"has no {kind} {absent[0]!r}; it has {known}")
    return list(dict.fromkeys(wanted))
