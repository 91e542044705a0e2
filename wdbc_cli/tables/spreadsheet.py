"""The CSV files that we write: safe to open in a spreadsheet, and read back exactly."""

import csv
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# A signed number is no formula. Text that starts with apostrophes before a formula gets one more, to be reversible.
_FORMULA = re.compile(r"'*(?![+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\Z)\s*[=+\-@\t\r]")
_SUSPECT = re.compile(r"\0['\s=+\-@]")
_CELLS_PER_BLOCK = 200_000


def _guard(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unguard(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def write_csv(frame: pd.DataFrame, destination: Path | TextIO) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(destination, Path):
        with destination.open("w", encoding="utf-8", newline="") as file:
            return write_csv(frame, file)
    _write_rows(destination, np.array([frame.columns], object))
    is_float = (frame.dtypes == np.float64).to_numpy(bool)
    numbers = frame.loc[:, is_float].to_numpy(float)
    others = frame.loc[:, ~is_float]
    step = max(1, _CELLS_PER_BLOCK // max(1, frame.shape[1]))
    for start in range(0, len(frame), step):
        rows = slice(start, start + step)
        cells = np.empty((len(numbers[rows]), frame.shape[1]), object)
        cells[:, is_float] = _spelled(numbers[rows])
        cells[:, ~is_float] = others.iloc[rows].astype(object).to_numpy(na_value="")
        _write_rows(destination, cells, is_text=~is_float)


def _spelled(numbers: np.ndarray) -> np.ndarray:
    """To the last digit, and several times as fast as Python. Whole ones keep their ".0", to be read back as floats."""
    texts = pa.array(numbers.ravel(), from_pandas=True).cast(pa.string())
    is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(texts, "-"))
    texts = pc.if_else(is_whole, pc.binary_join_element_wise(texts, ".0", ""), texts)
    return np.asarray(texts.fill_null("")).reshape(numbers.shape)


def _write_rows(file: TextIO, cells: np.ndarray, is_text: np.ndarray | slice = slice(None)) -> None:
    # One search of all the text spares nearly every block a visit to each cell.
    text = "\0" + "\0".join(map(str, cells[:, is_text].ravel().tolist()))
    if _SUSPECT.search(text):
        cells[:, is_text] = np.frompyfunc(_guard, 1, 1)(cells[:, is_text])
    # Python 3.11 leaves a carriage return unquoted, where it would start a new row.
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL if "\r" in text else csv.QUOTE_MINIMAL)
    writer.writerows(zip(*cells.T.tolist(), strict=True))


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
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        frame[name] = frame[name].map(_unguard)
    return frame.rename(columns=_unguard)
