"""Bayes' rule in log odds. It is apart from `prevalence` so that `predict` can do without SciPy."""

import numpy as np


def prevalence_shift(learned_at: float, prevalence: float) -> float:
    """What to add to log odds that hold at one prevalence, for them to hold at another."""
    with np.errstate(divide="ignore"):  # A table of one class has infinite log odds
        return float(np.log(prevalence) - np.log1p(-prevalence) - np.log(learned_at) + np.log1p(-learned_at))
