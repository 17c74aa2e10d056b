"""The report of ``actionvote reproduce``."""

from importlib import metadata

from actionvote.evaluate.paper import tables
from actionvote.evaluate.paper.experiment import INDEXES, NEIGHBORS, Variant
from actionvote.evaluate.paper.reproduction import Reproduction
from actionvote.evaluate.report.page import Card, Image, Page, Section
from actionvote.evaluate.report.pictures import Line, clip_stills, line_chart
from actionvote.evaluate.results import Outcome
from actionvote.evaluate.wording import percent
from actionvote.runtime.files import StrPath

_SOURCE = (
    "Published figures are from D.-H. Tran and W.-B. Goh, A fast voting-based technique for human "
    "action recognition in video sequences, VISAPP 2012."
)


def write_report(run: Reproduction, path: StrPath) -> None:
    """Write the paper's tables and figures, ours beside theirs, as one self-contained page."""
    dataset, paper = run.dataset, Variant("hoghof", "vote")
    caveat = "" if run.comparable else " (not comparable)"
    headlines = [
        (percent(run.published.accuracy_of(paper), digits=2), "paper: Vote-1NN, HOGHOF"),
        *(
            (
                percent(run.main.trials[Variant("hoghof", "vote", index)].accuracy, digits=2),
                f"ours, {tables.INDEX_NAMES[index].lower()}{caveat}",
            )
            for index in INDEXES
        ),
        (f"{dataset.expected - len(dataset.missing)} of {dataset.expected}", "videos present"),
    ]
    *halves, neighbors, timing = tables.all_tables(run)
    Page(
        f"The paper's experiments on {dataset.name}",
        f"{len(dataset.examples):,} clips; {run.main.protocol}.",
        headlines,
        run.notes,
        [
            *(Section(table.title, table=table, narrow=True) for table in halves),
            Section(neighbors.title, chart=_neighbor_chart(run), table=neighbors, narrow=True),
            Section(timing.title, table=timing),
            _localisation(run),
        ],
        f"actionvote {metadata.version('actionvote')}. {_SOURCE}",
    ).write(path)


def _neighbor_chart(run: Reproduction) -> Image:
    lines = [
        Line(
            tables.INDEX_NAMES[index],
            NEIGHBORS,
            [run.main.trials[Variant("hoghof", "vote", index, k)].accuracy for k in NEIGHBORS],
        )
        for index in INDEXES
    ]
    return line_chart(lines, x_label="Neighbours K", y_label="Accuracy", x_ticks=NEIGHBORS)


def _localisation(run: Reproduction) -> Section:
    title = f"{run.published.localisation_figure}: localisation"
    if not run.localisations:
        return Section(title, "Feature files have no pictures to draw on.")
    text = (
        "The first tested clip of each action, right or wrong. Dots are the points that voted "
        "for the answer within seven frames, and the cross-hair is their centre."
    )
    return Section(title, text, cards=[_card(outcome) for outcome in run.localisations])


def _card(outcome: Outcome) -> Card:
    truth, top = outcome.example.label, outcome.prediction.top
    title = truth if outcome.right else f"{truth}, taken for {top or 'nothing'}"
    return Card(title, [outcome.describe_clip()], clip_stills(outcome, count=1))
