"""The reflex policy: take a first panel, and order the rest only for patients whom it leaves in a grey zone."""

import numpy as np

from wdbc_cli.study.evaluation.thresholds import SLACK, Aim
from wdbc_cli.study.panels.policy import Policy
from wdbc_cli.tables.dataset import patient_weights

CUT_OFFS = 100  # Quantiles of the first score that are tried as the edges of the grey zone


def luck(gains: np.ndarray) -> np.ndarray:
    """The part of a count that is not relied on: two standard errors."""
    return np.minimum(gains, 2 * np.sqrt(np.abs(gains)))


class Policies:
    """Every grey zone, tried at once on the training rows' out-of-fold scores. The arrays are indexed [low, high]."""

    def __init__(self, first: np.ndarray, full: np.ndarray, labels: np.ndarray, patients: np.ndarray, aim: Aim) -> None:
        weights, ill = patient_weights(patients), labels == 1
        self.threshold = aim.threshold(full, labels, patients)
        own_threshold = aim.threshold(first, labels, patients)
        quantiles = np.quantile(first, np.arange(1, CUT_OFFS) / CUT_OFFS) - SLACK
        self.edges = np.unique([-np.inf, *quantiles, own_threshold, np.inf])
        band = np.searchsorted(self.edges, first, side="right")

        def below(rows: np.ndarray) -> np.ndarray:
            """Patients among these rows whose first score is below each edge."""
            return np.bincount(band, weights * rows, len(self.edges)).cumsum()

        def between(rows: np.ndarray) -> np.ndarray:
            return below(rows) - below(rows)[:, None]

        yes = full >= self.threshold
        # Where the first panel puts right what the full one gets wrong, a search over zones will find the lucky ones.
        rescued = below(ill & ~yes)[-1] - below(ill & ~yes)
        spared = below(~ill & yes)[:, None]
        missed = below(ill)[:, None] + between(ill & ~yes) + luck(rescued)
        self.specificity = (below(~ill)[:, None] + between(~ill & ~yes) - luck(spared)) / (weights @ ~ill)
        self.referred = between(np.ones_like(ill)) / weights.sum()
        self.full_specificity = self.specificity[0, -1]  # The widest zone refers everyone
        cases = len(np.unique(patients[ill]))
        allowed = aim.allowed_misses(cases) / cases * (weights @ ill)  # Less if patients have rows in both classes
        # The full panel alone, and the first alone, each meet the aim by their own thresholds.
        alone = np.searchsorted(self.edges, own_threshold)
        self.sensitive = np.triu(missed <= allowed + 1e-9)
        self.sensitive[0, -1] = self.sensitive[alone, alone] = True
        self.missed = missed

    def pick(self, eligible: np.ndarray, *keys: np.ndarray) -> tuple[Policy, float]:
        """The eligible policy that is least by these keys in turn, and the share that it refers."""
        low, high = np.argwhere(eligible)[np.lexsort([key[eligible] for key in reversed(keys)])[0]]
        return Policy(float(self.edges[low]), float(self.edges[high]), self.threshold), float(self.referred[low, high])

    def cheapest(self, tolerance: float) -> tuple[Policy, float]:
        """Referring everyone meets both aims, so there always is one; it may save nothing."""
        specific = self.specificity >= self.full_specificity - tolerance - 1e-9
        return self.pick(self.sensitive & specific, self.referred.round(9), self.missed, -self.specificity)

    def best_within(self, share: float) -> Policy:
        """The most specific policy that meets the aim for sensitivity and refers at most this share."""
        return self.pick(self.sensitive & (self.referred <= share + 1e-9), -self.specificity, -self.referred)[0]
