"""How a cohort differs from the study, and whether it is the study's own patients again."""

from collections.abc import Sequence

import numpy as np

from wdbc_cli.study.validation.results import ColumnShift, Shift, Spread
from wdbc_cli.tables.dataset import Column, Dataset

QUARTILES = np.array([0.25, 0.5, 0.75])
LARGE_DIFFERENCE = 0.5  # Standardised
FEWEST_VALUES = 10  # For a standardised difference to mean anything
MANY_MORE_GAPS = 0.2
GAP_CODE = -3e38  # Stands for a gap in a row's hash
BEYOND_CHANCE = 4.0  # Standard deviations


def shift_from(study: Dataset, columns: Sequence[Column], *, values: np.ndarray, weights: np.ndarray) -> Shift:
    """`values` holds the cohort's labelled rows for these of the study's columns."""
    place = {column.name: index for index, column in enumerate(study.columns)}
    own = study.values[:, [place[column.name] for column in columns]]
    shifts = [
        column_shift(column, Sample(own[:, index], study.weights), Sample(values[:, index], weights))
        for index, column in enumerate(columns)
    ]
    differences = {each.column: abs(each.standardised_difference) for each in shifts}
    more_gaps = {each.column: each.cohort.missing - each.study.missing for each in shifts}
    return Shift(
        study_prevalence=float(np.average(study.labels, weights=study.weights)),
        shifted=largest_first(differences, LARGE_DIFFERENCE),
        more_often_missing=largest_first(more_gaps, MANY_MORE_GAPS),
        rows_from_study=rows_from_study(own, values),
        columns=tuple(shifts),
    )


def largest_first(sizes: dict[str, float], least: float) -> tuple[str, ...]:
    large = [name for name, size in sizes.items() if size >= least]
    return tuple(sorted(large, key=lambda name: -sizes[name]))


class Sample:
    """The values that one column has in one table, in order and without its gaps."""

    def __init__(self, cells: np.ndarray, weights: np.ndarray) -> None:
        known = ~np.isnan(cells)
        self.missing = float(weights @ ~known / weights.sum())
        order = np.argsort(cells)[: known.sum()]  # Gaps sort last
        self.values = cells[order]
        self.weights = weights[order] / (weights[order].sum() or 1)

    def spread(self, levels: dict[str, float]) -> Spread:
        quartiles = [np.nan] * 3
        shares = {}
        if len(self.values) and levels:
            shares = {name: float(self.weights @ (self.values == code)) for name, code in levels.items()}
        elif len(self.values):
            quartiles = self.values[self.weights.cumsum().searchsorted(QUARTILES - 1e-9)].tolist()
        q1, median, q3 = quartiles
        return Spread(missing=self.missing, q1=q1, median=median, q3=q3, levels=shares)

    def moments(self, level: float | None) -> tuple[float, float]:
        """The mean and variance of the values or, given a level, of having it."""
        x = self.values if level is None else self.values == level
        mean = float(self.weights @ x)
        with np.errstate(over="ignore"):
            return mean, float(self.weights @ np.square(x - mean))


def column_shift(column: Column, study: Sample, cohort: Sample) -> ColumnShift:
    levels = {name: float(code) for code, name in enumerate(column.levels)}
    seen = np.union1d(study.values, cohort.values)
    if not levels and len(seen) <= 2:
        levels = {f"{value:g}": float(value) for value in seen}
    compared: list[float | None] = [*levels.values()] if column.levels else [None]
    difference = max((standardised_difference(study, cohort, level) for level in compared), key=abs)
    return ColumnShift(column.name, study.spread(levels), cohort.spread(levels), difference)


def standardised_difference(study: Sample, cohort: Sample, level: float | None) -> float:
    """The difference in means over the root of the mean of the two variances."""
    if min(len(study.values), len(cohort.values)) < FEWEST_VALUES:
        return np.nan
    study_mean, study_variance = study.moments(level)
    cohort_mean, cohort_variance = cohort.moments(level)
    spread = np.sqrt((study_variance + cohort_variance) / 2)
    return float((cohort_mean - study_mean) / spread) if spread > 0 else np.nan


def rows_from_study(study: np.ndarray, cohort: np.ndarray) -> int:
    """The cohort's rows that equal one of the study's in every column that the cohort has.

    With few or coarse columns, strangers match too, about as often as the study's rows match one another. Matches that
    this would explain count as none.
    """
    present = np.flatnonzero(~np.isnan(cohort).all(axis=0))
    study_keys = row_keys(study, present)
    matches = int(np.isin(row_keys(cohort, present), study_keys).sum())
    copies = np.unique(study_keys, return_counts=True)[1]
    chance = copies[copies > 1].sum() / len(study)
    variance = len(cohort) * chance * (1 - chance) * (1 + len(cohort) / len(study))
    return matches if matches > len(cohort) * chance + BEYOND_CHANCE * np.sqrt(variance) else 0


def row_keys(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A hash of each row. Single precision forgives the last digits, which may change when a file is saved again."""
    keys = np.zeros(len(values), np.uint64)
    for column in columns:
        with np.errstate(over="ignore"):
            cells = np.nan_to_num(values[:, column], nan=GAP_CODE).astype(np.float32)
        keys = (keys ^ cells.view(np.uint32)) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(32)
    return keys
