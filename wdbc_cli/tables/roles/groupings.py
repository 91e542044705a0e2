"""Columns that describe the patients: the site, and the subgroups that results are broken down by."""

from itertools import pairwise

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.params import DataParams
from wdbc_cli.tables.amounts import holds_amounts, read_amounts
from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.dataset import Grouping

_MOST_AMOUNTS = 6  # A column of amounts with more values than this is cut into thirds
_MOST_SUBGROUPS = 50


def site_of(name: str, cells: Cells) -> Grouping:
    if len(cells.levels.names) < 2:
        raise InputError(f'data.site names "{name}", which has fewer than two values. Take it out of there.')
    return Grouping(name, cells.levels.names, cells.levels.codes)


def subgroup_of(name: str, cells: Cells, data: DataParams) -> Grouping:
    order = data.ordered.get(name)  # Names the ranks 1, 2, ... that an ordered column holds by now
    if name not in data.categorical and not order and cells.distinct > _MOST_AMOUNTS and holds_amounts(cells):
        return _thirds(name, read_amounts(cells).values)
    levels = cells.levels
    if not 0 < len(levels.names) <= _MOST_SUBGROUPS:
        raise InputError(f'data.subgroups names "{name}", which has {len(levels.names)} values. Take it out of there.')
    return Grouping(name, tuple(order[int(rank) - 1] for rank in levels.names) if order else levels.names, levels.codes)


def _thirds(name: str, values: np.ndarray) -> Grouping:
    """The cuts are values that occur, to three digits, so that each band can be named exactly."""
    known = np.sort(values[~np.isnan(values)])
    above_lowest = known[min(np.searchsorted(known, known[0], side="right"), len(known) - 1)]
    cuts = sorted({float(f"{max(known[len(known) * third // 3], above_lowest):.3g}") for third in (1, 2)})
    between = [f"{low:g} to under {high:g}" for low, high in pairwise(cuts)]
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values, side="right"))
    return Grouping(name, (f"under {cuts[0]:g}", *between, f"{cuts[-1]:g} or more"), codes)
