"""All that decides a video's results, but for the video."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from actionvote.errors import InputError
from actionvote.features.cache import cache_key, fingerprint
from actionvote.recognizer.recognizer import ActionRecognizer, load
from actionvote.runtime.stamps import Stamp


@dataclass(frozen=True)
class Recipe:
    """A model, by a hash of its file and folder, and what is asked of it."""

    model: str
    options: Mapping[str, Any]
    """Values that JSON can hold."""

    @property
    def key(self) -> str:
        return cache_key(_program(), self.model, sorted(self.options.items()))


def load_with_recipe(
    path: Path, options: Mapping[str, Any], **work: Any
) -> tuple[ActionRecognizer, Recipe]:
    """Open a model as `load` does, and make sure that the recipe names that very model."""
    try:
        before = Stamp.of(path)
        recognizer = load(path, **work)
        # Evidence names the taught videos by their way from the model's folder.
        recipe = Recipe(cache_key(fingerprint(path), path.resolve().parent), dict(options))
        if Stamp.of(path) != before:
            raise InputError(path, "was replaced while it was being read")
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}") from error
    return recognizer, recipe


@cache
def _program() -> str:
    """Tell this installation from any other, which may find other results."""
    states = (file.stat() for file in sorted(Path(__file__).parents[1].rglob("*.py")))
    return cache_key([(state.st_size, state.st_mtime_ns) for state in states])
