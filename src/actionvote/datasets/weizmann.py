"""The Weizmann set of Blank, Gorelick, Shechtman, Irani and Basri (ICCV 2005).

Nine subjects do ten actions. Lena runs, skips and walks twice, which makes 93 clips.
"""

from pathlib import Path

from actionvote.datasets.names import WEIZMANN, WEIZMANN_ACTIONS, WEIZMANN_SUBJECTS
from actionvote.datasets.public import PublicSet, named_clips
from actionvote.runtime.files import StrPath

_TWO_TAKES = ("lena_run", "lena_skip", "lena_walk")

CLIPS = tuple(
    f"{subject}_{action}{take}"
    for action in WEIZMANN_ACTIONS
    for subject in WEIZMANN_SUBJECTS
    for take in (("1", "2") if f"{subject}_{action}" in _TWO_TAKES else ("",))
)


def read_weizmann(folder: StrPath) -> PublicSet:
    """Find the Weizmann clips, or their feature files, anywhere under a folder."""
    clips = named_clips(Path(folder), WEIZMANN, "Weizmann")
    # Copies of the set without the second takes drop the first takes' number.
    present = {f"{name}1" if name in _TWO_TAKES else name for name in clips}
    missing = tuple(name for name in CLIPS if name not in present)
    return PublicSet("Weizmann", list(clips.values()), len(CLIPS), missing)
