"""The shapes in which the stages write scores."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from wdbc_cli.stages.context import Context
from wdbc_cli.study.encoding import feature_names
from wdbc_cli.study.intervals import Estimate, verdict
from wdbc_cli.study.scorer import Scorer
from wdbc_cli.study.scores import FoldJudge, Judge
from wdbc_cli.study.thresholds import Aim
from wdbc_cli.tables.dataset import Dataset


def judge_of(context: Context) -> FoldJudge:
    return FoldJudge(context.data.labels, context.data.patients, context.folds)


def aim_of(context: Context) -> Aim:
    return Aim(context.params.evaluation.sensitivity, context.params.evaluation.threshold == "conservative")


def scores(judge: Judge, logits: np.ndarray, calls: np.ndarray | None = None) -> dict[str, Any]:
    """At probability 0.5, unless other calls are given; those come with their predictive values."""
    made = judge.calls(logits >= 0 if calls is None else calls)
    result = {"accuracy": made.accuracy, "auc": judge.auc(logits)}
    result |= {"sensitivity": made.sensitivity, "specificity": made.specificity}
    return result if calls is None else result | {"ppv": made.ppv, "npv": made.npv}


def both_scores(judge: Judge, logits: np.ndarray, calls: np.ndarray) -> dict[str, Any]:
    return scores(judge, logits) | {"at_threshold": scores(judge, logits, calls)}


def comparison(
    judge: FoldJudge, logits: np.ndarray, reference: np.ndarray, margin: float | None = None
) -> dict[str, Any]:
    """Paired differences from a reference, with the verdict if there is a margin."""
    auc = judge.auc_difference(logits, reference)
    accuracy = judge.difference((logits >= 0) == judge.labels, (reference >= 0) == judge.labels)
    return {"auc": auc, "accuracy": accuracy} | ({} if margin is None else {"verdict": verdict(auc, margin)})


def flat(estimates: dict[str, Any], prefix: str = "") -> dict[str, float]:
    """For a row of a CSV file: auc, auc_low, auc_high, ..."""
    return {
        f"{prefix}{name}{'' if part == 'value' else '_' + part}": number
        for name, estimate in estimates.items()
        if isinstance(estimate, Estimate)
        for part, number in asdict(estimate).items()
    }


def coefficient_rows(data: Dataset, models: Mapping[str, Scorer]) -> Iterator[dict[str, Any]]:
    """Logistic models, in the columns' own units."""
    for model, scorer in models.items():
        (slopes, intercept), encoder = scorer.coefficients(), scorer.encoder
        names = feature_names([data.columns[column] for column in encoder.columns])
        yield {"model": model, "term": "intercept", "coefficient": intercept}
        for name, slope, sd, fill in zip(names, slopes, encoder.sd, encoder.fill, strict=True):
            per_sd = np.exp(slope * sd) if np.isfinite(sd) else 1.0
            yield {"model": model, "term": name, "coefficient": slope, "odds_ratio_per_sd": per_sd, "if_missing": fill}
