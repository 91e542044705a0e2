"""Which columns are features, and of which kind. The rest would leak the answer or mislead, and are set aside."""

from dataclasses import dataclass

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.tables.amounts import LARGEST, PRESSURES, holds_amounts, holds_pressures, pressure, read_amounts
from wdbc_cli.tables.cells import Cells, Levels
from wdbc_cli.tables.names import listing, names_a_site, words
from wdbc_cli.tables.notation import NOT_DONE, is_amount
from wdbc_cli.tables.roles.identity import may_be_measured
from wdbc_cli.tables.roles.outcome import MOST_VALUES
from wdbc_cli.tables.table import Table

MOST_LEVELS = 50
_REMARK_WORDS = {"note", "notes", "comment", "comments", "remark", "remarks", "surname"}


@dataclass(frozen=True)
class Feature:
    name: str
    origin: str  # The table's column, which gives two features if it holds blood pressures
    values: np.ndarray
    levels: tuple[str, ...] = ()
    unit: str = ""
    censored: int = 0
    note: str = ""


def read_features(
    table: Table, name: str, labels: np.ndarray, *, categorical: bool, wanted: bool
) -> list[Feature] | str:
    """What a column gives, or the reason to set it aside. One that the settings name is `wanted`, and trusted."""
    cells = table.columns[name].without(NOT_DONE)
    if reason := _not_a_test(name, cells, labels, wanted):
        return reason
    if not categorical and holds_pressures(cells):
        features = [_amounts(table, name + part, name, pressure(cells, part)) for part in PRESSURES]
    elif not categorical and holds_amounts(cells):
        features = [_amounts(table, name, name, cells)]
    elif not wanted and cells.distinct > max(2, min(0.8 * cells.filled, max(20, cells.filled / 2))):
        return "free text"
    elif not categorical and len(cells.levels.names) > MOST_LEVELS:
        return f"free text, or more than {MOST_LEVELS} categories"
    else:
        levels = cells.levels
        values = levels.mapped(range(len(levels.names)))
        features = [Feature(name, name, values, levels.names, note=_category_note(name, levels, categorical))]
    return _uninformative(features[0].values, labels, wanted) or features


def _category_note(name: str, levels: Levels, is_declared: bool) -> str:
    if levels.merged:
        return f'Column "{name}": took {listing(levels.merged)} for another spelling of a category.'
    if not is_declared and names_a_site(name) and "visit" not in words(name):
        return f'Column "{name}" is taken for a test. If it tells where a patient was seen, name it in data.site.'
    if not is_declared and sum(map(is_amount, levels.names)) > 1:
        return f'Column "{name}" is read as categories in no order. To keep their order, list them in data.ordered.'
    return ""


def _not_a_test(name: str, cells: Cells, labels: np.ndarray, wanted: bool) -> str | None:
    if not cells.filled:
        return "empty"
    filled = labels[cells.without_gaps().is_filled]
    # So many rows of one class and none of the other is no chance.
    if len(filled) and filled.min() == filled.max() and np.mean(labels == filled[0]) ** len(filled) < 0.01:
        return "filled for only one class"
    if not wanted and may_be_measured(name, cells):
        raise InputError(
            f'Column "{name}" is named like an id, but its numbers repeat like a measurement\'s. Name it in data.id '
            f'or data.drop; or, to keep it as a test, give it a price: data.measurements: {{"{name}": 1}}'
        )
    return "free text" if not wanted and cells.words and _REMARK_WORDS.intersection(words(name)) else None


def _amounts(table: Table, name: str, origin: str, cells: Cells) -> Feature:
    amounts = read_amounts(cells)
    if amounts.faults:
        row = min(amounts.faults)
        raise InputError(f"{table.at(row, cells)}: {amounts.faults[row]}")
    if 0 < (largest := np.fmax.reduce(abs(amounts.values))) < 1 / LARGEST:
        raise InputError(
            f'{table.source}, column "{cells.name}": its values, {largest:g} at most, are too small to compute with. '
            "Give them in another unit, or as logarithms."
        )
    return Feature(name, origin, amounts.values, unit=amounts.unit, censored=amounts.censored)


def _uninformative(values: np.ndarray, labels: np.ndarray, wanted: bool) -> str | None:
    known = ~np.isnan(values)
    levels = np.unique(values[known])
    if len(levels) < 2:
        return "constant" if len(levels) else "empty"
    # With few rows to a value, chance alone could give each value one class.
    if len(levels) > MOST_VALUES or known.sum() < max(4 * len(levels), min(len(labels), 20)):
        return None
    codes = np.searchsorted(levels, values[known])
    if set(np.bincount(codes, labels[known]) / np.bincount(codes)) != {0, 1}:
        return None
    if len(levels) == 2:
        return "a copy of the label"
    return None if wanted else "each of its values gives the label away"
