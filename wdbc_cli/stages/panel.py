"""The cost–performance frontier, and the reflex policy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from wdbc_cli.model import Model
from wdbc_cli.stages.classify import load_route
from wdbc_cli.stages.context import Context
from wdbc_cli.stages.scoring import aim_of, both_scores, coefficient_rows, comparison, evaluator_of, flat, scores
from wdbc_cli.study.evaluation.folds import Split, nested_splits
from wdbc_cli.study.panels import triage
from wdbc_cli.study.panels.search import (
    Panel,
    Searched,
    cheap_panel,
    cost_of,
    frontier_choices,
    full_panel,
    names_of,
    panel_named,
    search_panels,
)
from wdbc_cli.study.papers.routes import Fitted
from wdbc_cli.study.papers.selection import Predictions, predictions


def run(context: Context) -> dict[str, Any]:
    data, params, seed = context.data, context.params.panel, context.params.seed
    cheap, full = cheap_panel(data), full_panel(data)
    first = cheap if params.first in (["cheap"], ["auto"]) else panel_named(data, params.first, "panel.first")
    splits = nested_splits(data, context.folds, params.folds, seed)
    searched = search_panels(data, splits, params, [cheap, first], context.shortcuts, seed)
    for each, control in zip(searched, load_route(context, "full"), strict=True):
        each.fitted[full] = control  # Every verdict is against the same control as in `classify`
    study = PanelStudy(context, splits, searched)
    choices = frontier_choices(data, searched, params.budget)
    frontier = [study.point(chosen) for chosen in choices]

    context.write_table("frontier.csv", [frontier_row(point) for point in frontier])
    context.write_table("choices.csv", [row for chosen in choices for row in study.choice_rows(chosen)])
    panels = {" + ".join(names_of(data, chosen[-1])): searched[-1].fitted[chosen[-1]].scorer for chosen in choices}
    context.write_table(
        "coefficients.csv", coefficient_rows(data, {n: each for n, each in panels.items() if each.is_linear})
    )
    good = (p for p in frontier if p["verdict"] == "non-inferior" and p["cost"] < cost_of(data, full))
    return {
        "frontier": frontier,
        "cheapest_non_inferior": next(good, None),
        "cheap": study.standing(cheap),
        "full": study.point([full] * len(splits)),
        "panels_tried": searched[-1].tried,
        "margin": context.params.evaluation.margin,
        "budget": params.budget,
        "reflex": study.panels.reflex(first),
    }


def frontier_row(point: dict[str, Any]) -> dict[str, Any]:
    return {
        "measurements": " + ".join(point["measurements"]),
        "cost": point["cost"],
        **flat(point["scores"]),
        **flat({name: point["scores"]["at_threshold"][name] for name in ("sensitivity", "specificity")}, "threshold_"),
        **flat({"auc_difference": point["vs_full"]}),
        "verdict": point["verdict"],
        "agreement": point["agreement"],
    }


@dataclass
class PanelStudy:
    """Scores what the search chose. A list of panels has one for each split, and the last is that of all rows."""

    context: Context
    splits: Sequence[Split]
    searched: Sequence[Searched]

    def __post_init__(self) -> None:
        self.data, self.evaluator, self.aim = self.context.data, evaluator_of(self.context), aim_of(self.context)
        self.full = self.predictions([full_panel(self.data)] * len(self.splits))

    def predictions(self, chosen: Sequence[Panel]) -> Predictions:
        route = [each.fitted[panel] for each, panel in zip(self.searched, chosen, strict=True)]
        return predictions(self.data, self.evaluator, self.splits, route, self.aim)

    def point(self, chosen: Sequence[Panel]) -> dict[str, Any]:
        made = self.predictions(chosen)
        against = comparison(self.evaluator, made.logits, self.full.logits, self.context.params.evaluation.margin)
        return {
            "measurements": names_of(self.data, chosen[-1]),
            "cost": cost_of(self.data, chosen[-1]),
            "scores": both_scores(self.evaluator, made.logits, made.calls),
            "vs_full": against["auc"],
            "verdict": against["verdict"],
            "agreement": np.mean([panel == chosen[-1] for panel in chosen[:-1]]),
        }

    def standing(self, panel: Panel) -> dict[str, Any]:
        """A fixed panel's scores, and how it compares with the best that the same money buys."""
        fixed, cost, against = [panel] * len(self.splits), cost_of(self.data, panel), None
        if cost >= cost_of(self.data, self.searched[-1].frontier[0]):
            best = self.predictions([each.within(self.data, cost) for each in self.searched])
            against = self.evaluator.auc_difference(self.predictions(fixed).logits, best.logits)
        return self.point(fixed) | {"vs_best_at_cost": against}

    def choice_rows(self, chosen: Sequence[Panel]) -> list[dict[str, Any]]:
        counts, cost = Counter(index for panel in chosen[:-1] for index in panel), cost_of(self.data, chosen[-1])
        return [
            {"cost": cost, "measurement": each.name, "share": counts[index] / (len(chosen) - 1)}
            for index, each in enumerate(self.data.measurements)
        ]

    def starts(self, first: Panel) -> list[dict[Panel, Fitted]]:
        """For each split, the first panels to choose from. The cheap one comes with the route that `classify` chose."""
        asked = self.context.params.panel.first
        if asked == ["auto"]:
            return [{panel: each.fitted[panel] for panel in each.frontier} for each in self.searched]
        route = (
            load_route(self.context, "selected")
            if asked == ["cheap"]
            else [each.fitted[first] for each in self.searched]
        )
        return [{first: fitted} for fitted in route]

    def reflex(self, first: Panel) -> dict[str, Any]:
        data, evaluator, tolerance = self.data, self.evaluator, self.context.params.panel.tolerance
        plans = [
            triage.plan_split(data, split, starts, each.fitted[full_panel(data)], self.aim, tolerance)
            for split, starts, each in zip(self.splits, self.starts(first), self.searched, strict=True)
        ]
        final = plans[-1]
        Model.of("reflex", data, final.policy, final.first.scorer, final.full.scorer).save(
            self.context.folder / "model.npz"
        )
        self.context.write_table(
            "reflex_curve.csv", [self.curve_row(plans, i) for i in range(len(triage.REFERRAL_LIMITS))]
        )

        got = triage.outcomes(data, evaluator, self.splits, plans, [plan.policy for plan in plans])
        scored, ill = scores(evaluator, got.logits, got.calls), evaluator.labels == 1
        lost = evaluator.difference(~got.calls, ~self.full.calls, ~ill)
        referred = evaluator.share(got.referred, np.ones_like(ill))
        mean_cost = evaluator.bounded_mean(got.costs, got.costs.min(), cost_of(data, full_panel(data)))
        return {
            "first": names_of(data, final.panel),
            "chosen": self.context.params.panel.first == ["auto"],
            "referred": referred.value,
            "mean_cost": mean_cost.value,
            "intervals": {"referred": referred, "mean_cost": mean_cost},
            "scores": scored,
            "confusion": evaluator.calls(got.calls).counts,
            "missed_without_referral": (ill & ~got.calls & ~got.referred).mean(axis=0) @ evaluator.weights,
            "cut_offs": {name: expit(value) for name, value in vars(final.policy).items()},
            "specificity_vs_full": lost,
            "aims": {
                "sensitivity": self.aim.sensitivity,
                "tolerance": tolerance,
                "sensitivity_is": triage.standing(scored["sensitivity"], self.aim.sensitivity),
                "specificity_is": triage.standing(lost, -tolerance),
            },
        }

    def curve_row(self, plans: Sequence[triage.Plan], index: int) -> dict[str, float]:
        got = triage.outcomes(
            self.data, self.evaluator, self.splits, plans, [plan.alternatives[index] for plan in plans]
        )
        made = self.evaluator.calls(got.calls)
        spent = {"referred": self.evaluator.mean(got.referred).value, "mean_cost": self.evaluator.mean(got.costs).value}
        return spent | flat({"sensitivity": made.sensitivity, "specificity": made.specificity})
