"""Blocks of text as columns of cells. Arrow converts the plain numbers, a block at a time, to the last digit."""

from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.notation import MISSING, PLAIN_NUMBER

_CELLS_PER_CAST = 2_000  # Or one column. A cell that is no number slows only those that are cast with it
_MISSING = pa.array(MISSING)
_ID_LIKE = r"^ *(0\d+|\d{16,})$"  # What a number would not give back as it was typed


def columns_of(
    blocks: Iterable[pa.Array], names: Sequence[str], ids: Sequence[bool], decimal: str | None
) -> dict[str, Cells]:
    """Each block holds its cells column after column.

    Columns that are marked in `ids`, or start like ids, stay text, so that 007 keeps its zeros.
    """
    verbatim = np.array(ids)
    start = 0
    numbers = [array("d") for _ in names]  # These grow in place, so a large file is never in memory twice
    texts: dict[int, tuple[array, list[pa.Array]]] = {}
    for block in blocks:
        if not start:
            verbatim |= np.array(pc.match_substring_regex(block, _ID_LIKE), bool).reshape(len(names), -1).any(axis=1)
        values, is_text = _sort_cells(block, verbatim, decimal)
        for column, part in zip(numbers, values, strict=True):
            column.frombytes(part.tobytes())
        for place in np.flatnonzero(is_text.any(axis=1)).tolist():
            rows = np.flatnonzero(is_text[place])
            places, cells = texts.setdefault(place, (array("i"), []))
            places.frombytes((start + rows).astype(np.intc).tobytes())
            cells.append(pc.utf8_trim_whitespace(block.take(place * values.shape[1] + rows)))
        start += values.shape[1]

    columns = {}
    for place, name in enumerate(names):
        columns[name] = Cells.of_numbers(name, np.asarray(numbers[place]), decimal)
        if place in texts:
            columns[name] = _with_texts(columns[name], *texts.pop(place))
    return columns


def _with_texts(cells: Cells, rows: array, parts: list[pa.Array]) -> Cells:
    texts = pa.concat_arrays(parts)
    texts = pc.if_else(pc.equal(texts, ""), None, texts).dictionary_encode()
    pa.default_memory_pool().release_unused()  # The hash table of a million ids
    codes = np.full(len(cells.numbers), -1, np.int32)
    codes[rows] = texts.indices.fill_null(-1)
    return replace(cells, texts=tuple(texts.dictionary.to_pylist()), codes=codes)


def _sort_cells(cells: pa.Array, verbatim: np.ndarray, decimal: str | None) -> tuple[np.ndarray, np.ndarray]:
    """The plain numbers of a block, as (columns, rows), and where it holds something else."""
    rows = len(cells) // len(verbatim)
    is_text = np.repeat(verbatim, rows)
    step = rows * max(1, _CELLS_PER_CAST // rows)
    digits = pc.replace_substring(pc.replace_substring(cells, ".", "_"), ",", ".") if decimal == "," else cells
    values = np.full(len(cells), np.nan)
    for start in range(0, len(cells), step):
        part = slice(start, start + step)
        if not is_text[part].all():
            values[part] = _plain_numbers(digits[part]).to_numpy(zero_copy_only=False)
    others = np.flatnonzero(~np.isfinite(values) & ~is_text)
    is_text[others] = ~pc.is_in(cells.take(others), _MISSING).to_numpy(zero_copy_only=False)
    values[is_text] = np.nan
    return values.reshape(len(verbatim), -1), is_text.reshape(len(verbatim), -1)


def _plain_numbers(cells: pa.Array) -> pa.Array:
    """Null for any other cell. The quickest way that works: most cells are numbers, and most of the rest are gaps."""
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.float64())
    with suppress(pa.ArrowInvalid):
        return pc.if_else(pc.is_in(cells, _MISSING), None, cells).cast(pa.float64())
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.match_substring_regex(cells, f"^({PLAIN_NUMBER})$"), cells, None).cast(pa.float64())
