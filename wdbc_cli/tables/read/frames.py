"""Tables whose columns have types of their own: data frames, and Parquet, SPSS, Stata, SAS and ARFF files."""

import re
from typing import IO, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa

from wdbc_cli.errors import InputError
from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.limits import LIMITS, check_limit, check_shape
from wdbc_cli.tables.notation import GAP_KEYS, as_text, level_key
from wdbc_cli.tables.read.columns import columns_of
from wdbc_cli.tables.read.source import Source, refusing
from wdbc_cli.tables.table import Table

# liac-arff has no dates, would cut the fraction off an "integer", which Weka keeps, and does not know KEEL's ranges.
_ARFF_AS_TEXT = re.compile(r"""(?i)^(\s*@attribute\s+('[^']*'|"[^"]*"|\S+))\s+(integer|date|real\s*\[).*""")


def frame_table(source: Source, frame: pd.DataFrame) -> Table:
    """A named index is one of the columns, and a column of dtype category holds codes."""
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    check_shape(source.name, *frame.shape)
    if not len(frame):
        raise source.no_rows()
    names = source.column_names([" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame])
    series = dict(zip(names, (column for _, column in frame.items()), strict=True))
    columns = {name: _cells(source, name, column) for name, column in series.items()}
    coded = frozenset(name for name, column in series.items() if isinstance(column.dtype, pd.CategoricalDtype))
    return source.table(columns, np.arange(1, len(frame) + 1), header=tuple(names), categorical=coded)


def _cells(source: Source, name: str, column: pd.Series) -> Cells:
    if column.dtype.kind == "f" and column.dtype.itemsize == 4:
        # By way of its shortest spelling, so that 8.6 does not become 8.600000381.
        column = pd.Series(pa.array(column).cast(pa.string()).cast(pa.float64()).to_numpy(zero_copy_only=False))
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(float, na_value=np.nan)
        if column.dtype.kind == "f" or not (abs(numbers) > 2**53).any():
            return Cells.of_numbers(name, numbers)
    texts = [as_text(value, source.data.decimal) for value in column.astype(object).where(column.notna(), "")]
    return columns_of([pa.array(texts, pa.string())], [name], [source.is_id(name)], source.data.decimal)[name]


def read_parquet(source: Source, file: IO[bytes]) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    with refusing(source.name, "Parquet"):
        parquet = ParquetFile(file)
        about = parquet.metadata
        check_shape(source.name, about.num_rows, about.num_columns)
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        check_limit(source.name, size / 1e6, "megabytes")
        return parquet.read(use_threads=False).to_pandas(use_threads=False)


def read_statistical(source: Source, file: IO[bytes], function: str) -> pd.DataFrame:
    """Through pyreadstat's `function`, which blanks the file's own missing codes."""
    import pyreadstat

    read = getattr(pyreadstat, function)
    with refusing(source.name, "an SPSS, Stata or SAS file"):
        _, about = read(file, metadataonly=True, encoding=source.data.encoding)
        check_shape(source.name, about.number_rows or 0, about.number_columns)
        file.seek(0)
        most = min(LIMITS["rows"], LIMITS["cells"] // about.number_columns)  # Some files do not count their rows
        frame, about = read(file, row_limit=most + 1, encoding=source.data.encoding)
    for name, labels in about.variable_value_labels.items():
        # Labels on some values only, such as the ends of a scale, leave it a number, unless they name a gap.
        if not frame[name].dropna().isin(list(labels)).all():
            labels = {value: label for value, label in labels.items() if level_key(label) in GAP_KEYS}
        frame[name] = frame[name].astype(object).replace(labels)
    return frame


def read_arff(source: Source, text: TextIO) -> pd.DataFrame:
    import arff

    lines = (_ARFF_AS_TEXT.sub(r"\1 string", line) for line in text)
    try:
        relation = arff.load(lines)
    except (arff.ArffException, ValueError, TypeError, IndexError) as error:
        where = f"{source.name}, line {error.line}" if isinstance(error, arff.ArffException) else source.name
        raise InputError(f"{where} is not valid ARFF ({type(error).__name__}). Mend it, or save it as CSV.") from None
    frame = pd.DataFrame(relation["data"], columns=[name for name, _ in relation["attributes"]])
    return frame.astype({name: "category" for name, kind in relation["attributes"] if isinstance(kind, list)})
