"""Finding WDBC's columns in a table, by their names or by their values."""

from collections.abc import Mapping

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.tables import wdbc
from wdbc_cli.tables.names import is_placeholder, listing, unnamed
from wdbc_cli.tables.table import Table

# An id, a row number and a label. The prognostic study (WPBC) has the same thirty columns and five more.
_OTHER_COLUMNS = 3
# In fewer rows than this, a misfit may be one odd patient and not a wrong header.
_ROWS_TO_JUDGE = 3


def wdbc_names(table: Table, expected: bool = False) -> dict[str, str]:
    """Our name for each of WDBC's columns that the table has; nothing if it is another table."""
    named = {name: ours for name in table.columns if (ours := wdbc.canonical(name))}
    if not named:
        return _by_values(table)
    # One "area_mean" among a user's own columns does not make their table WDBC.
    if not expected and len(named) < 10 and len(named) < max(2, len(table.columns) - _OTHER_COLUMNS):
        return {}
    for ours in set(named.values()):
        if len(twins := [name for name in named if named[name] == ours]) > 1:
            raise InputError(f"{table.source}: {listing(twins)} both mean {ours}. Remove or rename one.")
    return named


def _by_values(table: Table) -> dict[str, str]:
    names = [name for name in table.columns if is_placeholder(name)]
    if len(names) > len(wdbc.COLUMNS) + _OTHER_COLUMNS:
        return {}
    for start in range(len(names) - len(wdbc.COLUMNS) + 1):
        run = names[start : start + len(wdbc.COLUMNS)]
        if wdbc.bears_out([table.columns[name].numbers for name in run]):
            found = dict(zip(run, wdbc.COLUMNS, strict=True))
            if names[:start] == [unnamed(0), unnamed(1)] and len(table.columns) == len(names) == start + len(run):
                found |= {unnamed(0): "id", unnamed(1): "diagnosis"}  # As UCI lays it out
            return found
    return {}


def check_geometry(source: str, columns: Mapping[str, np.ndarray]) -> list[str]:
    """Stop if the values contradict WDBC's names, or return a note if there are too few rows to be sure."""
    claim = wdbc.contradiction(columns)
    if claim is None:
        return []
    if len(next(iter(columns.values()))) < _ROWS_TO_JUDGE:
        return [f"{source}: {claim}. Check that each value stands under its own name."]
    raise InputError(
        f"{source}: the values do not fit WDBC's names, since in most rows {claim}. "
        "Put the names in the order of the values, and give new patients' values on the study's scale. "
        "If these are other measurements, give them other names."
    )
