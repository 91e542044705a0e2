"""New patients for a saved model, read as the study's own file was."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from wdbc_cli.errors import InputError, MissingSettingError, suggestion
from wdbc_cli.params import DataParams
from wdbc_cli.tables import wdbc
from wdbc_cli.tables.amounts import PRESSURES, pressure, read_amounts
from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.dataset import Cohort, Column, Layout
from wdbc_cli.tables.names import counted, free_name, listing, matcher
from wdbc_cli.tables.notation import NOT_DONE, level_key
from wdbc_cli.tables.read.files import read_table
from wdbc_cli.tables.read.source import Source
from wdbc_cli.tables.read.summaries import without_summaries
from wdbc_cli.tables.reshape import gathered
from wdbc_cli.tables.roles import identity, patients
from wdbc_cli.tables.roles.outcome import MOST_VALUES, diagnoses, likely_targets, names_a_disease, told_by_words
from wdbc_cli.tables.roles.settings import marked
from wdbc_cli.tables.table import Table
from wdbc_cli.tables.wdbc.recognise import check_geometry, wdbc_names


def read_cohort(
    file: Path | pd.DataFrame,
    layout: Layout,
    columns: Sequence[Column],
    required: Collection[str],
    sheet: str | None = None,
) -> Cohort:
    """Every row of the file, in order. Of `columns`, those that are absent and not `required` are all NaN."""
    in_study = {free_name(name): name for name in layout.header}
    names = [in_study.get(column.name, column.name) for column in columns]
    try:
        table = _read_either_way(file, layout, names, sheet)
    except MissingSettingError as error:
        if error.key == "sheet":  # data.sheet is the study's own
            raise InputError(
                f"{error.found} Say which with --sheet or, for a listed cohort, validate.sheets."
            ) from None
        raise
    _check_present(table, {in_study.get(name, name) for name in required})
    studied = {*names, *layout.header}
    spare = {name: cells for name, cells in table.columns.items() if name not in studied}
    id_name = layout.id if layout.id in table.columns else identity.find_id(spare, identity.bookkeeping(spare))
    if id_name and isinstance(file, Path):
        table = table.without_blank_rows()  # With no ids, a row of bare separators is a patient with nothing measured
    ids = patients.row_ids(table.columns.get(id_name or ""), len(table.lines))
    labels = _labels(table, layout, spare.keys())
    notes = table.notes
    ties = [] if labels is None else list(patients.ties_of(table, replace(layout, id=id_name)).values())
    if ties and (nameless := np.sum(np.max(ties, axis=0) < 0)):
        notes.append(f"The id is blank in {counted(nameless, 'row')}, and each is scored as another patient.")

    absent = tuple(column.name for name, column in zip(names, columns, strict=True) if name not in table.columns)
    values = np.empty((len(ids), len(columns)), order="F")
    not_done = np.zeros(values.shape, bool, order="F")
    faults = {}
    for index, (name, column) in enumerate(zip(names, columns, strict=True)):
        if name not in table.columns:
            values[:, index] = np.nan
            continue
        # Each column is let go as it is copied, so that a large file is never in memory twice.
        cells = marked(table.columns.pop(name), _origin(name, layout), layout.missing, layout.recode)
        if said := [text for text in cells.texts if level_key(text) in NOT_DONE]:
            not_done[:, index] = cells.rows_with(said)
        if column.levels:
            values[:, index] = _levels(cells, column, notes)
            continue
        amounts = read_amounts(cells, layout.units.get(name, ""))
        values[:, index] = amounts.values
        if amounts.faults:
            faults[index] = {row: f"{table.at(row, cells)}: {complaint}" for row, complaint in amounts.faults.items()}
        if amounts.censored:
            notes.append(f'Column "{column.name}": {counted(amounts.censored, "cell")} past a detection limit.')
        if amounts.unit and name not in layout.units:
            notes.append(f'Column "{column.name}" is in "{amounts.unit}"; check that the study\'s was too.')
    if layout.is_wdbc and not layout.is_rescaled:
        notes += check_geometry(table.source, dict(zip(names, values.T, strict=True)))
    people = None if labels is None else patients.patients(len(ids), ties)
    return Cohort(ids, values, labels, people, tuple(notes), not_done, faults, absent)


def _origin(name: str, layout: Layout) -> str:
    """The study's column that gave a feature: "bp" for "bp systolic"."""
    return name.rpartition(" ")[0] if name.endswith(PRESSURES) and name not in layout.header else name


def _read_either_way(file: Path | pd.DataFrame, layout: Layout, features: Sequence[str], sheet: str | None) -> Table:
    """As a plain table, or else by the study's settings. Those come second: a line that it skipped may be a patient."""
    plain = DataParams(sheet=sheet, id=layout.id, group=layout.group)
    try:
        table = _read(file, plain, layout, features)
    except InputError:
        if not layout.file:
            raise
        return _read(file, plain.model_copy(update=layout.file), layout, features)
    if layout.file and table.columns.keys().isdisjoint(features):
        with suppress(InputError):
            other = _read(file, plain.model_copy(update=layout.file), layout, features)
            return table if other.columns.keys().isdisjoint(features) else other
    return table


def _read(file: Path | pd.DataFrame, data: DataParams, layout: Layout, features: Sequence[str]) -> Table:
    """The table, with each column that the study had under the study's name for it."""
    expected = dict.fromkeys([*layout.header, *features])
    name = file.name if isinstance(file, Path) else "The data frame"
    table = read_table(Source(name, data, expected, code_page=layout.file.get("encoding")), file)
    if isinstance(file, Path):
        table = without_summaries(table, totals_only=True)
        table.notes.extend([f"Passed over the lines {data.skip}, as in the study."] if data.skip else [])
    if not table.has_header and len(table.header) == len(layout.header):
        table = table.renamed(dict(zip(table.header, layout.header, strict=True)))
        table.notes.append("The file has no header; its columns were taken to be the study's, in order.")
    elif layout.is_wdbc and (renamed := wdbc_names(table, expected=True)):
        table = table.renamed(renamed)
    elif not table.has_header:
        raise InputError(
            f"{name} has no header, and {len(table.header)} columns where the study had {len(layout.header)}. "
            f"Add a first row that names them, such as {listing(features, most=4)}."
        )
    table = _as_in_study(table, expected)
    # A table that has the model's columns is not long, whatever else it has.
    is_wide = table.columns.keys() >= set(features)
    table = _as_in_study(gathered(table, data.model_copy(update={"layout": "wide"}) if is_wide else data), expected)
    for feature in features:
        if feature not in table.columns and (origin := _origin(feature, layout)) in table.columns:
            table.columns[feature] = pressure(table.columns[origin], feature.removeprefix(origin))
    return table


def _as_in_study(table: Table, expected: Collection[str]) -> Table:
    spelled = matcher([name for name in table.columns if name not in expected])
    return table.renamed({found: name for name in expected if name not in table.columns and (found := spelled(name))})


def _check_present(table: Table, required: Collection[str]) -> None:
    if absent := sorted(name for name in required if name not in table.columns):
        others = [name for name in table.columns if name not in required and name not in wdbc.COLUMNS]
        raise InputError(
            f"{table.source} lacks the column{'s' * (len(absent) > 1)} {listing(absent)}, which the model needs. "
            f"Add or rename; a cell may be blank if it was not measured.{suggestion(absent[0], others)}"
        )


def _levels(cells: Cells, column: Column, notes: list[str]) -> np.ndarray:
    """Each row's index among the study's levels, or -1. Adds to `notes` the levels that the study never saw."""
    known = {level_key(level): index for index, level in enumerate(column.levels)}
    levels = cells.without(NOT_DONE.union({"pending"} - known.keys())).levels
    if unseen := [level for level in levels.names if level_key(level) not in known]:
        notes.append(f'Column "{column.name}" holds {listing(unseen)}; the study saw only {listing(column.levels)}.')
    return levels.mapped(known.get(level_key(level), -1) for level in levels.names)


def _labels(table: Table, layout: Layout, spare: Collection[str]) -> np.ndarray | None:
    target = layout.target
    if target not in table.columns:
        likely = likely_targets({name: table.columns[name] for name in spare})
        if len(likely) != 1:
            return None
        target = likely[0]
    cells = marked(table.columns[target], target, layout.missing, layout.recode)
    if not cells.filled:
        return None
    if cells.distinct > MOST_VALUES:
        table.notes.append(f'Column "{target}" was not scored: it has {cells.distinct} different values.')
        return None
    levels = diagnoses(cells)
    classes = {level_key(value) for value in (*layout.positive, *layout.negative)}
    others = [name for name in levels.names if level_key(name) not in classes]
    if layout.leaves_others_out and 0 < len(others) < len(levels.names):
        levels = diagnoses(cells.recoded(dict.fromkeys(others, "")))
        table.notes.append(
            f'Column "{target}": rows with {listing(others, "or")} are in neither class, and not scored.'
        )
    positive = _positive(target, levels.names, layout)
    if positive is None or not levels.names:
        table.notes.append(
            f'Column "{target}" was not scored: it holds {listing(levels.names) or "no labels"}. To score it, call it '
            f'"{layout.target}" and write {listing(layout.positive, "or")} for the disease, else '
            f"{listing(layout.negative, 'or')}."
        )
        return None
    if target != layout.target:
        table.notes.append(f'Took the labels from column "{target}".')
    return levels.mapped(name in positive for name in levels.names)


def _positive(target: str, values: Sequence[str], layout: Layout) -> list[str] | None:
    """Those of the values that mean the study's disease, if that is sure."""
    positive, negative = ({level_key(value) for value in side} for side in (layout.positive, layout.negative))
    own_column = target == layout.target
    # Under another name, "1" or "yes" may answer another question.
    speaks = names_a_disease(values)
    if {level_key(value) for value in values} <= positive | negative and (own_column or speaks):
        return [value for value in values if level_key(value) in positive]
    told = told_by_words(layout.target, [*layout.positive, *layout.negative])
    if told is not None and set(told) != set(layout.positive):
        return None  # The study chose against the words, so they cannot be trusted here
    return told_by_words(target, values) if own_column or (speaks and layout.is_wdbc) else None
