"""From a study's table and settings to a `Dataset`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wdbc_cli.errors import InputError
from wdbc_cli.params import PART_OF, DataParams
from wdbc_cli.tables import wdbc
from wdbc_cli.tables.dataset import Column, Dataset, Layout, Reading
from wdbc_cli.tables.names import free_name, listing
from wdbc_cli.tables.read.files import read_table
from wdbc_cli.tables.read.source import Source
from wdbc_cli.tables.read.summaries import without_summaries
from wdbc_cli.tables.reshape import check_not_transposed, gathered
from wdbc_cli.tables.roles import costs, identity, patients, settings
from wdbc_cli.tables.roles.doubts import doubts
from wdbc_cli.tables.roles.features import Feature, read_features
from wdbc_cli.tables.roles.groupings import site_of, subgroup_of
from wdbc_cli.tables.roles.outcome import find_target, read_outcome
from wdbc_cli.tables.table import Table
from wdbc_cli.tables.wdbc.recognise import check_geometry, wdbc_names

_FILE_SETTINGS = {"encoding", "separator", "decimal", "header", "skip", "layout"}


@dataclass(frozen=True)
class _Study:
    """The labelled rows of a table whose target, id and group are known."""

    table: Table  # With its missing cells blank and its values recoded
    data: DataParams  # With the table's spelling of each name
    layout: Layout
    reading: Reading
    ids: np.ndarray
    labels: np.ndarray
    patients: np.ndarray


def load_dataset(data: DataParams, frame: pd.DataFrame | None = None) -> Dataset:
    """Read the study's table, or this frame. Raises `MissingSettingError` for `target`, then for `positive`."""
    group, _, pattern = (part.strip() for part in (data.group or "").partition(PART_OF))
    data = data.model_copy(update={"group": group or None})
    if frame is not None:
        name, content = "The data frame", frame
    elif data.path:
        name, content = Path(data.path).name, Path(data.path)
    else:
        name, content = "bundled WDBC", pd.DataFrame(wdbc.bundled())
    table = read_table(Source(name, data, settings.names_in(data)), content).without_blank_rows()
    if not len(table.lines):
        raise InputError(f"{name} has no rows of values. Export the table again, with its patients.")
    check_not_transposed(table, data)
    dataset = _dataset(_study(gathered(without_summaries(table), data), data, pattern or None))
    return _with_copies_tied(_complete_cases(dataset) if data.complete_cases else dataset)


def _study(typed: Table, data: DataParams, pattern: str | None) -> _Study:
    renamed = wdbc_names(typed)
    typed = typed.renamed(renamed)
    data = settings.resolve(data, typed, renamed)
    recode = settings.recodings(typed, data)
    table = settings.all_marked(typed, data, recode)

    taken = {data.id, data.group, data.site, *data.drop, *data.cheap, *(wdbc.COLUMNS if renamed else ())}
    free = {name: cells for name, cells in table.columns.items() if name not in taken}
    target = data.target or find_target(table.source, free, bool(renamed), table.has_header)
    outcome = read_outcome(table, target, data)
    labelled = ~np.isnan(outcome.labels)
    labels = outcome.labels[labelled].astype(np.int64)

    taken |= {target, *settings.wanted(data)}
    # Without data.missing, since a 99 among the row numbers is no gap.
    spare = {name: cells.recoded({}) for name, cells in typed.columns.items() if name not in taken}
    kinds = identity.bookkeeping(spare)
    id_name = data.id or identity.find_id(spare, kinds)
    group = data.group or identity.find_group(spare, {name: kinds[name] for name in kinds if name != id_name})
    ids = patients.row_ids(typed.columns.get(id_name or ""), len(labelled))[labelled]
    typed = replace(typed, columns={name: typed.columns[name] for name in (id_name, group) if name}).keep(labelled)
    if id_name and not group and (pattern := patients.find_replicates(typed.columns[id_name], labels)):
        group = id_name
    layout = Layout(
        target=target,
        positive=outcome.positive,
        negative=outcome.negative,
        positive_name=outcome.name_of(outcome.positive),
        negative_name=outcome.name_of(outcome.negative),
        id=id_name,
        group=group,
        header=table.header,
        missing=data.missing,
        is_wdbc=bool(renamed),
        leaves_others_out=bool(data.negative),
        group_pattern=pattern,
        recode=recode,
        file=_file_settings(data, table),
    )
    people, notes = _patients(typed, layout, labels, stated_id=data.id)
    if (unlabelled := outcome.left_out.get("no label", 0)) > len(labelled) / 3:
        notes.append(
            f"Caution: {unlabelled} of {len(labelled)} rows have no diagnosis, and are left out. "
            "If a blank means the same as above, or no disease, fill it in."
        )
    if len(outcome.negative) > 1 and not data.negative:
        notes.append(f'Column "{target}": {listing(outcome.negative)} all count as free of the disease.')
    roles = dict.fromkeys(data.drop, "named in data.drop") | {
        data.site: "the site",
        group: "the group",
        id_name: "the id",
    }
    found = {"id": id_name, "group": f"{group}{PART_OF}{pattern}" if pattern else group}
    reading = Reading(
        source=table.source,
        rows_read=len(labelled),
        left_out=outcome.left_out,
        set_aside=kinds | {name: role for name, role in roles.items() if name and name != target},
        notes=(*table.notes, *notes),
        found=table.found | {key: value for key, value in found.items() if value},
    )
    return _Study(table.keep(labelled), data, layout, reading, ids, labels, people)


def _file_settings(data: DataParams, table: Table) -> dict[str, Any]:
    """Those that hold for another such file. Only the lines above the first patient are the same there."""
    above = data.model_copy(update={"skip": [line for line in data.skip if line < table.lines[0]]})
    return above.model_dump(include=_FILE_SETTINGS, exclude_defaults=True)


def _patients(table: Table, layout: Layout, labels: np.ndarray, stated_id: str | None) -> tuple[np.ndarray, list[str]]:
    ties, rows = patients.ties_of(table, layout), len(labels)
    patients.check_ties(table, ties, layout)
    for name in ties.keys() - {stated_id}:
        patients.check_not_sites(name, ties[name][ties[name] >= 0], labels[ties[name] >= 0])
    people = patients.patients(rows, list(ties.values()))
    same = f"first part of {listing(ties)}" if layout.group_pattern else listing(ties, "or")
    note = f"Rows with the same {same} share a fold (data.group): {rows} rows make {people.max() + 1} groups."
    return people, [note] if people.max() + 1 < rows else []


def _features(study: _Study) -> tuple[list[Feature], dict[str, str]]:
    """The features, and the reason why each other column is not one."""
    table, layout = study.table, study.layout
    ours = [name for name in wdbc.COLUMNS if layout.is_wdbc and name in table.columns]
    wanted, categorical = {*settings.wanted(study.data), *ours}, {*study.data.categorical, *table.categorical}
    categorical -= set(study.data.ordered)
    features, set_aside = [], {}
    for name in dict.fromkeys([*ours, *table.columns]):
        if name != layout.target:
            found = study.reading.set_aside.get(name) or read_features(
                table, name, study.labels, categorical=name in categorical, wanted=name in wanted
            )
            if isinstance(found, str):
                set_aside[name] = found
            else:
                features += found
    return features, set_aside


def _dataset(study: _Study) -> Dataset:
    table, data, layout = study.table, study.data, study.layout
    features, set_aside = _features(study)
    origins, values = [feature.origin for feature in features], {each.name: each.values for each in features}
    if len(values) < len(features):
        raise InputError(f"{table.source} has blood pressures both as 120/80 and in parts. Name one in data.drop.")
    is_rescaled = layout.is_wdbc and wdbc.is_rescaled(values)
    notes = check_geometry(table.source, values) if layout.is_wdbc and not is_rescaled else []
    notes += doubts(features, study.labels)
    notes += [
        f'The feature "{name}" is called "{free_name(name)}" from here on.'
        for name in values
        if name != free_name(name)
    ]

    measurements, price_notes = costs.measurements_of(origins, data, layout.is_wdbc)
    if len(measurements) < 2:
        found = f'only the measurement "{measurements[0].name}"' if measurements else "no column that can be a feature"
        others = listing((f'"{name}" ({why})' for name, why in set_aside.items()), quote="") or "nothing"
        raise InputError(f"{table.source} has {found}, and a study compares at least two. Set aside: {others}.")
    cheap, cheap_notes = costs.choose_cheap(origins, measurements, _cheap_names(study, origins, set_aside))
    return Dataset(
        ids=study.ids,
        labels=study.labels,
        patients=study.patients,
        values=np.column_stack(list(values.values())),
        columns=tuple(Column(free_name(feature.name), feature.levels) for feature in features),
        cheap=cheap,
        measurements=measurements,
        layout=replace(layout, is_rescaled=is_rescaled, units={each.name: each.unit for each in features if each.unit}),
        reading=replace(
            study.reading,
            set_aside=set_aside,
            censored={free_name(feature.name): feature.censored for feature in features if feature.censored},
            notes=(*study.reading.notes, *notes, *price_notes, *cheap_notes),
        ),
        setups=costs.setups_of(data, origins, measurements, set_aside),
        site=site_of(data.site, table.columns[data.site]) if data.site else None,
        subgroups=tuple(
            subgroup_of(
                name, table.columns[name], categorical=name in data.categorical, order=data.ordered.get(name, ())
            )
            for name in dict.fromkeys(data.subgroups)
        ),
    )


def _cheap_names(study: _Study, origins: Sequence[str], set_aside: Mapping[str, str]) -> set[str]:
    """What `data.cheap` names, or WDBC's own cheap columns if it names nothing and they are not all there is."""
    if not study.data.cheap and study.layout.is_wdbc:
        ours = {name for name in origins if name in wdbc.COLUMNS and name.rpartition("_")[0] in wdbc.CHEAP}
        return ours if len(ours) < len(origins) else set()
    reasons = {**set_aside, study.layout.target: "the target"}
    for name in study.data.cheap:
        if name in reasons and name not in study.data.measurements:
            raise InputError(f'data.cheap names "{name}", which is no feature: {reasons[name]}. Take it out of there.')
    return set(study.data.cheap)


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
    copies = patients.copies(dataset.values, have_ids=dataset.layout.id is not None)
    people = patients.patients(len(dataset.ids), [dataset.patients, copies])
    if not (repeats := dataset.patients.max() - people.max()):
        return dataset
    note = f"{repeats} row(s) repeat another in every feature, beyond chance; copies share a fold."
    return replace(dataset, patients=people, reading=replace(dataset.reading, notes=(*dataset.reading.notes, note)))
