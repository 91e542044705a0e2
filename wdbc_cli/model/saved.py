"""The model as users meet it: kept in a file, and given files or data frames of patients."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import pandas as pd

from wdbc_cli.model.calls import table_of_calls
from wdbc_cli.model.file import read_model, write_model
from wdbc_cli.study.panels.panel_model import PanelModel
from wdbc_cli.tables.cohort import read_cohort
from wdbc_cli.tables.dataset import Cohort, Dataset

if TYPE_CHECKING:  # The results' module brings in SciPy
    from wdbc_cli.study.panels.results import SavedPanel

Patients: TypeAlias = str | PathLike[str] | pd.DataFrame


class Model(PanelModel):
    def save(self, path: str | PathLike[str]) -> None:
        write_model(Path(path), self)

    def read(self, table: Patients, sheet: str | None = None) -> Cohort:
        """A panel needs all its columns. To a protocol, an absent one is not taken yet."""
        required = [] if self.stepwise else [column.name for column in self.columns]
        source = table if isinstance(table, pd.DataFrame) else Path(table)
        return read_cohort(source, self.layout, self.columns, required, sheet)

    def predict(self, table: Patients, *, final: bool = False, prevalence: float | None = None) -> pd.DataFrame:
        """`id`, `probability`, `call`, `flags` and `next` for each row of a file or data frame, in order.

        With `final`, a protocol goes on without what is blank. `prevalence` adjusts the probabilities, not the calls.
        What the reader noticed in the table is in the result's `attrs["notes"]`.
        """
        shift = self.shift_to(prevalence)
        cohort = self.read(table)
        calls = table_of_calls(self, cohort, self.decide(cohort, final=final), shift=shift)
        calls.attrs["notes"] = cohort.notes
        return calls


def load_model(path: str | PathLike[str]) -> Model:
    return Model(**vars(read_model(Path(path))))


def models_of(data: Dataset, saved: Mapping[str, "SavedPanel"]) -> dict[str, Model]:
    """The panel study's models, by name."""
    return {
        name: Model.of(name, data, each.protocol, stepwise=name == "reflex", rule_in=each.rule_in)
        for name, each in saved.items()
    }
