"""What a run of the paper's experiments found."""

from dataclasses import asdict, dataclass
from typing import Any

from actionvote.datasets.public import PublicSet
from actionvote.evaluate.paper import published
from actionvote.evaluate.paper.experiment import Experiment
from actionvote.evaluate.results import Outcome


@dataclass(frozen=True, repr=False)
class Reproduction:
    """Our figures for KTH or Weizmann."""

    dataset: PublicSet
    main: Experiment
    """The paper's protocol, on the clips that are there."""
    walking_running: Experiment | None
    """On an incomplete KTH: those two actions alone, across all subjects."""
    localisations: tuple[Outcome, ...]
    """One tested clip of each action, with the paper's boxes. Feature files give none."""
    notes: tuple[str, ...]
    """What is missing, and what follows from that."""

    @property
    def published(self) -> published.Published:
        return published.KTH if self.dataset.name == "KTH" else published.WEIZMANN

    @property
    def comparable(self) -> bool:
        """Whether the accuracies were measured on the paper's data in the paper's way."""
        return self.dataset.complete

    def as_dict(self) -> dict[str, Any]:
        """Return what ``actionvote reproduce --json`` prints. Accuracies run from 0 to 1."""
        pair, kth = self.walking_running, self.dataset.name == "KTH"
        main = _as_dict(self.main)
        for variant, row in zip(self.main.trials, main["results"], strict=True):
            row["published"] = self.published.accuracy_of(variant)
        return {
            "dataset": self.dataset.name.lower(),
            "comparable": self.comparable,
            "missing": list(self.dataset.missing),
            "notes": list(self.notes),
            **main,
            "walking_running": pair and _as_dict(pair),
            "published": {
                "others": {name: round(n / 100, 4) for name, n in self.published.others.items()},
                "confusion_percent": published.KTH_CONFUSION if kth else None,
                "seconds_per_100_frames": published.KTH_SECONDS if kth else None,
            },
            "localisations": [
                outcome.as_dict() | {"boxes": [asdict(box) for box in outcome.prediction.boxes]}
                for outcome in self.localisations
            ],
        }


def _as_dict(experiment: Experiment) -> dict[str, Any]:
    results = [
        {
            **asdict(variant),
            **({} if variant.votes else {"index": None, "neighbors": None}),
            "accuracy": trial.accuracy,
            "right": trial.tally.right,
            "clips": trial.tally.total,
            "labels": list(trial.tally.labels),
            "confusion": trial.tally.confusion.tolist(),
            "seconds_per_100_frames": trial.seconds_per_100_frames,
            "teaching_seconds": trial.teaching_seconds,
        }
        for variant, trial in experiment.trials.items()
    ]
    return {"protocol": experiment.protocol, "measure": experiment.measure, "results": results}
