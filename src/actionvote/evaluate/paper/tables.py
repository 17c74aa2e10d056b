"""The paper's tables, with our figures beside the published ones.

A star marks each of our columns that was not measured on the paper's data in the paper's way.
"""

from dataclasses import replace

from actionvote.datasets.names import KTH_ACTIONS
from actionvote.evaluate.paper import published
from actionvote.evaluate.paper.experiment import INDEXES, NEIGHBORS, Experiment, Trial, Variant
from actionvote.evaluate.paper.reproduction import Reproduction
from actionvote.evaluate.tables import Table, confusion_table
from actionvote.evaluate.wording import percent

NAMES = {"vote": "Vote-1NN", "nbnn": "NBNN", "bow-chi2": "SVM + chi2", "bow-pmk": "SVM + PMK"}
INDEX_NAMES = {"exact": "Exact", "kdforest": "Forest"}


def all_tables(run: Reproduction) -> list[Table]:
    """List every table in the order of the report."""
    return [
        *accuracy_tables(run),
        *confusion_tables(run),
        *walking_running_tables(run),
        neighbor_table(run),
        timing_table(run),
    ]


def accuracy_tables(run: Reproduction) -> list[Table]:
    """Lay out accuracy by descriptor (Table 4), and beside other methods (Tables 3 and 5)."""
    paper, columns = run.published, _our_columns(run)
    by_descriptor = [
        [name, _printed(paper.accuracy_of(variant)), *cells]
        for variant, name, cells in _descriptor_rows(run.main)
    ]
    compared = [
        row
        for row, (variant, _, _) in zip(by_descriptor, _descriptor_rows(run.main), strict=True)
        if paper.compared[variant.classifier] == variant.features
    ] + [[name, _printed(figure / 100), "-", "-"] for name, figure in paper.others.items()]
    header = ["Method", "Paper", *columns]
    return [
        Table(
            f"{paper.descriptor_table}: accuracy by descriptor",
            header,
            by_descriptor,
            _note(run, f"{run.main.measure.capitalize()}, with the clips that were right."),
        ),
        Table(
            f"{paper.comparison_table}: beside other methods",
            header,
            compared,
            _note(run, "The other methods' figures are quoted from the paper, not measured."),
        ),
    ]


def walking_running_tables(run: Reproduction) -> list[Table]:
    """Lay out the experiment that an incomplete KTH adds, if there is one."""
    if (pair := run.walking_running) is None:
        return []
    header = ["Method", *INDEX_NAMES.values()]
    rows = [[name, *cells] for _, name, cells in _descriptor_rows(pair)]
    note = f"Mean class accuracy; {pair.protocol}. Not in the paper."
    return [Table("Walking against running, across subjects", header, rows, note)]


def confusion_tables(run: Reproduction) -> list[Table]:
    """Lay out the confusion of Vote-1NN on HOGHOF, and for KTH the published Table 1."""
    tally = run.main.trials[Variant("hoghof", "vote")].tally
    if run.dataset.name != "KTH":
        return [confusion_table(tally, title="Confusion: Vote-1NN, HOGHOF, exact")]
    title = f"Table 1: Vote-1NN, HOGHOF, exact{_star(run)}"
    ours = confusion_table(tally, title=title, in_percent=True)
    theirs = Table(
        "Table 1 as published",
        ["", *KTH_ACTIONS],
        [
            [action, *(f"{figure:.1f}" for figure in row)]
            for action, row in zip(KTH_ACTIONS, published.KTH_CONFUSION, strict=True)
        ],
        ours.note,
        [[figure / 100 for figure in row] for row in published.KTH_CONFUSION],
    )
    return [replace(ours, note=_note(run, ours.note)), theirs]


def timing_table(run: Reproduction) -> Table:
    """Lay out Table 2: what each classifier costs and achieves on HOGHOF."""
    trials = {
        variant: trial
        for variant, trial in run.main.trials.items()
        if variant.features == "hoghof" and variant.neighbors == 1
    }
    rows = []
    for variant, trial in trials.items():
        index = f", {INDEX_NAMES[variant.index].lower()}" if variant.votes else ""
        theirs = published.KTH_SECONDS[variant.classifier]
        rows.append(
            [
                NAMES[variant.classifier] + index,
                f"{1000 * theirs:,.0f}",
                f"{1000 * trial.seconds_per_100_frames:,.1f}",
                f"{1000 * trial.teaching_seconds:,.0f}",
                _printed(run.published.accuracy_of(variant)),
                percent(trial.accuracy, digits=2),
                "yes" if variant.classifier == "vote" else "no",
            ]
        )
    accuracies = "Paper accuracy", f"Our accuracy{_star(run)}"
    header = ["Classifier", "Paper ms", "Our ms*", "Teaching ms", *accuracies, "Localises"]
    note = (
        "Processor time to classify the HOGHOF features of 100 frames, without extraction; wall "
        "time to teach one fold; accuracy; and whether the paper localises with it.\n"
        "* Not comparable: the paper used the whole of KTH, and its own machine."
    )
    title = "Table 2: time and accuracy" if run.dataset.name == "KTH" else "Time and accuracy"
    return Table(title, header, rows, note)


def neighbor_table(run: Reproduction) -> Table:
    """Lay out Figure 2: accuracy when each point goes by the majority of K neighbours."""
    rows = [
        [str(k), *(_measured(run.main.trials[Variant("hoghof", "vote", i, k)]) for i in INDEXES)]
        for k in NEIGHBORS
    ]
    note = "Votes on HOGHOF. The paper plots this for KTH without figures, and finds K = 1 best."
    title = "Figure 2: accuracy against K" if run.dataset.name == "KTH" else "Accuracy against K"
    return Table(title, ["K", *_our_columns(run)], rows, _note(run, note))


def _descriptor_rows(experiment: Experiment) -> list[tuple[Variant, str, list[str]]]:
    """For each descriptor and voting classifier: its name, and a cell for each index."""
    return [
        (
            variant,
            f"{NAMES[variant.classifier]}, {variant.features.upper()}",
            [_measured(experiment.trials[replace(variant, index=index)]) for index in INDEXES],
        )
        for variant in experiment.trials
        if variant.votes and variant.index == "exact" and variant.neighbors == 1
    ]


def _measured(trial: Trial) -> str:
    return f"{percent(trial.accuracy, digits=2)} ({trial.tally.right}/{trial.tally.total})"


def _printed(share: float | None) -> str:
    return percent(share, digits=2)


def _star(run: Reproduction) -> str:
    return "" if run.comparable else "*"


def _our_columns(run: Reproduction) -> list[str]:
    return [INDEX_NAMES[index] + _star(run) for index in INDEXES]


def _note(run: Reproduction, text: str) -> str:
    if run.comparable:
        return text
    return f"{text}\n* Not comparable with the paper: the set is incomplete."
