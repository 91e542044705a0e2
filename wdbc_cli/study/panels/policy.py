"""The cut-offs that turn scores into calls."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Policy:
    """All three are log odds."""

    low: float  # Below this the first panel says no
    high: float  # From this it says yes
    threshold: float  # In between, the full panel says yes from this

    def refers(self, first: np.ndarray) -> np.ndarray:
        return (first >= self.low) & (first < self.high)

    def calls(self, first: np.ndarray, full: np.ndarray) -> np.ndarray:
        return np.where(self.refers(first), full >= self.threshold, first >= self.high)

    @classmethod
    def single(cls, threshold: float) -> "Policy":
        """One threshold is a policy with no grey zone."""
        return cls(threshold, threshold, threshold)
