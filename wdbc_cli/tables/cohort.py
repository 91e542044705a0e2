"""New patients for a saved model, read as the study's own file was."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from wdbc_cli.errors import InputError, suggestion
from wdbc_cli.tables import identity, wdbc
from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.dataset import Cohort, Column, Layout
from wdbc_cli.tables.header import Head, column_names, read_head
from wdbc_cli.tables.names import free_name, listing, match
from wdbc_cli.tables.notation import NOT_DONE, level_key
from wdbc_cli.tables.outcome import MOST_VALUES, diagnoses, likely_targets, names_a_disease, told_by_words
from wdbc_cli.tables.recognise import check_geometry, wdbc_names
from wdbc_cli.tables.source import frame_source, open_source
from wdbc_cli.tables.summaries import without_summaries
from wdbc_cli.tables.table import Table, read_body, reading


def read_cohort(
    file: Path | pd.DataFrame,
    layout: Layout,
    columns: Sequence[Column],
    required: Collection[str],
    sheet: str | None = None,
) -> Cohort:
    """Every row of the file, in order. Of `columns`, those that are absent and not `required` are all NaN."""
    source = frame_source(file) if isinstance(file, pd.DataFrame) else open_source(file, sheet)
    in_study = {free_name(name): name for name in layout.header}
    names = [in_study.get(column.name, column.name) for column in columns]
    with reading(source):
        table = _read_table(read_head(source, [*layout.header, *names]), layout, names)
        _check_present(table, [in_study.get(name, name) for name in required])
        spare = {name: cells for name, cells in table.columns.items() if name not in {*names, *layout.header}}
        id_name = layout.id if layout.id in table.columns else identity.find_id(spare)
        ids = identity.row_ids(table.columns.get(id_name or ""), len(table.rows))
        labels, notes = _labels(table, layout, names)
        ties = (identity.shared(table.columns[name]) for name in (id_name, layout.group) if name in table.columns)
        patients = None if labels is None else identity.patients(len(ids), list(ties))

        # Each column is let go as it is copied, so that a large file is never in memory twice.
        values = np.empty((len(ids), len(columns)), order="F")
        not_done = np.zeros(values.shape, bool, order="F")
        for index, (name, column) in enumerate(zip(names, columns, strict=True)):
            values[:, index] = np.nan
            if name in table.columns:
                cells = table.marked(name, layout.missing)
                if said := [text for text in cells.spellings if level_key(text) in NOT_DONE]:
                    not_done[:, index] = np.isin(cells.typed(), said)
                values[:, index] = _values(cells.without(NOT_DONE), column, notes)
            table.columns.pop(name, None)
    if layout.is_wdbc:
        notes += check_geometry(source.name, dict(zip(names, values.T, strict=True)))
    return Cohort(ids, values, labels, patients, (*table.notes, *notes), not_done)


def _read_table(head: Head, layout: Layout, features: Sequence[str]) -> Table:
    """The table, with each column that the study had under the study's name for it."""
    like_study = not head.has_header and len(head.names) == len(layout.header)
    names = column_names(head, layout.header if like_study else ())
    table = read_body(head, names, as_typed=[name for name in (layout.id, layout.group) if name])
    if not match(layout.id or "id", names):
        table = without_summaries(table)
    if like_study:
        return table.noting("The file has no header; its columns were taken to be the study's, in order.")
    renamed = wdbc_names(table, expected=True) if layout.is_wdbc else {}
    if not head.has_header and not renamed:
        raise InputError(
            f"{table.source} has no header, and {len(names)} columns where the study had {len(layout.header)}. "
            f"Add a first row that names them, such as {listing(features, most=4)}."
        )
    table = table.renamed(renamed)
    expected = dict.fromkeys([*layout.header, *features])
    others = [name for name in table.columns if name not in expected]
    absent = (name for name in expected if name not in table.columns)
    return table.renamed({found: name for name in absent if (found := match(name, others))})


def _check_present(table: Table, required: Collection[str]) -> None:
    if absent := sorted(name for name in required if name not in table.columns):
        others = [name for name in table.columns if name not in required and name not in wdbc.COLUMNS]
        raise InputError(
            f"{table.source} lacks the column{'s' * (len(absent) > 1)} {listing(absent)}, which the model needs. "
            f"Add or rename; a cell may be blank if it was not measured.{suggestion(absent[0], others)}"
        )


def _values(cells: Cells, column: Column, notes: list[str]) -> np.ndarray:
    """One feature's values; adds to `notes` what the user should know of them."""
    if not column.levels:
        if cells.censored:
            notes.append(f'Column "{column.name}": {cells.censored} cell(s) past a detection limit.')
        return cells.amounts()
    known = {level_key(level): index for index, level in enumerate(column.levels)}
    if unseen := [level for level in cells.levels.names if level_key(level) not in known]:
        notes.append(f'Column "{column.name}" holds {listing(unseen)}; the study saw only {listing(column.levels)}.')
    return cells.levels.mapped(known.get(level_key(level), -1) for level in cells.levels.names)


def _labels(table: Table, layout: Layout, features: Collection[str]) -> tuple[np.ndarray | None, list[str]]:
    target = layout.target
    if target not in table.columns:
        taken = {*features, *layout.header}
        likely = likely_targets({name: cells for name, cells in table.columns.items() if name not in taken})
        if len(likely) != 1:
            return None, []
        target = likely[0]
    cells = table.marked(target, layout.missing)
    if not cells.filled:
        return None, []
    if cells.distinct > MOST_VALUES:
        return None, [f'Column "{target}" was not scored: it has {cells.distinct} different values.']
    levels = diagnoses(cells)
    positive = _positive(target, levels.names, layout)
    if positive is None or not levels.names:
        return None, [
            f'Column "{target}" was not scored: it holds {listing(levels.names) or "no labels"}. To score it, call it '
            f'"{layout.target}" and write {listing(layout.positive, "or")} for the disease, else '
            f"{listing(layout.negative, 'or')}."
        ]
    notes = [] if target == layout.target else [f'Took the labels from column "{target}".']
    return levels.mapped(name in positive for name in levels.names), notes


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
