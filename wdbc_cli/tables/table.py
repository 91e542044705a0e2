"""A file as named columns of cells. pandas reads the body, once the head has told how."""

import csv
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from wdbc_cli.errors import InputError
from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.dialect import split
from wdbc_cli.tables.header import Head
from wdbc_cli.tables.limits import check_limit
from wdbc_cli.tables.names import match, names_an_id, unnamed
from wdbc_cli.tables.notation import MISSING
from wdbc_cli.tables.records import check_records, count_lines, locate
from wdbc_cli.tables.source import Source

_CELLS_PER_CHUNK = 1_000_000
_NO_TEXT = pd.Series([], index=pd.Index([], dtype=int), dtype=object)
_SWAP_MARKS = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Table:
    source: str
    rows: pd.Index  # The place of each row among the records of the file's body
    columns: dict[str, Cells]
    notes: tuple[str, ...] = ()

    def keep(self, wanted: np.ndarray) -> "Table":
        if wanted.all():
            return self
        rows = self.rows[wanted]
        return replace(self, rows=rows, columns={name: cells.take(rows) for name, cells in self.columns.items()})

    def renamed(self, names: Mapping[str, str]) -> "Table":
        """Cells keep the file's own name, which is the one that a message must give."""
        return replace(self, columns={names.get(name, name): cells for name, cells in self.columns.items()})

    def noting(self, note: str) -> "Table":
        return replace(self, notes=(*self.notes, note))

    def marked(self, name: str, markers: Mapping[str, Sequence[str]]) -> Cells:
        """A column with its missing cells blank."""
        return self.columns[name].without([*markers.get("*", ()), *markers.get(name, ())])


@contextmanager
def reading(source: Source) -> Iterator[None]:
    """Put the faults that any pass over a file may meet into the user's words."""
    try:
        yield
    except UnicodeError:
        raise InputError(f"{source.name} mixes text encodings. Save it again as CSV (UTF-8).") from None
    except csv.Error:
        raise InputError(f"{source.name} is not a table, or opens a quote that it never closes. Check it.") from None


def read_body(head: Head, names: Sequence[str], as_typed: Collection[str] = ()) -> Table:
    """Every row that is not blank. Columns that are or may be ids stay text, so that 007 keeps its zeros."""
    typed = {match(name, names) for name in as_typed}
    verbatim = [place for place, name in enumerate(names) if name in typed or _may_be_id(head, place, name)]
    try:
        numbers, texts, regular = _parse(head, verbatim)
    except pd.errors.ParserError as error:
        check_records(head)
        raise InputError(f"{head.source.name} opens a quote that it never closes. Remove or close it.") from error
    rows = pd.RangeIndex(len(numbers[0])) if regular else pd.Index(np.flatnonzero(check_records(head)))
    columns = {}
    for place, name in enumerate(names):
        text = pd.concat(texts[place]) if texts[place] else _NO_TEXT
        cells = Cells(name, pd.Series(numbers.pop(0), copy=False), text, head.decimal, partial(locate, head))
        if name != unnamed(place) or cells.filled or not head.has_header:
            columns[name] = cells if len(rows) == len(cells.numbers) else cells.take(rows)
    return Table(head.source.name, rows, columns, head.notes)


def _may_be_id(head: Head, place: int, name: str) -> bool:
    padded = any(re.fullmatch(r"0\d+", cell) for row in head.rows for cell in row[place : place + 1])
    return padded or names_an_id(name)


def _parse(head: Head, verbatim: Collection[int]) -> tuple[list[np.ndarray], list[list[pd.Series]], bool]:
    """Each column's numbers and other cells, and whether every record is surely a whole row."""
    width, lines = len(head.names), count_lines(head)
    check_limit(head.source.name, lines, "rows")
    check_limit(head.source.name, lines * width, "cells")
    numbers = [np.empty(lines) for _ in range(width)]
    texts: list[list[pd.Series]] = [[] for _ in range(width)]
    regular, end = True, 0
    # Chunk by chunk, so that a column with a few odd cells never becomes a million strings.
    for chunk in _chunks(head, verbatim):
        start, end = end, end + len(chunk)
        # pandas pads a short row in silence, which leaves its last cell empty.
        regular &= chunk[width - 1].notna().all() and chunk.iloc[:, width:].isna().all(axis=None)
        for place in range(width):
            numbers[place][start:end], text = _sort_cells(chunk[place], head.decimal, place in verbatim)
            if len(text):
                texts[place].append(text)
    one_line_each = lines == head.skip + end  # Or else stray quotes may have joined rows
    return [column[:end] for column in numbers], texts, regular and one_line_each


def _chunks(head: Head, verbatim: Collection[int]) -> Iterator[pd.DataFrame]:
    # One spare place takes the cell after a trailing separator, or shows that a row is too long.
    places = range(max(len(head.names), *map(len, head.rows)) + 1)
    with head.source.open() as file:
        list(islice(split(file, head.separator), head.skip))
        yield from pd.read_csv(
            file,
            sep=head.separator,
            decimal=head.decimal or ".",
            skipinitialspace=True,
            skip_blank_lines=False,
            header=None,
            names=places,
            index_col=False,
            dtype=dict.fromkeys(verbatim, object),
            na_values={place: [""] if place in verbatim else MISSING for place in places},
            keep_default_na=False,
            low_memory=False,
            chunksize=max(2_000, _CELLS_PER_CHUNK // len(places)),
        )


def _sort_cells(column: pd.Series, decimal: str | None, verbatim: bool) -> tuple[np.ndarray, pd.Series]:
    """Part a chunk of a column into its plain numbers and the rest."""
    if column.dtype.kind in "iuf":
        values = column.to_numpy(float)
        if not np.isinf(values).any():
            return values, _NO_TEXT
    codes, spellings = pd.factorize(column.to_numpy(object))
    texts = np.array([*(str(text).strip() for text in spellings), ""], dtype=object)
    numbers = np.full(len(texts), np.nan)
    if not verbatim:
        plain = [text.translate(_SWAP_MARKS) for text in texts] if decimal == "," else texts
        numbers = np.array(pd.to_numeric(plain, errors="coerce"), dtype=float)
        numbers[np.isinf(numbers)] = np.nan
    is_text = (np.isnan(numbers) & (texts != ""))[codes]
    return numbers[codes], pd.Series(texts[codes[is_text]], index=column.index[is_text], dtype=object)
