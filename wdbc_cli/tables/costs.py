"""Which columns are paid for together, and which are always taken."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from wdbc_cli.errors import InputError
from wdbc_cli.params import SetupParams
from wdbc_cli.tables import wdbc
from wdbc_cli.tables.dataset import Measurement, Setup
from wdbc_cli.tables.names import find, listing, match


@dataclass(frozen=True)
class Price:
    """A measurement, with its columns by name."""

    columns: tuple[str, ...]
    cost: float | None = None


def measurements_of(
    features: Sequence[str], stated: Mapping[str, Price], is_wdbc: bool, listed: Mapping[str, float]
) -> tuple[Measurement, ...]:
    """Those that the settings state, then WDBC's own, then one for each column that is left; in column order."""
    owner = _owners(stated)
    members: dict[str, list[int]] = {}
    for index, column in enumerate(features):
        name = owner.get(column)
        if name is None:
            name = column.rpartition("_")[0] if is_wdbc and column in wdbc.COLUMNS else column
            if name in stated or (name != column and name in features):
                name = column
            if name in stated:
                raise InputError(f"data.measurements.{name} is named after a column that it lacks. Rename it.")
        members.setdefault(name, []).append(index)

    def cost(name: str) -> float:
        if name in stated and (own := stated[name].cost) is not None:
            return own
        if found := match(name, listed):
            return listed[found]
        parts = [listed[found] for index in members[name] if (found := match(features[index], listed))]
        return sum(parts) if parts else 1.0

    return tuple(Measurement(name, tuple(columns), cost(name)) for name, columns in members.items())


def read_prices(path: Path) -> dict[str, float]:
    if not path.is_file():
        raise InputError(f"data.prices names {path}, which is not a file.")
    found = re.findall(r"(?m)^(.+?)[:,;\t ]+(\d+\.?\d*)\s*$", path.read_text(encoding="utf-8-sig"))
    return {name: float(price) for name, price in found}


def setups_of(
    stated: Mapping[str, SetupParams], features: Sequence[str], measurements: Sequence[Measurement]
) -> tuple[Setup, ...]:
    places = {features[column]: place for place, each in enumerate(measurements) for column in each.columns}
    places |= {each.name: place for place, each in enumerate(measurements)}
    setups = []
    for name, setup in stated.items():
        members = {places[find(each, places, f"setups.{name}", "the study")] for each in setup.measurements}
        setups.append(Setup(name, tuple(sorted(members)), setup.cost))
    return tuple(setups)


def _owners(stated: Mapping[str, Price]) -> dict[str, str]:
    owner: dict[str, str] = {}
    for name, price in stated.items():
        for column in price.columns:
            if owner.setdefault(column, name) != name:
                raise InputError(f'data.measurements puts "{column}" in {owner[column]} and in {name}. Keep it in one.')
    return owner


def choose_cheap(
    source: str, features: Sequence[str], measurements: Sequence[Measurement], named: Collection[str]
) -> tuple[tuple[int, ...], list[str]]:
    """The cheap columns, and notes. Paying for one column of a measurement buys them all."""
    choices = [measurement.name for measurement in measurements]
    cheap: list[int] = []
    notes = []
    for measurement in measurements:
        columns = [features[index] for index in measurement.columns]
        others = [column for column in columns if column not in named]
        if measurement.name in named or len(others) < len(columns):
            cheap += measurement.columns
            if others and measurement.name not in named:
                notes.append(
                    f'data.cheap names part of the measurement "{measurement.name}", so the rest is cheap too: '
                    f"{listing(others)}. To part them, state them in data.measurements."
                )
    if len(measurements) < 2:
        found = f"only the measurement {listing(choices)}" if choices else "no column that can be a feature"
        raise InputError(f"{source} has {found}. A study compares at least two.")
    if len(cheap) == len(features):
        raise InputError("data.cheap covers every column, so no costly one is left. Take at least one out of it.")
    return tuple(sorted(cheap)), notes
