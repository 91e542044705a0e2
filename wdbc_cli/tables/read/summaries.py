"""Rows that are about the patients and are not one: totals, means, and a header that comes again."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.names import key
from wdbc_cli.tables.table import Table

FOOT = 12  # Rows
_STATISTICS: dict[tuple[str, ...], Callable] = {
    ("total", "totals", "grandtotal", "sum"): np.nansum,
    ("mean", "average", "avg"): np.nanmean,
    ("median",): np.nanmedian,
    ("sd", "std", "stdev", "stddev"): partial(np.nanstd, ddof=1),
    ("min", "minimum"): np.nanmin,
    ("max", "maximum"): np.nanmax,
    ("n", "count"): lambda values, axis: np.sum(~np.isnan(values), axis),
}


def without_summaries(table: Table, keep_names: bool = False) -> Table:
    """With `keep_names`, a row whose id is Max or Mean is a patient's, whatever its values."""
    columns = list(table.columns.values())
    repeats = np.ones(len(table.lines), bool)
    for cells in sorted(columns, key=lambda cells: len(cells.texts))[:3]:
        repeats &= cells.rows_with([cells.name])
    if repeats.any():
        table = table.keep(~repeats).noting(f"Skipped {repeats.sum()} repeat(s) of the header.")

    columns, rows = list(table.columns.values())[:100], len(table.lines)
    found: list[int] = []
    for row in range(max(2, rows - FOOT), rows):
        if _is_summary(columns, row, patients=min(found, default=row), keep_names=keep_names):
            found.append(row)
    if not found:
        return table
    note = f"{table.at(found[0])}: skipped {len(found)} row(s) of totals or means."
    return table.keep(~np.isin(np.arange(rows), found)).noting(note)


def _is_summary(columns: list[Cells], row: int, patients: int, keep_names: bool) -> bool:
    """Whether most of its numbers are the sums of the patients' rows, or the statistic that its one word names."""
    numeric = [cells.numbers for cells in columns if not np.isnan(cells.numbers[row])]
    words = [cells for cells in columns if cells.codes[row] >= 0]
    # A total is larger than the rows above it, so a large file is seldom summed for nothing.
    if len(words) <= 1 and any(numbers[row] > np.fmax.reduce(numbers[:patients][-1000:]) for numbers in numeric):
        sums = [
            np.isclose(numbers[row], np.nansum(numbers[:patients]), rtol=1e-3) for numbers in numeric if numbers[row]
        ]
        if sum(sums) >= max(2, len(sums) / 2) and patients > 3:
            return True
    if len(words) != 1 or not numeric or (keep_names and len(words[0].sorted_numbers) == 0):
        return False
    word = key(words[0].texts[words[0].codes[row]]).rstrip(":")
    for names, statistic in _STATISTICS.items():
        if word in names:
            values = np.array(numeric)
            with warnings.catch_warnings(action="ignore"):  # Of a column with no numbers above
                expected = statistic(values[:, :patients], axis=1)
            return bool(np.isclose(values[:, row], expected, rtol=0.05, atol=0.05).mean() >= 0.5)
    return False
