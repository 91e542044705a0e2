"""Exports that spread one patient over several rows, gathered into one: a row for each test, or for each form."""

from dataclasses import replace

import numpy as np
import pandas as pd

from wdbc_cli.errors import InputError
from wdbc_cli.params import DataParams
from wdbc_cli.tables.amounts import holds_amounts
from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.limits import check_shape
from wdbc_cli.tables.names import key, listing, match, names_an_outcome, words
from wdbc_cli.tables.roles import identity
from wdbc_cli.tables.roles.patients import shared
from wdbc_cli.tables.table import Table

_TESTS = {"test", "analyte", "parameter", "variable", "marker", "biomarker", "assay", "component", "item", "itemid"}
_VALUES = {"value", "valuenum", "result", "concentration", "level", "reading", "wert"}
_WIDEST_LONG = 40


def gathered(table: Table, data: DataParams) -> Table:
    """The table with a row for each patient or sample. A long one is gathered only if `data.layout` says so."""
    forms = [name for name in table.columns if key(name).endswith(("repeatinstrument", "eventname"))]
    if forms and data.layout != "long":
        return _redcap(table, forms)
    may_be_long = data.layout is None and _may_be_long(table)
    found = _long_columns(table, data) if may_be_long or data.layout == "long" else None
    if found and data.layout == "long":
        return _widened(table, *found)
    if found:
        raise InputError(
            f'{table.source} may have a row for each test, named in "{found[1]}", with its result in "{found[2]}". '
            "If so: --set data.layout=long. If that column is one test: --set data.layout=wide"
        )
    if data.layout == "long":
        raise InputError(
            f"data.layout is long, but {table.source} has no repeating id with one column of tests' names and one of "
            'results. Call them "id", "test" and "value".'
        )
    return table


def check_not_transposed(table: Table, data: DataParams) -> None:
    """The diagnosis is named in the first column, and not in the header."""

    def is_target(name: str) -> bool:
        return key(name) == key(data.target) if data.target else names_an_outcome(name)

    first = next(iter(table.columns.values()))
    named = [text for text in first.texts[:5] if is_target(text) and first.spellings[text] == 1]
    if named and data.layout is None and not any(map(is_target, table.columns)):
        raise InputError(
            f'{table.source} has a row called "{named[0]}". If each patient is a column: --set data.layout=transposed'
        )


def _is_result(name: str) -> bool:
    return bool(_VALUES.intersection(words(name)[-1:]))


def _may_be_long(table: Table) -> bool:
    """A first look, which spares most tables the search."""
    repeats = (1 < len(cells.texts) <= len(table.lines) / 2 for cells in table.columns.values())
    return len(table.columns) <= _WIDEST_LONG and (any(repeats) or any(map(_is_result, table.columns)))


def _first_filled(cells: Cells, groups: np.ndarray) -> np.ndarray:
    """For each group, the first row in which this column is filled, or -1."""
    rows = np.flatnonzero(cells.is_filled)[::-1]
    first = np.full(groups.max() + 1, -1)
    first[groups[rows]] = rows
    return first


def _follows(cells: Cells, groups: np.ndarray) -> bool:
    """Whether a column has at most one value in each group of rows."""
    values = cells.valued(-1e300 * np.arange(1, len(cells.texts) + 1) / (len(cells.texts) + 1))
    return bool((values == values[_first_filled(cells, groups)[groups]])[cells.is_filled].all())


def _one_row_each(table: Table, groups: np.ndarray, names: list[str]) -> Table:
    return replace(
        table,
        columns={name: table.columns[name].take(_first_filled(table.columns[name], groups)) for name in names},
        lines=table.lines[np.unique(groups, return_index=True)[1]],
        line_word=f"the patient from {table.line_word}",
    )


def _groups(*codes: np.ndarray) -> np.ndarray:
    return pd.factorize(np.unique(np.column_stack(codes), axis=0, return_inverse=True)[1].ravel())[0]


def _redcap(table: Table, forms: list[str]) -> Table:
    """A record has a row for each event and repeating instrument. They are one row, if nothing was measured twice."""
    record = shared(next(iter(table.columns.values())))
    events = [table.columns[name].levels.codes for name in forms if key(name).endswith("eventname")]
    if record.min() < 0:
        return table  # The check of the ids names the blank
    kinds = identity.bookkeeping(table.columns)
    columns = {name: cells.recoded({}) for name, cells in table.columns.items() if kinds.get(name) != identity.REDCAP}
    for groups in (_groups(record), _groups(record, *events)):
        twice = [name for name in columns if name not in kinds and not _follows(columns[name], groups)]
        if not twice:
            if groups.max() + 1 == len(groups):
                return table
            table.notes.append(
                f"Gathered REDCap's {len(groups)} rows of events and instruments into {groups.max() + 1}."
            )
            return _one_row_each(table, groups, list(table.columns))
    raise InputError(
        f"{table.source}: a repeating instrument gives some records several values of {listing(twice, most=4)}. "
        "Export one instance of each instrument, such as the last before the diagnosis."
    )


def _long_columns(table: Table, data: DataParams) -> tuple[np.ndarray, str, str] | None:
    """Each row's patient or sample, the column that names the tests and that of the results, if there are such."""
    kinds = identity.bookkeeping(table.columns)
    stated = (match(name, table.columns) for name in (data.id, data.group) if name)
    ids = [*stated, identity.find_group(table.columns, kinds), identity.find_id(table.columns, kinds), *kinds]
    name = next((name for name in ids if name and table.columns[name].distinct <= len(table.lines) / 1.5), None)
    if name is None or (patients := shared(table.columns[name])).min() < 0:
        return None
    varying = {name: cells for name, cells in table.columns.items() if not _follows(cells, patients)}
    tests = [name for name, cells in varying.items() if cells.distinct <= len(patients) / 2 and not _is_result(name)]
    tests = [name for name in tests if _TESTS.intersection(words(name)) or not holds_amounts(varying[name])]
    if not tests:
        return None
    test = max(
        tests, key=lambda name: (name not in kinds, bool(_TESTS.intersection(words(name))), varying[name].distinct)
    )
    codes = varying[test].levels.codes
    results = [name for name, cells in varying.items() if name not in kinds and not _follows(cells, codes + 1)]
    named = [name for name in results if _is_result(name)]
    numeric = [name for name in results if holds_amounts(varying[name]) and varying[name].distinct > 2]
    if named and _TESTS.intersection(words(test)):
        value = max(named, key=lambda name: varying[name].distinct)
    elif len(numeric) == 1 and len(results) <= 2:
        value = numeric[0]
    else:
        return None
    # A patient who has a test twice has several samples, which a date, a visit or a sample's id tells apart.
    samples = _groups(patients)
    for name, cells in varying.items():
        tells_samples = (name in kinds or "visit" in words(name)) and name != test and cells.distinct < len(codes)
        if tells_samples and _groups(samples, codes).max() + 1 < len(codes):
            samples = _groups(samples, shared(cells))
    return samples, test, value


def _widened(table: Table, samples: np.ndarray, test: str, value: str) -> Table:
    tests = table.columns[test].levels
    results = table.columns[value]
    check_shape(table.source, samples.max() + 1, len(tests.names))
    if (twice := pd.Series(_groups(samples, tests.codes)).duplicated().to_numpy() & (tests.codes >= 0)).any():
        row = int(twice.argmax())
        raise InputError(f'{table.at(row)} repeats a patient\'s "{tests.names[tests.codes[row]]}". Keep one result.')
    units = [
        cells.levels for name, cells in table.columns.items() if {"unit", "units", "uom"}.intersection(words(name))
    ]
    kept = [name for name, cells in table.columns.items() if name not in (test, value) and _follows(cells, samples)]
    wide = _one_row_each(table, samples, kept)
    places = np.full((len(tests.names) + 1, len(wide.lines)), -1)
    places[tests.codes, samples] = np.arange(len(samples))
    for name, rows in zip(tests.names, places, strict=False):
        for levels in units:
            if len(used := [levels.names[code] for code in np.unique(levels.codes[rows[rows >= 0]]) if code >= 0]) > 1:
                raise InputError(f'{table.source} gives "{name}" in {listing(used)}. Convert all to one unit.')
        if name in kept:
            raise InputError(f'{table.source} has both a column and a test called "{name}". Rename one.')
        wide.columns[name] = replace(results.take(rows), name=name)
    unused = [name for name in table.columns if name not in (*kept, test, value)]
    table.notes.append(f'Made a column of each "{test}"' + (f", and left out {listing(unused)}." if unused else "."))
    return replace(wide, header=tuple(wide.columns))
