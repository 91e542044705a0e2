"""Levels of a column, such as a sex or a site, in which a model does clearly worse than in the others."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import gammaln, softmax

from wdbc_cli.study.evaluation.intervals import Estimate, total
from wdbc_cli.study.evaluation.predictions import Predictions
from wdbc_cli.study.evaluation.scores import Evaluator
from wdbc_cli.tables.dataset import Grouping

Score = Literal["sensitivity", "specificity"]
CLASSES: dict[Score, int] = {"sensitivity": 1, "specificity": 0}
MODELS = ("recommended", "reflex")
SMALLEST_GAP = 0.05
FALSE_GAPS = 0.05  # The chance of any, if no column makes a difference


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


@dataclass(frozen=True, eq=False)
class Contrast:
    """One class's rows in a level, and in the column's other levels."""

    column: str
    level: str
    others: tuple[str, ...]
    score: Score
    inside: np.ndarray
    outside: np.ndarray


def rows_by_level(grouping: Grouping) -> dict[str, np.ndarray]:
    """Of the levels that have any."""
    return {grouping.levels[code]: grouping.codes == code for code in np.unique(grouping.codes) if code >= 0}


def gaps_of(
    groupings: Sequence[Grouping], evaluator: Evaluator, predictions: Mapping[str, Predictions]
) -> tuple[Gap, ...]:
    """Those of the recommended panel and of the protocol, widest first."""
    contrasts = [each for grouping in groupings for each in contrasts_of(grouping, evaluator.labels)]
    gaps = [
        gap_of(evaluator, contrast, model, predictions[model])
        for contrast in contrasts
        for model in MODELS
        if is_clear(evaluator, contrast, predictions[model].calls, comparisons=len(contrasts) * len(MODELS))
    ]
    return tuple(sorted(gaps, key=lambda gap: gap.difference.value))


def contrasts_of(grouping: Grouping, labels: np.ndarray) -> Iterator[Contrast]:
    levels = rows_by_level(grouping)
    for level, rows in levels.items():
        others = tuple(name for name in levels if name != level)
        for score, label in CLASSES.items():
            inside = (labels == label) & rows
            outside = (labels == label) & ~rows & (grouping.codes >= 0)
            if inside.any() and outside.any():
                yield Contrast(grouping.name, level, others, score, inside, outside)


def is_clear(evaluator: Evaluator, contrast: Contrast, calls: np.ndarray, *, comparisons: int) -> bool:
    """Wide enough to matter, and beyond chance after Bonferroni's correction."""
    wrong = calls != evaluator.labels
    sides = (contrast.inside, contrast.outside)
    sizes = np.array([evaluator.size(rows) for rows in sides])
    errors = np.array([evaluator.size(wrong & rows) for rows in sides])
    here, elsewhere = errors / sizes
    return here - elsewhere >= SMALLEST_GAP and fishers_p(errors, sizes) * comparisons < FALSE_GAPS


def fishers_p(errors: np.ndarray, sizes: np.ndarray) -> float:
    """The one-sided mid-p that the first of two groups errs more. Counts are means of repeats, so need not be whole."""
    first, second = np.ceil(sizes - 1e-9)
    in_all = round(errors.sum())
    counts = np.arange(max(0, in_all - second), min(first, in_all) + 1)
    cells = np.array([counts, first - counts, in_all - counts, second - in_all + counts])
    chances = softmax(-gammaln(cells + 1).sum(axis=0))
    return float(np.interp(errors[0], counts, np.flip(np.flip(chances).cumsum()) - chances / 2))


def gap_of(evaluator: Evaluator, contrast: Contrast, model: str, predictions: Predictions) -> Gap:
    def score_among(rows: np.ndarray) -> Estimate:
        return getattr(evaluator.among(rows).calls(predictions.calls[:, rows], aimed_at=1), contrast.score)

    in_level = score_among(contrast.inside)
    in_others = score_among(contrast.outside)
    return Gap(
        column=contrast.column,
        level=contrast.level,
        others=contrast.others,
        model=model,
        score=contrast.score,
        in_level=in_level,
        in_others=in_others,
        difference=total(in_level, in_others.times(-1)),
    )
