"""95% intervals, and the verdict on a difference."""

from dataclasses import dataclass, replace
from math import sqrt
from typing import Literal

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

TAIL = 0.025
Z = float(ndtri(1 - TAIL))
MANY = 1e9

Verdict = Literal["non-inferior", "inconclusive", "inferior"]
Standing = Literal["met", "near", "missed"]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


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


def exact_binomial(hits: float, trials: float) -> Estimate:
    """Clopper and Pearson's interval."""
    if trials == 0:
        return Estimate(np.nan, np.nan, np.nan)
    misses = trials - hits
    low = betaincinv(hits, misses + 1, TAIL) if hits > 1e-9 else 0
    high = betaincinv(hits + 1, misses, 1 - TAIL) if misses > 1e-9 else 1
    return Estimate(float(hits / trials), float(low), float(high))


def bounded(value: float, half: float, most_trials: float = MANY, fewest_trials: float = 1e-3) -> Estimate:
    """For a score between 0 and 1, by Korn and Graubard's method: the exact binomial interval for the number of trials
    that would give this half-width. It is close to an interval on the logit scale, but steadier near 0 and 1,
    and `most_trials` keeps a score that never varies from getting no width."""
    trials = value * (1 - value) * (Z / half) ** 2 if half > 1e-9 else most_trials
    trials = min(max(trials, fewest_trials), most_trials)
    return replace(exact_binomial(value * trials, trials), value=value)


def verdict(difference: Estimate, margin: float) -> Verdict:
    """Whether a method is as good as its reference, from the paired difference in AUC."""
    if difference.low > -margin:
        return "non-inferior"
    return "inferior" if difference.high < -margin else "inconclusive"


def standing(result: Estimate, aim: float) -> Standing:
    """The one standard for every aim: met by the estimate, near (short, but within the interval) or missed."""
    if result.value >= aim:
        return "met"
    return "near" if result.high >= aim else "missed"
