"""ROC curves, calibration, net benefit and the spread of risk.

Each function takes one set of predictions. Callers average over folds or repeats, and never stack them as more rows.
"""

from dataclasses import asdict, dataclass

import numpy as np
from scipy.special import expit

from wdbc_cli.study.evaluation.intervals import Estimate, Z, exact_binomial
from wdbc_cli.study.logistic import fit_logistic, with_intercept

FALSE_POSITIVE_RATES = np.linspace(0, 1, 201)
RISK_THRESHOLDS = np.arange(1, 100) / 100
RISK_EDGES = np.linspace(0, 1, 21)


def roc(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The sensitivity at each of FALSE_POSITIVE_RATES."""
    rank = np.unique(-scores, return_inverse=True)[1]
    false_positive, true_positive = (np.append(0, np.bincount(rank, weights * (labels == c)).cumsum()) for c in (0, 1))
    return np.interp(FALSE_POSITIVE_RATES, false_positive / false_positive[-1], true_positive / true_positive[-1])


def net_benefit(risks: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(true positives − false positives × t / (1 − t)) / patients, acting on risks of at least t, for each t."""
    t = RISK_THRESHOLDS
    acted = risks >= t[:, None]
    return (acted @ (weights * labels) - acted @ (weights * (1 - labels)) * t / (1 - t)) / weights.sum()


def risk_histogram(risks: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(2, bins): patients without and with the disease, between RISK_EDGES."""
    return np.array([np.histogram(risks, RISK_EDGES, weights=weights * (labels == label))[0] for label in (0, 1)])


def reliability(risks: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(3, 5): in each fifth of the scale of risk, the sum of the risks, the cases and the patients."""
    band = np.minimum((risks * 5).astype(int), 4)
    return np.array([np.bincount(band, weights * each, 5) for each in (risks, labels, 1)])


def reliability_points(sums: np.ndarray) -> list[dict[str, float]]:
    """From `reliability`: each band's mean risk and its share of cases, with the exact binomial interval."""
    return [
        {"patients": patients, "risk": risks / patients, **asdict(exact_binomial(cases, patients))}
        for risks, cases, patients in sums.T
        if patients >= 1
    ]


@dataclass(frozen=True)
class Calibration:
    slope: Estimate  # Of the label on the log odds. Below 1, the risks are too extreme
    intercept: Estimate  # With the slope held at 1. Above 0, the risks are too low


def calibration(repeats: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Calibration:
    """Wald intervals, from the means of the repeats' estimates and standard errors."""
    means = np.mean([recalibrate(logits, labels, weights) for logits in repeats], axis=0)
    return Calibration(*(Estimate(value, value - Z * error, value + Z * error) for value, error in means.tolist()))


def recalibrate(logits: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> list[tuple[float, float]]:
    """The slope and the intercept, each with its standard error."""
    from scipy.optimize import brentq  # Slow to import, and few commands get here

    X = with_intercept(logits[:, None])
    beta = fit_logistic(X[None], labels, weights[None], penalty=0)[0]
    p = expit(beta @ X)
    slope_variance = np.linalg.inv((X * weights * p * (1 - p)) @ X.T + 1e-12 * np.eye(2))[0, 0]
    reach = np.abs(logits).max() + 30
    shift = brentq(lambda shift: weights @ (expit(logits + shift) - labels), -reach, reach)
    p = expit(logits + shift)
    return [(beta[0], np.sqrt(slope_variance)), (shift, (weights @ (p * (1 - p)) + 1e-12) ** -0.5)]
