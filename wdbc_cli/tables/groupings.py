"""Columns that describe the patients: the site, and the subgroups that results are broken down by."""

from itertools import pairwise

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.dataset import Grouping
from wdbc_cli.tables.names import names_a_person


def site_of(cells: Cells) -> Grouping:
    if len(cells.levels.names) < 2:
        raise InputError(f'data.site names "{cells.name}", which has fewer than two values. Take it out of there.')
    return Grouping(cells.name, cells.levels.names, cells.levels.codes)


def subgroup_of(name: str, cells: Cells, categorical: bool) -> Grouping:
    """An amount with many values is cut into thirds."""
    if categorical or cells.words or cells.distinct <= 6:
        return Grouping(name, cells.levels.names, cells.levels.codes)
    values = cells.amounts()
    cuts = np.unique([float(f"{cut:.3g}") for cut in np.nanquantile(values, [1 / 3, 2 / 3])])
    between = [f"{low:g} to under {high:g}" for low, high in pairwise(cuts)]
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values, side="right"))
    return Grouping(name, (f"under {cuts[0]:g}", *between, f"{cuts[-1]:g} or more"), codes)


def check_not_sites(name: str, codes: np.ndarray, labels: np.ndarray) -> None:
    codes = np.unique(codes, return_inverse=True)[1]
    share = np.bincount(codes, labels) / np.bincount(codes)
    mixed = np.mean((share > 0) & (share < 1))
    if len(share) <= 30 and len(codes) >= 8 * len(share) and mixed >= 0.5 and not names_a_person(name):
        raise InputError(f'"{name}" has {len(share)} large groups that hold both classes. Name it in data.site.')
