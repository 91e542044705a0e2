"""The `data` settings, with each name spelled as the table spells it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from wdbc_cli.errors import InputError
from wdbc_cli.params import DataParams
from wdbc_cli.tables import wdbc
from wdbc_cli.tables.costs import Price
from wdbc_cli.tables.names import find, match
from wdbc_cli.tables.recognise import translate
from wdbc_cli.tables.table import Table


@dataclass(frozen=True)
class Settings:
    target: str | None
    id: str | None
    group: str | None
    site: str | None
    subgroups: list[str]
    drop: list[str]
    categorical: list[str]
    missing: dict[str, list[str]]
    cheap: list[str]  # Columns and measurements
    prices: dict[str, Price]
    data: DataParams

    @property
    def wanted(self) -> set[str]:
        """The columns that the user has spoken of as features."""
        return {*self.cheap, *self.categorical, *(name for price in self.prices.values() for name in price.columns)}


def names_in(data: DataParams) -> list[str]:
    """Every name that the settings expect of the file."""
    priced = [name for measurement in data.measurements.values() for name in measurement.columns]
    single = filter(None, (data.target, data.id, data.group))
    return [*single, *data.columns, *data.drop, *data.categorical, *data.cheap, *priced]


def resolve(data: DataParams, table: Table, renamed: Mapping[str, str]) -> Settings:
    """`renamed` maps the file's names to WDBC's, if it is WDBC."""
    families = _families(table) if renamed else {}

    def column(name: str, setting: str) -> str:
        return find(translate(name, renamed), table.columns, setting, table.source)

    def columns(names: Iterable[str], setting: str) -> list[str]:
        """One of WDBC's measurements stands for its three columns."""
        return [
            found for name in names for found in families.get(match(name, families) or "") or [column(name, setting)]
        ]

    def cheap(name: str) -> str:
        known = dict.fromkeys([*data.measurements, *families, *table.columns])
        return match(name, data.measurements) or find(translate(name, renamed), known, "cheap", table.source)

    settings = Settings(
        target=column(data.target, "target") if data.target else None,
        id=column(data.id, "id") if data.id else None,
        group=column(data.group, "group") if data.group else None,
        site=column(data.site, "site") if data.site else None,
        subgroups=[column(name, "subgroups") for name in data.subgroups],
        data=data,
        drop=columns(data.drop, "drop"),
        categorical=columns(data.categorical, "categorical"),
        missing={name if name == "*" else column(name, "missing"): marks for name, marks in data.missing.items()},
        cheap=[cheap(name) for name in data.cheap],
        prices={
            name: Price(tuple(columns(stated.columns or [name], f"measurements.{name}")), stated.cost)
            for name, stated in data.measurements.items()
        },
    )
    if settings.target and settings.target in (settings.id, settings.group):
        raise InputError(f'"{settings.target}" is data.target, so it cannot be data.id or data.group too. Change one.')
    return settings


def _families(table: Table) -> dict[str, list[str]]:
    families: dict[str, list[str]] = {}
    for name in wdbc.COLUMNS:
        if name in table.columns:
            families.setdefault(name.rpartition("_")[0], []).append(name)
    return {name: columns for name, columns in families.items() if name not in table.columns}
