"""Scoring what the folds chose against the reference, and picking the panel to recommend."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from wdbc_cli.params import EvaluationParams
from wdbc_cli.study.evaluation.folds import Nested, Split
from wdbc_cli.study.evaluation.intervals import Estimate, Verdict, standing, verdict
from wdbc_cli.study.evaluation.predictions import (
    Predictions,
    differences,
    likelihood_ratios,
    scores_of,
    threshold_scores,
)
from wdbc_cli.study.evaluation.sample_size import patients_needed
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.panels.costs import Panel, cost_of, names_of, panel_named
from wdbc_cli.study.panels.gaps import rarely_had
from wdbc_cli.study.panels.procedure import PanelOutcome
from wdbc_cli.study.panels.results import AmongMeasured, Comparison, Point, RuleIn
from wdbc_cli.study.panels.scoring import gathered
from wdbc_cli.tables.dataset import Dataset

MOST_AMONG_MEASURED = 10  # That are listed. More are looked at only while the verdict hangs on them


@dataclass(frozen=True, eq=False)
class PanelScorer:
    data: Dataset
    evaluator: FoldEvaluator
    splits: Sequence[Split]  # The outer ones
    params: EvaluationParams
    reference: Nested[PanelOutcome]

    @cached_property
    def reference_predictions(self) -> Predictions:
        return self.predictions(self.reference)

    @cached_property
    def rare(self) -> dict[int, np.ndarray]:
        return rarely_had(self.data)

    def predictions(self, outcomes: Nested[PanelOutcome]) -> Predictions:
        return gathered(self.evaluator, self.splits, [each.predictions for each in outcomes.outer])

    def point(self, outcomes: Nested[PanelOutcome]) -> Point:
        evaluator = self.evaluator
        params = self.params
        panel = outcomes.final.panel
        made = self.predictions(outcomes)
        reference = self.reference_predictions
        scores = scores_of(evaluator, made)
        vs_full = evaluator.auc_difference(made.logits, reference.logits)
        at_threshold = differences(evaluator, made, reference)
        among_measured = self.among_measured(self.reference.final.panel - panel, made, reference)
        chosen = Counter(index for each in outcomes.outer for index in each.panel)
        return Point(
            measurements=names_of(self.data, panel),
            cost=cost_of(self.data, panel),
            scores=scores,
            vs_full=vs_full,
            verdict=self.verdict(vs_full, among_measured),
            agreement=float(np.mean([each.panel == panel for each in outcomes.outer])),
            vs_full_at_threshold=at_threshold,
            loses_specificity=clearly_loses(at_threshold.specificity, params.specificity_margin),
            among_measured=among_measured,
            patients_needed=patients_needed(evaluator, made.logits, reference.logits, params.margin),
            threshold=float(expit(outcomes.final.threshold)),
            sensitivity_is=standing(scores.at_threshold.sensitivity, params.sensitivity),
            confusion=evaluator.calls(made.calls).counts,
            no_call=evaluator.share(made.no_call).value,
            likelihood_ratios=likelihood_ratios(evaluator, made),
            rule_in=self.rule_in(outcomes, made),
            beaten=False,
            vs_best_at_cost=None,
            choices={self.data.measurements[i].name: chosen[i] / len(outcomes.outer) for i in sorted(chosen)},
            predictions=made,
        )

    def among_measured(self, omitted: Panel, first: Predictions, second: Predictions) -> tuple[AmongMeasured, ...]:
        found: list[AmongMeasured] = []
        for index in filter(omitted.__contains__, self.rare):
            rows = self.rare[index]
            among = self.evaluator.among(rows)
            difference = among.auc_difference(first.logits[:, rows], second.logits[:, rows])
            name = self.data.measurements[index].name
            patients = round(self.data.weights @ rows)
            found.append(AmongMeasured(name, patients, difference, verdict(difference, self.params.margin)))
            if len(found) >= MOST_AMONG_MEASURED and any(each.verdict != "non-inferior" for each in found):
                break
        return tuple(found)

    def verdict(self, difference: Estimate, among_measured: Sequence[AmongMeasured]) -> Verdict:
        overall = verdict(difference, self.params.margin)
        if overall == "non-inferior" and any(each.verdict != "non-inferior" for each in among_measured):
            return "inconclusive"
        return overall

    def rule_in(self, outcomes: Nested[PanelOutcome], made: Predictions) -> RuleIn | None:
        if self.params.specificity is None or outcomes.final.rule_in is None:
            return None
        thresholds = self.evaluator.gather(self.splits, [np.asarray(each.rule_in) for each in outcomes.outer])
        ruled_in = made.called_at(thresholds)
        scores = threshold_scores(self.evaluator, ruled_in, aimed_at=0)
        return RuleIn(
            threshold=float(expit(outcomes.final.rule_in)),
            scores=scores,
            likelihood_ratios=likelihood_ratios(self.evaluator, ruled_in, aimed_at=0),
            specificity_is=standing(scores.specificity, self.params.specificity),
        )

    def beside_frontier(self, point: Point, frontier: Sequence[Point]) -> Point:
        """A fixed panel, with how it compares with the best that the same money buys."""
        within = [each for each in frontier if each.cost <= point.cost]
        if not within:
            return point
        difference = self.evaluator.auc_difference(point.predictions.logits, within[-1].predictions.logits)
        return replace(point, vs_best_at_cost=difference)

    def comparison(self, names: Sequence[str], panels: dict[str, Point]) -> Comparison:
        first, second = (panels[name] for name in names)
        omitted = panel_named(self.data, set(second.measurements) - set(first.measurements), "panel.compare")
        auc = self.evaluator.auc_difference(first.predictions.logits, second.predictions.logits)
        among_measured = self.among_measured(omitted, first.predictions, second.predictions)
        return Comparison(
            first=names[0],
            second=names[1],
            auc=auc,
            at_threshold=differences(self.evaluator, first.predictions, second.predictions),
            verdict=self.verdict(auc, among_measured),
            superior=bool(auc.low > 0),
            among_measured=among_measured,
        )


def with_beaten_marked(frontier: Sequence[Point]) -> list[Point]:
    aucs = [point.scores.auc.value for point in frontier]
    return [replace(point, beaten=any(auc >= aucs[i] for auc in aucs[:i])) for i, point in enumerate(frontier)]


def clearly_loses(difference: Estimate, margin: float) -> bool:
    """By more than the margin, and with an interval that leaves out zero."""
    return bool(difference.value < -margin and difference.high < 0)


def is_good_enough(point: Point) -> bool:
    return point.verdict == "non-inferior" and not point.loses_specificity


def promising(frontier: Sequence[Point], recommended: Point, margin: float) -> Point | None:
    """The cheapest panel whose estimate is within the margin while the evidence is not, if it would save anything."""
    hopeful = (point for point in frontier if point.verdict == "inconclusive" and point.vs_full.value > -margin)
    return next((point for point in hopeful if point.cost < recommended.cost), None)
