"""The choices made from inner out-of-fold scores: the operating threshold, and which cheap route to use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from wdbc_cli.params import Route
from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.evaluation.scores import FoldEvaluator, auc
from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.papers.routes import Fitted
from wdbc_cli.tables.dataset import Dataset, patient_weights

TIED_PATIENTS = 5


@dataclass(frozen=True, eq=False)
class Predictions:
    """One method's out-of-fold predictions, each (repeats, rows)."""

    logits: np.ndarray
    calls: np.ndarray  # At the threshold that the fold's own training rows set


def inner_auc(data: Dataset, split: Split, logits: np.ndarray) -> float:
    return auc(logits, data.labels[split.train], patient_weights(data.patients[split.train]))


def scores_to_cut(data: Dataset, split: Split, fitted: Fitted) -> np.ndarray:
    """The training rows' scores, for placing cut-offs: out of fold, except where many patients have the same inputs.

    Each inner model scores such a group a little differently. A cut-off among those scores would seem to split the
    group, while the final model puts all of it on one side. So the group gets the final model's score.
    """
    x, patients = fitted.scorer.encoder(data.values[split.train]), data.patients[split.train]
    group = np.unique((x * np.sqrt(np.arange(x.shape[1]) + np.pi)).sum(axis=1).round(9), return_inverse=True)[1]
    common = np.bincount(group, patient_weights(patients))[group] >= TIED_PATIENTS
    scores = fitted.inner.copy()
    scores[common] = fitted.scorer(data.values[split.train[common]])
    return scores


def threshold_of(data: Dataset, split: Split, fitted: Fitted, aim: Aim) -> float:
    return aim.threshold(scores_to_cut(data, split, fitted), data.labels[split.train], data.patients[split.train])


def predictions(
    data: Dataset, evaluator: FoldEvaluator, splits: Sequence[Split], route: Sequence[Fitted], aim: Aim
) -> Predictions:
    calls = [each.test >= threshold_of(data, split, each, aim) for split, each in zip(splits, route, strict=True)]
    return Predictions(evaluator.gather(splits, [each.test for each in route]), evaluator.gather(splits, calls))


def choose_routes(
    data: Dataset, splits: Sequence[Split], routes: Mapping[str, Sequence[Fitted]], within: float
) -> list[str]:
    """In each split, the simplest cheap-only route whose inner AUC is within `within` of the best."""
    names = [name for name in get_args(Route) if name in routes and name != "full"]
    chosen = []
    for index, split in enumerate(splits):
        aucs = {name: inner_auc(data, split, routes[name][index].inner) for name in names}
        chosen.append(next(name for name in names if aucs[name] >= max(aucs.values()) - within))
    return chosen
