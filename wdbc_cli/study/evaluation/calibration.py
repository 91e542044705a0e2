"""Whether the risks are right: of the patients who are given 20%, do 20% have the disease?

Each repeat is fitted alone, and the estimates and their errors are averaged: repeats are not more patients.
At another prevalence, Bayes' rule moves the predicted and the observed log odds alike. So everything is fitted to
the table as it is and then moved, and the slope and intercept do not change.
"""

from dataclasses import astuple, dataclass

import numpy as np
from scipy.special import expit, logit

from wdbc_cli.study.evaluation.intervals import UNKNOWN, Estimate, Z, exact_binomial
from wdbc_cli.study.evaluation.prevalence import averaged_at, shift_to, weights_at
from wdbc_cli.study.evaluation.scores import Evaluator
from wdbc_cli.study.logistic import fit_logistic, with_intercept

BINS = 5
KNOTS = np.array([0.05, 0.35, 0.65, 0.95])  # Harrell's quantiles for a restricted cubic spline
CURVE_POINTS = 60
CURVE_PENALTY = 0.1  # Just enough to keep the curve finite when the classes do not overlap


@dataclass(frozen=True)
class Calibration:
    slope: Estimate  # Of the label on the log odds. Below 1, the risks are too extreme
    intercept: Estimate  # With the slope held at 1. Above 0, the risks are too low
    brier: Estimate


@dataclass(frozen=True)
class RiskBin:
    """A fifth of the scale of risk."""

    patients: float  # Of the table, whatever the prevalence
    risk: float  # Their mean
    observed: Estimate  # Their share of cases


@dataclass(frozen=True, eq=False)
class SmoothCalibration:
    """The share of cases at each risk, with a pointwise band. It is empty if the risks hardly vary."""

    risk: np.ndarray
    observed: np.ndarray
    low: np.ndarray
    high: np.ndarray


def calibration(evaluator: Evaluator, logits: np.ndarray, prevalence: float | None = None) -> Calibration:
    """With Wald intervals for the slope and the intercept."""
    brier = brier_score(evaluator, logits, prevalence)
    if not evaluator.class_sizes.all():
        return Calibration(UNKNOWN, UNKNOWN, brier)
    slope = wald([slope_of(evaluator, row) for row in logits])
    intercept = wald([intercept_of(evaluator, row) for row in logits])
    return Calibration(slope, intercept, brier)


def brier_score(evaluator: Evaluator, logits: np.ndarray, prevalence: float | None) -> Estimate:
    errors = (expit(logits + shift_to(evaluator, prevalence)) - evaluator.labels) ** 2
    return averaged_at(evaluator, lambda rows: evaluator.bounded_mean(errors, among=rows), prevalence)


def wald(repeats: list[tuple[float, float]]) -> Estimate:
    """From each repeat's estimate and standard error."""
    value, error = np.mean(repeats, axis=0).tolist()
    return Estimate(value, value - Z * error, value + Z * error)


def regress(evaluator: Evaluator, features: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients of logistic regression, with the intercept last, and their covariance."""
    X = with_intercept(features)
    beta = fit_logistic(X[None], evaluator.labels, evaluator.weights[None], penalty=penalty)[0]
    p = expit(beta @ X)
    ridge = np.diag(np.append(np.full(len(X) - 1, penalty), 0) + 1e-12)
    return beta, np.linalg.inv((X * evaluator.weights * p * (1 - p)) @ X.T + ridge)


def slope_of(evaluator: Evaluator, logits: np.ndarray) -> tuple[float, float]:
    """NaN where no slope fits best: the risks are all the same, or they part the classes without one mistake."""
    of_cases, of_others = logits[evaluator.labels == 1], logits[evaluator.labels == 0]
    if of_cases.min() >= of_others.max() or of_others.min() >= of_cases.max():
        return np.nan, np.nan
    beta, covariance = regress(evaluator, logits[:, None].astype(float), penalty=0)
    return beta[0], np.sqrt(covariance[0, 0])


def intercept_of(evaluator: Evaluator, logits: np.ndarray) -> tuple[float, float]:
    from scipy.optimize import brentq  # Slow to import, and few commands get here

    reach = np.abs(logits).max() + 30
    shift = brentq(lambda shift: evaluator.weights @ (expit(logits + shift) - evaluator.labels), -reach, reach)
    p = expit(logits + shift)
    return shift, (evaluator.weights @ (p * (1 - p)) + 1e-12) ** -0.5


def risk_bins(evaluator: Evaluator, logits: np.ndarray, prevalence: float | None = None) -> tuple[RiskBin, ...]:
    """Those that hold a patient, with exact binomial intervals."""
    shift = shift_to(evaluator, prevalence)
    risks = expit(logits + shift)
    weights = weights_at(evaluator, prevalence)
    index = np.minimum((risks * BINS).astype(int), BINS - 1)
    bins = []
    for inside in (index == each for each in range(BINS)):
        patients = evaluator.size(inside)
        if patients >= 1:
            observed = exact_binomial(evaluator.size(inside & (evaluator.labels == 1)), patients)
            moved = Estimate(*expit(logit(astuple(observed)) + shift).tolist())
            bins.append(RiskBin(patients, float(np.average(risks, weights=inside * weights)), moved))
    return tuple(bins)


def smooth_calibration(evaluator: Evaluator, logits: np.ndarray, prevalence: float | None = None) -> SmoothCalibration:
    """Logistic regression on a restricted cubic spline of the log odds, over the range in which they tell anything."""
    information = evaluator.weights * expit(logits) * expit(-logits) + 1e-12
    quantiles = [0.01, *KNOTS, 0.99]
    least, *knots, most = np.quantile(logits.ravel(), quantiles, weights=information.ravel(), method="inverted_cdf")
    if not evaluator.class_sizes.all() or knots[-1] - knots[0] < 1e-6:
        return SmoothCalibration(*np.empty((4, 0)))
    grid = np.linspace(least, most, CURVE_POINTS)
    at_grid = with_intercept(spline_basis(grid, np.unique(knots)))
    fits = [regress(evaluator, spline_basis(row, np.unique(knots)), CURVE_PENALTY) for row in logits]
    curve = np.mean([beta @ at_grid for beta, _ in fits], axis=0)
    error = np.mean([np.sqrt((at_grid * (covariance @ at_grid)).sum(axis=0)) for _, covariance in fits], axis=0)
    lines = np.array([grid, curve, curve - Z * error, curve + Z * error])
    return SmoothCalibration(*expit(lines + shift_to(evaluator, prevalence)))


def spline_basis(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """(rows, knots − 1): x itself, and cubics that are straight beyond the outer knots."""
    cubes = np.maximum(x[:, None] - knots, 0).astype(float) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([x, (slopes[:, :-1] - slopes[:, -1:]) / (knots[-1] - knots[0])])
