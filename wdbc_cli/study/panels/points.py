"""A panel as a table of whole points that can be added up on paper.

The bands follow the panel's own model. Their points come from logistic regression, and a total's risk and the
cut-off from inner folds. All of it is learned again in each outer fold, on that fold's panel.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.special import expit

from wdbc_cli.study.evaluation.folds import Nested, Split
from wdbc_cli.study.evaluation.intervals import Estimate, Standing, Verdict, standing, verdict
from wdbc_cli.study.evaluation.predictions import Differences, Predictions, Scores, differences, scores_of
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.learners.learner import Fitted
from wdbc_cli.study.logistic import calibration_line, fit_logistic, with_intercept
from wdbc_cli.study.panels.bands import Question, answers, centred, choose_questions, mean_of_measured
from wdbc_cli.study.panels.protocol import Protocol, has_any
from wdbc_cli.study.panels.scoring import cross_validate
from wdbc_cli.study.serial import Detail
from wdbc_cli.tables.dataset import Column, Dataset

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

    @property
    def protocol(self) -> Protocol:
        return Protocol.single(self.table, float(self.table.log_odds(self.cut_off - 0.5)))


@dataclass(frozen=True)
class Band:
    """Values from `low` up to, but not including, `high`, where None is no limit; or some `levels`."""

    label: str  # "12 to under 15"; or the levels, as the table spells them
    low: float | None
    high: float | None
    levels: tuple[str, ...]
    points: int


@dataclass(frozen=True)
class Item:
    column: str
    bands: tuple[Band, ...]
    if_missing: int  # What the average patient who was measured earns


@dataclass(frozen=True, eq=False)
class PointsResult:
    """The table is that of all rows. The scores are of each fold's own table, on its test rows."""

    items: tuple[Item, ...]
    dropped: tuple[str, ...]  # The panel's columns that earn no points
    risks: tuple[float, ...]  # Of each total, from 0, at the study's prevalence
    cut_off: int  # A total of this or more is called positive
    scores: Scores
    sensitivity_is: Standing
    vs_recommended: Estimate  # In AUC
    verdict: Verdict
    vs_recommended_at_threshold: Differences
    predictions: Detail[Predictions]


def points_study(
    data: Dataset,
    evaluator: FoldEvaluator,
    splits: Nested[Split],
    *,
    fitted: Nested[Fitted],
    recommended: Predictions,
    aim: Aim,
    margin: float,
) -> PointsResult | None:
    """From the recommended panel's model in each split. None if no column earns a point."""
    cards = Nested.of(learn_scorecard(data, split, model, aim) for split, model in zip(splits, fitted, strict=True))
    table = cards.final.table
    if not table.scales:
        return None
    predictions = cross_validate(data, evaluator, splits.outer, [card.protocol for card in cards.outer])
    scores = scores_of(evaluator, predictions)
    difference = evaluator.auc_difference(predictions.logits, recommended.logits)
    highest = sum(int(scale.points.max()) for scale in table.scales)
    dropped = np.setdiff1d(fitted.final.predictor.columns, table.columns)
    return PointsResult(
        items=tuple(item_of(data, column, scale) for column, scale in zip(table.columns, table.scales, strict=True)),
        dropped=tuple(data.columns[column].name for column in dropped),
        risks=tuple(expit(table.log_odds(np.arange(highest + 1))).tolist()),
        cut_off=cards.final.cut_off,
        scores=scores,
        sensitivity_is=standing(scores.at_threshold.sensitivity, aim.sensitivity),
        vs_recommended=difference,
        verdict=verdict(difference, margin),
        vs_recommended_at_threshold=differences(evaluator, predictions, recommended),
        predictions=predictions,
    )


def learn_scorecard(data: Dataset, split: Split, model: Fitted, aim: Aim) -> Scorecard:
    labels = data.labels[split.train]
    patients = data.patients[split.train]
    weights = data.weights[split.train]
    logits = model.inner.astype(float)
    sample = np.unique(np.linspace(0, len(labels) - 1, MOST_ROWS).astype(int))

    attention = weights * attention_to(logits, aim.threshold(logits, labels, patients))
    questions = choose_questions(
        data, split.train[sample], model.predictor.columns, logits=logits[sample], weights=attention[sample]
    )
    answered = answers(data, split.train, questions)
    X = with_intercept(centred(answered, weights))
    target = LABEL_SHARE * labels + (1 - LABEL_SHARE) * expit(logits)
    fold_weights = np.vstack([split.in_training(), np.ones(len(labels))]) * weights
    *inner, final = fit_logistic(X[None, :, sample], target[sample], fold_weights[:, sample], PENALTY, tol=1e-2)
    table, worth = in_points(data, questions, final[:-1], mean_of_measured(answered, weights))
    if not table.scales:
        return Scorecard(table, cut_off=0)

    # A patient's own label flatters their total. Leaving out their inner fold shows by how much, for the label's share
    # of the target; the rest of the flattery comes by way of the model, which learned from that label too.
    flattery = np.einsum("ij,ji->i", (final - inner)[split.inner], X) / LABEL_SHARE
    totals = table.totals(data.values[split.train]) - flattery / worth
    slope, intercept = calibration_line(totals * worth, labels, weights)
    measured = has_any(data.values[np.ix_(split.train, table.columns)])
    threshold = aim.threshold(np.where(measured, totals, np.nan), labels, patients)
    return Scorecard(replace(table, intercept=intercept, per_point=slope * worth), cut_off=round(max(threshold, 0)))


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


def item_of(data: Dataset, column: int, scale: Scale) -> Item:
    if scale.cuts is None:
        bands = level_bands(data.columns[column], scale)
    else:
        edges = pairwise([None, *scale.cuts.tolist(), None])
        bands = [
            Band(range_label(low, high), low, high, (), points)
            for (low, high), points in zip(edges, scale.points.tolist(), strict=True)
        ]
        values = data.values[:, column]
        if np.isin(values[~np.isnan(values)], (0, 1)).all():
            bands = [replace(band, label=label) for band, label in zip(bands, "01", strict=True)]
    return Item(data.columns[column].name, tuple(bands), scale.if_missing)


def level_bands(column: Column, scale: Scale) -> list[Band]:
    bands = []
    for points in np.unique(scale.points).tolist():
        levels = tuple(level for level, own in zip(column.levels, scale.points, strict=True) if own == points)
        bands.append(Band(" or ".join(levels), None, None, levels, points))
    return bands


def range_label(low: float | None, high: float | None) -> str:
    if low is None:
        return f"under {high:.12g}"
    return f"{low:.12g} or more" if high is None else f"{low:.12g} to under {high:.12g}"
