"""A file or a data frame as named columns of cells."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wdbc_cli.tables.cells import Cells


@dataclass(frozen=True)
class Table:
    source: str
    columns: dict[str, Cells]
    lines: np.ndarray  # (rows,) where each row is in the file
    header: tuple[str, ...]  # A name for every column of the file, in order
    # These two are one log, which each later step adds to, whichever copy of the table it has
    notes: list[str]
    found: dict[str, Any]  # The `data` settings that were detected, and are not plain
    line_word: str = "row"
    has_header: bool = True
    categorical: frozenset[str] = frozenset()  # Columns that the file itself declares to be codes

    def keep(self, wanted: np.ndarray) -> "Table":
        if wanted.all():
            return self
        rows = np.flatnonzero(wanted)
        return replace(
            self, lines=self.lines[rows], columns={name: self.columns[name].take(rows) for name in self.columns}
        )

    def without_blank_rows(self) -> "Table":
        filled = np.zeros(len(self.lines), bool)
        for cells in self.columns.values():
            filled |= cells.is_filled
            if filled.all():
                break
        return self.keep(filled)

    def renamed(self, names: Mapping[str, str]) -> "Table":
        columns = {names.get(name, name): cells for name, cells in self.columns.items()}
        return replace(self, columns=columns, header=tuple(names.get(name, name) for name in self.header))

    def at(self, row: int, cells: Cells | None = None) -> str:
        """Where a row or a cell is, for a message."""
        return f"{self.source}, {self.line_word} {self.lines[row]}" + (f', column "{cells.name}"' if cells else "")
