"""Any supported file as a table. Its first bytes tell the format, since extensions often lie."""

import io
import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from wdbc_cli.errors import InputError
from wdbc_cli.tables.limits import check_limit, check_shape
from wdbc_cli.tables.names import listing, unnamed
from wdbc_cli.tables.read import frames, text
from wdbc_cli.tables.read.columns import columns_of
from wdbc_cli.tables.read.header import find_header
from wdbc_cli.tables.read.rows import Line, Row, Rows
from wdbc_cli.tables.read.source import Source, unpacked
from wdbc_cli.tables.read.workbook import workbook_rows
from wdbc_cli.tables.table import Table

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_STATISTICAL = {
    rb"\$FL[23]": "read_sav",
    rb"<stata_dta>|[n-s][\x01\x02]\x01\x00": "read_dta",
    rb"HEADER RECORD\*{7}LIB": "read_xport",
    rb"\x00{12}\xc2\xea\x81\x60": "read_sas7bdat",
}
_NO_TABLE = {
    rb"%PDF": "a PDF",
    rb"\x89PNG|\xff\xd8\xff": "an image",
    rb"(?i)<!doctype|<html|<table|<\?xml": "a web page or XML",
    rb'\{\s*"|\[\s*\{': "JSON",
    rb"version https://git-lfs": "a Git LFS pointer",
}


def read_table(source: Source, content: Path | pd.DataFrame) -> Table:
    if isinstance(content, pd.DataFrame):
        return frames.frame_table(source, content)
    with unpacked(content) as file:
        is_text = not file.read(4).startswith(_WORKBOOKS)
        found = _open(source, file)
        return frames.frame_table(source, found) if isinstance(found, pd.DataFrame) else _table(source, found, is_text)


def read_rows(source: Source, path: Path) -> list[Line]:
    """A small file as it stands, with no header looked for."""
    with unpacked(path) as file:
        found = _open(source, file)
        if isinstance(found, pd.DataFrame):
            return list(enumerate(found.astype(str).to_numpy().tolist(), 1))
        return list(chain.from_iterable(found))


def _open(source: Source, file: IO[bytes]) -> pd.DataFrame | Iterator[Rows]:
    file.seek(0)
    start = file.read(1 << 16)
    file.seek(0)
    if start.startswith(_WORKBOOKS):
        return workbook_rows(source, file)
    if start.startswith(b"PAR1"):
        return frames.read_parquet(source, file)
    for signature, function in _STATISTICAL.items():
        if re.match(signature, start):
            return frames.read_statistical(source, file, function)
    for signature, kind in _NO_TABLE.items():
        if re.match(signature, start):
            raise InputError(f"{source.name} is {kind}. Save the table as CSV (UTF-8) or xlsx.")
    if re.search(rb"(?im)^[^\w\n]*@relation\s", start):
        check_limit(source.name, file.seek(0, io.SEEK_END) / 1e6, "megabytes of workbook or ARFF data")
        file.seek(0)
        return frames.read_arff(source, text.decoded(source, file))
    return text.text_rows(source, text.decoded(source, file))


def _table(source: Source, blocks: Iterator[Rows], is_text: bool) -> Table:
    blocks = (rows.where(~np.isin(rows.lines, source.data.skip)) for rows in blocks)
    line_word = "line" if is_text else "row"
    if source.data.layout == "transposed":
        blocks = iter([_transposed(source, chain.from_iterable(blocks))])
        line_word = "column"
    first = next((rows for rows in blocks if len(rows.lines)), Rows.of([]))
    # Enough rows to find the header by, and no more of a wide table than that.
    widest = first.lengths.max(initial=1)
    check_limit(source.name, widest, "columns")
    top = list(islice(first, np.clip(200_000 // widest, 10, 200)))
    own_names, start = find_header(source, top, first.is_quoted)
    decimal: str | None = source.data.decimal
    if is_text and not decimal:
        decimal = text.find_decimal(source, [row for _, row in top[start:]])
        source.found.update({"decimal": decimal} if decimal == "," else {})
    names = source.column_names(own_names)
    lines = array("q")

    def body() -> Iterator[pa.Array]:
        for block in chain([first.where(first.lines >= top[start][0])], blocks):
            rows = block.fitting(len(names), where=f"{source.name}, {line_word}")
            lines.extend(rows.lines.tolist())
            check_shape(source.name, len(lines), len(names))
            if len(rows.lines):
                yield rows.by_column(len(names))

    columns = columns_of(body(), names, [source.is_id(name) for name in names], decimal)
    has_header = any(own_names) or bool(source.data.columns)
    for place, name in enumerate(names):
        if has_header and name == unnamed(place) and not columns[name].filled:
            del columns[name]
    if not is_text and (empty := [name for name, cells in columns.items() if not cells.filled]):
        source.notes.append(
            f"Nothing is stored under {listing(empty)}. If those cells hold formulas, open the workbook in a "
            "spreadsheet and save it, which stores their values."
        )
    return source.table(columns, np.asarray(lines), header=tuple(names), line_word=line_word, has_header=has_header)


def _transposed(source: Source, lines: Iterable[Line]) -> Rows:
    rows: list[Row] = []
    for number, row in lines:
        if sum(map(bool, row)) > 1:
            if len(rows) == 1 and len(row) == len(rows[0]) + 1:
                rows[0].insert(0, "")  # R writes no name above the names of the rows
            if rows and len(row) != len(rows[0]):
                raise InputError(f"{source.name}, line {number} has {len(row)} cells, not {len(rows[0])}. Mend it.")
            rows.append(row)
            check_shape(source.name, len(row), len(rows))
    return Rows.of(list(zip(*rows, strict=True)))
