"""95% intervals, and the verdict on a difference."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.special import betaincinv, expit, logit, stdtrit

TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def covering(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value, min(self.low, other.low), max(self.high, other.high))


def half_width(per_fold: np.ndarray, folds: int) -> float:
    """Of Nadeau and Bengio's corrected resampled t: t × sd × √(1/J + n_test/n_train) over J folds.

    Training sets overlap, so more repeats shrink only the first term: they are not more patients.
    """
    count = len(per_fold)
    return float(stdtrit(count - 1, 1 - TAIL) * per_fold.std(ddof=1) * sqrt(1 / count + 1 / (folds - 1)))


def resampled_t(per_fold: np.ndarray, folds: int) -> Estimate:
    """For an unbounded score or a paired difference. Folds with nothing to score, NaN, are passed over."""
    scored = per_fold[~np.isnan(per_fold)]
    if len(scored) < 2:
        return Estimate(np.nan, np.nan, np.nan)
    mean, half = float(scored.mean()), half_width(scored, folds)
    return Estimate(mean, mean - half, mean + half)


def on_logit_scale(value: float, half: float) -> Estimate:
    """Carry a half-width to the logit scale by the delta method, so that the interval stays within 0 and 1."""
    if not 0 < value < 1:
        return Estimate(value, value, value)
    reach = half / (value * (1 - value))
    return Estimate(value, float(expit(logit(value) - reach)), float(expit(logit(value) + reach)))


def exact_binomial(hits: float, trials: float) -> Estimate:
    """Clopper and Pearson's interval."""
    if trials == 0:
        return Estimate(np.nan, np.nan, np.nan)
    misses = trials - hits
    low = betaincinv(hits, misses + 1, TAIL) if hits > 1e-9 else 0
    high = betaincinv(hits + 1, misses, 1 - TAIL) if misses > 1e-9 else 1
    return Estimate(float(hits / trials), float(low), float(high))


def auc_interval(value: float, half: float, pairs: float) -> Estimate:
    """On the logit scale. Scores with no spread at all get the binomial interval instead: the smaller class gives
    that many independent `pairs` of a case and a non-case, each ranked rightly with probability AUC."""
    return on_logit_scale(value, half) if half > 1e-9 else exact_binomial(value * pairs, pairs)


def verdict(difference: Estimate, margin: float) -> str:
    """Whether a method is as good as its reference, from the paired difference in AUC."""
    if difference.low > -margin:
        return "non-inferior"
    return "inferior" if difference.high < -margin else "inconclusive"
