"""One split's training rows as the panel models see them. They are made once, and every panel takes its share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.learners.scaling import Scaling, learn_scaling
from wdbc_cli.tables.dataset import Dataset

KNOTS = np.array([0.0, -1.0, 1.0])  # Where a feature's effect may bend, in standard deviations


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
    z_scores: np.ndarray  # (inner folds + 1, features, 2): of the label's link with the straight term and first bend

    @property
    def all_weights(self) -> np.ndarray:
        return self.weights[-1]

    def features_of(self, columns: Sequence[int]) -> np.ndarray:
        return np.flatnonzero(np.isin(self.scaling.sources, columns))

    def held_out(self, by_fold: np.ndarray) -> np.ndarray:
        """From each inner fold's scores of all the training rows, those of the fold that did not see the row."""
        return by_fold[self.inner, np.arange(len(self.inner))].astype(float)


def inputs_for(data: Dataset, split: Split, columns: Sequence[int]) -> Inputs:
    values, weights = data.values[split.train], data.weights[split.train]
    scaling, graded = learn_scaling(values, weights, columns, [len(data.columns[c].levels) for c in columns])
    z = np.ascontiguousarray(scaling(values).T, np.float32)
    gaps = np.isnan(z)
    terms, lines = terms_of(np.nan_to_num(z), ~gaps, graded, weights.astype(np.float32))
    by_fold = (np.vstack([split.in_training(), np.ones(len(weights))]) * weights).astype(np.float32)
    labels = data.labels[split.train].astype(np.float32)
    return Inputs(scaling, terms, lines, graded, gaps, labels, by_fold, split.inner, z_scores(terms, labels, by_fold))


def terms_of(z: np.ndarray, known: np.ndarray, graded: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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
    """Score tests of each term alone, in each row of `weights`."""
    patients = weights.sum(axis=1)
    prevalence = weights @ labels / patients
    leading = terms[:, :2].reshape(-1, len(labels))
    scores = leading @ (weights * (labels - prevalence[:, None])).T
    spread = np.square(leading) @ weights.T - np.square(leading @ weights.T) / patients
    variances = np.maximum(spread, 0) * prevalence * (1 - prevalence)
    return (scores / np.sqrt(variances + 1e-3)).T.reshape(len(weights), len(terms), 2)
