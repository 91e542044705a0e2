"""A table once it is understood: numbers, labels, and what each column is. Needs NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np


def patient_weights(patients: np.ndarray) -> np.ndarray:
    """Weights for rows that make each patient count once."""
    return 1 / np.bincount(patients)[patients]


@dataclass(frozen=True)
class Column:
    """A feature. A categorical one has `levels`, and its values are indices into them."""

    name: str
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Measurement:
    """What is paid for: one or more columns, by index, and a cost."""

    name: str
    columns: tuple[int, ...]
    cost: float


@dataclass(frozen=True)
class Setup:
    """A cost that is paid once, by the first of these measurements, by index, that is taken."""

    name: str
    measurements: tuple[int, ...]
    cost: float


@dataclass(frozen=True)
class Grouping:
    """A column that describes the patients, whether or not it is also a feature: a site, or a subgroup."""

    name: str
    levels: tuple[str, ...]
    codes: np.ndarray  # (rows,) indices into `levels`, or -1 where it is not known


@dataclass(frozen=True)
class Layout:
    """How the study's file was read. A saved model keeps this, to read new patients in the same way."""

    target: str
    positive: tuple[str, ...]  # The target's values that mean the disease
    negative: tuple[str, ...]
    positive_name: str  # What to call each class in a sentence: "malignant", "num = 1, 2, 3 or 4"
    negative_name: str
    id: str | None = None
    group: str | None = None
    header: tuple[str, ...] = ()  # Every column of the file, in order, for a later file that has no header
    missing: dict[str, list[str]] = field(default_factory=dict)
    is_wdbc: bool = False
    is_rescaled: bool = False  # WDBC's columns were standardised, so their geometry cannot be checked
    leaves_others_out: bool = False  # A label that is in neither list is no control
    group_pattern: str | None = None  # A regular expression that takes the patient out of the group's values
    recode: dict[str, dict[str, str]] = field(default_factory=dict)  # With `low`, `high` and ranks as their numbers
    units: dict[str, str] = field(default_factory=dict)  # Those that the cells stated
    file: dict[str, Any] = field(default_factory=dict)  # The `data` settings that say how to read such a file


@dataclass(frozen=True)
class Reading:
    """What happened on the way from the file to the dataset, for the user to check."""

    source: str  # The file's name, without its folder
    rows_read: int
    left_out: dict[str, int] = field(default_factory=dict)  # Reason -> rows
    set_aside: dict[str, str] = field(default_factory=dict)  # Column -> reason
    censored: dict[str, int] = field(default_factory=dict)  # Column -> cells past a detection limit
    notes: tuple[str, ...] = ()
    found: dict[str, Any] = field(default_factory=dict)  # The `data` settings that were detected, for `init` to write


@dataclass(frozen=True)
class Dataset:
    ids: np.ndarray  # (rows,) text, as typed; row numbers from 1 if the file has no id
    labels: np.ndarray  # (rows,) 1 for the disease, else 0
    patients: np.ndarray  # (rows,) 0, 1, 2, ... in order of first appearance; equal for rows that share a fold
    values: np.ndarray  # (rows, columns) float64, NaN where missing
    columns: tuple[Column, ...]
    cheap: tuple[int, ...]  # Columns; empty if the user names no cheap panel
    measurements: tuple[Measurement, ...]  # Each column is in exactly one, and each is wholly cheap or wholly costly
    layout: Layout
    reading: Reading
    setups: tuple[Setup, ...] = ()
    site: Grouping | None = None
    subgroups: tuple[Grouping, ...] = ()

    @property
    def patient_count(self) -> int:
        return int(self.patients.max()) + 1

    @cached_property
    def weights(self) -> np.ndarray:
        return patient_weights(self.patients)

    @property
    def every(self) -> tuple[int, ...]:
        return tuple(range(len(self.columns)))

    @property
    def costly(self) -> tuple[int, ...]:
        return tuple(sorted(set(self.every) - set(self.cheap)))

    def is_cheap(self, measurement: Measurement) -> bool:
        return measurement.columns[0] in self.cheap


@dataclass(frozen=True)
class Cohort:
    """New patients for a saved model: every row of their file, in order."""

    ids: np.ndarray  # (rows,) text
    values: np.ndarray  # (rows, the model's columns), NaN where missing, -1 for a level that the study never saw
    labels: np.ndarray | None  # (rows,) 1.0, 0.0 or NaN; None if the file has no usable target
    patients: np.ndarray | None  # As in `Dataset`; None without labels
    notes: tuple[str, ...] = ()
    not_done: np.ndarray | None = None  # Like `values`: True where a cell says that the test cannot be had
    # Column -> row -> what is wrong with that cell, which is NaN in `values`. It is an error once a model asks for it.
    faults: dict[int, dict[int, str]] = field(default_factory=dict)
    absent: tuple[str, ...] = ()  # The columns that the file does not have

    @property
    def labelled(self) -> np.ndarray:
        return np.zeros(len(self.ids), bool) if self.labels is None else ~np.isnan(self.labels)

    def of_columns(self, columns: Sequence[int]) -> "Cohort":
        return replace(
            self,
            values=self.values[:, columns],
            not_done=None if self.not_done is None else self.not_done[:, columns],
            faults={place: self.faults[column] for place, column in enumerate(columns) if column in self.faults},
        )
