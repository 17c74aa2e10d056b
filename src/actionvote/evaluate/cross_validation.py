"""Test every clip on a model that never saw it.

Features are extracted once, which learns nothing from labels or from other clips. All that is
learned, projections and thresholds included, is learned again in each fold from its taught clips.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from actionvote.datasets.example import Example, is_background
from actionvote.errors import DataError
from actionvote.evaluate.folds import Folds
from actionvote.evaluate.held_out import extract_and_plan
from actionvote.evaluate.results import CurvePoint, Evaluation, Outcome
from actionvote.model.clips import Clip, warn_of_stillness
from actionvote.model.contributions import Contribution, averaged, contributions
from actionvote.model.examples import Teaching, as_examples
from actionvote.recognizer.recognizer import ActionRecognizer
from actionvote.runtime.arrays import Ints
from actionvote.runtime.executors import open_executor
from actionvote.runtime.progress import OnError, Progress, part_of

_EXTRACTION_SHARE = 0.7  # of the progress bar


@dataclass(frozen=True)
class _Round:
    """One model to teach and test. `limit` is its most clips of an action, if it has one."""

    fold: int
    taught: Ints
    tested: Ints
    limit: int | None = None


def cross_validate(
    data: Teaching,
    recognizer: ActionRecognizer | None = None,
    *,
    folds: int | None = None,
    details: bool = False,
    progress: Progress | None = None,
    on_error: OnError | None = None,
) -> Evaluation:
    """Measure how well a method recognises clips that it was not taught.

    Parameters
    ----------
    data
        A folder with one subfolder for each action, a table of labels, or examples.
    recognizer
        The method, and where its work is done. It is left as it is.
    folds
        See `make_folds`.
    details
        Also measure the learning curve and place the mistakes, as `write_report` shows them.
    on_error
        Called for each video that cannot be read, which is then left out. Without it, such
        videos raise `DataError`.
    """
    recognizer = recognizer or ActionRecognizer()
    examples = as_examples(data, None, None)
    if len({e.label for e in examples if not is_background(e.label)}) < 2:
        raise DataError(["evaluation needs clips of at least two actions"])
    clips, plan = extract_and_plan(
        examples,
        recognizer,
        folds=folds,
        whole_videos=False,
        progress=part_of(progress, 0, _EXTRACTION_SHARE),
        on_error=on_error,
    )
    if not recognizer.settings.learns:
        warn_of_stillness(clips)
    examples = [clip.example for clip in clips]
    method = recognizer.get_params()
    method["features"] = recognizer.features or clips[0].kind  # Feature files bring their own.
    settings = ActionRecognizer(**method).settings
    rounds = _smaller_rounds(examples, plan, settings.seed) if details else []
    rounds += [_Round(fold, taught, tested) for fold, (taught, tested) in enumerate(plan)]

    def play(round_: _Round) -> tuple[dict[int, Outcome], tuple[Contribution, ...]]:
        place_mistakes = details and round_.limit is None and settings.has_votes
        own = ActionRecognizer(**method)
        played = _play(round_, clips, own, place_mistakes=place_mistakes)
        return played, contributions(own.model) if round_.limit is None else ()

    outcomes: dict[int | None, dict[int, Outcome]] = {round_.limit: {} for round_ in rounds}
    parts = []
    with open_executor(jobs=recognizer.jobs) as executor:
        for number, (played, own_parts) in enumerate(executor.map(play, rounds)):
            outcomes[rounds[number].limit] |= played
            parts.append(own_parts)
            part_of(progress, _EXTRACTION_SHARE, 1)(number + 1, len(rounds))

    evaluations = {
        limit: Evaluation(tuple(own[n] for n in sorted(own)), settings, plan.description)
        for limit, own in outcomes.items()
    }
    curve = tuple(
        CurvePoint(_clips_per_action(examples, rounds, limit), evaluation.mean_class_accuracy)
        for limit, evaluation in evaluations.items()
    )
    return replace(
        evaluations[None],
        learning_curve=curve if details else (),
        warnings=plan.warnings,
        contributions=averaged(parts),
    )


def _play(
    round_: _Round, clips: Sequence[Clip], model: ActionRecognizer, *, place_mistakes: bool
) -> dict[int, Outcome]:
    """Teach the model, and return the outcome of each tested clip by its number."""
    model.fit_clips([clips[number] for number in round_.taught])
    outcomes = {}
    for number in round_.tested.tolist():
        clip = clips[number]
        outcome = Outcome(clip.example, model.recognize_clip(clip), round_.fold)
        if place_mistakes and not outcome.right:
            outcome = replace(outcome, prediction=model.recognize_clip(clip, boxes=True))
        outcomes[number] = outcome
    return outcomes


def _smaller_rounds(examples: Sequence[Example], plan: Folds, seed: int) -> list[_Round]:
    """Repeat the folds with 1, 2, 4... taught clips of each action, each set within the next."""
    labels = np.array([example.label for example in examples])
    random = np.random.default_rng(seed)
    queues = [
        [random.permutation(taught[labels[taught] == label]) for label in np.unique(labels[taught])]
        for taught, _ in plan
    ]
    sizes = np.array([len(queue) for fold in queues for queue in fold])
    rounds, limit = [], 1
    # A step that is nearly the whole would show noise, where the last step should show the trend.
    while np.minimum(sizes, limit).sum() <= 0.7 * sizes.sum():
        for fold, (_, tested) in enumerate(plan):
            taught = np.sort(np.concatenate([queue[:limit] for queue in queues[fold]]))
            rounds.append(_Round(fold, taught, tested, limit))
        limit *= 2
    return rounds


def _clips_per_action(
    examples: Sequence[Example], rounds: Sequence[_Round], limit: int | None
) -> float:
    """Average, over the rounds with this limit, how many clips of an action were taught."""
    taught = Counter(
        (round_.fold, examples[number].label)
        for round_ in rounds
        if round_.limit == limit
        for number in round_.taught
    )
    return taught.total() / len(taught)
