"""Scoring the protocol: each fold's own on its test rows, beside the steps of the one that is saved."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.special import expit

from wdbc_cli.study.evaluation.intervals import Estimate, Z, exact_binomial, standing
from wdbc_cli.study.evaluation.predictions import Predictions, differences, likelihood_ratios, threshold_scores
from wdbc_cli.study.evaluation.prevalence import averaged_at, cost_among
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.panels.costs import cost_of, names_of
from wdbc_cli.study.panels.results import (
    CutOffs,
    ProtocolAims,
    ProtocolIntervals,
    ProtocolResult,
    StepResult,
    TradeOff,
)
from wdbc_cli.study.panels.settings import Settings
from wdbc_cli.study.panels.steps import LearnedProtocol
from wdbc_cli.study.panels.verdict import PanelScorer
from wdbc_cli.tables.dataset import Dataset


def protocol_result(
    scorer: PanelScorer, settings: Settings, saved: LearnedProtocol, by_tolerance: dict[float, Predictions]
) -> ProtocolResult:
    data = scorer.data
    evaluator = scorer.evaluator
    made = by_tolerance[settings.tolerance]
    steps = step_results(data, saved, evaluator.prevalence)
    scores = threshold_scores(evaluator, made)
    vs_full = differences(evaluator, made, scorer.reference_predictions)
    patients = data.weights.sum()
    referred = steps[1].reached if len(steps) > 1 else 0.0
    cost = protocol_cost(evaluator, steps, made)
    missed_at_once = (evaluator.labels == 1) & ~made.calls & (made.steps == 0)
    return ProtocolResult(
        first=steps[0].measurements,
        chosen=not settings.first_is_given,
        steps=steps,
        referred=referred,
        no_call=evaluator.share(made.no_call).value,
        mean_cost=cost.value,
        intervals=ProtocolIntervals(exact_binomial(referred * patients, patients), cost),
        scores=scores,
        confusion=evaluator.calls(made.calls).counts,
        likelihood_ratios=likelihood_ratios(evaluator, made),
        missed_without_referral=float(missed_at_once.mean(axis=0) @ data.weights),
        cut_offs=CutOffs(steps[0].low, steps[0].high, steps[-1].high),
        sensitivity_vs_full=vs_full.sensitivity,
        specificity_vs_full=vs_full.specificity,
        aims=ProtocolAims(
            sensitivity=settings.aim.sensitivity,
            tolerance=settings.tolerance,
            sensitivity_is=standing(scores.sensitivity, settings.aim.sensitivity),
            specificity_is=standing(vs_full.specificity, -settings.tolerance),
        ),
        curve=tuple(trade_off(evaluator, tolerance, each) for tolerance, each in by_tolerance.items()),
        predictions=made,
    )


def step_results(data: Dataset, saved: LearnedProtocol, prevalence: float) -> tuple[StepResult, ...]:
    results = []
    taken = frozenset[int]()
    for step, panel, (others, cases) in zip(
        saved.protocol.steps, saved.panels, saved.shares.swapaxes(0, 1), strict=True
    ):
        reached, ruled_out, ruled_in = ((1 - prevalence) * others + prevalence * cases).clip(0, 1).tolist()
        results.append(
            StepResult(
                measurements=names_of(data, panel - taken),
                cost=round(cost_of(data, panel) - cost_of(data, taken), 9),
                low=float(expit(step.low)),
                high=float(expit(step.high)),
                reached=round(reached, 12),
                ruled_out=ruled_out,
                ruled_in=ruled_in,
                by_class=(tuple(others.tolist()), tuple(cases.tolist())),
            )
        )
        taken = panel
    return tuple(results)


def protocol_cost(
    evaluator: FoldEvaluator, steps: Sequence[StepResult], made: Predictions, prevalence: float | None = None
) -> Estimate:
    """The mean cost of the folds' protocols, with an interval that also holds that of the saved one.

    A few patients can change which steps are kept, so the saved protocol may cost what no fold's does. Its own
    cost needs no label, and is known from how many patients reach each of its steps.
    """
    of_folds = averaged_at(evaluator, partial(cost_among, evaluator, made), prevalence)
    share_of_cases = evaluator.prevalence if prevalence is None else prevalence
    mix = np.array([1 - share_of_cases, share_of_cases])
    costs = np.cumsum([step.cost for step in steps])
    reaching = np.array([[reached for reached, _, _ in step.by_class] for step in steps])  # (steps, classes)
    ending = -np.diff(reaching, axis=0, append=0)
    saved = costs @ ending @ mix
    half = Z * np.sqrt((costs - saved) ** 2 @ ending.clip(0) @ (mix**2 / evaluator.class_sizes))
    low = min(of_folds.low, max(saved - half, costs.min()))
    high = max(of_folds.high, min(saved + half, costs.max()))
    return Estimate(of_folds.value, float(low), float(high))


def trade_off(evaluator: FoldEvaluator, tolerance: float, made: Predictions) -> TradeOff:
    calls = evaluator.calls(made.calls, aimed_at=1)
    referred = evaluator.share(made.steps > 0).value
    return TradeOff(tolerance, cost_among(evaluator, made), referred, calls.sensitivity, calls.specificity, made)
