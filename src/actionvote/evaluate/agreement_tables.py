"""The figures of an `Agreement`, laid out once for the terminal and for the reports."""

from actionvote.evaluate.agreement import THRESHOLD, Agreement
from actionvote.evaluate.events import EventScores
from actionvote.evaluate.frames import Actions
from actionvote.evaluate.tables import Table
from actionvote.evaluate.totals import FEWEST_VIDEOS
from actionvote.evaluate.wording import coefficient, percent
from actionvote.video.frames import RATE

_RATIOS = "Precision", "Recall", "F1"


def agreement_headlines(agreement: Agreement) -> list[tuple[str, str]]:
    """List the figures that sum it up, each with its meaning."""
    return [
        (percent(agreement.scores.f1), "event F1"),
        (percent(agreement.scores.precision), "event precision"),
        (percent(agreement.scores.recall), "event recall"),
        (percent(agreement.frame_accuracy), "frames right"),
        (coefficient(agreement.kappa), "Cohen's kappa"),
    ]


def event_table(agreement: Agreement) -> Table:
    """Lay out how each action's events match."""
    rows = [
        [label, f"{own.true:,}", f"{own.found:,}", *_ratios(own)]
        for label, own in agreement.actions.items()
    ]
    note = (
        f"A found event is right if it has a true one's label and a temporal IoU of {THRESHOLD}"
        " or more with it."
    )
    return Table("Events", ["Action", "True", "Found", *_RATIOS], rows, note)


def frame_table(agreement: Agreement) -> Table:
    """Lay out how each action's frames match."""
    rows = [
        [
            label,
            *_ratios(agreement.frame_scores(label)),
            coefficient(agreement.frames.only(label).kappa),
        ]
        for label in agreement.labels
    ]
    note = f"Each action against all other time, at {RATE:g} frames a second."
    return Table("Frames", ["Action", *_RATIOS, "Kappa"], rows, note)


def totals_table(agreement: Agreement) -> Table:
    """Lay out how each action's total time agrees across the videos."""
    header = ["Action", "True (s)", "Found (s)", "Bias (s)", "Limits (s)", "r", "ICC", "95% CI"]
    rows = [
        [
            label,
            f"{own.true:,.1f}",
            f"{own.found:,.1f}",
            f"{own.bias:+z,.1f}",
            " to ".join(f"{limit:+z,.1f}" for limit in own.limits or ()) or "-",
            coefficient(own.pearson),
            coefficient(own.icc),
            " to ".join(map(coefficient, own.icc_interval or ())) or "-",
        ]
        for label, own in agreement.totals_agreement.items()
    ]
    note = "Bias is a video's found time less its true time, on average. "
    if len(agreement.durations) < FEWEST_VIDEOS:
        note += f"Limits and correlations take at least {FEWEST_VIDEOS} videos."
        return Table("Total durations", header[:4], [row[:4] for row in rows], note)
    note += (
        "The limits are Bland and Altman's of 95%, r is Pearson's, and ICC is ICC(2,1), "
        f"absolute agreement, over {len(agreement.durations):,} videos."
    )
    return Table("Total durations", header, rows, note)


def frame_confusion_table(agreement: Agreement) -> Table:
    """Lay out which class the frames of each true class were found to have."""
    truths, founds = agreement.frames.margins
    classes = sorted({*truths, *founds}, key=lambda own: (not own, len(own), sorted(own)))
    counts = [[agreement.frames.pairs[true, found] for found in classes] for true in classes]
    shares = [[count / max(sum(row), 1) for count in row] for row in counts]
    names = list(map(_class_name, classes))
    rows = [
        [name, *(f"{count / RATE:,.0f}" if count >= RATE else "<1" for count in row)]
        for name, row in zip(names, counts, strict=True)
    ]
    note = "Each row is a true class and each column a found one, in seconds."
    return Table("What is taken for what", ["", *names], rows, note, shares)


def _class_name(actions: Actions) -> str:
    return " + ".join(sorted(actions)) or "(nothing)"


def _ratios(scores: EventScores) -> list[str]:
    return [percent(scores.precision), percent(scores.recall), percent(scores.f1)]
