"""Where the taught videos are, said so that a model can be passed on.

In memory a clip has its absolute path. The file has the way there from the model's folder or from
the home folder, and names that have lost whatever tells of the computer or its user.
"""

import operator
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path, PureWindowsPath

from actionvote.datasets.paths import exists
from actionvote.model.bags import TaughtClip

_CUT = "..."
_CUT_START = re.compile(r"\.\.\.\d*(/|$)")
_ENTRY = re.compile(r"(.*?\.\w+)(#.*)", re.DOTALL)  # a video within a feature file
_FOLDERS_OF_USERS = ("home", "users", "media")
_PARTS_KEPT = 2  # the file, and the folder that often names its action


def for_file(clips: Sequence[TaughtClip], folder: Path) -> list[TaughtClip]:
    """State clips as a model file in the resolved `folder` holds them."""
    user = _User()
    videos = _kept_apart({(c.video, c.path): _public_video(c, user) for c in clips}.items())
    groups = _kept_apart(((c.group, None), user.hide(c.group)) for c in clips if c.group)
    ways = {path: _way_to(Path(path), folder, user) for _, path in videos if path}
    return [
        replace(
            clip,
            video=videos[clip.video, clip.path],
            path=ways.get(clip.path or ""),
            group=clip.group and groups[clip.group, None],
        )
        for clip in clips
    ]


def from_file(clip: TaughtClip, folder: Path) -> TaughtClip:
    """Undo `for_file`, as far as the video still lies where it did."""
    if not clip.path or PureWindowsPath(clip.path).anchor:  # Older files hold absolute paths.
        return clip
    way = clip.path.removeprefix("~/")
    path = os.path.normpath((folder if way == clip.path else _home()) / way)
    if _CUT_START.match(clip.video) and exists(Path(path)):
        return replace(clip, video=path + _split_entry(clip.video)[1], path=path)
    return replace(clip, path=path)


def is_lost_as(clip: TaughtClip, video: Path) -> bool:
    """Tell whether a clip's video is not where the model expects it, and `video` has its name."""
    if clip.path and exists(Path(clip.path)):
        return False
    name = PureWindowsPath(_CUT_START.sub("", _split_entry(clip.video)[0], count=1))
    ending = tuple(part for part in name.parts if part != "..")
    return PureWindowsPath(video.absolute()).parts[-len(ending) :] == ending


def public_group(group: str) -> str:
    """Give the name that a group has in a model file."""
    return _User().hide(group)


class _User:
    """Knows the folders that are named after someone."""

    def __init__(self) -> None:
        self.home = _home()
        names = {self.home.name, *map(os.environ.get, ("USER", "LOGNAME", "USERNAME"))}
        self._names = [re.compile(rf"(?i)(?<![^\W_]){re.escape(n)}(?![^\W_])") for n in names if n]

    def private_parts(self, path: PureWindowsPath) -> int:
        """Count the parts of a path up to the last that names a user."""
        parts = path.parts
        top = next((n for n, part in enumerate(parts) if part not in (path.anchor, "..")), 0)
        named = [n + 1 for n, part in enumerate(parts) if any(p.search(part) for p in self._names)]
        if top and parts[top].lower() in _FOLDERS_OF_USERS:
            named.append(top + 2)
        return max(named, default=0)

    def unsaid_parts(self, video: Path) -> int:
        """Count the first parts of an absolute path that a way to it must not pass through."""
        return max(self.private_parts(PureWindowsPath(video.parent)), 2)  # the root, and a folder

    def hide(self, text: str, *, file: bool = False) -> str:
        """Cut the start off a path that is absolute or names a user. A file keeps its own name."""
        path = PureWindowsPath(text)  # It reads either system's paths.
        private = self.private_parts(path.parent if file else path)
        if _CUT_START.match(text) or not (path.root or private):
            return text
        first = max(private, bool(path.anchor), len(path.parts) - _PARTS_KEPT)
        first = min(first, len(path.parts) - 1) if file else first
        return "/".join([_CUT, *path.parts[first:]])


def _public_video(clip: TaughtClip, user: _User) -> str:
    video, entry = _split_entry(clip.video)
    if clip.path and Path(video).parts[:1] == ("..",):
        # A name that climbs far enough spells out the absolute path, or another user's name.
        path, descent = Path(clip.path), sum(part != ".." for part in Path(video).parts)
        video = clip.path if len(path.parts) - descent < user.unsaid_parts(path) else video
    return user.hide(video, file=True) + (entry and "#" + user.hide(entry[1:], file=True))


def _way_to(video: Path, folder: Path, user: _User) -> str | None:
    """Lead from the model's folder or from home, if that can be done through no private folder."""
    private = user.unsaid_parts(video)
    shared = sum(takewhile(bool, map(operator.eq, video.parts, folder.parts)))
    if shared >= private:
        return "/".join([".."] * (len(folder.parts) - shared) + list(video.parts[shared:])) or "."
    if video.is_relative_to(user.home) and len(user.home.parts) >= private:
        return f"~/{video.relative_to(user.home).as_posix()}"
    return None


_Key = tuple[str, str | None]


def _kept_apart(named: Iterable[tuple[_Key, str]]) -> dict[_Key, str]:
    """Number the names that cutting has made alike: ``.../a.mp4``, then ``...2/a.mp4``."""
    names = dict(named)
    taken = {name for key, name in names.items() if name == key[0]}
    numbers: dict[str, count[int]] = {}
    for key, name in names.items():
        if name != key[0]:
            while names[key] in taken:
                number = next(numbers.setdefault(name, count(2)))
                names[key] = name.replace(_CUT, f"{_CUT}{number}", 1)
            taken.add(names[key])
    return names


def _split_entry(name: str) -> tuple[str, str]:
    match = _ENTRY.fullmatch(name)
    return (match[1], match[2]) if match else (name, "")


def _home() -> Path:
    return Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (it never raises)
