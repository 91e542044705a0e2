"""From a study's table and settings to a `Dataset`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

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
    source = Source(name, data, settings.names_in(data))
    table = read_table(source, content).without_blank_rows()
    if not len(table.lines):
        raise source.no_rows()
    check_not_transposed(table, data)
    table = gathered(without_summaries(table), data)
    renamed = wdbc_names(table)
    table = table.renamed(renamed)
    return _study(table, settings.resolve(data, table, renamed), is_wdbc=bool(renamed), pattern=pattern or None)


def _study(typed: Table, data: DataParams, *, is_wdbc: bool, pattern: str | None) -> Dataset:
    """The target, then the patients, then the features. `data` has the table's spelling of each name."""
    recode = settings.recodings(typed, data)
    marked = {name: settings.marked(cells, name, data.missing, recode) for name, cells in typed.columns.items()}
    table = replace(typed, columns=marked)
    taken = {data.id, data.group, data.site, *data.drop, *data.cheap, *(wdbc.COLUMNS if is_wdbc else ())}
    free = {name: cells for name, cells in marked.items() if name not in taken}
    target = data.target or find_target(table.source, free, is_wdbc, table.has_header)
    layout, labels, left_out = read_outcome(table, target, data)
    labelled = ~np.isnan(labels)
    labels = labels[labelled].astype(np.int64)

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
    layout = replace(layout, id=id_name, group=group, group_pattern=pattern, is_wdbc=is_wdbc)
    people = patients.people_of(typed, layout, labels, stated_id=data.id)
    found = {"id": id_name, "group": f"{group}{PART_OF}{pattern}" if pattern else group}
    table.found.update({setting: value for setting, value in found.items() if value})

    # Only the lines above the first patient are the same in another such file.
    above = data.model_copy(update={"skip": [line for line in data.skip if line < table.lines[0]]})
    file = above.model_dump(include=_FILE_SETTINGS, exclude_defaults=True)
    layout = replace(layout, header=table.header, missing=data.missing, recode=recode, file=file)
    roles = {data.site: "the site", group: "the group", id_name: "the id"}
    set_aside = kinds | dict.fromkeys(data.drop, "named in data.drop") | {name: roles[name] for name in roles if name}
    reading = Reading(table.source, len(labelled), left_out, set_aside, found=table.found)
    return _dataset(table.keep(labelled), data, layout, reading, ids=ids, labels=labels, people=people)


def _features(
    table: Table, data: DataParams, layout: Layout, *, labels: np.ndarray, known: Mapping[str, str]
) -> tuple[list[Feature], dict[str, str]]:
    """The features, and the reason why each other column is not one. `known` holds the reasons so far."""
    ours = [name for name in wdbc.COLUMNS if layout.is_wdbc and name in table.columns]
    wanted = {*settings.wanted(data), *ours}
    coded = {*data.categorical, *table.categorical} - set(data.ordered)
    features = []
    set_aside = {}
    for name in dict.fromkeys([*ours, *table.columns]):
        if name != layout.target:
            found = known.get(name) or read_features(
                table, name, labels, categorical=name in coded, wanted=name in wanted
            )
            if isinstance(found, str):
                set_aside[name] = found
            else:
                features += found
    return features, set_aside


def _dataset(
    table: Table,
    data: DataParams,
    layout: Layout,
    reading: Reading,
    *,
    ids: np.ndarray,
    labels: np.ndarray,
    people: np.ndarray,
) -> Dataset:
    features, set_aside = _features(table, data, layout, labels=labels, known=reading.set_aside)
    origins = [feature.origin for feature in features]
    notes = table.notes
    by_name = {feature.name: feature.values for feature in features}
    if len(by_name) < len(features):
        raise InputError(f"{table.source} has blood pressures both as 120/80 and in parts. Name one in data.drop.")
    is_rescaled = layout.is_wdbc and wdbc.is_rescaled(by_name)
    notes += check_geometry(table.source, by_name) if layout.is_wdbc and not is_rescaled else []
    notes += doubts(features, labels)
    for name in sorted(by_name.keys() & {"id", "label"}):
        notes.append(f'The feature "{name}" is called "{free_name(name)}" from here on.')

    measurements = costs.measurements_of(origins, data, layout.is_wdbc, notes)
    if len(measurements) < 2:
        found = f'only the measurement "{measurements[0].name}"' if measurements else "no column that can be a feature"
        others = listing((f'"{name}" ({why})' for name, why in set_aside.items()), quote="") or "nothing"
        raise InputError(f"{table.source} has {found}, and a study compares at least two. Set aside: {others}.")
    cheap = costs.choose_cheap(origins, measurements, _cheap_names(data, layout, origins, set_aside), notes)

    values = np.column_stack(list(by_name.values()))
    if data.complete_cases and not (kept := ~np.isnan(values).any(axis=1)).all():
        if len(set(labels[kept])) < 2:
            raise InputError(
                f"data.complete_cases leaves {kept.sum()} rows, without both classes. "
                "Turn it off, or name the emptiest columns in data.drop."
            )
        reading.left_out["a missing cell"] = int(np.sum(~kept))
        table, ids, labels, people, values = table.keep(kept), ids[kept], labels[kept], people[kept], values[kept]
    censored = {free_name(feature.name): feature.censored for feature in features if feature.censored}
    return Dataset(
        ids=ids,
        labels=labels,
        patients=patients.with_copies(people, values, have_ids=layout.id is not None, notes=notes),
        values=values,
        columns=tuple(Column(free_name(feature.name), feature.levels) for feature in features),
        cheap=cheap,
        measurements=measurements,
        layout=replace(layout, is_rescaled=is_rescaled, units={each.name: each.unit for each in features if each.unit}),
        reading=replace(reading, set_aside=set_aside, censored=censored, notes=tuple(notes)),
        setups=costs.setups_of(data, origins, measurements, set_aside),
        site=site_of(data.site, table.columns[data.site]) if data.site else None,
        subgroups=tuple(subgroup_of(name, table.columns[name], data) for name in dict.fromkeys(data.subgroups)),
    )


def _cheap_names(data: DataParams, layout: Layout, origins: Sequence[str], set_aside: Mapping[str, str]) -> set[str]:
    """What `data.cheap` names, or WDBC's own cheap columns if it names nothing and they are not all there is."""
    if not data.cheap and layout.is_wdbc:
        ours = {name for name in origins if name in wdbc.COLUMNS and name.rpartition("_")[0] in wdbc.CHEAP}
        return ours if len(ours) < len(origins) else set()
    reasons = {**set_aside, layout.target: "the target"}
    for name in data.cheap:
        if name in reasons and name not in data.measurements:
            raise InputError(f'data.cheap names "{name}", which is no feature: {reasons[name]}. Take it out of there.')
    return set(data.cheap)
