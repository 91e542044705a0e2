"""A panel is a set of measurements. What it is called, what it reads and what it costs."""

from collections.abc import Iterable
from typing import Protocol

from wdbc_cli.errors import InputError, suggestion
from wdbc_cli.tables.dataset import Dataset, Measurement, Setup
from wdbc_cli.tables.names import match

Panel = frozenset[int]  # Indices of measurements


class Priced(Protocol):
    """A dataset, or a saved model."""

    @property
    def measurements(self) -> tuple[Measurement, ...]: ...

    @property
    def setups(self) -> tuple[Setup, ...]: ...


def cost_of(data: Priced, panel: Panel) -> float:
    """Its measurements' own costs, and once each set-up that any of them needs."""
    own = sum(data.measurements[index].cost for index in sorted(panel))
    shared = sum(setup.cost for setup in data.setups if not panel.isdisjoint(setup.measurements))
    return round(own + shared, 9)


def columns_of(data: Dataset, panel: Panel) -> tuple[int, ...]:
    return tuple(sorted(column for index in panel for column in data.measurements[index].columns))


def names_of(data: Priced, panel: Panel) -> tuple[str, ...]:
    return tuple(data.measurements[index].name for index in sorted(panel))


def full_panel(data: Dataset) -> Panel:
    return frozenset(range(len(data.measurements)))


def cheap_panel(data: Dataset) -> Panel:
    return panel_reading(data, data.cheap)


def panel_reading(data: Priced, columns: Iterable[int]) -> Panel:
    """The measurements that give these columns."""
    wanted = set(columns)
    return frozenset(index for index, each in enumerate(data.measurements) if not wanted.isdisjoint(each.columns))


def panel_named(data: Dataset, names: Iterable[str], key: str) -> Panel:
    """A column's name stands for its measurement."""
    known = {data.columns[c].name: index for index, each in enumerate(data.measurements) for c in each.columns}
    known |= {each.name: index for index, each in enumerate(data.measurements)}
    panel = set()
    for name in names:
        found = match(name, known)
        if found is None:
            raise InputError(
                f'{key} names "{name}", which is not a measurement of this table.{suggestion(name, known)}'
            )
        panel.add(known[found])
    return frozenset(panel)
