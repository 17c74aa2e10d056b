"""``actionvote demo``."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument

from actionvote.cli.console import outlasting_stdout, say, say_table
from actionvote.cli.options import Jobs


def demo(
    folder: Annotated[
        Path | None,
        Argument(
            metavar="FOLDER",
            readable=False,
            help="Where to leave the files; ./actionvote-demo if left out. None is overwritten.",
        ),
    ] = None,
    *,
    jobs: Jobs = None,
) -> None:
    """Try it on synthetic clips, offline, and get a video to watch."""
    with outlasting_stdout(has_files=True):
        _give_tour(folder, jobs)


def _give_tour(folder: Path | None, jobs: int | None) -> None:
    from actionvote.demo.figures import ACTIONS
    from actionvote.demo.tour import CAST, TAUGHT_FIGURES, Tour, claim_folder

    tour = Tour(claim_folder(folder), jobs)
    say(f"Drawing synthetic clips of {len(ACTIONS)} actions into {tour.folder}")
    tour.draw_clips()
    say(f"Teaching on {TAUGHT_FIGURES} clips of each")
    started = time.perf_counter()
    recognizer = tour.teach()
    say(f"Taught in {time.perf_counter() - started:.1f} s; recognising figures it has not seen")
    answers = tour.recognize(recognizer)
    say()
    rows = [(action, p.label or "no label", f"{p.confidence:.0%}") for action, p in answers.items()]
    say_table([("Drawn", "Recognised", "Confidence"), *rows])
    say()
    right = sum(answer.label == action for action, answer in answers.items())
    say(f"{right} of {len(answers)} right. The clips are synthetic, and easier than real ones.")
    say(f"Watch it: {tour.video}")
    say()
    say(f"Finding who does what and when in a scene of {len(CAST)} figures")
    events = tour.detect(recognizer)
    say()
    found = [(e.label, e.track, f"{e.start:.1f} s", f"{e.end:.1f} s") for e in events]
    say_table([("Action", "Actor", "Start", "End"), *found])
    say()
    say(f"Watch it: {tour.drawn_scene}")
    say()
    say(f"For your own actions, make a folder for each, as in {tour.taught}, and run:")
    say("  actionvote train my-clips -o my.model")
    say("  actionvote predict my.model new-clip.mp4 --render drawn.mp4")
    say("  actionvote detect my.model long-recording.mp4 -o events.csv")
