"""Rows that are about the patients and are not one: totals, means, and a header that comes again."""

import re
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.names import counted, key
from wdbc_cli.tables.notation import spell
from wdbc_cli.tables.table import Table

FOOT = 12  # Rows
_CHANCE = 1e-4  # A row with no such name is a summary if a patient would match so well less often than this
_STATISTICS: dict[str, Callable] = {
    "(grand)?totals?|sum": np.nansum,
    "mean|average|avg": np.nanmean,
    "median": np.nanmedian,
    "sd|std|stdd?ev": partial(np.nanstd, ddof=1),
    "min|minimum": np.nanmin,
    "max|maximum": np.nanmax,
    "n|count": lambda values: np.sum(~np.isnan(values)),
}


def without_summaries(table: Table, totals_only: bool = False) -> Table:
    """With `totals_only`, a row whose id is Max or Mean is a patient's, whatever its values."""
    columns = list(table.columns.values())
    rows = len(table.lines)
    plainest = sorted(columns, key=lambda cells: len(cells.texts))[:3]
    repeats = np.all([cells.rows_with([cells.name]) for cells in plainest], axis=0)
    if repeats.any():
        table.notes.append(f"Skipped {counted(repeats.sum(), 'repeat')} of the header.")
        return without_summaries(table.keep(~repeats), totals_only)
    found = _foot(columns[:100], rows, totals_only)
    if found:
        table.notes.append(f"{table.at(found[0])}: skipped {counted(len(found), 'row')} of totals or means.")
    return table.keep(~np.isin(np.arange(rows), found))


def _foot(columns: list[Cells], rows: int, totals_only: bool) -> list[int]:
    """The summaries among the last rows. One that only its values tell is no summary if a patient follows it."""
    last = [row for row in range(max(2, rows - FOOT), rows) if any(not np.isnan(each.numbers[row]) for each in columns)]
    for place, first in enumerate(last):
        is_summary = partial(_is_summary, columns, patients=first, totals_only=totals_only)
        if is_summary(first, by_values=False) or all(map(is_summary, last[place:])):
            return list(filter(is_summary, last[place:]))
    return []


def _is_summary(columns: list[Cells], row: int, *, patients: int, totals_only: bool, by_values: bool = True) -> bool:
    """Whether its numbers are the sums of the patients' rows, or another statistic of them."""
    numeric = [cells.numbers for cells in columns if not np.isnan(cells.numbers[row])]
    worded = [cells for cells in columns if cells.codes[row] >= 0]
    if len(worded) > 1:
        return False
    # A total is larger than the rows above it, so a large file is seldom summed for nothing.
    if any(numbers[row] > np.fmax.reduce(numbers[:patients][-1000:]) for numbers in numeric):
        own_sums = [_is_sum(numbers[row], numbers[:patients]) for numbers in numeric if numbers[row]]
        if sum(own_sums) >= max(2, len(own_sums) / 2):
            return True
    if totals_only and not (worded and len(worded[0].sorted_numbers)):
        return False
    word = key(worded[0].texts[worded[0].codes[row]]).rstrip(":") if worded else ""
    own = [numbers[row] for numbers in numeric]
    above = [numbers[:patients] for numbers in numeric]
    with warnings.catch_warnings(action="ignore"):  # Of a column with no numbers above
        for names, statistic in _STATISTICS.items():
            if re.fullmatch(names, word):
                return bool(np.isclose(own, list(map(statistic, above)), rtol=0.05, atol=0.05).mean() >= 0.5)
        return by_values and not totals_only and _matches_beyond_chance(own, above)


def _is_sum(number: float, column: np.ndarray) -> bool:
    """A patient's value may well be the sum of a column that is nearly all zero."""
    return bool(np.sum(abs(column) > 0) > 3 and np.isclose(number, np.nansum(column), rtol=1e-3))


def _matches_beyond_chance(own: list[float], columns: list[np.ndarray]) -> bool:
    """Whether every number is one statistic of its column, to its last digit. Common values are no evidence."""
    steps = [0.51 * 10.0 ** -len(spell(number).partition(".")[2][:9]) for number in own]
    cells = list(zip(own, columns, steps, strict=True))
    if not any(
        all(abs(statistic(column) - number) <= step for number, column, step in cells)
        for statistic in _STATISTICS.values()
    ):
        return False
    shares = np.array([max(1, np.sum(column == number)) / len(column) for number, column, _ in cells])
    is_new = not np.all([column == number for number, column, _ in cells], axis=0).any()
    rare = shares[shares < 0.2]
    return is_new and len(rare) > 2 and bool(rare.prod() < _CHANCE)
