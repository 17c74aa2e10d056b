"""Whether two scorers give each video the same total time of an action.

The intraclass correlation is ICC(2,1) of Shrout and Fleiss (1979): two-way, absolute agreement, one
scorer. Unlike Pearson's r, it falls when one scorer's bouts are always longer. Its interval is that
of McGraw and Wong (1996), and the bias and limits are those of Bland and Altman (1986).
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import fdtri

from actionvote.runtime.arrays import Floats

FEWEST_VIDEOS = 3
"""Two points always lie on a line, which would pass for agreement."""

_NOISE = 1e-12  # square seconds: times are kept to the microsecond


@dataclass(frozen=True)
class TotalsAgreement:
    """One action's seconds, compared across videos. What the videos cannot tell is ``None``."""

    true: float
    found: float
    """Those two are sums over all videos."""
    bias: float
    """The mean of found less true."""
    limits: tuple[float, float] | None = None
    """The range in which 95% of those differences are expected."""
    pearson: float | None = None
    icc: float | None = None
    icc_interval: tuple[float, float] | None = None
    """Of 95% confidence."""


def compare_totals(totals: Floats) -> TotalsAgreement:
    """Compare the ``(videos, 2)`` true and found seconds."""
    true, found = totals.T
    bias = float(np.mean(found - true))
    figures = TotalsAgreement(float(true.sum()), float(found.sum()), bias)
    if len(totals) < FEWEST_VIDEOS:
        return figures
    reach = 1.96 * float(np.std(found - true, ddof=1))
    figures = replace(figures, limits=(bias - reach, bias + reach))
    varies = totals.var(axis=0) > _NOISE
    if varies.all():
        figures = replace(figures, pearson=float(np.corrcoef(true, found)[0, 1]))
    if varies.any():
        icc, interval = intraclass_correlation(totals)
        figures = replace(figures, icc=icc, icc_interval=interval)
    return figures


def intraclass_correlation(ratings: Floats) -> tuple[float, tuple[float, float] | None]:
    """Give ICC(2,1) of ``(videos, scorers)`` ratings, and its 95% interval if it has one."""
    n, k = ratings.shape
    by_video, by_scorer = ratings.mean(axis=1), ratings.mean(axis=0)
    # The mean squares of a two-way analysis of variance.
    videos, scorers = k * by_video.var(ddof=1), n * by_scorer.var(ddof=1)
    residuals = ratings - by_video[:, None] - by_scorer + ratings.mean()
    error = np.square(residuals).sum() / ((n - 1) * (k - 1))
    rest = k * scorers / n + (k - 1 - k / n) * error
    icc = float((videos - error) / (videos + rest))
    if min(rest, videos) <= _NOISE:
        return icc, None
    # Satterthwaite's degrees of freedom for that mixture of mean squares.
    a, b = k * icc * scorers, (n * (1 - icc) + k * icc * (n - 1)) * error
    freedom = (a + b) ** 2 / (a**2 / (k - 1) + b**2 / ((n - 1) * (k - 1)))
    if freedom < 1:  # Only a negative ICC gives so few, and the approximation then fails.
        return icc, None
    extremes = videos * fdtri(freedom, n - 1, np.array([0.025, 0.975]))
    low, high = ((extremes - error) / (extremes + rest)).tolist()
    return icc, (low, high)
