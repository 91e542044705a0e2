"""Which columns are paid for together, at what price, and which make the cheap panel."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from wdbc_cli.errors import InputError
from wdbc_cli.params import DataParams
from wdbc_cli.tables import wdbc
from wdbc_cli.tables.dataset import Measurement, Setup
from wdbc_cli.tables.names import listing, matcher, not_found, tidy
from wdbc_cli.tables.notation import plain_number
from wdbc_cli.tables.read.files import read_rows
from wdbc_cli.tables.read.source import Source

_PRICE = re.compile(r"(.+?)[\s:=]+[$€£¥]? ?(-?\d[\d.,]*) ?(?:[$€£¥]|[A-Z]{3})?")


def read_prices(path: Path) -> dict[str, float]:
    """Lines such as "crp: 6.50", or the two columns of a table."""
    prices: dict[str, float] = {}
    for line, row in read_rows(Source(path.name, DataParams()), path):
        text = tidy(" ".join(row))
        found = _PRICE.fullmatch(text)
        if not text or text.startswith("#") or (not found and not prices):
            continue  # A title or a header
        # 6,50 is a price, but 1,250 could be either of two.
        price = plain_number(re.sub(r",(?=\d\d?$)", ".", found[2]) if found else "")
        if not found or not price >= 0:
            raise InputError(
                f'{path.name}, line {line}: "{text[:60]}" is not a name and a price, such as "crp: 1250.50".'
            )
        if prices.setdefault(found[1], price) != price:
            raise InputError(f'{path.name}, line {line}: "{found[1]}" has a second price. Keep one.')
    return prices


def measurements_of(
    origins: Sequence[str], data: DataParams, is_wdbc: bool, notes: list[str]
) -> tuple[Measurement, ...]:
    """The measurements in column order. `origins` holds the table's column for each feature."""
    members = _members(origins, data, is_wdbc)
    listed = read_prices(Path(data.prices)) if data.prices else {}
    listed_as = matcher(listed)
    costs = {name: stated.cost for name, stated in data.measurements.items() if stated.cost is not None}
    for name, columns in members.items():
        whole = listed_as(name)
        parts = {listed_as(origins[column]) for column in columns}
        if name not in costs and (whole or None not in parts):
            costs[name] = listed[whole] if whole else sum(listed[part] for part in sorted(filter(None, parts)))
    unpriced = [name for name in members if name not in costs] if data.prices else []
    if unpriced and len(unpriced) == len(members):
        raise InputError(
            f"{data.prices} has no price for any of {listing(members)}. Give a name and a price on each line."
        )
    if unpriced:
        notes.append(f"Caution: data.prices has no price for {listing(unpriced, most=4)}, so each costs 1.")
    return tuple(Measurement(name, tuple(columns), costs.get(name, 1.0)) for name, columns in members.items())


def _members(origins: Sequence[str], data: DataParams, is_wdbc: bool) -> dict[str, list[int]]:
    """Those that the settings state, then WDBC's own, then one for each column that is left."""
    owner: dict[str, str] = {}
    for name, stated in data.measurements.items():
        for column in stated.columns:
            if owner.setdefault(column, name) != name:
                raise InputError(f'data.measurements puts "{column}" in {owner[column]} and in {name}. Keep it in one.')
    taken = {*data.measurements, *origins}
    members: dict[str, list[int]] = {}
    for index, column in enumerate(origins):
        if column not in owner and column in data.measurements:
            raise InputError(f"data.measurements.{column} is named after a column that it lacks. Rename it.")
        family = column.rpartition("_")[0] if is_wdbc and column in wdbc.COLUMNS else column
        members.setdefault(owner.get(column, column if family in taken else family), []).append(index)
    return members


def setups_of(
    data: DataParams, origins: Sequence[str], measurements: Sequence[Measurement], set_aside: Collection[str]
) -> tuple[Setup, ...]:
    """A set-up may name a measurement by one of its columns. One that was set aside needs none."""
    places: Mapping[str, int | None] = {
        **dict.fromkeys([*set_aside, *data.measurements]),
        **{origins[column]: place for place, each in enumerate(measurements) for column in each.columns},
        **{each.name: place for place, each in enumerate(measurements)},
    }
    spelled = matcher(places if data.setups else ())
    setups = []
    for name, setup in data.setups.items():
        if unknown := [each for each in setup.measurements if not spelled(each)]:
            raise not_found(unknown[0], places, f"setups.{name}", "the study")
        members = {place for each in setup.measurements if (place := places[spelled(each) or each]) is not None}
        setups += [Setup(name, tuple(sorted(members)), setup.cost)] if members else []
    return tuple(setups)


def choose_cheap(
    origins: Sequence[str], measurements: Sequence[Measurement], named: set[str], notes: list[str]
) -> tuple[int, ...]:
    """The cheap columns. Paying for one column of a measurement buys them all."""
    cheap: list[int] = []
    for measurement in measurements:
        others = [origins[column] for column in measurement.columns if origins[column] not in named]
        if measurement.name in named or len(others) < len(measurement.columns):
            cheap += measurement.columns
            if others and measurement.name not in named:
                notes.append(
                    f'data.cheap names part of the measurement "{measurement.name}", so the rest is cheap too: '
                    f"{listing(others)}. To part them, state them in data.measurements."
                )
    if len(cheap) == len(origins):
        raise InputError("data.cheap covers every column, so no costly one is left. Take at least one out of it.")
    return tuple(sorted(cheap))
