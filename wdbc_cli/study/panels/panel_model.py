"""A protocol with all that it needs to be used away from its study: its columns, their prices, and the prevalence."""

from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Self

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.study.evaluation.odds import prevalence_shift
from wdbc_cli.study.panels.protocol import Decisions, Protocol
from wdbc_cli.tables.dataset import Cohort, Column, Dataset, Layout, Measurement, Setup

BLOCK_CELLS = 600_000  # Of a cohort, taken at once. A predictor's working arrays are many times its input


@dataclass(frozen=True, eq=False, repr=False)
class PanelModel:
    name: str
    origin: str  # "learned from 569 rows of wdbc.csv"
    layout: Layout
    columns: tuple[Column, ...]  # Only those that it reads. Every index below counts among these
    measurements: tuple[Measurement, ...]
    setups: tuple[Setup, ...]
    protocol: Protocol
    stepwise: bool  # Whether a blank means "not taken yet". If not, it is imputed
    rule_in: float | None  # Log odds of the second threshold
    prevalence: float | None  # In the study; a file of format 1 does not say

    @classmethod
    def of(
        cls, name: str, data: Dataset, protocol: Protocol, *, stepwise: bool = False, rule_in: float | None = None
    ) -> Self:
        """From a protocol that reads the columns of `data`."""
        read = np.unique(protocol.columns)
        measurements, setups = prices_among(data, read)
        return cls(
            name=name,
            origin=f"learned from {len(data.labels):,} rows of {data.reading.source}",
            layout=data.layout,
            columns=tuple(data.columns[column] for column in read),
            measurements=measurements,
            setups=setups,
            protocol=renumbered(protocol, read),
            stepwise=stepwise,
            rule_in=rule_in,
            prevalence=float(np.average(data.labels, weights=data.weights)),
        )

    def __repr__(self) -> str:
        return f"<Model {self.name}, {self.origin}>"

    def blocks(self, cohort: Cohort) -> list[slice]:
        """Rows to take at a time. There is always one block, if only an empty one."""
        size = max(1, BLOCK_CELLS // len(self.columns))
        return [slice(start, start + size) for start in range(0, max(1, len(cohort.ids)), size)]

    def values(self, cohort: Cohort, rows: slice = slice(None)) -> np.ndarray:
        """With a gap for a level that the study never saw."""
        values = cohort.values[rows]
        categorical = np.array([bool(column.levels) for column in self.columns])
        return np.where(categorical & (values < 0), np.nan, values)

    def awaited(self, cohort: Cohort, rows: slice) -> np.ndarray:
        """The blank cells, but for those of a measurement that any of its cells says cannot be had."""
        awaited = np.isnan(cohort.values[rows])
        if cohort.not_done is None or not (not_done := cohort.not_done[rows]).any():
            return awaited
        for measurement in self.measurements:
            columns = list(measurement.columns)
            awaited[:, columns] &= ~not_done[:, columns].any(axis=1, keepdims=True)
        return awaited

    def decide(self, cohort: Cohort, *, final: bool) -> Decisions:
        """If `final`, nothing more will be measured, so that nobody is referred."""
        waits = self.stepwise and not final
        parts = [
            self.protocol.apply(self.values(cohort, rows), self.awaited(cohort, rows) if waits else None)
            for rows in self.blocks(cohort)
        ]
        decisions = Decisions(
            calls=np.concatenate([part.calls for part in parts]),
            steps=np.concatenate([part.steps for part in parts]),
            logits=np.concatenate([part.logits for part in parts]),
        )
        self.refuse_faults(cohort, decisions)
        return decisions

    def refuse_faults(self, cohort: Cohort, decisions: Decisions) -> None:
        """A cell that cannot be read is an error only if its patient reached the step that asks for it."""
        step_of_columns = self.step_of_columns()
        for column, messages in cohort.faults.items():
            for row, message in messages.items():
                if decisions.steps[row] >= step_of_columns[column]:
                    raise InputError(message)

    def step_of_columns(self) -> np.ndarray:
        """For each column, the step that asks for it."""
        steps = np.zeros(len(self.columns), int)
        for index in range(len(self.protocol.steps)):
            steps[self.protocol.added_columns(index)] = index
        return steps

    def shift_to(self, prevalence: float | None) -> float:
        """What Bayes' rule adds to all log odds where the disease is this common; nothing for None."""
        if prevalence is None:
            return 0.0
        if not 0 < prevalence < 1:
            raise InputError(f"The prevalence is {prevalence:g}; give a share between 0 and 1, such as 0.05 for 5%.")
        if self.prevalence is None:
            raise InputError(
                "This model does not record its study's prevalence, so its risks cannot be adjusted. "
                'Make it again with "wdbc run".'
            )
        return prevalence_shift(self.prevalence, prevalence)


def prices_among(data: Dataset, read: np.ndarray) -> tuple[tuple[Measurement, ...], tuple[Setup, ...]]:
    """The measurements that give these columns, and their set-ups, each counted among what is kept."""
    column_at = {int(column): position for position, column in enumerate(read)}
    measurements: list[Measurement] = []
    measurement_at = {}
    for index, measurement in enumerate(data.measurements):
        if columns := tuple(column_at[column] for column in measurement.columns if column in column_at):
            measurement_at[index] = len(measurements)
            measurements.append(replace(measurement, columns=columns))
    setups = []
    for setup in data.setups:
        if members := tuple(measurement_at[index] for index in setup.measurements if index in measurement_at):
            setups.append(replace(setup, measurements=members))
    return tuple(measurements), tuple(setups)


def renumbered(part: Any, read: np.ndarray) -> Any:
    """A protocol, or a part of one, for a table of only the columns in `read`.

    In every predictor, a field called `columns` holds indices of the table's columns, and no other field does.
    """
    if isinstance(part, tuple):
        return tuple(renumbered(item, read) for item in part)
    if not is_dataclass(part) or isinstance(part, type):
        return part
    changed = {}
    for field in fields(part):
        value = getattr(part, field.name)
        changed[field.name] = np.searchsorted(read, value) if field.name == "columns" else renumbered(value, read)
    return replace(part, **changed)
