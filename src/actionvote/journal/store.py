"""The journal: a folder with a page for each video and recipe.

A page is written whole or not at all, and belongs to no run. So any number of runs may share the
folder without a lock, and none has reason to delete what another needs.
"""

import os
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from actionvote.errors import InputError
from actionvote.features.cache import cache_key
from actionvote.journal.pages import JournalPage
from actionvote.journal.recipe import Recipe
from actionvote.runtime.files import cache_folder
from actionvote.runtime.stamps import Stamp

KEPT_SECONDS = 30 * 24 * 3600
"""How long a page outlasts its last use."""


@dataclass(frozen=True)
class Journal:
    """Pages by a video's name, which is whatever its user tells videos apart by."""

    folder: Path

    @classmethod
    def of_user(cls) -> Self:
        """Open the one that the commands share."""
        return cls(cache_folder() / "journal")

    def place(self, recipe: Recipe, name: str) -> Path:
        """Give the file that a page has or would have."""
        return self.folder / f"{_short(name)}.{_short(recipe.key)}.npz"

    def get(self, recipe: Recipe, name: str, video: Stamp) -> JournalPage | None:
        """Open a page, unless it is absent, damaged, or about another state of the video."""
        with suppress(InputError):
            page = JournalPage(self.place(recipe, name))
            if page.video == video:
                with suppress(OSError):
                    os.utime(page.path)
                return page
        return None

    def places_of(self, names: list[str]) -> dict[str, list[Path]]:
        """List each video's pages of any recipe, the one used last coming first."""
        wanted = {_short(name): name for name in names}
        places = defaultdict(list)
        for _, file in sorted(self._files(), reverse=True):
            if name := wanted.get(file.name.partition(".")[0]):
                places[name].append(file)
        return places

    def drop_unused(self) -> None:
        """Delete the pages that no run has had use for in `KEPT_SECONDS`."""
        for used, file in self._files():
            if used < time.time() - KEPT_SECONDS:
                with suppress(OSError):
                    file.unlink()

    def _files(self) -> list[tuple[float, Path]]:
        files = []
        for file in self.folder.glob("*.npz"):
            with suppress(OSError):
                files.append((file.stat().st_mtime, file))
        return files


def _short(name: str) -> str:
    """Hash to a length that leaves room in the paths of Windows."""
    return cache_key(name)[:24]
