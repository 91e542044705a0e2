"""Reading what the stages wrote."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from wdbc_cli import archive
from wdbc_cli.errors import InputError
from wdbc_cli.params import Params
from wdbc_cli.record import RECORD, Record, read_record
from wdbc_cli.report.findings import Findings
from wdbc_cli.report.names import Names
from wdbc_cli.study.description import Description
from wdbc_cli.study.panels.results import PanelResult
from wdbc_cli.study.validation.results import ValidationResult
from wdbc_cli.tables.dataset import Dataset
from wdbc_cli.tables.spreadsheet import read_own_csv

T = TypeVar("T")
TEXT_COLUMNS = ("id", "feature", "column", "measurement", "measurements", "term", "model")


@dataclass
class Results:
    root: Path
    unfinished: Mapping[str, Path] = field(default_factory=dict)  # Where a stage that is still running writes
    params: Params = field(default_factory=Params)  # For how things are shown: `report` and `data.names`
    stages: tuple[str, ...] = ()  # Those that are part of this study, and current

    def folder(self, stage: str) -> Path:
        return self.unfinished.get(stage, self.root / stage)

    def metrics(self, stage: str) -> dict[str, Any]:
        return json.loads((self.folder(stage) / "metrics.json").read_bytes())

    def record(self, stage: str) -> Record:
        """The stage's settings, inputs, notes and versions."""
        record = read_record(self.folder(stage))
        if record is None:
            raise InputError(f'{self.folder(stage) / RECORD} is missing or damaged. Run "wdbc {stage}" again.')
        return record

    def table(self, stage: str, name: str) -> pd.DataFrame:
        return read_own_csv(self.folder(stage) / name, TEXT_COLUMNS)

    @cached_property
    def data(self) -> Dataset:
        return archive.read(self.folder("preprocess") / "dataset.npz", Dataset)

    def result(self, stage: str, kind: type[T]) -> T:
        return archive.read(self.folder(stage) / "result.npz", kind)

    @cached_property
    def description(self) -> Description:
        return self.result("preprocess", Description)

    @cached_property
    def panel(self) -> PanelResult:
        return self.result("panel", PanelResult)

    @cached_property
    def names(self) -> Names:
        return Names.of(self.data, self.params.data.names)

    @cached_property
    def findings(self) -> Findings:
        validation = self.result("validate", ValidationResult) if "validate" in self.stages else None
        return Findings(self.data, self.panel, self.params, description=self.description, validation=validation)

    @property
    def classes(self) -> tuple[str, str]:
        """The user's names for label 0 and label 1."""
        return self.names.classes
