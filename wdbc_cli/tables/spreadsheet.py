"""The CSV files that we write: safe to open in a spreadsheet, and read back exactly."""

import csv
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

# A signed number is no formula. Text that starts with apostrophes before a formula gets one more, to be reversible.
_FORMULA = re.compile(r"'*(?![+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\Z)\s*[=+\-@\t\r]")
_SUSPECT = re.compile(r"\0['\s=+\-@]")


def _guard(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unguard(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _all_text(column: pd.Series) -> str:
    """A column's text in one string. One search of that spares nearly every column a visit to each cell."""
    return "\0" + "\0".join(map(str, column.to_numpy())) if column.dtype.kind == "O" else ""


def _each_text(frame: pd.DataFrame, change: Callable[[Any], Any]) -> pd.DataFrame:
    changed = frame.rename(columns=change)
    for position, (_, column) in enumerate(frame.items()):
        if _SUSPECT.search(_all_text(column)):
            changed.isetitem(position, column.map(change))
    return changed


def write_csv(frame: pd.DataFrame, destination: Path | TextIO) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    # Python 3.11 leaves a carriage return unquoted, where it would start a new row.
    has_return = any("\r" in _all_text(column) for _, column in frame.items())
    quoting = csv.QUOTE_NONNUMERIC if has_return else csv.QUOTE_MINIMAL
    _each_text(frame, _guard).to_csv(destination, index=False, lineterminator="\n", encoding="utf-8", quoting=quoting)


def read_own_csv(path: Path, text: Collection[str] = ()) -> pd.DataFrame:
    """The inverse of `write_csv`. The columns in `text` stay text, even "007" or "NA"; other empty cells are NaN."""
    header = pd.read_csv(path, nrows=0, encoding="utf-8").columns
    verbatim = [name for name in header if _unguard(name) in text]
    frame = pd.read_csv(
        path,
        encoding="utf-8",
        dtype=dict.fromkeys(verbatim, str),
        keep_default_na=False,
        na_values={name: [""] for name in header if name not in verbatim},
        skip_blank_lines=False,
        low_memory=False,
    )
    return _each_text(frame, _unguard)
