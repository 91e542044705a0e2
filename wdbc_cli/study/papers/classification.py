"""Every route scored on the shared folds, beside the full panel, and the choice of one for the cheap panel."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from wdbc_cli.params import Params
from wdbc_cli.study.evaluation.calibration import Calibration
from wdbc_cli.study.evaluation.curves import Curves, curves_of
from wdbc_cli.study.evaluation.folds import Nested, Split, nested_splits
from wdbc_cli.study.evaluation.intervals import Standing, Verdict, standing, verdict
from wdbc_cli.study.evaluation.predictions import Predictions, Scores, scores_of
from wdbc_cli.study.evaluation.scores import Counts, FoldEvaluator, auc
from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.learners.catalogue import fit_on_workers, learner_named
from wdbc_cli.study.learners.learner import Fitted, Job
from wdbc_cli.study.panels.formulas import formula_of
from wdbc_cli.study.panels.protocol import Protocol
from wdbc_cli.study.panels.results import Formula
from wdbc_cli.study.panels.scoring import cross_validate, single_step
from wdbc_cli.study.papers.comparison import Difference, difference_from
from wdbc_cli.study.papers.expansion import Expander, Expansion
from wdbc_cli.study.papers.routes import ROUTES, Scanned, Setting
from wdbc_cli.study.serial import Detail
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset


@dataclass(frozen=True)
class RouteDifference(Difference):
    verdict: Verdict


@dataclass(frozen=True)
class Confusion:
    at_half: Counts
    at_threshold: Counts


@dataclass(frozen=True)
class Target:
    """The aim for sensitivity, and how `selected` stands to it."""

    sensitivity: float
    reachable: bool  # Whether every fold has enough cases to aim so high
    rule: str
    supported: bool  # Whether even the lower bound reaches it
    sensitivity_is: Standing


@dataclass(frozen=True)
class ScanScore:
    """A candidate of `expanded_ffnn`, and its search score: the mean over the splits in which it did not diverge."""

    layers: int
    width: int
    l2: float
    inner_auc: float


@dataclass(frozen=True, eq=False)
class ClassifyResult:
    """The mappings after `margin` are by route, with `selected` just before `full`."""

    routes: dict[str, Scores]
    recommended: str
    selected: Scores  # Of each fold's own choice among the cheap routes
    chosen_in_folds: dict[str, int]
    full_as_network: int  # The folds whose reference is not linear
    threshold: float
    target: Target
    margin: float
    vs_cheap: dict[str, RouteDifference]
    vs_full: dict[str, RouteDifference]
    confusion: dict[str, Confusion]
    calibration: dict[str, Calibration]
    predictions: Detail[dict[str, Predictions]]
    curves: Detail[dict[str, Curves]]
    scan: Detail[tuple[ScanScore, ...]]
    formulas: Detail[tuple[Formula, ...]]
    evaluator: Detail[FoldEvaluator]
    protocol: Detail[Protocol]  # The recommended route, learned from all rows

    @property
    def scores(self) -> dict[str, Scores]:
        return {name: self.selected if name == "selected" else self.routes[name] for name in self.predictions}


@dataclass(frozen=True, eq=False)
class Method:
    """A way to a probability, as each split learned it."""

    splits: Nested[Split]
    fitted: Nested[Fitted]

    def predictions(self, data: Dataset, evaluator: FoldEvaluator, aim: Aim) -> Predictions:
        pairs = zip(self.splits.outer, self.fitted.outer, strict=True)
        protocols = [single_step(data, split, fitted, aim) for split, fitted in pairs]
        return cross_validate(data, evaluator, self.splits.outer, protocols)


def classify(
    data: Dataset,
    folds: np.ndarray,
    expansions: Nested[Expansion],
    *,
    expander: Expander,
    params: Params,
    shortcuts: Shortcuts,
) -> ClassifyResult:
    evaluator = FoldEvaluator(data.labels, data.patients, folds)
    aim = Aim.of(params.evaluation)
    splits = expansions.map(lambda expansion: expansion.split)
    cases = min(len(np.unique(data.patients[split.train][data.labels[split.train] == 1])) for split in splits)
    aim.allowed_misses(cases)  # A conservative rule with too few cases refuses here, before any training

    setting = Setting(dict(zip(splits, expansions, strict=True)), expander, params.classify, shortcuts, params.seed)
    routes = fit_routes(data, splits, setting)
    chosen = choose_routes(data, splits, routes, params.classify.simpler_within)
    selected = Nested.of(list(routes[name])[index] for index, name in enumerate(chosen))
    methods = {name: Method(splits, fitted) for name, fitted in {**routes, "selected": selected}.items()}
    panel_splits = nested_splits(data, folds, params.panel.folds, params.seed)
    methods["full"] = fit_full(data, panel_splits, params.panel.learner, params.seed)

    made = {name: method.predictions(data, evaluator, aim) for name, method in methods.items()}
    scores = {name: scores_of(evaluator, each) for name, each in made.items()}
    curves = {name: curves_of(evaluator, each) for name, each in made.items()}
    protocol = single_step(data, splits.final, selected.final, aim)
    sensitivity = scores["selected"].at_threshold.sensitivity
    plain = fit_full(data, panel_splits, "logistic", params.seed)
    plain_auc = evaluator.auc(evaluator.gather(panel_splits.outer, [each.test for each in plain.fitted.outer]))
    return ClassifyResult(
        routes={name: each for name, each in scores.items() if name != "selected"},
        recommended=chosen.final,
        selected=scores["selected"],
        chosen_in_folds=dict(Counter(chosen.outer)),
        full_as_network=sum(not each.predictor.is_linear for each in methods["full"].fitted.outer),
        threshold=float(expit(protocol.steps[0].high)),
        target=Target(
            sensitivity=aim.sensitivity,
            reachable=cases / (cases + 1) >= aim.sensitivity,
            rule=params.evaluation.threshold,
            supported=sensitivity.low >= aim.sensitivity,
            sensitivity_is=standing(sensitivity, aim.sensitivity),
        ),
        margin=params.evaluation.margin,
        vs_cheap=differences(evaluator, made, "cheap", params.evaluation.margin),
        vs_full=differences(evaluator, made, "full", params.evaluation.margin),
        confusion={name: confusion(evaluator, each) for name, each in made.items()},
        calibration={name: each.calibration for name, each in curves.items()},
        predictions=made,
        curves=curves,
        scan=scan_scores(data, splits, routes["expanded_ffnn"]) if "expanded_ffnn" in routes else (),
        formulas=(
            formula_of("cheap", data, routes["cheap"].final.predictor, scores["cheap"].auc),
            formula_of("full", data, plain.fitted.final.predictor, plain_auc),
        ),
        evaluator=evaluator,
        protocol=protocol,
    )


def fit_routes(data: Dataset, splits: Nested[Split], setting: Setting) -> dict[str, Nested[Fitted]]:
    """Those that the parameters ask for, and the control `cheap`."""
    jobs = [Job(split, data.cheap) for split in splits]
    routes = {}
    for name, learner_for in ROUTES.items():
        if name == "cheap" or name in setting.params.routes:
            fitted = learner_for(setting).fit(data, jobs)
            routes[name] = Nested.of(fitted)
            scans = [each.scan for each in fitted if isinstance(each, Scanned)]
            if lost := sorted({str(design) for scan in scans for design, inner in scan.items() if inner is None}):
                setting.shortcuts.say(f"In {name}, these networks diverged and were passed over: {'; '.join(lost)}.")
    return routes


def fit_full(data: Dataset, splits: Nested[Split], learner: str, seed: int) -> Method:
    jobs = [Job(split, data.every) for split in splits]
    return Method(splits, Nested.of(fit_on_workers(f"full, {learner}", learner_named(learner, seed), data, jobs)))


def inner_auc(data: Dataset, split: Split, logits: np.ndarray) -> float:
    return auc(logits, data.labels[split.train], data.weights[split.train])


def choose_routes(
    data: Dataset, splits: Nested[Split], routes: Mapping[str, Nested[Fitted]], within: float
) -> Nested[str]:
    """In each split, the first of the routes whose inner AUC is within `within` of the best."""

    def choose(split: Split, fitted: Sequence[Fitted]) -> str:
        aucs = [inner_auc(data, split, each.inner) for each in fitted]
        return next(name for name, own in zip(routes, aucs, strict=True) if own >= max(aucs) - within)

    return Nested.of(choose(split, fitted) for split, *fitted in zip(splits, *routes.values(), strict=True))


def differences(
    evaluator: FoldEvaluator, made: Mapping[str, Predictions], reference: str, margin: float
) -> dict[str, RouteDifference]:
    others = (name for name in made if name != reference)
    paired = {name: difference_from(evaluator, made[name].logits, made[reference].logits) for name in others}
    return {name: RouteDifference(each.auc, each.accuracy, verdict(each.auc, margin)) for name, each in paired.items()}


def confusion(evaluator: FoldEvaluator, predictions: Predictions) -> Confusion:
    return Confusion(evaluator.calls(predictions.logits >= 0).counts, evaluator.calls(predictions.calls).counts)


def scan_scores(data: Dataset, splits: Nested[Split], route: Nested[Fitted]) -> tuple[ScanScore, ...]:
    scans = [each.scan for each in route if isinstance(each, Scanned)]
    scores = []
    for design in scans[0]:
        inners = [(split, scan[design]) for split, scan in zip(splits, scans, strict=True)]
        aucs = [inner_auc(data, split, inner) for split, inner in inners if inner is not None]
        scores.append(ScanScore(len(design.hidden), design.hidden[0], design.l2, np.mean(aucs or [np.nan]).item()))
    return tuple(scores)
