"""Tests that were not done: who had each measurement, and whether its gaps predict the outcome."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from wdbc_cli.study.evaluation.folds import outer_splits
from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.learners.learner import Job
from wdbc_cli.study.learners.plain import LogisticLearner
from wdbc_cli.study.panels.protocol import has_any
from wdbc_cli.study.panels.results import Availability
from wdbc_cli.tables.dataset import Column, Dataset

MOST_PATTERNS = 100
FALSE_ALARM = 0.05  # The chance of naming any column, where no column's gaps tell anything
LEAST_DIFFERENCE = 0.05  # Between the classes' shares of gaps, for a column to be worth naming
COMMONLY_HAD = 0.8  # A measurement that fewer patients had is also judged among them alone


def auc_of_gaps(data: Dataset, folds: np.ndarray, seed: int) -> Estimate | None:
    """The cross-validated AUC of a logistic model that sees only which cells are missing; None if none is."""
    gaps = np.isnan(data.values)
    patterns = np.unique(gaps[:, gaps.any(axis=0)], axis=1)
    if not patterns.size:
        return None
    patterns = patterns[:, np.argsort(-patterns.var(axis=0), kind="stable")[:MOST_PATTERNS]]
    blanks = replace(data, values=patterns.astype(float), columns=(Column("gap"),) * patterns.shape[1])
    splits = outer_splits(data, folds, 5, seed)
    fitted = LogisticLearner().fit(blanks, [Job(split, blanks.every) for split in splits])
    evaluator = FoldEvaluator(data.labels, data.patients, folds)
    return evaluator.auc(evaluator.gather(splits, [each.test for each in fitted]))


def shares_by_class(data: Dataset, events: np.ndarray) -> np.ndarray:
    """Among those without the disease, and those with it. `events` has a row for each row of the table."""
    weights = np.array([data.weights * (data.labels == label) for label in (0, 1)])
    return (weights / weights.sum(axis=1, keepdims=True)) @ events


def informative_gaps(data: Dataset) -> tuple[str, ...]:
    """Columns whose share of gaps differs between the classes: χ² with Yates's and Bonferroni's corrections."""
    gaps = np.isnan(data.values)
    columns = np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0))
    others, cases = shares_by_class(data, gaps[:, columns])
    overall = data.weights @ gaps[:, columns] / data.weights.sum()
    spread = (1 / np.bincount(data.labels, data.weights)).sum()
    difference = np.abs(cases - others)
    chance = chdtrc(1, np.square((difference - spread / 2).clip(0)) / (overall * (1 - overall) * spread))
    named = (chance * len(columns) < FALSE_ALARM) & (difference >= LEAST_DIFFERENCE)
    return tuple(data.columns[column].name for column in columns[named])


def availability(data: Dataset) -> tuple[Availability, ...]:
    gaps = np.isnan(data.values).any(axis=0)
    listed = []
    for measurement in data.measurements:
        columns = list(measurement.columns)
        if gaps[columns].all() and not (had := has_any(data.values[:, columns])).all():
            others, cases = shares_by_class(data, had).tolist()
            listed.append(Availability(measurement.name, round(data.weights @ had), cases, others))
    return tuple(listed)


def rarely_had(data: Dataset) -> dict[int, np.ndarray]:
    """Each measurement with a column that under 80% of patients had, rarest first, and the rows that had it."""
    known = ~np.isnan(data.values)
    shares = data.weights @ known / data.weights.sum()
    rarest = [min(measurement.columns, key=shares.__getitem__) for measurement in data.measurements]
    order = np.argsort(shares[rarest], kind="stable").tolist()
    return {index: known[:, rarest[index]] for index in order if shares[rarest[index]] < COMMONLY_HAD - 1e-9}
