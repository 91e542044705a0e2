"""Operating thresholds: order statistics of the cases' out-of-fold scores."""

from dataclasses import dataclass
from math import ceil, floor, log

import numpy as np
from scipy.special import bdtr

from wdbc_cli.errors import InputError

SLACK = 1e-4  # Cut-offs sit this far below the score that sets them, so that rounding cannot drop its ties
RISK = 0.05  # The chance that a conservative threshold falls short of its sensitivity


@dataclass(frozen=True)
class Aim:
    sensitivity: float
    conservative: bool = False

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
                f"{ceil(log(RISK) / log(self.sensitivity))} positive patients to learn from, and a training fold has "
                f"{cases}. Lower evaluation.sensitivity, or set evaluation.threshold to aimed."
            )
        return allowed

    def threshold(self, scores: np.ndarray, labels: np.ndarray, patients: np.ndarray) -> float:
        """A row is called positive when its score is at least this."""
        order = np.argsort(scores[labels == 1], kind="stable")
        ranked = scores[labels == 1][order]
        _, lowest, patient, rows = np.unique(
            patients[labels == 1][order], return_index=True, return_inverse=True, return_counts=True
        )
        allowed = self.allowed_misses(len(rows))
        if self.conservative:  # The guarantee needs independent scores: each patient's lowest
            return float(ranked[np.sort(lowest)[allowed]]) - SLACK
        return float(ranked[np.searchsorted(np.cumsum(1 / rows[patient]), allowed + 1e-9)]) - SLACK
