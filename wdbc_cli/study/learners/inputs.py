"""One split's training rows as the panel models see them. They are made once, and every panel takes its share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.learners.learner import Job
from wdbc_cli.study.learners.scaling import Scaling, learn_scaling
from wdbc_cli.tables.dataset import Dataset

KNOTS = np.array([0.0, -1.0, 1.0])  # Where a feature's effect may bend, in standard deviations
USEFUL_Z = 4.0  # The typical z-score of a useful feature
BENT_SHARE = 0.1  # Of useful features, those that show it only in a bend


@dataclass(frozen=True, eq=False)
class Inputs:
    """Each feature z has a straight term, z, and for each knot c a bend, |z − c| less its best straight line.

    Every term is centred on the patients who have it, and is 0 in a gap. So a gap has the average effect, whoever it is
    that lacks the test: its absence can earn no credit.
    """

    scaling: Scaling
    terms: np.ndarray  # (features, 1 + knots, training rows)
    lines: np.ndarray  # (features, knots, 2): the intercept and slope that each bend had taken off
    graded: np.ndarray  # (features,) whether it has bends
    gaps: np.ndarray  # (features, training rows)
    labels: np.ndarray
    weights: np.ndarray  # (inner folds + 1, training rows): what each inner fold learns from, then all the rows
    inner: np.ndarray  # Each training row's inner fold
    evidence: np.ndarray  # (inner folds + 1, features): the log Bayes factor for each being useful, taken alone

    WHOLE: ClassVar[int] = -1  # Along an axis of folds, the fit to all the training rows

    @property
    def all_weights(self) -> np.ndarray:
        return self.weights[self.WHOLE]

    @cached_property
    def shares_of_gaps(self) -> np.ndarray:
        return self.gaps @ self.all_weights / self.all_weights.sum()

    def features_of(self, job: Job) -> np.ndarray:
        """(inner folds + 1, features): which of them each fit may use."""
        sources = self.scaling.sources
        by_fold = job.columns_by_fold()
        masks = {columns: np.isin(sources, columns) for columns in set(by_fold)}
        return np.array([masks[columns] for columns in by_fold])

    def held_out(self, by_fold: np.ndarray) -> np.ndarray:
        """From each inner fold's scores of all the training rows, those of the fold that did not see the row."""
        return by_fold[self.inner, np.arange(len(self.inner))].astype(float)


def inputs_for(data: Dataset, split: Split, columns: Sequence[int]) -> Inputs:
    values = data.values[split.train]
    weights = data.weights[split.train]
    scaling, graded = learn_scaling(values, weights, columns, [len(data.columns[c].levels) for c in columns])
    z = np.ascontiguousarray(scaling(values).T, np.float32)
    gaps = np.isnan(z)
    terms, lines = terms_of(np.nan_to_num(z), ~gaps, graded, weights.astype(np.float32))
    by_fold = (np.vstack([split.in_training(), np.ones(len(weights))]) * weights).astype(np.float32)
    labels = data.labels[split.train].astype(np.float32)
    evidence = log_bayes_factors(z_scores(terms, labels, by_fold))
    return Inputs(scaling, terms, lines, graded, gaps, labels, by_fold, split.inner, evidence)


def terms_of(
    z: np.ndarray, known: np.ndarray, graded: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    terms = np.zeros((len(z), 1 + len(KNOTS), z.shape[1]), np.float32)
    lines = np.zeros((len(z), len(KNOTS), 2))
    terms[:, 0] = z
    z, known = z[graded], known[graded]
    for index, knot in enumerate(KNOTS.astype(np.float32)):
        bend = np.abs(z - knot) * known
        intercept = bend @ weights / (known @ weights)
        slope = (bend * z) @ weights / (np.square(z) @ weights + 1e-9)
        terms[graded, 1 + index] = bend - intercept[:, None] * known - slope[:, None] * z
        lines[graded, index] = np.column_stack([intercept, slope])
    return terms, lines


def z_scores(terms: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(folds, features, 2): score tests of the straight term and of the first bend, each taken alone."""
    patients = weights.sum(axis=1)
    prevalence = weights @ labels / patients
    leading = terms[:, :2].reshape(-1, len(labels))
    scores = leading @ (weights * (labels - prevalence[:, None])).T
    spread = np.square(leading) @ weights.T - np.square(leading @ weights.T) / patients
    variances = np.maximum(spread, 0) * prevalence * (1 - prevalence)
    return (scores / np.sqrt(variances + 1e-3)).T.reshape(len(weights), len(terms), 2)


def log_bayes_factors(z: np.ndarray) -> np.ndarray:
    each = (np.square(z) * USEFUL_Z**2 / (1 + USEFUL_Z**2) - np.log1p(USEFUL_Z**2)) / 2
    return np.logaddexp(each[..., 0] + np.log(1 - BENT_SHARE), each[..., 1] + np.log(BENT_SHARE))


def strongest(evidence: np.ndarray, allowed: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """In each fold, the allowed features with the most evidence, in order. A fold that allows fewer than another is
    padded, so the second array says which of them are allowed."""
    count = min(most, allowed.sum(axis=1).max())
    candidates = np.flatnonzero(allowed.any(axis=0))
    ranks = np.argsort(np.where(allowed, -evidence, np.inf)[:, candidates], axis=1, kind="stable")
    chosen = candidates[np.sort(ranks[:, :count], axis=1)]
    return chosen, np.take_along_axis(allowed, chosen, axis=1)
