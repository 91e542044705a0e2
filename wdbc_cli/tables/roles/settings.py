"""The `data` settings, with each name spelled as the table spells it, and the changes that they make to its cells."""

from collections.abc import Iterable, Mapping

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.params import DataParams
from wdbc_cli.tables import wdbc
from wdbc_cli.tables.amounts import read_amounts
from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.names import listing, matcher, not_found
from wdbc_cli.tables.notation import GAP_KEYS, level_key, spell
from wdbc_cli.tables.table import Table


def wanted(data: DataParams) -> list[str]:
    """The names that the user has spoken of as features."""
    priced = [name for own, measurement in data.measurements.items() for name in measurement.columns or [own]]
    return [*data.cheap, *data.categorical, *data.ordered, *priced]


def names_in(data: DataParams) -> list[str]:
    """Every name that the settings expect of the file."""
    single = filter(None, (data.target, data.id, data.group, data.site))
    return [*single, *data.columns, *data.drop, *data.subgroups, *wanted(data)]


def resolve(data: DataParams, table: Table, renamed: Mapping[str, str]) -> DataParams:
    """`renamed` maps the file's names to WDBC's, if it is WDBC."""
    families: dict[str, list[str]] = {}
    for name in renamed.values():
        if (family := name.rpartition("_")[0]) and family not in table.columns:
            families.setdefault(family, []).append(name)
    in_table, in_file, as_family, as_priced = map(matcher, (table.columns, renamed, families, data.measurements))

    def column(name: str, setting: str) -> str:
        """A name may be the file's, ours, or another source's for the same column of WDBC."""
        ours = renamed.get(in_file(name) or "") or (renamed and wdbc.canonical(name)) or name
        if found := in_table(ours):
            return found
        raise not_found(
            name, [*table.columns, *(data.measurements if setting == "cheap" else ())], setting, table.source
        )

    def columns(names: Iterable[str], setting: str) -> list[str]:
        """One of WDBC's measurements stands for its three columns."""
        return [each for name in names for each in families.get(as_family(name) or "") or [column(name, setting)]]

    changes: dict[str, object] = {
        "cheap": [as_priced(name) or as_family(name) or column(name, "cheap") for name in data.cheap],
        "measurements": {
            name: stated.model_copy(update={"columns": columns(stated.columns or [name], f"measurements.{name}")})
            for name, stated in data.measurements.items()
        },
    }
    for setting in ("target", "id", "group", "site"):
        changes[setting] = (name := getattr(data, setting)) and column(name, setting)
    for setting in ("drop", "categorical", "subgroups"):
        changes[setting] = columns(getattr(data, setting), setting)
    for setting in ("missing", "recode", "ordered"):
        stated = getattr(data, setting)
        changes[setting] = {name if name == "*" else column(name, setting): stated[name] for name in stated}
    data = data.model_copy(update=changes)
    for first, second in (("target", "id"), ("target", "group"), ("target", "site"), ("site", "id"), ("site", "group")):
        if (name := getattr(data, first)) and name == getattr(data, second):
            raise InputError(f'"{name}" is data.{first}, so it cannot be data.{second} too. Change one.')
    return data


def recodings(table: Table, data: DataParams) -> dict[str, dict[str, str]]:
    """`data.recode` and `data.ordered` for each column, with `low`, `high` and the ranks as numbers."""
    found = {}
    for name, cells in table.columns.items():
        changes = {old: new or "" for old, new in (data.recode.get("*", {}) | data.recode.get(name, {})).items()}
        if {"low", "high"}.intersection(changes.values()):
            changes = _with_ends(marked(cells, name, data.missing, {}), changes)
        if name in data.ordered:
            ranks = {level_key(level): str(rank) for rank, level in enumerate(data.ordered[name], 1)}
            levels = marked(cells, name, data.missing, {name: changes}).levels.names
            if unlisted := [level for level in levels if level_key(level) not in {*ranks, *GAP_KEYS}]:
                raise InputError(f"data.ordered.{name} lacks {listing(unlisted)}. List every level, lowest first.")
            gaps = {level: "" for level in levels if level_key(level) not in ranks}
            changes = gaps | ranks | {old: ranks.get(level_key(new), new) for old, new in changes.items()}
        if changes:
            found[name] = changes
    return found


def _with_ends(cells: Cells, changes: dict[str, str]) -> dict[str, str]:
    """`low` is read as "<" and the column's least value would be, and `high` as ">" and its greatest."""
    values = read_amounts(cells.recoded(dict.fromkeys(changes, ""))).values
    if np.isnan(values).all():
        return changes  # Among categories, they are words like any other
    least = np.nanmin(values)
    ends = {"low": spell(min(least, least / 2)), "high": spell(np.nanmax(values))}
    return {old: ends.get(new, new) for old, new in changes.items()}


def marked(cells: Cells, name: str, missing: Mapping[str, list[str]], recode: Mapping[str, dict[str, str]]) -> Cells:
    """A column with its missing cells blank and its values recoded."""
    return cells.recoded(dict.fromkeys([*missing.get("*", ()), *missing.get(name, ())], "") | recode.get(name, {}))
