"""Scoring predictions, with intervals. A patient counts once, however many rows they have.

Every interval starts from the rows' influences: how far each row moves the score, so that the score's error is
their sum. Patients are independent, and a patient's rows and repeats are not.
"""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from math import isnan, nan, sqrt

import numpy as np

from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.evaluation.intervals import (
    AIMED,
    AT_CUT_OFF,
    AUC_DIFFERENCE,
    MANY,
    NO_DIFFERENCE,
    STEADY,
    UNKNOWN,
    Allowance,
    Estimate,
    Z,
    bounded,
    exact_binomial,
)
from wdbc_cli.tables.dataset import patient_weights

REMEMBERED = 4  # Rankings. Each panel's is asked for several times running, and the reference's for every panel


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
class Statistic:
    """A score, and each row's influence on it in each repeat."""

    value: float
    influence: np.ndarray  # (repeats, rows)

    def __sub__(self, other: "Statistic") -> "Statistic":
        return Statistic(self.value - other.value, self.influence - other.influence)


@dataclass(frozen=True, eq=False)
class Evaluator:
    """Scores a fixed model's predictions, (1, rows), for patients that it never saw.

    A score that the rows cannot give, as when a class is absent, is NaN.
    """

    labels: np.ndarray
    patients: np.ndarray

    @cached_property
    def weights(self) -> np.ndarray:
        return patient_weights(self.patients)

    @cached_property
    def class_sizes(self) -> np.ndarray:
        return np.bincount(self.labels, self.weights, minlength=2)

    @property
    def patient_count(self) -> int:
        return round(self.class_sizes.sum())

    @property
    def prevalence(self) -> float:
        return float(self.class_sizes[1]) / (self.patient_count or nan)

    def among(self, rows: np.ndarray) -> "Evaluator":
        """For the rows of this mask alone. It scores tables that are sliced `[:, rows]`."""
        return Evaluator(self.labels[rows], self.patients[rows])

    def ranked_together(self, repeat: int) -> Sequence[np.ndarray]:
        """The sets of rows whose scores may be compared with each other."""
        return [np.arange(len(self.labels))]

    def test_sets(self, table: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The values, labels and weights of each of those sets."""
        for repeat, values in enumerate(table):
            for rows in self.ranked_together(repeat):
                yield values[rows], self.labels[rows], self.weights[rows]

    def patient_variance(self, influence: np.ndarray) -> float:
        """What drawing other patients would do to the score of one repeat."""
        return float(np.mean([np.square(np.bincount(self.patients, row)).sum() for row in influence]))

    def variance(self, influence: np.ndarray, allowance: Allowance) -> float:
        """A fixed model needs no allowance."""
        return self.patient_variance(influence)

    def skew_shift(self, influence: np.ndarray) -> float:
        """How far to move the interval of a difference in AUC. DeLong's, for fixed models, is left as published."""
        return 0.0

    def size(self, among: np.ndarray | bool) -> float:
        """How many patients these rows are. `among` may differ from repeat to repeat."""
        return float(np.atleast_2d(among * self.weights).sum(axis=1).mean())

    def average(self, table: np.ndarray, among: np.ndarray | bool) -> Statistic:
        """There must be some rows to take it among."""
        weights = among * self.weights / self.size(among)
        value = float((table * weights).sum() / len(table))
        return Statistic(value, (table - value) * weights)

    def mean(self, table: np.ndarray, among: np.ndarray | bool = True) -> Estimate:
        if not self.size(among):
            return UNKNOWN
        mean = self.average(table, among)
        half = Z * sqrt(self.variance(mean.influence, STEADY))
        return Estimate(mean.value, mean.value - half, mean.value + half)

    def bounded_mean(
        self, table: np.ndarray, least: float = 0, most: float = 1, *, among: np.ndarray | bool = True
    ) -> Estimate:
        """Of values between two bounds."""
        span = most - least or 1
        plain = self.mean((table - least) / span, among)
        if isnan(plain.value):
            return UNKNOWN
        share = bounded(min(max(plain.value, 0), 1), plain.high - plain.value)
        return Estimate(*(least + span * end for end in astuple(share)))

    def share(self, events: np.ndarray, among: np.ndarray | bool = True, *, allowance: Allowance = STEADY) -> Estimate:
        """How often an event happens among some rows, with the exact binomial interval."""
        return exact_binomial(self.size(events & among), self.size(among))

    def difference(
        self, first: np.ndarray, second: np.ndarray, among: np.ndarray | bool = True, *, allowance: Allowance = STEADY
    ) -> Estimate:
        """Of two methods' shares, paired on the repeats that they have in common.

        Bonett and Price's interval adds one patient on whom they disagree each way, so it holds when few or none do.
        """
        size = self.size(among)
        if not size:
            return UNKNOWN
        common = min(len(first), len(second))
        paired = self.average(first[:common].astype(float) - second[:common], among)
        centre = paired.value * size / (size + 2)
        squares = size**2 * self.variance(paired.influence, allowance) + 2 + 2 * paired.value * centre
        half = Z * sqrt(squares) / (size + 2)
        return Estimate(paired.value, max(centre - half, -1), min(centre + half, 1))

    def calls(self, calls: np.ndarray, aimed_at: int | None = None) -> Calls:
        """`aimed_at` is the class whose scores set each fold's cut-off, if that was learned."""
        usual = STEADY if aimed_at is None else AT_CUT_OFF
        ill = self.labels == 1
        right = calls == ill
        return Calls(
            accuracy=self.share(right, allowance=usual),
            sensitivity=self.share(right, ill, allowance=AIMED if aimed_at == 1 else usual),
            specificity=self.share(right, ~ill, allowance=AIMED if aimed_at == 0 else usual),
            ppv=self.share(right, calls, allowance=AIMED if aimed_at == 0 else usual),
            npv=self.share(right, ~calls, allowance=AIMED if aimed_at == 1 else usual),
            counts=Counts(*map(self.size, (calls & ill, ~calls & ill, calls & ~ill, ~calls & ~ill))),
        )

    @cached_property
    def rankings(self) -> dict[bytes, Statistic]:
        """The last few that `ranking` gave, oldest first. Sorting is most of the cost of scoring."""
        return {}

    def ranking(self, scores: np.ndarray) -> Statistic:
        """The AUC, with DeLong's influences. Both classes must be present."""
        key = scores.tobytes()
        self.rankings[key] = self.rankings.pop(key) if key in self.rankings else self.rank(scores)
        if len(self.rankings) > REMEMBERED:
            del self.rankings[next(iter(self.rankings))]
        return self.rankings[key]

    def rank(self, scores: np.ndarray) -> Statistic:
        placed = np.empty(scores.shape)
        weights = np.empty(scores.shape)  # In each repeat, those of each class add up to 1
        for repeat, row in enumerate(scores):
            sets = self.ranked_together(repeat)
            for rows in sets:
                labels = self.labels[rows]
                own = self.weights[rows]
                placed[repeat, rows] = placements(row[rows], labels, own)
                weights[repeat, rows] = own / np.bincount(labels, own)[labels] / len(sets)
        value = float(np.average(placed, weights=weights * self.labels))
        unbiased = np.sqrt(self.class_sizes / np.maximum(self.class_sizes - 1, 1))[self.labels]
        return Statistic(min(value, 1.0), (placed - value) * weights * unbiased)

    def auc(self, scores: np.ndarray) -> Estimate:
        """For m cases and n others. An AUC varies no more than a share of min(m, n) trials does. A perfect one has no
        spread to go by, and counts as 3mn / (m + n) trials, which vary as Mann and Whitney's statistic does under
        chance; no other gets a higher lower bound."""
        if not self.class_sizes.all():
            return UNKNOWN
        ranking = self.ranking(scores)
        half = Z * sqrt(self.variance(ranking.influence, STEADY))
        trials = 3 * self.class_sizes.prod() / self.class_sizes.sum()
        estimate = bounded(ranking.value, half, MANY if half > 1e-9 else trials, self.class_sizes.min())
        return replace(estimate, low=min(estimate.low, exact_binomial(trials, trials).low))

    def auc_difference(self, first: np.ndarray, second: np.ndarray) -> Estimate:
        """Paired on the repeats that the two have in common."""
        if not self.class_sizes.all():
            return UNKNOWN
        common = min(len(first), len(second))
        if np.array_equal(first[:common], second[:common]):
            return NO_DIFFERENCE
        paired = self.ranking(first[:common]) - self.ranking(second[:common])
        half = Z * sqrt(self.variance(paired.influence, AUC_DIFFERENCE))
        shift = self.skew_shift(paired.influence)
        # With few cases, the table may simply hold none that the two methods rank differently. So allow at least for
        # one more patient, whom one ranks first and the other last.
        least = 1 / float(self.class_sizes.min())
        below = max(half - shift, least)
        above = max(half + shift, least)
        return Estimate(paired.value, max(paired.value - below, -1), min(paired.value + above, 1))


@dataclass(frozen=True, eq=False)
class FoldEvaluator(Evaluator):
    """Scores out-of-fold predictions, (repeats, rows). They may cover only the first repeats of the shared folds."""

    folds: np.ndarray

    @property
    def fold_count(self) -> int:
        return int(self.folds.max(initial=0)) + 1

    def among(self, rows: np.ndarray) -> "FoldEvaluator":
        return FoldEvaluator(self.labels[rows], self.patients[rows], self.folds[:, rows])

    def gather(self, splits: Sequence[Split], tests: Sequence[np.ndarray | float]) -> np.ndarray:
        """Lay each outer split's values for its test rows out as (repeats, rows), for the repeats that they cover."""
        table = np.empty((len(tests) // self.fold_count, len(self.labels)), np.asarray(tests[0]).dtype)
        for index in range(len(table) * self.fold_count):
            table[index // self.fold_count, splits[index].test] = tests[index]
        return table

    @cached_property
    def fold_rows(self) -> list[list[np.ndarray]]:
        return [[np.flatnonzero(folds == fold) for fold in range(self.fold_count)] for folds in self.folds]

    @cached_property
    def is_balanced(self) -> bool:
        """Whether each fold has at least half its share of each class. Those of a small subgroup may not."""
        sizes = [np.bincount(self.labels[rows], self.weights[rows], 2) for folds in self.fold_rows for rows in folds]
        return bool((np.array(sizes) >= self.class_sizes / self.fold_count / 2).all())

    def ranked_together(self, repeat: int) -> Sequence[np.ndarray]:
        """Each fold, because the scores of different folds come from different models; failing that, all rows."""
        return self.fold_rows[repeat] if self.is_balanced else super().ranked_together(repeat)

    def variance(self, influence: np.ndarray, allowance: Allowance) -> float:
        patients = self.patient_variance(influence)
        repeats = len(influence)
        if repeats == 1:
            learning = allowance.unseen * patients
        else:
            instability = self.patient_variance(influence - influence.mean(axis=0)) * repeats / (repeats - 1)
            learning = allowance.instability * instability
        if allowance.drift:
            sums = [np.bincount(folds, row) for folds, row in zip(self.folds, influence, strict=False)]
            between_folds = (
                np.square(np.concatenate(sums)).sum() / repeats * self.fold_count / max(self.fold_count - 1, 1)
            )
            learning += allowance.drift * max(between_folds - patients, 0)
        return patients + learning

    def skew_shift(self, influence: np.ndarray) -> float:
        """Johnson's correction of a t interval. A panel's loss often lies in a few patients, and a table that happens
        to hold fewer of them shows both a smaller loss and a smaller variance."""
        by_patient = np.bincount(self.patients, influence.mean(axis=0))
        return (2 * Z**2 + 1) / 6 * float(np.sum(by_patient**3) / (by_patient @ by_patient or 1))

    def share(self, events: np.ndarray, among: np.ndarray | bool = True, *, allowance: Allowance = STEADY) -> Estimate:
        """Never narrower than the exact binomial interval."""
        size = self.size(among)
        if not size:
            return UNKNOWN
        half = Z * sqrt(self.variance(self.average(events, among).influence, allowance))
        return bounded(self.size(events & among) / size, half, most_trials=size)
