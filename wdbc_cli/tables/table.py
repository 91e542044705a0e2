"""A file as named columns of cells. pandas reads the body, once the head has told how."""

import csv
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

import numpy as np
import pandas as pd

from wdbc_cli.errors import InputError
from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.dialect import split
from wdbc_cli.tables.header import Head
from wdbc_cli.tables.limits import check_limit
from wdbc_cli.tables.names import match, names_an_id, unnamed
from wdbc_cli.tables.notation import MISSING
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

    def keep(self, wanted: np.ndarray, *notes: str) -> "Table":
        if wanted.all():
            return self
        rows = self.rows[wanted]
        columns = {name: cells.take(rows) for name, cells in self.columns.items()}
        return Table(self.source, rows, columns, (*self.notes, *notes))

    def renamed(self, names: Mapping[str, str], *notes: str) -> "Table":
        """Cells keep the file's own name, which is the one that a message must give."""
        columns = {names.get(name, name): cells for name, cells in self.columns.items()}
        return replace(self, columns=columns, notes=(*self.notes, *notes))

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
    numbers, texts = _parse(head, verbatim)
    columns = {}
    for place, name in enumerate(names):
        values = pd.Series(np.concatenate(numbers.pop(place)), copy=False)
        text = pd.concat(texts.pop(place)) if place in texts else _NO_TEXT
        columns[name] = Cells(name, values, text, head.decimal, partial(_locate, head))
    last = columns[names[-1]]
    table = Table(head.source.name, last.numbers.index, columns, head.notes)
    # pandas pads a short row in silence, but a row can be short or blank only if its last cell is empty.
    if last.filled < len(table.rows) or any(map(len, chain(*texts.values()))) or _any_number(numbers):
        table = table.keep(_check_records(head))
    else:
        _check_quotes(head, table)
    empty = [name for place, name in enumerate(names) if name == unnamed(place) and not table.columns[name].filled]
    return replace(table, columns={name: cells for name, cells in table.columns.items() if name not in empty})


def _may_be_id(head: Head, place: int, name: str) -> bool:
    padded = any(re.fullmatch(r"0\d+", cell) for row in head.rows for cell in row[place : place + 1])
    return padded or names_an_id(name)


def _any_number(numbers: Mapping[int, list[np.ndarray]]) -> bool:
    return any(not np.isnan(part).all() for part in chain(*numbers.values()))


def _parse(head: Head, verbatim: Collection[int]) -> tuple[dict[int, list[np.ndarray]], dict[int, list[pd.Series]]]:
    """The numbers and the other cells at each place in a row, chunk by chunk so that text never piles up."""
    numbers, texts = defaultdict(list), defaultdict(list)
    try:
        for chunk in _chunks(head, verbatim):
            check_limit(head.source.name, chunk.index.stop, "rows")
            for place, column in chunk.items():
                values, text = _sort_cells(column, head.decimal, place in verbatim)
                numbers[place].append(values)
                if len(text):
                    texts[place].append(text)
    except pd.errors.ParserError as error:
        _check_records(head)
        raise InputError(f"{head.source.name} opens a quote that it never closes. Remove or close it.") from error
    return numbers, texts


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


def _records(head: Head) -> Iterator[tuple[int, list[str] | None]]:
    """The first line of each record of the body, and its cells; None for those of a plainly regular row."""
    separator, separators = head.separator, len(head.names) - 1
    with head.source.open() as file:
        lines = enumerate(file, start=1)
        rest = (line for _, line in lines)
        list(islice(split(rest, separator), head.skip))
        for number, line in lines:
            regular = line.count(separator) == separators and '"' not in line and separator != " "
            if regular and line.lstrip(separator + " \t\n"):
                yield number, None
            else:
                yield number, next(split(chain([line], rest), separator), [])


def _locate(head: Head, record: int) -> str:
    return head.source.at(next(islice(_records(head), record, None))[0])


def _check_records(head: Head) -> np.ndarray:
    """Stop at a row with too few or too many cells, and tell which records are rows of the table."""
    kept = np.array([cells is None or _is_row(head, line, cells) for line, cells in _records(head)])
    if len(head.names) == 1:
        kept[: np.flatnonzero(kept)[-1]] = True  # With one column, a blank line is a patient with no value
    return kept


def _is_row(head: Head, line: int, cells: list[str]) -> bool:
    width = len(head.names)
    if not "".join(cells).strip(" \t\0\x1a") or (len(cells) < width and cells[0].startswith(("```", "# "))):
        return False
    if any(_swallows_rows(head, cell) for cell in cells if "\n" in cell):
        raise InputError(f"{head.source.at(line)} opens a quote that takes in the rows below. Remove or close it.")
    if 1 < len(cells) < width or "".join(cells[width:]).strip():
        raise InputError(
            f"{head.source.at(line)} has {len(cells)} cells, but the table has {width} columns. "
            "Give it one cell for each, and put quotes around any cell that holds the separator."
        )
    return True


def _swallows_rows(head: Head, cell: str) -> bool:
    return "\n" in cell and head.separator != " " and cell.count(head.separator) >= max(2, len(head.names) - 1)


def _check_quotes(head: Head, table: Table) -> None:
    """Two stray quotes can join several rows into one that has just the right number of cells."""
    if any("\n" in "".join(cells.text.to_numpy()) for cells in table.columns.values()):
        _check_records(head)
