"""The figures printed in the paper. Accuracies are percent.

D.-H. Tran and W.-B. Goh, "A fast voting-based technique for human action recognition in video
sequences", VISAPP 2012. All its searches use the kd-forest.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from actionvote.evaluate.paper.experiment import Variant


@dataclass(frozen=True)
class Published:
    """What the paper reports of one data set, and where."""

    accuracy: Mapping[str, Mapping[str, float]]
    """By classifier and descriptor."""
    compared: Mapping[str, str]
    """The descriptor with which each voting classifier is set beside the `others`."""
    others: Mapping[str, float]
    descriptor_table: str
    comparison_table: str
    localisation_figure: str

    def accuracy_of(self, variant: Variant) -> float | None:
        """Return a variant's accuracy from 0 to 1, if the paper gives one."""
        figure = self.accuracy.get(variant.classifier, {}).get(variant.features)
        return None if figure is None or variant.neighbors > 1 else round(figure / 100, 4)


KTH = Published(
    accuracy={
        "vote": {"hog": 82.16, "hof": 89.57, "hoghof": 91.08, "hog3d": 89.34},
        "nbnn": {"hog": 84.94, "hof": 89.80, "hoghof": 92.24, "hog3d": 91.31},
        "bow-chi2": {"hoghof": 91.80},
        "bow-pmk": {"hoghof": 91.08},
    },
    compared={"vote": "hoghof", "nbnn": "hoghof"},
    others={
        "Subvolume search (Yuan et al., 2009)": 93.3,
        "Harris3D + SVM-chi2 (Laptev et al., 2008)": 91.8,
        "Unsupervised learning (Niebles et al., 2008)": 83.3,
        "Harris3D + local SVM (Schuldt et al., 2004)": 71.7,
    },
    descriptor_table="Section 4.2",
    comparison_table="Table 3",
    localisation_figure="Figure 1",
)

WEIZMANN = Published(
    accuracy={
        "vote": {"hog": 83.85, "hof": 91.11, "hoghof": 89.15},
        "nbnn": {"hog": 81.88, "hof": 90.00, "hoghof": 90.26},
    },
    compared={"vote": "hof", "nbnn": "hoghof"},
    others={
        "3D SIFT + BoW (Scovanner et al., 2007)": 82.6,
        "HOG3D + BoW (Klaser et al., 2008)": 84.3,
        "Unsupervised learning (Niebles et al., 2008)": 90.0,
        "Multiple features (Liu et al., 2008)": 90.4,
    },
    descriptor_table="Table 4",
    comparison_table="Table 5",
    localisation_figure="Figure 3",
)

KTH_CONFUSION = (
    (97.9, 0, 0, 0, 0, 2.1),
    (1.39, 97.92, 0.69, 0, 0, 0),
    (0, 6.94, 93.06, 0, 0, 0),
    (0, 0, 0, 95.14, 2.78, 2.08),
    (0, 0, 0, 37.5, 62.5, 0),
    (0, 0, 0, 0, 0, 100),
)
"""Table 1: Vote-1NN on HOGHOF, with the actions in alphabetical order."""

KTH_SECONDS = {"vote": 0.05, "nbnn": 0.25, "bow-chi2": 0.95, "bow-pmk": 2.5}
"""Table 2: the time to classify the HOGHOF features of 100 frames, on an unnamed machine."""
