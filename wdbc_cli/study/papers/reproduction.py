"""Each paper's own protocol, repeated over many random splits. Figures are keyed by (model, measure)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from wdbc_cli.nn.fit import Recipe
from wdbc_cli.nn.losses import CrossEntropy
from wdbc_cli.nn.train import train
from wdbc_cli.params import NETWORKS, BenchmarkParams, PaperModel, Params, ReproduceParams
from wdbc_cli.study.evaluation.folds import Split, deal
from wdbc_cli.study.evaluation.scores import auc
from wdbc_cli.study.learners.encoding import encoder_for
from wdbc_cli.study.papers import agarap
from wdbc_cli.study.papers.crossfit import Design, Problem, cross_fit
from wdbc_cli.study.papers.expansion import errors, expand, paper_expander
from wdbc_cli.study.papers.routes import SOFTMAX_LOG_ODDS
from wdbc_cli.study.seeds import seed_of
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset

Figures = dict[tuple[str, str], np.ndarray]
SPLITS, SLOW_SPLITS = 100, 4


def random_splits(data: Dataset, test_share: float, count: int, seed: int, paper: str) -> list[Split]:
    """Not stratified, as in the papers."""
    patients = data.patients.max() + 1
    draws = (np.random.default_rng(seed_of(seed, paper, index)).permutation(patients) for index in range(count))
    return [Split.plain(f"{paper} {i}", draw[data.patients] < test_share * patients) for i, draw in enumerate(draws)]


def measures(data: Dataset, model: str, splits: Sequence[Split], scores: Sequence[np.ndarray]) -> Figures:
    rows = []
    for split, score in zip(splits, scores, strict=True):
        labels = data.labels[split.test]
        right = (score >= 0) == labels
        rows.append(
            [
                right.mean(),
                right[labels == 1].mean(),
                right[labels == 0].mean(),
                auc(score, labels, np.ones(len(labels))),
            ]
        )
    names = ("accuracy", "sensitivity", "specificity", "auc")
    return {(model, name): values for name, values in zip(names, np.transpose(rows), strict=True)}


def bogner(data: Dataset, params: ReproduceParams, seed: int) -> Figures:
    """80/20 splits. One expander predicts the test rows; five more give the training rows out of fold."""
    splits = random_splits(data, 0.2, params.splits or SPLITS, seed, "bogner")
    folded = [replace(s, inner=deal(data.patients[s.train], 5, seed_of(seed, s.name))) for s in splits]
    expansions = expand(data, [*splits, *folded], paper_expander(params.bogner_epochs), seed)
    problems = []
    for whole, out_of_fold in zip(expansions, expansions[len(splits) :], strict=False):
        table = out_of_fold.table(data)
        table[whole.split.test] = whole.table(data)[whole.split.test]
        problems.append(Problem(whole.split, table, np.eye(2)[data.labels]))
    missed = errors(data, splits, [each.predicted[each.split.test] for each in expansions[: len(splits)]])
    figures = {("expander", "mse"): missed.mean(1), ("expander", "mse_raw"): missed.mean(1, raw=True)}
    recipe = Recipe(params.bogner_epochs, CrossEntropy())
    designs = [Design(hidden, 1e-6, 0.05, recipe, init="bogner") for hidden in ((64,), ())]
    fitted = cross_fit("classifiers", problems, designs, 1, seed)
    for model, column in zip(("ffnn", "softmax"), zip(*fitted, strict=True), strict=True):
        scores = [each.outputs()[each.problem.split.test] @ SOFTMAX_LOG_ODDS for each in column]
        figures |= measures(data, model, splits, scores)
    return figures


def published_settings(params: BenchmarkParams, epochs: int) -> BenchmarkParams:
    """The benchmark's settings, with all the epochs, and the GRU's dropout where the published code has it."""
    models = {model: getattr(params, model).model_copy(update={"epochs": epochs}) for model in NETWORKS}
    models["gru_svm"] = models["gru_svm"].model_copy(update={"dropout_on": "inputs"})
    return params.model_copy(update=models)


def agarap_sittings(data: Dataset, params: Params) -> dict[str, list[agarap.Sitting]]:
    """70/30 splits, the same for every model."""
    many = params.reproduce.splits or SPLITS
    few = params.reproduce.slow_splits or params.reproduce.splits or SLOW_SPLITS
    sittings = [
        agarap.Sitting(split, encoder_for(data, split.train, data.every)(data.values), data.labels)
        for split in random_splits(data, 0.3, max(many, few), params.seed, "agarap")
    ]
    return {model: sittings[: few if model in agarap.SLOW else many] for model in get_args(PaperModel)}


def agarap_table(data: Dataset, params: Params) -> Figures:
    sittings = agarap_sittings(data, params)
    settings = published_settings(params.benchmark, params.reproduce.agarap_epochs)
    figures: Figures = {}
    for model, answers in agarap.examine(sittings, settings, Shortcuts(len(data.labels)), params.seed).items():
        figures |= measures(data, model, [each.split for each in sittings[model]], [each.scores for each in answers])
    return figures


def core_seconds(data: Dataset, params: Params) -> float:
    """A rough forecast of the work, from a few timed epochs of the networks that take nearly all of it."""
    trial_epochs, settings = 10, params.reproduce
    sittings, short = agarap_sittings(data, params), published_settings(params.benchmark, trial_epochs)
    trials = []
    if "agarap" in settings.papers:
        for model in agarap.SLOW:
            fit = agarap.fit_for(model, sittings[model][0], short, Shortcuts(len(data.labels)), params.seed)
            trials.append((fit, len(sittings[model]) * settings.agarap_epochs / trial_epochs))
    if "bogner" in settings.papers:
        sitting = sittings["svm"][0]
        x, t = sitting.inputs[:, data.cheap], sitting.inputs[:, data.costly]
        fit = paper_expander(10 * trial_epochs).design.fit(x, t, sitting.split.train, (0,))
        trials.append((fit, 7 * (settings.splits or SPLITS) * settings.bogner_epochs / (10 * trial_epochs)))
    return sum(train([fit])[0].seconds * times for fit, times in trials)
