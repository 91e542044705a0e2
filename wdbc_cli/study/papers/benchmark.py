"""Agarap's models and the baselines, scored on the shared folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wdbc_cli import workers
from wdbc_cli.errors import InputError
from wdbc_cli.study.evaluation.folds import Split, outer_splits
from wdbc_cli.study.evaluation.predictions import HalfScores, half_scores
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.learners.encoding import encoder_for
from wdbc_cli.study.learners.learner import Job
from wdbc_cli.study.papers.agarap import (
    MODELS,
    QUADRATIC,
    SLOW,
    Effort,
    ExpandedJob,
    LibraryLearner,
    NetworkLearner,
    Setting,
)
from wdbc_cli.study.papers.comparison import Difference, difference_from
from wdbc_cli.study.papers.expansion import Expansion
from wdbc_cli.study.serial import Detail
from wdbc_cli.tables.dataset import Dataset

QUADRATIC_ROWS = 3000
# How many jobs make a task. A slow network fills one alone; the small ones are quickest as one large stack.
STACKED_JOBS = 25
LIBRARY_JOBS = 5


@dataclass(frozen=True, eq=False)
class ModelRun:
    """One model's work on one split."""

    scores: np.ndarray  # Of the test rows
    effort: Effort


@dataclass(frozen=True, eq=False)
class Training:
    """A model's effort, as the mean over its splits."""

    repeats: int  # Of the folds
    epochs: int
    data_points: int
    seconds: float
    curve: tuple[np.ndarray, np.ndarray] | None  # A network's epochs, and its accuracy on their batches


@dataclass(frozen=True, eq=False)
class BenchmarkResult:
    models: dict[str, HalfScores]
    features: str
    best: str
    tied_with_best: list[str]
    vs_best: dict[str, Difference]
    training: Detail[dict[str, Training]]


def benchmark(
    data: Dataset, folds: np.ndarray, setting: Setting, expansions: Sequence[Expansion] = ()
) -> BenchmarkResult:
    """`expansions` are those of the outer splits, and are needed only for the expanded features."""
    params = setting.params
    evaluator = FoldEvaluator(data.labels, data.patients, folds)
    jobs = jobs_for(data, folds, setting, expansions)
    features = expansions[0].table(data).shape[1] if expansions else feature_count(data, jobs[0].columns)
    names: list[str] = [name for name in params.models if name != "gru_svm" or setting.shortcuts.allows_gru(features)]
    if not names:
        raise InputError("No model is left to run. Add one with --models, or set evaluation.adapt to false.")
    few = jobs[: params.slow_repeats * evaluator.fold_count]
    runs = run_models(data, {name: few if name in SLOW else jobs for name in names}, setting)

    splits = [job.split for job in jobs]
    made = {name: evaluator.gather(splits, [run.scores for run in runs[name]]) for name in names}
    scores = {name: half_scores(evaluator, made[name]) for name in names}
    best = max(names, key=lambda name: scores[name].auc.value)
    vs_best = {name: difference_from(evaluator, made[name], made[best]) for name in names if name != best}
    return BenchmarkResult(
        models=scores,
        features=params.features,
        best=best,
        tied_with_best=[name for name, difference in vs_best.items() if difference.auc.high >= 0],
        vs_best=vs_best,
        training={name: training([run.effort for run in runs[name]], len(made[name])) for name in names},
    )


def feature_count(data: Dataset, columns: Sequence[int]) -> int:
    return sum(len(data.columns[column].levels) or 1 for column in columns)


def jobs_for(data: Dataset, folds: np.ndarray, setting: Setting, expansions: Sequence[Expansion]) -> list[Job]:
    if setting.params.features == "expanded":
        return [ExpandedJob(each.split, data.cheap, expansion=each) for each in expansions]
    columns = data.cheap if setting.params.features == "cheap" else data.every
    count = setting.shortcuts.features(
        len(columns),
        "the benchmark's models take the {} columns that differ most by class in each fold's training rows",
    )
    return [Job(split, screened(data, split, columns, count)) for split in outer_splits(data, folds, 2, setting.seed)]


def screened(data: Dataset, split: Split, columns: tuple[int, ...], count: int) -> tuple[int, ...]:
    """The `count` columns whose standardised means differ most between the classes of the training rows."""
    if count == len(columns):
        return columns
    encoder = encoder_for(data, split.train, columns)
    labels = data.labels[split.train]
    weights = data.weights[split.train]
    contrast = weights * (labels - np.average(labels, weights=weights))
    ranked = encoder.sources[np.argsort(-np.abs(contrast @ encoder(data.values[split.train])), kind="stable")]
    return tuple(sorted(list(dict.fromkeys(ranked.tolist()))[:count]))


def run_models(data: Dataset, jobs: Mapping[str, Sequence[Job]], setting: Setting) -> dict[str, list[ModelRun]]:
    """Each model on each of its jobs. All go to the workers in one call, the slowest first."""
    tasks = []
    owners = []
    for name in sorted(jobs, key=lambda name: name not in SLOW):
        learner = MODELS[name](setting)
        own = [sampled(data, job, setting) for job in jobs[name]] if name in QUADRATIC else jobs[name]
        size = 1 if name in SLOW else STACKED_JOBS if isinstance(learner, NetworkLearner) else LIBRARY_JOBS
        for start in range(0, len(own), size):
            tasks.append(partial(run_model, learner, data, own[start : start + size]))
            owners.append(name)
    runs: dict[str, list[ModelRun]] = {name: [] for name in jobs}
    for name, done in zip(owners, workers.run("models", tasks), strict=True):
        runs[name] += done
    return runs


def sampled(data: Dataset, job: Job, setting: Setting) -> Job:
    purpose = "nearest neighbour and rbf_svm learn from"
    return replace(job, split=setting.shortcuts.sample(job.split, data.labels, QUADRATIC_ROWS, purpose, setting.seed))


def run_model(learner: NetworkLearner | LibraryLearner, data: Dataset, jobs: Sequence[Job]) -> list[ModelRun]:
    """The fitted models stay behind on the worker: they are large, and only their scores are wanted."""
    return [ModelRun(fitted.test, fitted.effort) for fitted in learner.fit(data, jobs)]


def training(efforts: Sequence[Effort], repeats: int) -> Training:
    histories = [each.history for each in efforts if each.history]
    return Training(
        repeats=repeats,
        epochs=efforts[0].epochs,
        data_points=round(np.mean([each.data_points for each in efforts])),
        seconds=float(np.mean([each.seconds for each in efforts])),
        curve=(histories[0].epochs, np.mean([each.metric for each in histories], axis=0)) if histories else None,
    )
