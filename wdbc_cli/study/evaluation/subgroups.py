"""Scores within each subgroup of the patients, and the gaps between subgroups that chance does not explain."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import sqrt
from typing import Literal

import numpy as np
from scipy.special import ndtr

from wdbc_cli.study.evaluation.intervals import Estimate, total
from wdbc_cli.study.evaluation.predictions import Predictions, Scores, ThresholdScores, scores_of, threshold_scores
from wdbc_cli.study.evaluation.scores import Evaluator
from wdbc_cli.tables.dataset import Dataset, Grouping

Score = Literal["sensitivity", "specificity"]
FALSE_GAPS = 0.05
SMALLEST_GAP = 0.05


@dataclass(frozen=True)
class Subgroup:
    """A score that its patients cannot give, such as the sensitivity where there is no case, is NaN."""

    patients: int
    cases: int
    recommended: Scores
    full: Scores
    reflex: ThresholdScores

    @property
    def at_threshold(self) -> dict[str, ThresholdScores]:
        """By model, at its own cut-offs."""
        return {"recommended": self.recommended.at_threshold, "full": self.full.at_threshold, "reflex": self.reflex}


@dataclass(frozen=True)
class Gap:
    """At its own cut-offs, a model does clearly worse in one level than in the column's other levels together."""

    column: str
    level: str
    others: tuple[str, ...]
    model: str
    score: Score
    in_level: Estimate
    in_others: Estimate
    difference: Estimate


@dataclass(frozen=True)
class Sites:
    """The whole procedure, learned without a site and scored on that site."""

    column: str
    by_site: dict[str, Subgroup]
    pooled: Subgroup  # All the patients of `by_site`
    rounds: int  # How often it was learned. With many sites, several are left out at once
    not_scored: tuple[str, ...]  # Sites without which too few patients are left to learn from
    gaps: tuple[Gap, ...]


def subgroups_of(
    data: Dataset, evaluator: Evaluator, predictions: Mapping[str, Predictions]
) -> dict[str, dict[str, Subgroup]]:
    """By column and level. `predictions` holds those of recommended, full and reflex."""
    return {grouping.name: levels_of(grouping, evaluator, predictions) for grouping in data.subgroups}


def levels_of(grouping: Grouping, evaluator: Evaluator, predictions: Mapping[str, Predictions]) -> dict[str, Subgroup]:
    return {level: subgroup(evaluator, predictions, rows) for level, rows in rows_by_level(grouping).items()}


def rows_by_level(grouping: Grouping) -> dict[str, np.ndarray]:
    return {grouping.levels[code]: grouping.codes == code for code in np.unique(grouping.codes) if code >= 0}


def subgroup(evaluator: Evaluator, predictions: Mapping[str, Predictions], rows: np.ndarray) -> Subgroup:
    own = evaluator.among(rows)
    return Subgroup(
        patients=own.patient_count,
        cases=round(own.class_sizes[1]),
        recommended=scores_of(own, predictions["recommended"].among(rows)),
        full=scores_of(own, predictions["full"].among(rows)),
        reflex=threshold_scores(own, predictions["reflex"].among(rows)),
    )


def gaps_of(
    groupings: tuple[Grouping, ...], evaluator: Evaluator, predictions: Mapping[str, Predictions]
) -> tuple[Gap, ...]:
    """The clear gaps of the recommended panel and the protocol, widest first."""
    tested = [each for grouping in groupings for each in candidates(grouping, evaluator, predictions)]
    clear = [gap for gap, p in tested if p * len(tested) < FALSE_GAPS and gap.difference.value <= -SMALLEST_GAP]
    return tuple(sorted(clear, key=lambda gap: gap.difference.value))


def candidates(
    grouping: Grouping, evaluator: Evaluator, predictions: Mapping[str, Predictions]
) -> Iterator[tuple[Gap, float]]:
    levels = rows_by_level(grouping)
    scores: tuple[tuple[Score, int], ...] = (("sensitivity", 1), ("specificity", 0))
    for level, rows in levels.items():
        others = tuple(name for name in levels if name != level)
        for score, label in scores:
            inside = rows & (evaluator.labels == label)
            outside = ~rows & (grouping.codes >= 0) & (evaluator.labels == label)
            if not (inside.any() and outside.any()):
                continue
            for model in ("recommended", "reflex"):
                right = predictions[model].calls == label
                here, there = evaluator.share(right, inside), evaluator.share(right, outside)
                difference = total(here, Estimate(-there.value, -there.high, -there.low))
                both = evaluator.share(right, inside | outside).value
                error = sqrt(both * (1 - both) * (1 / evaluator.size(inside) + 1 / evaluator.size(outside)))
                p = float(ndtr(difference.value / error)) if error else 1.0
                yield Gap(grouping.name, level, others, model, score, here, there, difference), p
