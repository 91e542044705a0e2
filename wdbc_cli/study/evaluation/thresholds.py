"""Operating thresholds: order statistics of the cases' out-of-fold scores."""

from dataclasses import dataclass
from math import ceil, floor, inf, log

import numpy as np
from scipy.special import bdtr

from wdbc_cli.errors import InputError
from wdbc_cli.params import EvaluationParams

SLACK = 1e-4  # Cut-offs sit this far below the score that sets them, so that rounding cannot drop its ties
RISK = 0.05  # The chance that a conservative threshold falls short of its sensitivity


@dataclass(frozen=True)
class Aim:
    sensitivity: float
    conservative: bool = False

    @classmethod
    def of(cls, params: EvaluationParams) -> "Aim":
        return cls(params.sensitivity, params.threshold == "conservative")

    @property
    def fewest_cases(self) -> int:
        """That a threshold can be learned from."""
        return ceil(log(RISK) / log(self.sensitivity)) if self.conservative else 1

    def allowed_misses(self, cases: int) -> int:
        """How many of this many cases may lie below the threshold.

        A new case falls below the k-th lowest of n with probability k / (n + 1), so the aimed rule takes the largest
        k that keeps this within the target. The conservative rule takes the largest k at which a threshold with less
        than the target's sensitivity would, 95 times in 100, have shown more misses.
        """
        if not self.conservative:
            return max(0, floor((1 - self.sensitivity) * (cases + 1) + 1e-9) - 1)
        allowed = int((bdtr(np.arange(cases), cases, 1 - self.sensitivity) <= RISK).sum()) - 1
        if allowed < 0:
            raise InputError(
                f"A conservative threshold for {self.sensitivity:.0%} sensitivity needs at least "
                f"{self.fewest_cases} positive patients to learn from, and a training fold has "
                f"{cases}. Lower evaluation.sensitivity, or set evaluation.threshold to aimed."
            )
        return allowed

    def threshold(self, scores: np.ndarray, labels: np.ndarray, patients: np.ndarray) -> float:
        """A row is called positive when its score is at least this. Rows with no score, NaN, have no say."""
        cases = (labels == 1) & ~np.isnan(scores)
        if not cases.any():
            return -inf
        order = np.argsort(scores[cases], kind="stable")
        ranked = scores[cases][order]
        _, lowest, patient, rows = np.unique(
            patients[cases][order], return_index=True, return_inverse=True, return_counts=True
        )
        self.allowed_misses(len(np.unique(patients[labels == 1])))  # Refuses a table that is too small
        if len(rows) < self.fewest_cases:  # Too few had this panel for it to rule anyone out
            return -inf
        allowed = self.allowed_misses(len(rows))
        if self.conservative:  # The guarantee needs independent scores: each patient's lowest
            return float(ranked[np.sort(lowest)[allowed]]) - SLACK
        return float(ranked[np.searchsorted(np.cumsum(1 / rows[patient]), allowed + 1e-9)]) - SLACK


def rule_in_threshold(aim: Aim, scores: np.ndarray, labels: np.ndarray, patients: np.ndarray) -> float:
    """The mirror image: what `aim` calls sensitivity is the share of those without the disease who stay below it."""
    others = len(np.unique(patients[labels == 0]))
    if others < aim.fewest_cases:
        raise InputError(
            f"A conservative threshold for {aim.sensitivity:.0%} specificity needs at least {aim.fewest_cases} "
            f"negative patients to learn from, and a training fold has {others}. Lower evaluation.specificity, "
            "or set evaluation.threshold to aimed."
        )
    return -aim.threshold(-scores, 1 - labels, patients)
