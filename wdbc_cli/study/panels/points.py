"""The recommended panel's points table in words and figures, with its own cross-validated scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.special import expit

from wdbc_cli.params import EvaluationParams
from wdbc_cli.study.evaluation.folds import Nested, Split
from wdbc_cli.study.evaluation.intervals import Estimate, Standing, Verdict, standing, verdict
from wdbc_cli.study.evaluation.predictions import Differences, Predictions, Scores, differences, scores_of
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.panels.scorecard import Scale, Scorecard
from wdbc_cli.study.panels.scoring import cross_validate
from wdbc_cli.study.serial import Detail
from wdbc_cli.tables.dataset import Column, Dataset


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


def points_result(
    data: Dataset,
    evaluator: FoldEvaluator,
    splits: Sequence[Split],
    *,
    cards: Nested[Scorecard],
    recommended: Predictions,
    params: EvaluationParams,
) -> PointsResult | None:
    """None if no column earns a point."""
    table = cards.final.table
    if not table.scales:
        return None
    predictions = cross_validate(data, evaluator, splits, [card.protocol for card in cards.outer])
    scores = scores_of(evaluator, predictions)
    difference = evaluator.auc_difference(predictions.logits, recommended.logits)
    highest = sum(int(scale.points.max()) for scale in table.scales)
    return PointsResult(
        items=tuple(item_of(data, column, scale) for column, scale in zip(table.columns, table.scales, strict=True)),
        dropped=tuple(data.columns[column].name for column in cards.final.dropped),
        risks=tuple(expit(table.log_odds(np.arange(highest + 1))).tolist()),
        cut_off=cards.final.cut_off,
        scores=scores,
        sensitivity_is=standing(scores.at_threshold.sensitivity, params.sensitivity),
        vs_recommended=difference,
        verdict=verdict(difference, params.margin),
        vs_recommended_at_threshold=differences(evaluator, predictions, recommended),
        predictions=predictions,
    )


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
