"""Which columns name a row or a patient, and which rows are one patient's."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.names import key, names_a_person, names_a_row_number, names_an_id, unnamed
from wdbc_cli.tables.notation import MISSING, NO_NUMBER

# Equal rows are one patient if a table of this size would match that row by chance less often than this.
_CHANCE = 1e-4
_NO_ID = frozenset({*MISSING, *NO_NUMBER})


def is_id(name: str, cells: Cells) -> bool:
    """By its name, or by values that nothing measured would have: P001, 007, or long numbers with no name."""
    if names_an_id(name):
        return cells.distinct > 2 or key(name) == "id" or len(cells.numbers) <= 2
    if cells.distinct <= min(20, max(3, cells.filled - 1)):
        return False
    if len(cells.text) == cells.filled:
        shapes = {re.sub(r"\d+$", "0", text) for text in cells.spellings}
        return len(shapes) == 1 and bool(re.fullmatch(r"([^\W\d_][\w\- /]*|#)?0", shapes.pop()))
    return name == unnamed(0) and _whole(cells) and cells.distinct > 0.8 * cells.filled and cells.numbers.median() > 1e4


def _whole(cells: Cells) -> bool:
    return cells.text.empty and bool((cells.numbers % 1 == 0).all())


def is_row_number(name: str, cells: Cells) -> bool:
    """Whole numbers that never repeat may be a count of cells, unless they also leave almost no gaps."""
    rows = len(cells.numbers)
    if cells.distinct < rows or not _whole(cells):
        return False
    span = cells.numbers.max() - cells.numbers.min() + 1
    if names_a_row_number(name) or (name == unnamed(0) and (span == rows or cells.numbers.is_monotonic_increasing)):
        return True
    return (span == rows and rows >= 10) or (span <= 1.5 * rows and rows >= 30)


def find_id(columns: Mapping[str, Cells]) -> str | None:
    """The column that best tells rows apart. A site's id, shared by many, does not."""
    ids = [name for name, cells in columns.items() if is_id(name, cells)]
    ids = [name for name in ids if _is_personal(name) or columns[name].distinct >= len(columns[name].numbers) / 10]
    if ids:
        return max(ids, key=lambda name: (names_an_id(name), columns[name].distinct))
    return next((name for name, cells in columns.items() if is_row_number(name, cells)), None)


def _is_personal(name: str) -> bool:
    return names_a_person(name) or key(name) == "id"


def find_group(columns: Mapping[str, Cells]) -> str | None:
    """A patient's id that repeats, beside another id for each sample."""
    repeating = (name for name, cells in columns.items() if _is_personal(name) and 2 < cells.distinct < cells.filled)
    return next(repeating, None)


def row_ids(cells: Cells | None, rows: int) -> np.ndarray:
    """Ids as typed, or row numbers from 1."""
    return cells.typed() if cells else np.array([str(row) for row in range(1, rows + 1)], dtype=object)


def shared(cells: Cells) -> np.ndarray:
    """A code that is equal for rows with the same id, and -1 for rows with none."""
    # Hashes, since a second copy of a million ids would be the peak of memory.
    hashes = np.fromiter((0 if text in _NO_ID else hash(text.casefold()) for text in cells.typed()), np.int64)
    return np.where(hashes == 0, -1, pd.factorize(hashes)[0])


def copies(values: np.ndarray) -> np.ndarray:
    """A code that is equal for rows which repeat one another beyond chance, and -1 for all others."""
    frame = pd.DataFrame(values)
    codes = pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]
    repeated = np.bincount(codes)[codes] > 1
    if not repeated.any():
        return np.full(len(codes), -1)
    originals = ~pd.Series(codes).duplicated().to_numpy()
    log_chance = np.full(len(codes), np.log(len(codes)))
    for column in values.T:
        levels = pd.factorize(column, use_na_sentinel=False)[0]
        log_chance += np.log(np.bincount(levels[originals])[levels] / originals.sum())
    return np.where(repeated & (log_chance < np.log(_CHANCE)), codes, -1)


def patients(rows: int, ties: Sequence[np.ndarray]) -> np.ndarray:
    """Number the patients in order of appearance. Rows are one patient's if any chain of equal codes joins them."""
    first = np.arange(rows)
    while True:
        before = first.copy()
        for codes in ties:
            earliest = np.full(rows + 1, rows)
            np.minimum.at(earliest, codes, first)
            first = np.where(codes >= 0, earliest[codes], first)
        first = first[first]
        if np.array_equal(first, before):
            return pd.factorize(first)[0]
