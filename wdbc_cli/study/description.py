"""What `preprocess` says of a table."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.learners.encoding import feature_names
from wdbc_cli.study.panels.gaps import auc_of_gaps
from wdbc_cli.study.serial import Detail
from wdbc_cli.tables.dataset import Column, Dataset

QUARTILES = np.array([0.25, 0.5, 0.75])


@dataclass(frozen=True)
class ClassSummary:
    """One feature in one class: the quartiles of an amount or the count of a level, and NaN for the other.

    The quartiles count each patient once. The counts are of rows, so that they can be checked against the file.
    """

    feature: str
    column: str
    label: int
    rows: int
    missing: int
    count: float
    q1: float
    median: float
    q3: float


@dataclass(frozen=True)
class Description:
    rows: int
    positives: int
    features: int
    cheap_features: int
    missing_cells: int
    censored_cells: int
    rows_left_out: int
    patients: int
    prevalence: float
    majority_share: float
    folds: int
    repeats: int
    gaps_auc: Estimate | None
    by_class: Detail[tuple[ClassSummary, ...]]


def describe(data: Dataset, folds: np.ndarray, seed: int) -> Description:
    """`folds` is (repeats, rows)."""
    patients = data.patient_count
    prevalence = float(data.weights @ data.labels / patients)
    return Description(
        rows=len(data.labels),
        positives=int(data.labels.sum()),
        features=len(data.columns),
        cheap_features=len(data.cheap),
        missing_cells=int(np.isnan(data.values).sum()),
        censored_cells=sum(data.reading.censored.values()),
        rows_left_out=sum(data.reading.left_out.values()),
        patients=patients,
        prevalence=prevalence,
        majority_share=max(prevalence, 1 - prevalence),
        folds=int(folds.max()) + 1,
        repeats=len(folds),
        gaps_auc=auc_of_gaps(data, folds, seed),
        by_class=tuple(by_class(data)),
    )


def by_class(data: Dataset) -> Iterator[ClassSummary]:
    classes = {label: np.flatnonzero(data.labels == label) for label in (1, 0)}
    for column, values in zip(data.columns, data.values.T, strict=True):
        for feature, level in (counted_levels(column, values) or {column.name: None}).items():
            for label, rows in classes.items():
                known = rows[~np.isnan(values[rows])]
                has_quartiles = level is None and len(known)
                q1, median, q3 = quartiles(values[known], data.weights[known]) if has_quartiles else [np.nan] * 3
                yield ClassSummary(
                    feature=feature,
                    column=column.name,
                    label=label,
                    rows=len(rows),
                    missing=len(rows) - len(known),
                    count=np.nan if level is None else int(np.sum(values[known] == level)),
                    q1=q1,
                    median=median,
                    q3=q3,
                )


def quartiles(values: np.ndarray, weights: np.ndarray) -> list[float]:
    """Each value stands at the middle of its weight. With equal weights, these are NumPy's and R's usual quantiles."""
    order = np.argsort(values, kind="stable")
    places = np.cumsum(weights[order]) - weights[order] / 2
    return np.interp(places[0] + QUARTILES * (places[-1] - places[0]), places, values[order]).tolist()


def counted_levels(column: Column, values: np.ndarray) -> dict[str, float | None]:
    """The values to count, by name. A number that takes only two, such as sex, has no useful quartiles."""
    if column.levels:
        return {name: level for level, name in enumerate(feature_names([column]))}
    seen = np.unique(values[~np.isnan(values)])
    return {f"{column.name} = {seen[-1]:g}": seen[-1]} if 0 < len(seen) <= 2 else {}
