"""Rows of text as columns of cells. Arrow converts the plain numbers, a block at a time, to the last digit."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdbc_cli.errors import InputError
from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.limits import check_shape
from wdbc_cli.tables.names import tidy
from wdbc_cli.tables.notation import MISSING, PLAIN_NUMBER
from wdbc_cli.tables.read.source import Line, Row

CELLS_PER_BLOCK = 150_000
_CELLS_PER_CAST = 5_000  # A cell that is no number slows only so many others
_ID_LIKE = r"^(0\d+|\d{16,})$"  # What a number would not give back as it was typed


def blocks_of(source: str, line_word: str, rows: Iterable[Line], width: int, lines: array) -> Iterator[Row]:
    """The cells of whole rows, one row after another. Adds each row's number to `lines`."""
    block: Row = []
    gaps: list[int] = []  # In a file of one column, a blank line between values is a patient with none
    for line, row in rows:
        if len(row) != width:
            if not tidy("".join(row)) or (len(row) < width and row[0].startswith(("```", "# "))):
                gaps += [line] * (width == 1)
                continue
            if 1 < len(row) < width or tidy("".join(row[width:])):
                raise InputError(
                    f"{source}, {line_word} {line} has {len(row)} cells, but the table has {width} columns. Give it "
                    f"one for each, with quotes around any that holds the separator, or write data.skip: [{line}]"
                )
            row = row[:width] + [""] * (width - len(row))
        while gaps:
            lines.append(gaps.pop(0))
            block.append("")
        lines.append(line)
        block += row
        if len(block) >= max(CELLS_PER_BLOCK, 25 * width):
            check_shape(source, len(lines), width)
            yield block
            block = []
    check_shape(source, len(lines), width)
    yield block


def columns_of(
    blocks: Iterable[Row], names: Sequence[str], ids: Sequence[bool], decimal: str | None
) -> dict[str, Cells]:
    """Columns that are marked in `ids`, or start like ids, stay text, so that 007 keeps its zeros."""
    width, start = len(names), 0
    verbatim = np.array(ids)
    numbers: list[np.ndarray] = []
    texts: dict[int, list[tuple[np.ndarray, pa.Array]]] = {}
    for block in blocks:
        by_column = pa.array(block, pa.string()).take(np.arange(len(block)).reshape(-1, width).T.ravel())
        if not start:
            verbatim |= np.array(pc.match_substring_regex(by_column, _ID_LIKE), bool).reshape(width, -1).any(axis=1)
        values, is_text = _sort_cells(by_column, verbatim, decimal)
        for place in np.flatnonzero(is_text.any(axis=1)).tolist():
            rows = np.flatnonzero(is_text[place])
            found = pc.utf8_trim_whitespace(by_column.take(place * values.shape[1] + rows))
            texts.setdefault(place, []).append(((start + rows).astype(np.int32), found))
        numbers.append(values)
        start += values.shape[1]

    columns = {}
    for place, (name, column) in enumerate(zip(names, _joined(numbers, start), strict=True)):
        columns[name] = Cells.of_numbers(name, column, decimal)
        if place in texts:
            places, parts = zip(*texts.pop(place), strict=True)
            cells = pa.concat_arrays(parts).to_numpy(zero_copy_only=False)
            cells[cells == ""] = None
            columns[name] = columns[name].holding(cells, np.concatenate(places))
    return columns


def _joined(blocks: list[np.ndarray], rows: int) -> list[np.ndarray]:
    """Each block is let go as it is copied, so that a large file is never in memory twice."""
    columns = [np.empty(rows) for _ in blocks[0]]
    while blocks:
        block = blocks.pop()
        start = rows - block.shape[1]
        for column, part in zip(columns, block, strict=True):
            column[start:rows] = part
        rows = start
    return columns


def _sort_cells(cells: pa.Array, verbatim: np.ndarray, decimal: str | None) -> tuple[np.ndarray, np.ndarray]:
    """The plain numbers of a block, as (columns, rows), and where it holds something else."""
    is_verbatim = np.repeat(verbatim, len(cells) // len(verbatim))
    is_gap = pc.is_in(cells, pa.array(MISSING)).to_numpy(zero_copy_only=False)
    digits = pc.if_else(is_gap | is_verbatim, None, cells)
    if decimal == ",":
        digits = pc.replace_substring(pc.replace_substring(digits, ".", "_"), ",", ".")
    values = np.empty(len(cells))
    for start in range(0, len(cells), _CELLS_PER_CAST):
        part = slice(start, start + _CELLS_PER_CAST)
        values[part] = _plain_numbers(digits[part]).to_numpy(zero_copy_only=False)
    is_text = is_verbatim | ~(is_gap | np.isfinite(values))
    values[is_text] = np.nan
    return values.reshape(len(verbatim), -1), is_text.reshape(len(verbatim), -1)


def _plain_numbers(cells: pa.Array) -> pa.Array:
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.float64())
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.match_substring_regex(cells, f"^({PLAIN_NUMBER})$"), cells, None).cast(pa.float64())
