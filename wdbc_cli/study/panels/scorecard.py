"""A panel as a table of whole points that can be added up on paper.

The bands follow the panel's own model. Their points come from logistic regression, and a total's risk and the
cut-off from inner folds. All of it is learned again in each outer fold, on that fold's panel.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import expit

from wdbc_cli import workers
from wdbc_cli.study.evaluation.folds import Nested, Split
from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.logistic import calibration_line, fit_logistic, with_intercept
from wdbc_cli.study.panels.bands import Question, answers, centred, choose_questions, mean_of_measured
from wdbc_cli.study.panels.costs import columns_of
from wdbc_cli.study.panels.procedure import PanelOutcome
from wdbc_cli.study.panels.protocol import Protocol, has_any
from wdbc_cli.tables.dataset import Dataset

MOST_POINTS = 20  # Of the strongest column
MOST_ROWS = 3000  # That the bands and their points are learned from
LABEL_SHARE = 1 / 3  # The points are fitted to this mix of the label and the model's risk, which is the less noisy
PENALTY = 1.0
LEAST_ATTENTION = 0.005  # Of a patient whose class is plain; one at a cut-off gets 0.25 or more


@dataclass(frozen=True, eq=False)
class Scale:
    """One column's points."""

    cuts: np.ndarray | None  # Where each band but the first starts; None if the bands are a column's levels
    points: np.ndarray
    if_missing: int

    def __call__(self, values: np.ndarray) -> np.ndarray:
        measured = ~np.isnan(values)
        known = np.where(measured, values, 0)
        band = known.astype(int) if self.cuts is None else np.searchsorted(self.cuts, known, side="right")
        return np.where(measured, self.points[band], self.if_missing)


@dataclass(frozen=True, eq=False)
class PointsTable:
    """A `Predictor`, whose log odds are a straight line in the total."""

    columns: np.ndarray
    scales: tuple[Scale, ...]
    intercept: float = 0.0
    per_point: float = 1.0

    @property
    def is_linear(self) -> bool:
        return False

    def totals(self, values: np.ndarray) -> np.ndarray:
        earned = [scale(values[:, column]) for column, scale in zip(self.columns, self.scales, strict=True)]
        return sum(earned, np.zeros(len(values), int))

    def log_odds(self, totals: np.ndarray | float) -> np.ndarray:
        return np.asarray(self.intercept + self.per_point * totals)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return self.log_odds(self.totals(values))

    def far_outside(self, values: np.ndarray) -> np.ndarray:
        """None is: the outer bands have no end."""
        return np.zeros((len(values), len(self.columns)), bool)


@dataclass(frozen=True, eq=False)
class Scorecard:
    table: PointsTable
    cut_off: int  # A total of this or more is called positive
    dropped: np.ndarray  # The panel's columns that earn no points

    @property
    def protocol(self) -> Protocol:
        return Protocol.single(self.table, float(self.table.log_odds(self.cut_off - 0.5)))


def learn_scorecards(data: Dataset, splits: Nested[Split], panels: Nested[PanelOutcome], aim: Aim) -> Nested[Scorecard]:
    tasks = [
        partial(learn_scorecard, data, split, np.array(columns_of(data, each.panel)), logits=each.inner, aim=aim)
        for split, each in zip(splits, panels, strict=True)
    ]
    return Nested.of(workers.run("points", tasks))


def learn_scorecard(data: Dataset, split: Split, columns: np.ndarray, *, logits: np.ndarray, aim: Aim) -> Scorecard:
    """`logits` are what the panel's own model gave the training rows, out of fold."""
    labels = data.labels[split.train]
    patients = data.patients[split.train]
    weights = data.weights[split.train]
    logits = logits.astype(float)
    sample = np.unique(np.linspace(0, len(labels) - 1, MOST_ROWS).astype(int))

    attention = weights * attention_to(logits, aim.threshold(logits, labels, patients))
    questions = choose_questions(data, split.train[sample], columns, logits=logits[sample], weights=attention[sample])
    answered = answers(data, split.train, questions)
    X = with_intercept(centred(answered, weights))
    target = LABEL_SHARE * labels + (1 - LABEL_SHARE) * expit(logits)
    fold_weights = np.vstack([split.in_training(), np.ones(len(labels))]) * weights
    *inner, final = fit_logistic(X[None, :, sample], target[sample], fold_weights[:, sample], PENALTY, tol=1e-2)
    table, worth = in_points(data, questions, final[:-1], mean_of_measured(answered, weights))
    dropped = np.setdiff1d(columns, table.columns)
    if not table.scales:
        return Scorecard(table, cut_off=0, dropped=dropped)

    # A patient's own label flatters their total. Leaving out their inner fold shows by how much, for the label's share
    # of the target; the rest of the flattery comes by way of the model, which learned from that label too.
    flattery = np.einsum("ij,ji->i", (final - inner)[split.inner], X) / LABEL_SHARE
    totals = table.totals(data.values[split.train]) - flattery / worth
    slope, intercept = calibration_line(totals * worth, labels, weights)
    measured = has_any(data.values[np.ix_(split.train, table.columns)])
    threshold = aim.threshold(np.where(measured, totals, np.nan), labels, patients)
    calibrated = replace(table, intercept=intercept, per_point=slope * worth)
    return Scorecard(calibrated, cut_off=round(max(threshold, 0)), dropped=dropped)


def attention_to(logits: np.ndarray, threshold: float) -> np.ndarray:
    """The bands should be finest where the class is in doubt, and around the threshold."""
    distances = logits - np.array([[0], [threshold]])
    return (expit(distances) * expit(-distances)).sum(axis=0) + LEAST_ATTENTION


def in_points(
    data: Dataset, questions: list[Question], slopes: np.ndarray, shares: np.ndarray
) -> tuple[PointsTable, float]:
    """The table, and the log odds that a point is worth. `shares` are of the measured patients who answer yes."""
    sources = np.array([question.column for question in questions], int)
    asked = np.array([question.value for question in questions])
    by_band = {}
    for column in np.unique(sources).tolist():
        own = sources == column
        if levels := data.columns[column].levels:
            by_band[column] = np.bincount(asked[own].astype(int), slopes[own], len(levels))
        else:
            by_band[column] = np.append(0, slopes[own].cumsum())
    worth = max(map(np.ptp, by_band.values()), default=0) / MOST_POINTS or 1.0

    scales = {}
    for column, log_odds in by_band.items():
        own = sources == column
        scale = rounded(
            cuts=None if data.columns[column].levels else asked[own],
            points=(log_odds - log_odds.min()) / worth,
            if_missing=(slopes[own] @ shares[own] - log_odds.min()) / worth,
        )
        if scale.points.any():
            scales[column] = scale
    return PointsTable(np.array(list(scales), int), tuple(scales.values())), float(worth)


def rounded(cuts: np.ndarray | None, points: np.ndarray, if_missing: float) -> Scale:
    """Neighbouring bands that come to the same points are joined."""
    whole = points.round().astype(int)
    if cuts is None:
        return Scale(None, whole, round(if_missing))
    changes = np.diff(whole) != 0
    return Scale(cuts[changes], whole[np.append(True, changes)], round(if_missing))
