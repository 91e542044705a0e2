"""The shapes in which the stages write scores."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from wdbc_cli.stages.context import Context
from wdbc_cli.study.evaluation.intervals import Estimate, verdict
from wdbc_cli.study.evaluation.scores import Evaluator, FoldEvaluator
from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.learners.encoding import feature_names
from wdbc_cli.study.learners.network import NetworkPredictor
from wdbc_cli.tables.dataset import Dataset


def evaluator_of(context: Context) -> FoldEvaluator:
    return FoldEvaluator(context.data.labels, context.data.patients, context.folds)


def aim_of(context: Context) -> Aim:
    return Aim(context.params.evaluation.sensitivity, context.params.evaluation.threshold == "conservative")


def scores(evaluator: Evaluator, logits: np.ndarray, calls: np.ndarray | None = None) -> dict[str, Any]:
    """At probability 0.5, unless other calls are given; those come with their predictive values."""
    made = evaluator.calls(logits >= 0 if calls is None else calls)
    result = {"accuracy": made.accuracy, "auc": evaluator.auc(logits)}
    result |= {"sensitivity": made.sensitivity, "specificity": made.specificity}
    return result if calls is None else result | {"ppv": made.ppv, "npv": made.npv}


def both_scores(evaluator: Evaluator, logits: np.ndarray, calls: np.ndarray) -> dict[str, Any]:
    return scores(evaluator, logits) | {"at_threshold": scores(evaluator, logits, calls)}


def comparison(
    evaluator: FoldEvaluator, logits: np.ndarray, reference: np.ndarray, margin: float | None = None
) -> dict[str, Any]:
    """Paired differences from a reference, with the verdict if there is a margin."""
    auc = evaluator.auc_difference(logits, reference)
    accuracy = evaluator.difference((logits >= 0) == evaluator.labels, (reference >= 0) == evaluator.labels)
    return {"auc": auc, "accuracy": accuracy} | ({} if margin is None else {"verdict": verdict(auc, margin)})


def flat(estimates: dict[str, Any], prefix: str = "") -> dict[str, float]:
    """For a row of a CSV file: auc, auc_low, auc_high, ..."""
    return {
        f"{prefix}{name}{'' if part == 'value' else '_' + part}": number
        for name, estimate in estimates.items()
        if isinstance(estimate, Estimate)
        for part, number in asdict(estimate).items()
    }


def coefficient_rows(data: Dataset, models: Mapping[str, NetworkPredictor]) -> Iterator[dict[str, Any]]:
    """Logistic models, in the columns' own units."""
    for model, scorer in models.items():
        (slopes, intercept), encoder = scorer.coefficients(), scorer.encoder
        names = feature_names([data.columns[column] for column in encoder.columns])
        yield {"model": model, "term": "intercept", "coefficient": intercept}
        for name, slope, sd, fill in zip(names, slopes, encoder.sd, encoder.fill, strict=True):
            per_sd = np.exp(slope * sd) if np.isfinite(sd) else 1.0
            yield {"model": model, "term": name, "coefficient": slope, "odds_ratio_per_sd": per_sd, "if_missing": fill}
