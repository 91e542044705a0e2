"""From a study's file and settings to a `Dataset`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.params import DataParams
from wdbc_cli.tables import identity, wdbc
from wdbc_cli.tables.costs import choose_cheap, measurements_of
from wdbc_cli.tables.dataset import Column, Dataset, Layout, Reading
from wdbc_cli.tables.features import Feature, read_feature, suspicion
from wdbc_cli.tables.header import Head, column_names, read_head
from wdbc_cli.tables.names import free_name, key, listing
from wdbc_cli.tables.outcome import Outcome, find_target, read_outcome
from wdbc_cli.tables.recognise import check_geometry, wdbc_names
from wdbc_cli.tables.settings import Settings, names_in, resolve
from wdbc_cli.tables.source import Source, open_source
from wdbc_cli.tables.summaries import without_summaries
from wdbc_cli.tables.table import Table, read_body, reading


@dataclass(frozen=True)
class _Study:
    """A table whose target, id and group are known."""

    table: Table
    settings: Settings
    outcome: Outcome
    layout: Layout


def load_dataset(data: DataParams) -> Dataset:
    """Read the study's table. Raises `MissingSettingError` for `target`, `positive` and `cheap`, in that order."""
    source = open_source(Path(data.path), data.sheet) if data.path else Source("bundled WDBC", wdbc.export_csv())
    with reading(source):
        study = _read_study(read_head(source, names_in(data)), data)
        labelled = ~np.isnan(study.outcome.labels)
        table, labels = study.table.keep(labelled), study.outcome.labels[labelled].astype(np.int64)
        features, set_aside = _features(study, table, labels, source.categorical)

    names = [feature.column.name for feature in features]
    notes = [*table.notes, *(note for feature in features for note in (*feature.notes, *suspicion(feature, labels)))]
    if study.layout.is_wdbc:
        notes += check_geometry(source.name, {feature.column.name: feature.values for feature in features})
    measurements = measurements_of(names, study.settings.prices, study.layout.is_wdbc)
    cheap, cheap_notes = choose_cheap(source.name, names, measurements, _cheap_names(study, names, set_aside))

    values = np.column_stack([feature.values for feature in features])
    kept = _complete(values, labels) if data.complete_cases else np.ones(len(values), bool)
    patients, patient_notes = _patients(table.keep(kept), study.layout, values[kept])
    ids = identity.row_ids(study.table.columns.get(study.layout.id or ""), len(labelled))
    left_out = {"no label": int((~labelled).sum()), "a missing cell": int((~kept).sum())}
    report = Reading(
        source=source.name,
        rows_read=len(labelled),
        left_out={reason: rows for reason, rows in left_out.items() if rows},
        set_aside=set_aside,
        censored={feature.column.name: feature.censored for feature in features if feature.censored},
        notes=(*notes, *cheap_notes, *patient_notes),
    )
    columns = tuple(feature.column for feature in features)
    return _with_free_names(
        Dataset(
            ids[labelled][kept],
            labels[kept],
            patients,
            values[kept],
            columns,
            cheap,
            measurements,
            study.layout,
            report,
        )
    )


def _read_study(head: Head, data: DataParams) -> _Study:
    names = column_names(head, data.columns)
    table = without_summaries(read_body(head, names, as_typed=[name for name in (data.id, data.group) if name]))
    if data.columns and head.has_header and list(map(key, names)) != list(map(key, head.names)):
        table = table.renamed({}, f"data.columns replaces the file's own header: {listing(head.names, most=4)}.")
    renamed = wdbc_names(table)
    table = table.renamed(renamed)
    settings = resolve(data, table, renamed)

    taken = {settings.id, settings.group, *settings.drop, *settings.cheap, *(wdbc.COLUMNS if renamed else ())}
    target = settings.target
    if target is None:
        free = {name: table.marked(name, settings.missing) for name in table.columns if name not in taken}
        target = find_target(table.source, free, bool(renamed), head.has_header or bool(data.columns))
    outcome = read_outcome(table.source, target, table.marked(target, settings.missing), data.positive)

    spare = {name: cells for name, cells in table.columns.items() if name not in {target, *taken, *settings.wanted}}
    id_name = settings.id or identity.find_id(spare)
    spare.pop(id_name or "", None)
    layout = Layout(
        target=target,
        positive=outcome.positive,
        negative=outcome.negative,
        positive_name=outcome.name_of(outcome.positive),
        negative_name=outcome.name_of(outcome.negative),
        id=id_name,
        group=settings.group or identity.find_group(spare),
        header=tuple(renamed.get(name, name) for name in names),
        missing=settings.missing,
        is_wdbc=bool(renamed),
    )
    if len(outcome.negative) > 1:
        table = table.renamed({}, f'Column "{target}": {listing(outcome.negative)} all count as free of the disease.')
    return _Study(table, settings, outcome, layout)


def _features(
    study: _Study, table: Table, labels: np.ndarray, nominal: Collection[str]
) -> tuple[list[Feature], dict[str, str]]:
    """The features, and the reason why each other column is not one."""
    settings, layout = study.settings, study.layout
    ours = [name for name in wdbc.COLUMNS if layout.is_wdbc and name in table.columns]
    roles = {**dict.fromkeys(settings.drop, "named in data.drop"), layout.group: "the group", layout.id: "the id"}
    wanted, categorical = {*settings.wanted, *ours}, {*settings.categorical, *nominal}
    found = {
        name: roles.get(name)
        or read_feature(name, table.marked(name, settings.missing), labels, name in categorical, name in wanted)
        for name in dict.fromkeys([*ours, *table.columns])
        if name != layout.target
    }
    features = [feature for feature in found.values() if isinstance(feature, Feature)]
    return features, {name: reason for name, reason in found.items() if isinstance(reason, str)}


def _cheap_names(study: _Study, features: Sequence[str], set_aside: Mapping[str, str]) -> list[str]:
    """What `data.cheap` names, or WDBC's own cheap columns if it names nothing."""
    if not study.settings.cheap and study.layout.is_wdbc:
        return [name for name in features if name in wdbc.COLUMNS and name.rpartition("_")[0] in wdbc.CHEAP]
    reasons = {**set_aside, study.layout.target: "the target"}
    for name in study.settings.cheap:
        if name in reasons and name not in study.settings.prices:
            raise InputError(f'data.cheap names "{name}", which is no feature: {reasons[name]}. Take it out of there.')
    return study.settings.cheap


def _complete(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    complete = ~np.isnan(values).any(axis=1)
    if len(set(labels[complete])) < 2:
        raise InputError(
            f"data.complete_cases leaves {complete.sum()} rows, without both classes. "
            "Turn it off, or name the emptiest columns in data.drop."
        )
    return complete


def _patients(table: Table, layout: Layout, values: np.ndarray) -> tuple[np.ndarray, list[str]]:
    ties = [identity.shared(table.columns[name]) for name in (layout.id, layout.group) if name]
    by_id = identity.patients(len(values), ties)
    patients = identity.patients(len(values), [by_id, identity.copies(values)])
    notes = []
    if by_id.max() + 1 < len(values):
        names = listing(dict.fromkeys(filter(None, (layout.id, layout.group))), "or")
        notes.append(f"Rows with the same {names} share a fold: {len(values)} rows make {by_id.max() + 1} groups.")
    if repeats := by_id.max() - patients.max():
        notes.append(f"{repeats} row(s) repeat another in every feature, beyond chance; copies share a fold.")
    return patients, notes


def _with_free_names(dataset: Dataset) -> Dataset:
    """Rename a feature called "id" or "label", since the tables that we write begin with those."""
    names = {column.name: free_name(column.name) for column in dataset.columns}
    notes = [f'The feature "{name}" is called "{new}" from here on.' for name, new in names.items() if name != new]
    censored = {names[name]: cells for name, cells in dataset.reading.censored.items()}
    return replace(
        dataset,
        columns=tuple(Column(names[column.name], column.levels) for column in dataset.columns),
        reading=replace(dataset.reading, censored=censored, notes=(*dataset.reading.notes, *notes)),
    )
