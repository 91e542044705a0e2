"""Each paper's own protocol, repeated over many random splits, beside the figures that it published."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.nn.fit import Recipe
from wdbc_cli.nn.losses import CrossEntropy
from wdbc_cli.nn.train import train
from wdbc_cli.params import BenchmarkParams, PaperModel, Params, ReproduceParams, StepParams
from wdbc_cli.study.evaluation.folds import Split, deal
from wdbc_cli.study.evaluation.scores import auc
from wdbc_cli.study.learners.learner import Job
from wdbc_cli.study.papers.agarap import MODELS, SLOW, Setting
from wdbc_cli.study.papers.benchmark import run_models
from wdbc_cli.study.papers.crossfit import cross_fit
from wdbc_cli.study.papers.expansion import Encoders, expand, paper_expander
from wdbc_cli.study.papers.expansion_scores import errors
from wdbc_cli.study.papers.routes import SOFTMAX_LOG_ODDS
from wdbc_cli.study.papers.trials import Design, Problem
from wdbc_cli.study.seeds import seed_of
from wdbc_cli.study.serial import Detail
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset

Samples = dict[tuple[str, str], np.ndarray]  # By (model, measure), a value for each split
SPLITS = 100
SLOW_SPLITS = 4
ROUNDING = 1e-6  # A published share is rounded, and still ties with the same share of ours
TRIAL_EPOCHS = 10
BOGNER_FITS = 7  # In each split: six expanders, and classifiers that are together about as much work as one


@dataclass(frozen=True)
class Claim:
    paper: str
    model: str
    measure: str
    published: float
    as_published: str


@dataclass(frozen=True, eq=False)
class Reproduced:
    """A published figure among ours."""

    published: float
    mean: float
    min: float
    max: float
    splits: int
    share_below: float  # Of ours, with ties counted half
    claim: Detail[Claim]
    values: Detail[np.ndarray]

    @classmethod
    def of(cls, claim: Claim, values: np.ndarray) -> "Reproduced":
        below = np.mean([values < claim.published - ROUNDING, values < claim.published + ROUNDING]).item()
        return cls(claim.published, values.mean(), values.min(), values.max(), len(values), below, claim, values)


ReproduceResult = dict[str, dict[str, dict[str, Reproduced]]]  # By paper, model and measure


def by_paper(result: ReproduceResult) -> dict[str, list[Reproduced]]:
    return {paper: [each for own in models.values() for each in own.values()] for paper, models in result.items()}


def require_wdbc(data: Dataset) -> None:
    if not data.layout.is_wdbc:
        raise InputError(f"The papers' figures are for WDBC, not {data.reading.source}. Run this in an empty folder.")


def reproduce(data: Dataset, params: Params, claims: Sequence[Claim]) -> ReproduceResult:
    require_wdbc(data)
    result: ReproduceResult = {}
    for paper in params.reproduce.papers:
        samples = bogner(data, params.reproduce, params.seed) if paper == "bogner" else agarap(data, params)
        result[paper] = {}
        for claim in claims:
            if claim.paper == paper:
                figure = Reproduced.of(claim, samples[claim.model, claim.measure])
                result[paper].setdefault(claim.model, {})[claim.measure] = figure
    return result


def random_splits(data: Dataset, paper: str, *, test_share: float, count: int, seed: int) -> list[Split]:
    """Not stratified, as in the papers."""
    patients = data.patient_count
    splits = []
    for index in range(count):
        order = np.random.default_rng(seed_of(seed, paper, index)).permutation(patients)
        splits.append(Split.plain(f"{paper} {index}", order[data.patients] < test_share * patients))
    return splits


def measures(data: Dataset, model: str, splits: Sequence[Split], scores: Sequence[np.ndarray]) -> Samples:
    rows = []
    for split, score in zip(splits, scores, strict=True):
        labels = data.labels[split.test]
        weights = data.weights[split.test]
        right = (score >= 0) == labels
        shares = [np.average(right, weights=weights * among) for among in (1, labels, 1 - labels)]
        rows.append([*shares, auc(score, labels, weights)])
    names = ("accuracy", "sensitivity", "specificity", "auc")
    return {(model, name): values for name, values in zip(names, np.transpose(rows), strict=True)}


def bogner(data: Dataset, params: ReproduceParams, seed: int) -> Samples:
    """80/20 splits. One expander predicts the test rows; five more give the training rows out of fold."""
    splits = random_splits(data, "bogner", test_share=0.2, count=params.splits or SPLITS, seed=seed)
    folded = [replace(each, inner=deal(data.patients[each.train], 5, seed_of(seed, each.name))) for each in splits]
    expander = paper_expander(data.costly, params.bogner_epochs)
    of_test_rows = expand(data, splits, expander, seed)
    of_training_rows = expand(data, folded, expander, seed)
    missed = errors(data, of_test_rows)
    samples = {("expander", "mse"): missed.by_split(), ("expander", "mse_raw"): missed.in_raw_units().by_split()}

    one_hot = np.eye(2, dtype=np.float32)[data.labels]
    problems = []
    for split, whole, out_of_fold in zip(splits, of_test_rows, of_training_rows, strict=True):
        table = out_of_fold.table(data)
        table[split.test] = whole.table(data)[split.test]
        problems.append(Problem(split, table, one_hot, data.weights))
    for model, hidden in (("ffnn", (64,)), ("softmax", ())):
        design = Design(hidden, 1e-6, 0.05, Recipe(params.bogner_epochs, CrossEntropy()), init="bogner")
        trials = cross_fit("classifiers", problems, design, seeds=1, seed=seed)
        samples |= measures(data, model, splits, [trial.tested() @ SOFTMAX_LOG_ODDS for trial in trials])
    return samples


def published_settings(params: BenchmarkParams, epochs: int) -> BenchmarkParams:
    """The benchmark's settings, with all the epochs, and the GRU's dropout where the published code has it."""
    networks = {name: own.model_copy(update={"epochs": epochs}) for name, own in params if isinstance(own, StepParams)}
    networks["gru_svm"] = networks["gru_svm"].model_copy(update={"dropout_on": "inputs"})
    return params.model_copy(update=networks)


def agarap_jobs(data: Dataset, params: Params) -> dict[str, list[Job]]:
    """70/30 splits, the same for every model."""
    many = params.reproduce.splits or SPLITS
    few = params.reproduce.slow_splits or params.reproduce.splits or SLOW_SPLITS
    splits = random_splits(data, "agarap", test_share=0.3, count=max(many, few), seed=params.seed)
    jobs = [Job(split, data.every) for split in splits]
    return {model: jobs[: few if model in SLOW else many] for model in get_args(PaperModel)}


def agarap_setting(data: Dataset, params: Params, epochs: int) -> Setting:
    return Setting(published_settings(params.benchmark, epochs), Shortcuts(len(data.labels)), params.seed)


def agarap(data: Dataset, params: Params) -> Samples:
    jobs = agarap_jobs(data, params)
    samples: Samples = {}
    for model, runs in run_models(data, jobs, agarap_setting(data, params, params.reproduce.agarap_epochs)).items():
        samples |= measures(data, model, [job.split for job in jobs[model]], [run.scores for run in runs])
    return samples


def core_seconds(data: Dataset, params: Params) -> float:
    """A rough forecast of the work, from a few timed epochs of the networks that take nearly all of it."""
    require_wdbc(data)
    asked = params.reproduce
    jobs = agarap_jobs(data, params)
    seconds = 0.0
    if "agarap" in asked.papers:
        setting = agarap_setting(data, params, TRIAL_EPOCHS)
        for model in SLOW:
            (fitted,) = MODELS[model](setting).fit(data, jobs[model][:1])
            seconds += fitted.effort.seconds * len(jobs[model]) * asked.agarap_epochs / TRIAL_EPOCHS
    if "bogner" in asked.papers:
        split = jobs["svm"][0].split
        epochs = 10 * TRIAL_EPOCHS
        problem = Encoders.of(data, split, costly=data.costly, whiten=False).problem(data, split)
        (trained,) = train([paper_expander(data.costly, epochs).design.fit(problem, split.train, (0,))])
        seconds += trained.seconds * BOGNER_FITS * (asked.splits or SPLITS) * asked.bogner_epochs / epochs
    return seconds
