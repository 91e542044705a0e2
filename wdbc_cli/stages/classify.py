"""Score every route on the shared folds, recommend a cheap one, and save it as a model."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from scipy.special import expit

from wdbc_cli.model import Model
from wdbc_cli.nn.dense import Dense
from wdbc_cli.nn.network import Ensemble
from wdbc_cli.params import Route
from wdbc_cli.stages.context import Context
from wdbc_cli.stages.curves import write_curves
from wdbc_cli.stages.oof_expand import load_expander, load_expansions
from wdbc_cli.stages.scoring import aim_of, both_scores, coefficient_rows, comparison, evaluator_of
from wdbc_cli.study.evaluation import curves
from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.learners.encoding import Encoder
from wdbc_cli.study.learners.network import NetworkPredictor
from wdbc_cli.study.panels.policy import Policy
from wdbc_cli.study.papers.routes import Fitted, Routes, fit_logistic_route
from wdbc_cli.study.papers.selection import Predictions, choose_routes, inner_auc, predictions, threshold_of
from wdbc_cli.tables.dataset import Dataset


def load_route(context: Context, name: str) -> tuple[Fitted, ...]:
    """`selected` or `full`, in each split."""
    return context.load("classify", f"{name}.npz", Fitted, NetworkPredictor, Encoder, Ensemble, Dense)


def run(context: Context) -> dict[str, Any]:
    data, params, evaluator, aim = context.data, context.params, evaluator_of(context), aim_of(context)
    learner = Routes(
        data, load_expansions(context), load_expander(context), params.classify, context.shortcuts, params.seed
    )
    splits = learner.splits
    cases = min(len(np.unique(data.patients[s.train][data.labels[s.train] == 1])) for s in splits)
    aim.allowed_misses(cases)  # A conservative rule with too few cases refuses here, before any training
    routes = {name: learner.fit(name) for name in get_args(Route) if name in ("cheap", "full", *params.classify.routes)}
    for name, route in routes.items():
        if lost := {str(design) for each in route for design, inner in each.scan.items() if inner is None}:
            context.note(f"In {name}, these networks diverged and were passed over: {'; '.join(sorted(lost))}.")
    chosen = choose_routes(data, splits, routes, params.classify.simpler_within)
    selected = [routes[name][index] for index, name in enumerate(chosen)]
    made = {
        name: predictions(data, evaluator, splits, route, aim)
        for name, route in {**routes, "selected": selected}.items()
    }
    threshold = threshold_of(data, splits[-1], selected[-1], aim)

    Model.of(chosen[-1], data, Policy.single(threshold), selected[-1].scorer).save(context.folder / "model.npz")
    for name, route in (("selected", selected), ("full", routes["full"])):
        context.save(f"{name}.npz", tuple(replace(each, scan={}) for each in route))
    context.write_table("predictions.csv", prediction_table(data, evaluator, made))
    columns = {"cheap": data.cheap, "full": data.every}
    logistic = {name: fit_logistic_route(data, splits[-1], own).scorer for name, own in columns.items()}
    context.write_table("coefficients.csv", coefficient_rows(data, logistic))
    if "expanded_ffnn" in routes:
        context.write_table("scan.csv", scan_rows(data, splits, routes["expanded_ffnn"]))
    write_curves(context, evaluator, made)

    scores = {name: both_scores(evaluator, each.logits, each.calls) for name, each in made.items()}
    return {
        "routes": {name: scores[name] for name in routes},
        "recommended": chosen[-1],
        "selected": scores["selected"],
        "chosen_in_folds": Counter(chosen[:-1]),
        "full_as_network": sum(not each.scorer.is_linear for each in routes["full"][:-1]),
        "threshold": expit(threshold),
        "target": {
            "sensitivity": aim.sensitivity,
            "reachable": cases / (cases + 1) >= aim.sensitivity,
            "rule": params.evaluation.threshold,
            "supported": scores["selected"]["at_threshold"]["sensitivity"].low >= aim.sensitivity,
        },
        "margin": params.evaluation.margin,
        **details(evaluator, made, params.evaluation.margin),
    }


def details(evaluator: FoldEvaluator, made: Mapping[str, Predictions], margin: float) -> dict[str, dict[str, Any]]:
    parts: dict[str, dict[str, Any]] = {"vs_cheap": {}, "vs_full": {}, "confusion": {}, "calibration": {}}
    for name, each in made.items():
        for reference in {"cheap", "full"} - {name}:
            parts[f"vs_{reference}"][name] = comparison(evaluator, each.logits, made[reference].logits, margin)
        calls = {"at_half": each.logits >= 0, "at_threshold": each.calls}
        parts["confusion"][name] = {where: evaluator.calls(called).counts for where, called in calls.items()}
        fit = curves.calibration(each.logits, evaluator.labels, evaluator.weights)
        brier = (expit(each.logits) - evaluator.labels) ** 2
        parts["calibration"][name] = {
            "slope": fit.slope,
            "intercept": fit.intercept,
            "brier": evaluator.bounded_mean(brier),
        }
    return parts


def prediction_table(data: Dataset, evaluator: FoldEvaluator, made: Mapping[str, Predictions]) -> dict[str, np.ndarray]:
    """A row for each patient's row in each repeat: every route's probability, then its call at the threshold."""
    repeats = len(evaluator.folds)
    table = {"id": np.tile(data.ids, repeats), "label": np.tile(data.labels, repeats)}
    table |= {"repeat": np.repeat(np.arange(repeats) + 1, len(data.ids)), "fold": evaluator.folds.ravel() + 1}
    table |= {name: expit(each.logits).ravel() for name, each in made.items()}
    return table | {f"{name}_call": each.calls.ravel().astype(int) for name, each in made.items()}


def scan_rows(data: Dataset, splits: Sequence[Split], route: Sequence[Fitted]) -> Iterator[dict[str, Any]]:
    """Search scores: each candidate's inner AUC, averaged over the splits in which it did not diverge."""
    for design in route[0].scan:
        inners = [(split, each.scan[design]) for split, each in zip(splits, route, strict=True)]
        aucs = [inner_auc(data, split, inner) for split, inner in inners if inner is not None]
        shape = {"layers": len(design.hidden), "width": design.hidden[0], "l2": design.l2}
        yield shape | {"inner_auc": np.mean(aucs) if aucs else np.nan}
