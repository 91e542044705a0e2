"""From a study's file and settings to a `Dataset`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from wdbc_cli.errors import InputError
from wdbc_cli.params import DataParams
from wdbc_cli.tables import identity, wdbc
from wdbc_cli.tables.costs import choose_cheap, measurements_of, read_prices, setups_of
from wdbc_cli.tables.dataset import Column, Dataset, Layout, Reading
from wdbc_cli.tables.features import Feature, read_feature, suspicion
from wdbc_cli.tables.groupings import check_not_sites, site_of, subgroup_of
from wdbc_cli.tables.header import Head, column_names, read_head
from wdbc_cli.tables.names import free_name, key, listing
from wdbc_cli.tables.outcome import Outcome, find_target, read_outcome
from wdbc_cli.tables.recognise import check_geometry, wdbc_names
from wdbc_cli.tables.settings import Settings, names_in, resolve
from wdbc_cli.tables.source import Source, frame_source, open_source
from wdbc_cli.tables.summaries import without_summaries
from wdbc_cli.tables.table import Table, read_body, reading


@dataclass(frozen=True)
class _Study:
    """A table whose target, id and group are known."""

    table: Table
    settings: Settings
    outcome: Outcome
    layout: Layout


def load_dataset(data: DataParams, frame: pd.DataFrame | None = None) -> Dataset:
    """Read the study's table. Raises `MissingSettingError` for `target`, then for `positive`."""
    if frame is not None:
        source = frame_source(frame)
    else:
        source = open_source(Path(data.path), data.sheet) if data.path else Source("bundled WDBC", wdbc.export_csv())
    with reading(source):
        study = _read_study(read_head(source, names_in(data)), data)
        dataset = _labelled_rows(study, source.categorical)
    if data.complete_cases:
        dataset = _complete_cases(dataset)
    return _with_free_names(_with_copies_tied(dataset))


def _labelled_rows(study: _Study, nominal: Collection[str]) -> Dataset:
    layout, labelled = study.layout, ~np.isnan(study.outcome.labels)
    table, labels = study.table.keep(labelled), study.outcome.labels[labelled].astype(np.int64)
    features, set_aside = _features(study, table, labels, nominal)
    values = {feature.column.name: feature.values for feature in features}
    names = list(values)

    notes = [*table.notes, *(note for feature in features for note in (*feature.notes, *suspicion(feature, labels)))]
    if layout.is_wdbc:
        notes += check_geometry(table.source, values)
    settings = study.settings
    listed = read_prices(Path(settings.data.prices)) if settings.data.prices else {}
    measurements = measurements_of(names, settings.prices, layout.is_wdbc, listed)
    if layout.group:
        check_not_sites(layout.group, identity.shared(table.columns[layout.group]), labels)
    cheap, cheap_notes = choose_cheap(table.source, names, measurements, _cheap_names(study, names, set_aside))
    patients, patient_notes = _patients(table, layout)
    return Dataset(
        ids=identity.row_ids(study.table.columns.get(layout.id or ""), len(labelled))[labelled],
        labels=labels,
        patients=patients,
        values=np.column_stack(list(values.values())),
        columns=tuple(feature.column for feature in features),
        cheap=cheap,
        measurements=measurements,
        layout=layout,
        setups=setups_of(settings.data.setups, names, measurements),
        site=site_of(table.marked(settings.site, settings.missing)) if settings.site else None,
        subgroups=tuple(
            subgroup_of(name, table.marked(name, settings.missing), name in settings.categorical)
            for name in settings.subgroups
        ),
        reading=Reading(
            source=table.source,
            rows_read=len(labelled),
            left_out=study.outcome.left_out,
            set_aside=set_aside,
            censored={feature.column.name: feature.censored for feature in features if feature.censored},
            notes=(*notes, *cheap_notes, *patient_notes),
        ),
    )


def _read_study(head: Head, data: DataParams) -> _Study:
    names = column_names(head, data.columns)
    table = without_summaries(read_body(head, names, as_typed=[name for name in (data.id, data.group) if name]))
    if data.columns and head.has_header and list(map(key, names)) != list(map(key, head.names)):
        table = table.noting(f"data.columns replaces the file's own header: {listing(head.names, most=4)}.")
    renamed = wdbc_names(table)
    table = table.renamed(renamed)
    settings = resolve(data, table, renamed)

    taken = {
        settings.id,
        settings.group,
        settings.site,
        *settings.drop,
        *settings.cheap,
        *(wdbc.COLUMNS if renamed else ()),
    }
    target = settings.target
    if target is None:
        free = {name: table.marked(name, settings.missing) for name in table.columns if name not in taken}
        target = find_target(table.source, free, bool(renamed), head.has_header or bool(data.columns))
    outcome = read_outcome(table.source, target, table.marked(target, settings.missing), data.positive, data.negative)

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
    if len(outcome.negative) > 1 and not data.negative:
        table = table.noting(f'Column "{target}": {listing(outcome.negative)} all count as free of the disease.')
    return _Study(table, settings, outcome, layout)


def _features(
    study: _Study, table: Table, labels: np.ndarray, nominal: Collection[str]
) -> tuple[list[Feature], dict[str, str]]:
    """The features, and the reason why each other column is not one."""
    settings, layout = study.settings, study.layout
    ours = [name for name in wdbc.COLUMNS if layout.is_wdbc and name in table.columns]
    roles: dict[str | None, str] = {
        **dict.fromkeys(settings.drop, "named in data.drop"),
        settings.site: "the site",
        layout.group: "the group",
        layout.id: "the id",
    }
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


def _patients(table: Table, layout: Layout) -> tuple[np.ndarray, list[str]]:
    names, rows = dict.fromkeys(filter(None, (layout.id, layout.group))), len(table.rows)
    patients = identity.patients(rows, [identity.shared(table.columns[name]) for name in names])
    groups = patients.max() + 1
    note = f"Rows with the same {listing(names, 'or')} share a fold: {rows} rows make {groups} groups."
    return patients, [note] if groups < rows else []


def _complete_cases(dataset: Dataset) -> Dataset:
    kept = ~np.isnan(dataset.values).any(axis=1)
    if kept.all():
        return dataset
    if len(set(dataset.labels[kept])) < 2:
        raise InputError(
            f"data.complete_cases leaves {kept.sum()} rows, without both classes. "
            "Turn it off, or name the emptiest columns in data.drop."
        )
    left_out = {**dataset.reading.left_out, "a missing cell": int((~kept).sum())}
    return replace(
        dataset,
        ids=dataset.ids[kept],
        labels=dataset.labels[kept],
        patients=pd.factorize(dataset.patients[kept])[0],
        values=dataset.values[kept],
        site=dataset.site and replace(dataset.site, codes=dataset.site.codes[kept]),
        subgroups=tuple(replace(each, codes=each.codes[kept]) for each in dataset.subgroups),
        reading=replace(dataset.reading, left_out=left_out),
    )


def _with_copies_tied(dataset: Dataset) -> Dataset:
    """A row whose copy is in the training set would be scored from memory."""
    patients = identity.patients(len(dataset.ids), [dataset.patients, identity.copies(dataset.values)])
    repeats = dataset.patients.max() - patients.max()
    notes = (
        [f"{repeats} row(s) repeat another in every feature, beyond chance; copies share a fold."] if repeats else []
    )
    return replace(dataset, patients=patients, reading=replace(dataset.reading, notes=(*dataset.reading.notes, *notes)))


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
