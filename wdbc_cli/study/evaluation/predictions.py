"""What a method said of patients whom it had not seen, and the scores that follow from it."""

from dataclasses import dataclass, replace

import numpy as np

from wdbc_cli.study.evaluation.intervals import AIMED, AT_CUT_OFF, NO_DIFFERENCE, Estimate, ratio
from wdbc_cli.study.evaluation.scores import Calls, Evaluator


@dataclass(frozen=True, eq=False)
class Predictions:
    """Each array is (repeats, rows). An outside cohort has one repeat.

    Nobody leaves the denominator: a patient with no call is scored as called wrongly, with the log odds of a
    patient of whom nothing is known, and is counted in `no_call` too.
    """

    logits: np.ndarray
    calls: np.ndarray  # True for the disease, at the cut-offs that the fold's own training rows set
    no_call: np.ndarray
    steps: np.ndarray  # The step of the protocol that made the call, from 0
    costs: np.ndarray  # Of all the steps that the patient reached

    def among(self, rows: np.ndarray) -> "Predictions":
        """To go with `Evaluator.among`."""
        return Predictions(**{name: table[:, rows] for name, table in vars(self).items()})

    def called_at(self, threshold: np.ndarray | float) -> "Predictions":
        """With the calls made at another threshold, in log odds. A row with no call stays wrong."""
        return replace(self, calls=np.where(self.no_call, self.calls, self.logits >= threshold))


@dataclass(frozen=True)
class HalfScores:
    """With calls at probability 0.5."""

    accuracy: Estimate
    auc: Estimate
    sensitivity: Estimate
    specificity: Estimate


@dataclass(frozen=True)
class ThresholdScores(HalfScores):
    """With calls at a model's own cut-offs."""

    ppv: Estimate
    npv: Estimate


@dataclass(frozen=True)
class Scores(HalfScores):
    """With calls at probability 0.5, and again at the operating threshold."""

    at_threshold: ThresholdScores


@dataclass(frozen=True)
class Differences:
    """Paired, at each method's own cut-offs."""

    sensitivity: Estimate
    specificity: Estimate


@dataclass(frozen=True)
class LikelihoodRatios:
    positive: Estimate
    negative: Estimate

    @classmethod
    def of(cls, scores: Calls | HalfScores) -> "LikelihoodRatios":
        return cls(
            positive=ratio(scores.sensitivity, scores.specificity.complement()),
            negative=ratio(scores.sensitivity.complement(), scores.specificity),
        )


def half_scores(evaluator: Evaluator, logits: np.ndarray) -> HalfScores:
    made = evaluator.calls(logits >= 0)
    return HalfScores(made.accuracy, evaluator.auc(logits), made.sensitivity, made.specificity)


def threshold_scores(evaluator: Evaluator, predictions: Predictions, aimed_at: int = 1) -> ThresholdScores:
    """`aimed_at` is the class whose scores set the cut-offs: 0 for a rule-in threshold."""
    made = evaluator.calls(predictions.calls, aimed_at)
    auc = evaluator.auc(predictions.logits)
    return ThresholdScores(made.accuracy, auc, made.sensitivity, made.specificity, made.ppv, made.npv)


def scores_of(evaluator: Evaluator, predictions: Predictions) -> Scores:
    at_threshold = threshold_scores(evaluator, predictions)
    made = evaluator.calls(predictions.logits >= 0)
    return Scores(made.accuracy, at_threshold.auc, made.sensitivity, made.specificity, at_threshold)


def differences(evaluator: Evaluator, first: Predictions, second: Predictions) -> Differences:
    if np.array_equal(first.logits, second.logits) and np.array_equal(first.calls, second.calls):
        return Differences(NO_DIFFERENCE, NO_DIFFERENCE)
    ill = evaluator.labels == 1
    return Differences(
        sensitivity=evaluator.difference(first.calls, second.calls, ill, allowance=AIMED),
        specificity=evaluator.difference(~first.calls, ~second.calls, ~ill, allowance=AT_CUT_OFF),
    )


def likelihood_ratios(evaluator: Evaluator, predictions: Predictions, aimed_at: int = 1) -> LikelihoodRatios:
    return LikelihoodRatios.of(evaluator.calls(predictions.calls, aimed_at))
