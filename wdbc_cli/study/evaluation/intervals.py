"""95% intervals, and the verdict on a difference."""

from dataclasses import dataclass, replace
from math import inf, isnan, nan, sqrt
from typing import Literal

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

TAIL = 0.025
Z = float(ndtri(1 - TAIL))
MANY = 1e9

Verdict = Literal["non-inferior", "inconclusive", "inferior"]
Standing = Literal["met", "near", "missed"]

# How each interval is made, in words that can follow "95% intervals are" in a report.
METHODS = {
    "auc": "from DeLong's variance by patient, widened for how the models differ between folds, in Korn and "
    "Graubard's form",
    "share": "exact binomial, for a number of patients that is reduced for how the models differ between folds",
    "auc_difference": "from DeLong's paired variance by patient, corrected for skew and widened for how the models "
    "differ between folds",
    "share_difference": "Bonett and Price's for paired shares, widened for how the models differ between folds",
    "mean": "from the variance between patients, widened for how the models differ between folds",
    "protocol_cost": "wide enough to hold both the mean cost of the folds' protocols and that of the saved one",
    "cohort_auc": "from DeLong's variance, in Korn and Graubard's form",
    "cohort_share": "exact binomial",
    "cohort_auc_difference": "from DeLong's paired variance",
    "combined": "recovered from those of the two classes, by Zou and Donner's method",
    "calibration": "Wald's",
}


@dataclass(frozen=True)
class Allowance:
    """What a cross-validated score's variance gains, beyond that of its patients, from the models being learned.

    The patients of one fold train the models of the others, and the saved model is none of those. No unbiased
    estimate of this exists, so the sizes are those that give 95% coverage in `benchmarks/intervals.py`.
    """

    instability: float  # Times the variance of a patient's result from repeat to repeat
    unseen: float  # With one repeat that cannot be seen, and this share of the patients' variance stands in
    drift: float = 0  # Times the variance between folds that their patients do not explain


STEADY = Allowance(instability=0.8, unseen=0.1)  # An AUC, a mean, or calls at a fixed cut-off
AIMED = Allowance(instability=0.8, unseen=0.3)  # The share that each fold's cut-off was set to reach
AT_CUT_OFF = Allowance(instability=0.8, unseen=0.5, drift=2)  # Any other: it moves with the few cases that set the cut
AUC_DIFFERENCE = Allowance(instability=1.8, unseen=0.8)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def complement(self) -> "Estimate":
        """Of one less this share."""
        return Estimate(1 - self.value, 1 - self.high, 1 - self.low)

    def times(self, factor: float) -> "Estimate":
        return Estimate(factor * self.value, *sorted((factor * self.low, factor * self.high)))


UNKNOWN = Estimate(nan, nan, nan)
NO_DIFFERENCE = Estimate(0.0, 0.0, 0.0)  # Of a method from itself


def resampled_t(per_fold: np.ndarray, folds: int) -> Estimate:
    """Nadeau and Bengio's corrected resampled t: ± t × sd × √(1/J + n_test/n_train) over J folds, passing over NaN.

    It is for a score that is known only fold by fold. Training sets overlap, so more repeats shrink only the first
    term: they are not more patients.
    """
    scored = per_fold[~np.isnan(per_fold)]
    count = len(scored)
    if count < 2:
        return UNKNOWN
    mean = float(scored.mean())
    half = float(stdtrit(count - 1, 1 - TAIL) * scored.std(ddof=1) * sqrt(1 / count + 1 / (folds - 1)))
    return Estimate(mean, mean - half, mean + half)


def exact_binomial(hits: float, trials: float) -> Estimate:
    """Clopper and Pearson's interval."""
    if trials == 0:
        return UNKNOWN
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


def total(first: Estimate, second: Estimate) -> Estimate:
    """Of two independent estimates, by Zou and Donner's method: each side's variance is recovered from its bounds."""
    value = first.value + second.value
    below = np.hypot(first.value - first.low, second.value - second.low)
    above = np.hypot(first.high - first.value, second.high - second.value)
    return Estimate(value, float(value - below), float(value + above))


def ratio(top: Estimate, bottom: Estimate) -> Estimate:
    """Of two independent shares, by the same method. It is infinite if only the bottom one is zero."""
    if isnan(top.value + bottom.value) or top.value == bottom.value == 0:
        return UNKNOWN
    value = top.value / bottom.value if bottom.value else inf
    lowest_inverse = lowest_ratio(bottom, top)
    return Estimate(value, lowest_ratio(top, bottom), 1 / lowest_inverse if lowest_inverse else inf)


def lowest_ratio(top: Estimate, bottom: Estimate) -> float:
    """The r at which the lower bound of top − r × bottom is zero: the smaller root of a r² − 2b r + c."""
    a = bottom.high * (2 * bottom.value - bottom.high)
    b = top.value * bottom.value
    c = top.low * (2 * top.value - top.low)
    return c / (b + sqrt(max(b**2 - a * c, 0))) if c > 0 else 0.0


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
