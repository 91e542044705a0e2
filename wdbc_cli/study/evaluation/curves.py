"""A method's curves: ROC, calibration, net benefit and the spread of risk. Repeats are averaged, never stacked."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from wdbc_cli.study.evaluation.calibration import (
    Calibration,
    RiskBin,
    SmoothCalibration,
    calibration,
    risk_bins,
    smooth_calibration,
)
from wdbc_cli.study.evaluation.odds import prevalence_shift
from wdbc_cli.study.evaluation.predictions import Predictions
from wdbc_cli.study.evaluation.prevalence import shift_to, weights_at
from wdbc_cli.study.evaluation.scores import Evaluator

FALSE_POSITIVE_RATES = np.linspace(0, 1, 201)
RISK_THRESHOLDS = np.arange(1, 100) / 100
RISK_EDGES = np.linspace(0, 1, 21)


@dataclass(frozen=True, eq=False)
class Roc:
    false_positive_rate: np.ndarray
    sensitivity: np.ndarray  # NaN if a class is absent


@dataclass(frozen=True, eq=False)
class NetBenefit:
    """(true positives − false positives × t / (1 − t)) / patients, for each threshold t."""

    threshold: np.ndarray
    model: np.ndarray  # Of acting on risks of at least t
    treat_all: np.ndarray
    calls: np.ndarray  # Of acting on the method's own calls, whatever t is: what a protocol does


@dataclass(frozen=True, eq=False)
class RiskSpread:
    """The patients without and with the disease whose risk lies between each two edges."""

    edges: np.ndarray
    negative: np.ndarray
    positive: np.ndarray


@dataclass(frozen=True, eq=False)
class Curves:
    prevalence: float  # That all but the ROC curve hold at
    mean_risk: float
    roc: Roc
    calibration: Calibration
    smooth: SmoothCalibration
    bins: tuple[RiskBin, ...]
    net_benefit: NetBenefit
    spread: RiskSpread


def curves_of(
    evaluator: Evaluator, predictions: Predictions, prevalence: float | None = None, *, learned_at: float | None = None
) -> Curves:
    """With a prevalence, the patients are reweighted to it and their risks are moved to it.

    For an outside cohort, `learned_at` is the prevalence in the model's own study, which its risks are moved from.
    A table that lacks a class cannot be reweighted, and stays as it is.
    """
    logits = predictions.logits.astype(float)
    if not evaluator.class_sizes.all():
        prevalence = None
    if prevalence is not None and learned_at is not None:
        logits = logits + prevalence_shift(learned_at, evaluator.prevalence)
    risks = expit(logits + shift_to(evaluator, prevalence))
    weights = weights_at(evaluator, prevalence)
    return Curves(
        prevalence=evaluator.prevalence if prevalence is None else prevalence,
        mean_risk=float(np.average(risks.mean(axis=0), weights=weights)),
        roc=roc(evaluator, logits),
        calibration=calibration(evaluator, logits, prevalence),
        smooth=smooth_calibration(evaluator, logits, prevalence),
        bins=risk_bins(evaluator, logits, prevalence),
        net_benefit=net_benefit(risks, predictions.calls, labels=evaluator.labels, weights=weights),
        spread=RiskSpread(RISK_EDGES, *patients_between(RISK_EDGES, risks, labels=evaluator.labels, weights=weights)),
    )


def roc(evaluator: Evaluator, logits: np.ndarray) -> Roc:
    """The mean curve of the test sets that the AUC is the mean of."""
    if not evaluator.class_sizes.all():
        return Roc(FALSE_POSITIVE_RATES, np.full_like(FALSE_POSITIVE_RATES, np.nan))
    curves = []
    for scores, labels, weights in evaluator.test_sets(logits):
        rank = np.unique(-scores, return_inverse=True)[1]
        alarms = np.append(0, np.bincount(rank, weights * (1 - labels)).cumsum())
        found = np.append(0, np.bincount(rank, weights * labels).cumsum())
        curves.append(np.interp(FALSE_POSITIVE_RATES, alarms / alarms[-1], found / found[-1]))
    return Roc(FALSE_POSITIVE_RATES, np.mean(curves, axis=0))


def patients_between(edges: np.ndarray, risks: np.ndarray, *, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(2, bins): those without and with the disease."""
    each_repeat = np.broadcast_to(weights / len(risks), risks.shape)
    return np.array([np.histogram(risks, edges, weights=each_repeat * (labels == label))[0] for label in (0, 1)])


def net_benefit(risks: np.ndarray, calls: np.ndarray, *, labels: np.ndarray, weights: np.ndarray) -> NetBenefit:
    shares = weights / weights.sum()
    harm = RISK_THRESHOLDS / (1 - RISK_THRESHOLDS)  # Of a false alarm, in cases found
    between = patients_between(np.append(RISK_THRESHOLDS, 1), risks, labels=labels, weights=shares)
    alarms, found = np.flip(np.flip(between, axis=1).cumsum(axis=1), axis=1)

    def of_acting_on(acted: np.ndarray) -> np.ndarray:
        return acted @ labels - acted @ (1 - labels) * harm

    return NetBenefit(
        threshold=RISK_THRESHOLDS,
        model=found - alarms * harm,
        treat_all=of_acting_on(shares),
        calls=of_acting_on(shares * calls.mean(axis=0)),
    )
