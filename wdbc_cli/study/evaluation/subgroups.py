"""Scores within each subgroup of the patients."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wdbc_cli.study.evaluation.disparities import Gap, rows_by_level
from wdbc_cli.study.evaluation.predictions import Predictions, Scores, ThresholdScores, scores_of, threshold_scores
from wdbc_cli.study.evaluation.scores import Evaluator
from wdbc_cli.tables.dataset import Dataset, Grouping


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
class Sites:
    """The whole procedure, learned without a site and scored on that site."""

    column: str
    by_site: dict[str, Subgroup]
    pooled: Subgroup | None  # All the patients of `by_site`, if there are any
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


def subgroup(evaluator: Evaluator, predictions: Mapping[str, Predictions], rows: np.ndarray) -> Subgroup:
    own = evaluator.among(rows)
    return Subgroup(
        patients=own.patient_count,
        cases=round(own.class_sizes[1]),
        recommended=scores_of(own, predictions["recommended"].among(rows)),
        full=scores_of(own, predictions["full"].among(rows)),
        reflex=threshold_scores(own, predictions["reflex"].among(rows)),
    )
