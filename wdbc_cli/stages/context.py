"""What a stage is given: its parameters, the earlier results, and a folder to write in."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from wdbc_cli import archive
from wdbc_cli.params import Params
from wdbc_cli.report.results import Results
from wdbc_cli.study.serial import plain
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset
from wdbc_cli.tables.spreadsheet import write_csv

T = TypeVar("T")


@dataclass
class Context:
    params: Params
    results: Results
    folder: Path
    say: Callable[[str], None]
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        """Say this once, and keep it for the report."""
        if text not in self.notes:
            self.notes.append(text)
            self.say(text)

    def load(self, stage: str, name: str, kind: type[T]) -> T:
        return archive.read(self.results.folder(stage) / name, kind)

    @property
    def data(self) -> Dataset:
        return self.results.data

    @cached_property
    def folds(self) -> np.ndarray:
        return self.load("preprocess", "folds.npz", np.ndarray)

    @property
    def shortcuts(self) -> Shortcuts:
        return Shortcuts(len(self.data.labels), self.params.evaluation.adapt, self.note)

    def save(self, name: str, content: Any) -> None:
        archive.write(self.folder / name, content)

    def write_table(self, name: str, table: Any) -> None:
        """From anything that makes a data frame: a list of rows, or a dict of columns."""
        write_csv(pd.DataFrame(table), self.folder / name)

    def write_result(self, result: object) -> None:
        """Whole for the report, and without its details for people and DVC."""
        self.save("result.npz", result)
        (self.folder / "metrics.json").write_text(json.dumps(plain(result), indent=2) + "\n", encoding="utf-8")
