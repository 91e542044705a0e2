"""What a method would do where the disease is rarer, or more common, than in the table.

Only the mix of patients changes: each class is taken to look as it does in the table.
"""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import partial

import numpy as np
from scipy.special import expit, logit

from wdbc_cli.study.evaluation.intervals import Estimate, total
from wdbc_cli.study.evaluation.odds import prevalence_shift
from wdbc_cli.study.evaluation.predictions import LikelihoodRatios, Predictions
from wdbc_cli.study.evaluation.scores import Evaluator


def shift_to(evaluator: Evaluator, prevalence: float | None) -> float:
    """From the table's own prevalence, which None stands for."""
    return 0.0 if prevalence is None else prevalence_shift(evaluator.prevalence, prevalence)


def weights_at(evaluator: Evaluator, prevalence: float | None) -> np.ndarray:
    """For each row: as many patients in all, but with this share of cases."""
    if prevalence is None:
        return evaluator.weights
    wanted = np.array([1 - prevalence, prevalence])[evaluator.labels] * evaluator.patient_count
    return evaluator.weights * wanted / evaluator.class_sizes[evaluator.labels]


@dataclass(frozen=True)
class AtPrevalence:
    prevalence: float
    mean_cost: Estimate
    referred: Estimate  # The share that goes past the first step
    ppv: Estimate
    npv: Estimate
    missed_per_1000: Estimate  # Of all patients, with the disease or without
    false_alarms_per_1000: Estimate


def at_prevalence(evaluator: Evaluator, predictions: Predictions, prevalence: float | None = None) -> AtPrevalence:
    """With no prevalence, at the table's own."""
    made = evaluator.calls(predictions.calls, aimed_at=1)
    mean_cost = averaged_at(evaluator, partial(cost_among, evaluator, predictions), prevalence)
    referred = averaged_at(evaluator, partial(referred_among, evaluator, predictions), prevalence)
    if prevalence is None:
        prevalence = evaluator.prevalence
        ppv, npv = made.ppv, made.npv
    else:
        ratios = LikelihoodRatios.of(made)
        ppv = risk_after(ratios.positive, prevalence)
        npv = risk_after(ratios.negative, prevalence).complement()
    return AtPrevalence(
        prevalence=prevalence,
        mean_cost=mean_cost,
        referred=referred,
        ppv=ppv,
        npv=npv,
        missed_per_1000=made.sensitivity.complement().times(1000 * prevalence),
        false_alarms_per_1000=made.specificity.complement().times(1000 * (1 - prevalence)),
    )


def cost_among(evaluator: Evaluator, predictions: Predictions, rows: np.ndarray | bool = True) -> Estimate:
    costs = predictions.costs
    return evaluator.bounded_mean(costs, float(costs.min()), float(costs.max()), among=rows)


def referred_among(evaluator: Evaluator, predictions: Predictions, rows: np.ndarray) -> Estimate:
    return evaluator.share(predictions.steps > 0, rows)


def averaged_at(
    evaluator: Evaluator, mean_among: Callable[[np.ndarray], Estimate], prevalence: float | None
) -> Estimate:
    """A mean over patients, from its value in each class."""
    ill = evaluator.labels == 1
    if prevalence is None:
        return mean_among(np.ones_like(ill))
    return total(mean_among(ill).times(prevalence), mean_among(~ill).times(1 - prevalence))


def risk_after(likelihood_ratio: Estimate, prevalence: float) -> Estimate:
    with np.errstate(divide="ignore"):  # A ratio of zero is a risk of zero
        return Estimate(*expit(logit(prevalence) + np.log(astuple(likelihood_ratio))).tolist())
