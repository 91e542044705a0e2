"""From a fitted model to a protocol of one step, and from protocols to their predictions for unseen patients."""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np

from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.evaluation.predictions import Predictions
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.learners.learner import Fitted
from wdbc_cli.study.panels.costs import Panel, cost_of, panel_reading
from wdbc_cli.study.panels.protocol import Call, Decisions, Protocol, has_any
from wdbc_cli.tables.dataset import Dataset

TIED_PATIENTS = 5


def scores_to_cut(data: Dataset, split: Split, fitted: Fitted) -> np.ndarray:
    """The training rows' scores, for placing cut-offs: out of fold, except where many patients have the same inputs.
    NaN for a row that has none of the inputs.

    Each inner model scores such a group a little differently. A cut-off among those scores would seem to split the
    group, while the final model puts all of it on one side. So the group gets the final model's score.
    """
    own = data.values[np.ix_(split.train, fitted.predictor.columns)]
    rows_as_bytes = np.ascontiguousarray(own).view(f"V{own.itemsize * own.shape[1]}").ravel()
    group = np.unique(rows_as_bytes, return_inverse=True)[1]
    common = np.bincount(group, data.weights[split.train])[group] >= TIED_PATIENTS - 1e-9
    scores = fitted.inner.astype(float)
    if common.any():
        scores[common] = fitted.predictor(data.values[split.train[common]])
    return np.where(has_any(own), scores, np.nan)


def single_step(data: Dataset, split: Split, fitted: Fitted, aim: Aim) -> Protocol:
    threshold = aim.threshold(scores_to_cut(data, split, fitted), data.labels[split.train], data.patients[split.train])
    return Protocol.single(fitted.predictor, threshold)


def predictions_from(
    decisions: Decisions, labels: np.ndarray, step_costs: np.ndarray, prevalence: float
) -> Predictions:
    """As one repeat. `step_costs` is what a patient has cost by the end of each step."""
    no_call = decisions.calls > Call.POSITIVE
    return Predictions(
        logits=np.nan_to_num(decisions.logits, nan=np.log(prevalence / (1 - prevalence)))[None],
        calls=np.where(no_call, labels == 0, decisions.calls == Call.POSITIVE)[None],
        no_call=no_call[None],
        steps=decisions.steps[None],
        costs=step_costs[decisions.steps][None],
    )


def held_out_predictions(data: Dataset, split: Split, protocol: Protocol, panels: Sequence[Panel]) -> Predictions:
    """`panels` are what has been taken by the end of each step."""
    step_costs = [cost_of(data, panel) for panel in panels]
    prevalence = np.average(data.labels[split.train], weights=data.weights[split.train])
    decisions = protocol.apply(data.values[split.test])
    return predictions_from(decisions, data.labels[split.test], np.array(step_costs, float), prevalence)


def gathered(evaluator: FoldEvaluator, splits: Sequence[Split], tests: Sequence[Predictions]) -> Predictions:
    """The outer splits' predictions for their own test rows, laid out as (repeats, rows)."""
    names = [each.name for each in fields(Predictions)]
    return Predictions(**{name: evaluator.gather(splits, [getattr(test, name)[0] for test in tests]) for name in names})


def cross_validate(
    data: Dataset, evaluator: FoldEvaluator, splits: Sequence[Split], protocols: Sequence[Protocol]
) -> Predictions:
    """Apply each outer split's protocol to its test rows."""
    tests = []
    for split, protocol in zip(splits, protocols, strict=True):
        panels = [panel_reading(data, step.predictor.columns.tolist()) for step in protocol.steps]
        tests.append(held_out_predictions(data, split, protocol, panels))
    return gathered(evaluator, splits, tests)
