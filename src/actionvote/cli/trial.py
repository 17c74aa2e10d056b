"""How a model did on what it held out while it was taught, in words for the terminal."""

from typing import TYPE_CHECKING

from actionvote.cli.console import say, say_table

if TYPE_CHECKING:
    from actionvote.model.model import Model


def say_trial(model: "Model") -> None:
    """Give each action's figures, and name the one that most needs more examples."""
    from actionvote.datasets.example import is_background
    from actionvote.model.review import describe_actions, neediest

    if len(model.trial) == 0:
        return
    actions = {k: own for k, own in describe_actions(model).items() if not is_background(k)}
    tried, right = (sum(getattr(own, n) for own in actions.values()) for n in ("tried", "right"))
    say()
    if not tried:
        say("Nothing could be held out to try it on: that takes a second example of an action.")
        return
    unit, verb = ("events", "found") if model.trial["events"].any() else ("clips", "named rightly")
    say(f"Held out in turn, {right} of {tried} {unit} were {verb}:")
    rows = [
        (
            name,
            f"{own.right} of {own.tried}" if own.tried else "not tried",
            own.false,
            own.mistaken_for or "",
        )
        for name, own in actions.items()
    ]
    say_table([("action", verb, "false alarms", "mistaken for"), *rows])
    if name := neediest(actions):
        say(f"{name} most needs more examples.")
    if not any(clip.group for clip in model.clips):
        say("No groups were given, so new people or scenes may do worse.")


def say_contributions(model: "Model") -> None:
    """Show what each part of the method did for what was held out."""
    from actionvote.model.contributions import HEADER, contributions

    if rows := [part.cells() for part in contributions(model)]:
        say()
        say("What each part contributes, as the share of held-out answers that were right:")
        say_table([HEADER, *rows])
    if model.settings.features.looks and not model.features.looks:
        say()
        say("Appearance has no weight, so this model answers as the default preset's would.")
        if any(part.startswith("appearance") for part, *_ in rows):
            say("It did not clearly help on the held-out groups.")
        else:
            say("To try it, teach each action in two groups, recordings or scenes.")


def say_about_appearance(model: "Model") -> None:
    """After teaching, say what became of appearance, or suggest it."""
    from actionvote.model.steadiness import is_unsteady

    if model.settings.features.looks:
        say_contributions(model)
    elif model.settings.learns and is_unsteady(model):
        say("The footage looks hand-held or edited: --preset appearance may do better.")
