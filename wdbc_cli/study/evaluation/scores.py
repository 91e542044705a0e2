"""Scoring predictions, with intervals. A patient counts once, however many rows they have."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np

from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.evaluation.intervals import MANY, Estimate, Z, bounded, exact_binomial, half_width, resampled_t
from wdbc_cli.tables.dataset import patient_weights


def placements(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, the share of the other class that it is rightly ordered against. A tie counts half."""
    rank = np.unique(scores, return_inverse=True)[1]
    below = []
    for label in (0, 1):
        mass = np.bincount(rank, weights * (labels == label))
        below.append(((mass.cumsum() - mass / 2) / mass.sum())[rank])
    return np.where(labels == 1, below[0], 1 - below[1])


def auc(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    return min(1.0, float(np.average(placements(scores, labels, weights), weights=weights * labels)))


@dataclass(frozen=True)
class Counts:
    """The 2×2 table, in patients. Over repeated folds it is the mean of the repeats."""

    found: float
    missed: float
    false_alarms: float
    cleared: float


@dataclass(frozen=True)
class Calls:
    """The scores of yes-or-no calls."""

    accuracy: Estimate
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    counts: Counts


@dataclass(frozen=True, eq=False)
class Evaluator:
    """Scores a fixed model's predictions, (1, rows), for patients that it never saw."""

    labels: np.ndarray
    patients: np.ndarray

    @cached_property
    def weights(self) -> np.ndarray:
        return patient_weights(self.patients)

    @cached_property
    def class_sizes(self) -> np.ndarray:
        return np.bincount(self.labels, self.weights, minlength=2)

    def patients_among(self, among: np.ndarray, table: np.ndarray) -> np.ndarray:
        """Weights for the cells of `table` that add up to the number of patients among these rows."""
        return np.broadcast_to(among, table.shape) * self.weights / len(table)

    def share(self, events: np.ndarray, among: np.ndarray) -> Estimate:
        """How often an event happens among some rows, with the exact binomial interval."""
        counted = self.patients_among(among, events)
        return exact_binomial((counted * events).sum(), counted.sum())

    def delong(self, scores: np.ndarray) -> float:
        """The half-width that DeLong's variance, summed over patients, gives one row of scores."""
        value, sizes = auc(scores, self.labels, self.weights), self.class_sizes[self.labels]
        influence = (placements(scores, self.labels, self.weights) - value) * self.weights
        return Z * float(
            np.linalg.norm(np.bincount(self.patients, influence / np.sqrt(sizes * np.maximum(sizes - 1, 1))))
        )

    def auc_interval(self, value: float, half: float) -> Estimate:
        """For m cases and n others. An AUC varies no more than a share of min(m, n) trials does. A perfect one has no
        spread to go by, and counts as 3mn / (m + n) trials, which vary as Mann and Whitney's statistic does under
        chance; no other gets a higher lower bound."""
        trials = 3 * self.class_sizes.prod() / self.class_sizes.sum()
        estimate = bounded(value, half, MANY if half > 1e-9 else trials, self.class_sizes.min())
        return replace(estimate, low=min(estimate.low, exact_binomial(trials, trials).low))

    def auc(self, scores: np.ndarray) -> Estimate:
        if not self.class_sizes.all():
            return Estimate(np.nan, np.nan, np.nan)
        return self.auc_interval(auc(scores[0], self.labels, self.weights), self.delong(scores[0]))

    def calls(self, calls: np.ndarray) -> Calls:
        ill = self.labels == 1
        right = calls == ill
        cells = (calls & ill, ~calls & ill, calls & ~ill, ~calls & ~ill)
        counts = Counts(*(float(cell.mean(axis=0) @ self.weights) for cell in cells))
        among = {"accuracy": np.ones_like(ill), "sensitivity": ill, "specificity": ~ill, "ppv": calls, "npv": ~calls}
        return Calls(**{name: self.share(right, rows) for name, rows in among.items()}, counts=counts)


@dataclass(frozen=True, eq=False)
class FoldEvaluator(Evaluator):
    """Scores out-of-fold predictions, (repeats, rows). They may cover only the first repeats of the shared folds."""

    folds: np.ndarray

    @property
    def fold_count(self) -> int:
        return int(self.folds.max()) + 1

    def gather(self, splits: Sequence[Split], tests: Sequence[np.ndarray | float]) -> np.ndarray:
        """Lay each outer split's values for its test rows out as (repeats, rows). A final split adds nothing."""
        table = np.empty((len(tests) // self.fold_count, len(self.labels)), np.asarray(tests[0]).dtype)
        for index in range(len(table) * self.fold_count):
            table[index // self.fold_count, splits[index].test] = tests[index]
        return table

    def test_sets(self, table: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The values, labels and weights of each fold's test rows."""
        for values, folds in zip(table, self.folds, strict=False):
            for fold in range(self.fold_count):
                rows = folds == fold
                yield values[rows], self.labels[rows], self.weights[rows]

    def fold_sums(self, table: np.ndarray) -> np.ndarray:
        return np.array([values @ weights for values, _, weights in self.test_sets(table)])

    def fold_means(self, table: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        """Each fold's mean among some rows, with its deviation weighted by how many it has. They average to the mean
        over patients, and are defined even for a fold that has no such rows."""
        sums, sizes = self.fold_sums(table * among), self.fold_sums(np.broadcast_to(among, table.shape))
        mean = sums.sum() / sizes.sum()
        return mean + (sums - mean * sizes) / sizes.mean()

    def fold_aucs(self, scores: np.ndarray) -> np.ndarray:
        """Within each fold, because the scores of different folds come from different models."""
        return np.array([auc(*test) if np.ptp(test[1]) else np.nan for test in self.test_sets(scores)])

    def share(self, events: np.ndarray, among: np.ndarray) -> Estimate:
        """From the corrected resampled t, and never narrower than the exact binomial interval."""
        exact = super().share(events, among)
        if np.isnan(exact.value):
            return exact
        half = half_width(self.fold_means(events, among), self.fold_count)
        return bounded(exact.value, half, self.patients_among(among, events).sum())

    def auc(self, scores: np.ndarray) -> Estimate:
        """From the corrected resampled t or, where a few folds happen to agree better than they should, DeLong."""
        plain = resampled_t(self.fold_aucs(scores), self.fold_count)
        if np.isnan(plain.value) or plain.value == 1:
            return self.auc_interval(plain.value, 0)
        return self.auc_interval(
            plain.value, max(plain.high - plain.value, float(np.mean([self.delong(row) for row in scores])))
        )

    def mean(self, table: np.ndarray, among: np.ndarray | bool = True) -> Estimate:
        return resampled_t(self.fold_means(table, among), self.fold_count)

    def bounded_mean(self, table: np.ndarray, least: float = 0, most: float = 1) -> Estimate:
        """Of values between two bounds."""
        span = most - least or 1
        plain = self.mean((table - least) / span)
        return Estimate(*(least + span * end for end in astuple(bounded(plain.value, plain.high - plain.value))))

    def difference(self, first: np.ndarray, second: np.ndarray, among: np.ndarray | bool = True) -> Estimate:
        """Of two methods' shares, paired on the folds that they have in common."""
        common = min(len(first), len(second))
        paired = self.mean(first[:common].astype(float) - second[:common], among)
        return Estimate(paired.value, max(paired.low, -1), min(paired.high, 1))

    def auc_difference(self, first: np.ndarray, second: np.ndarray) -> Estimate:
        common = min(len(first), len(second))
        if np.array_equal(first[:common], second[:common]):
            return Estimate(0.0, 0.0, 0.0)
        paired = resampled_t(self.fold_aucs(first[:common]) - self.fold_aucs(second[:common]), self.fold_count)
        # With few cases, the folds may simply never have met one that the two methods rank differently. So allow at
        # least for one more patient, whom one ranks first and the other last.
        half = max(paired.high - paired.value, 1 / self.class_sizes.min())
        return Estimate(paired.value, max(paired.value - half, -1), min(paired.value + half, 1))
