"""The report of ``actionvote evaluate``."""

from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from actionvote.evaluate.report.page import Card, Page, Section
from actionvote.evaluate.report.pictures import Line, clip_stills, line_chart
from actionvote.evaluate.results import CurvePoint, Evaluation, Outcome
from actionvote.evaluate.tables import (
    Table,
    action_table,
    confusion_table,
    describe_method,
    headlines,
)
from actionvote.evaluate.wording import percent
from actionvote.model.contributions import HEADER, Contribution
from actionvote.model.settings import Settings
from actionvote.runtime.files import StrPath

MOST_MISTAKES = 24

_WORTHWHILE_GAIN = 0.02
_NEARLY_PERFECT = 0.98


def write_report(evaluation: Evaluation, path: StrPath, *, title: str = "Evaluation") -> None:
    """Write one self-contained HTML page.

    Evaluate with ``details=True`` to have the learning curve, and boxes on the mistakes.
    """
    evaluation_page(evaluation, title=title).write(path)


def evaluation_page(evaluation: Evaluation, *, title: str) -> Page:
    """Lay out the page that `write_report` writes."""
    confusion = confusion_table(evaluation.tally, title="Confusion")
    actions = action_table(evaluation)
    narrow = len(confusion.header) <= 11
    return Page(
        title,
        f"{len(evaluation.outcomes):,} clips; {evaluation.protocol}.",
        headlines(evaluation),
        evaluation.warnings,
        [
            Section(confusion.title, table=confusion, narrow=narrow),
            Section(actions.title, table=actions, narrow=narrow),
            _learning(evaluation.learning_curve),
            _reliability(evaluation),
            *contribution_sections(evaluation.contributions),
            _mistakes(evaluation.mistakes),
        ],
        footer(evaluation.settings),
    )


def footer(settings: Settings) -> str:
    """Say what made the figures."""
    return f"actionvote {metadata.version('actionvote')}: {describe_method(settings)}."


def contribution_sections(parts: Sequence[Contribution]) -> list[Section]:
    """Give the section on the parts of the method, if any could be tried."""
    title, header = "What does each part contribute?", [name.capitalize() for name in HEADER]
    note = (
        "The share of answers that were right, as each fold's model measured it while it chose "
        "its weights. That quick trial asks few points, so it runs under the figures above."
    )
    table = Table(title, header, [part.cells() for part in parts], note)
    return [Section(title, table=table, narrow=True)] if parts else []


def _learning(curve: Sequence[CurvePoint]) -> Section:
    title = "Should I label more?"
    if not curve:
        return Section(title, "The learning curve was not measured.", narrow=True)
    if len(curve) == 1:
        text = "Yes. With so few clips of each action taught, there is no curve to draw yet."
        return Section(title, text, narrow=True)
    clips = [round(step.clips_per_action, 1) for step in curve]
    accuracies = [step.mean_class_accuracy for step in curve]
    # A step back up to where the curve has been is no gain.
    best = max(range(len(curve) - 1), key=lambda step: (accuracies[step], step))
    falls = (max(accuracies[:step]) - accuracies[step] for step in range(1, len(curve)))
    if accuracies[-1] >= _NEARLY_PERFECT:
        advice = "Not for clips like these: there is little left to gain."
    elif accuracies[-1] - accuracies[best] >= _WORTHWHILE_GAIN:
        advice = "Probably: accuracy is still rising."
    elif max(falls) >= _WORTHWHILE_GAIN:
        advice = "The curve cannot tell: it also falls, so which clips are taught matters more."
    else:
        advice = "More of the same may not help, so look at the mistakes first."
    text = (
        f"{advice} From {clips[best]:g} to {clips[-1]:g} taught clips of each action, it went "
        f"from {percent(accuracies[best])} to {percent(accuracies[-1])}."
    )
    chart = line_chart(
        [Line("", clips, accuracies, [percent(share, digits=0) for share in accuracies])],
        x_label="Clips taught for each action",
        y_label="Mean class accuracy",
        x_ticks=clips,
    )
    return Section(title, text, chart, narrow=True)


def _reliability(evaluation: Evaluation) -> Section:
    title, bands = "Can I trust the confidence?", evaluation.reliability
    if not bands:
        return Section(title, "Every clip was refused, so none got an answer.", narrow=True)
    measured = Line(
        "measured",
        [band.confidence for band in bands],
        [band.accuracy for band in bands],
        [f"{band.clips:,}" for band in bands],
    )
    chart = line_chart(
        [measured, Line("ideal", (0, 1), (0, 1), guide=True)],
        x_label="Confidence",
        y_label="Answers that were right",
    )
    text = (
        "Above the dashed line the confidence is too modest, and below it too bold. "
        "Numbers count the clips behind each point."
    )
    return Section(title, text, chart, narrow=True)


def _mistakes(mistakes: Sequence[Outcome]) -> Section:
    if not mistakes:
        return Section("Mistakes", "None: every clip got the right answer.")
    shown = mistakes[:MOST_MISTAKES]
    text = "The most confident come first, as they often point to a wrong label. Refusals follow."
    if len(shown) < len(mistakes):
        text += f" These are {len(shown)} of {len(mistakes):,}; the JSON output has them all."
    return Section("Mistakes", text, cards=[_card(outcome) for outcome in shown])


def _card(outcome: Outcome) -> Card:
    prediction, truth = outcome.prediction, outcome.example.label
    lines = [outcome.describe_clip()]
    if prediction.top is None:
        title = f"{truth}, but no points were found"
    elif outcome.refused:
        title = f"{truth}, refused; nearest was {prediction.top}"
    else:
        title = f"{truth}, taken for {prediction.label} ({prediction.confidence:.0%})"
    lines += [
        f"Most like the taught clip {Path(source.video).name} at {source.start:.1f}\N{NBSP}s"
        for source in prediction.evidence[:1]
    ]
    return Card(title, lines, clip_stills(outcome, count=3))
