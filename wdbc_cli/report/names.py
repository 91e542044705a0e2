"""What the report calls columns, measurements and levels: `data.names`, or else what the table calls them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from wdbc_cli.errors import InputError, suggestion
from wdbc_cli.params import NameParams
from wdbc_cli.report import words
from wdbc_cli.tables.dataset import Column, Dataset, Grouping, Measurement, Setup
from wdbc_cli.tables.names import key, listing, match


@dataclass(frozen=True)
class Names:
    """Call it with the name of a column, a measurement or a set-up."""

    given: Mapping[str, NameParams] = field(default_factory=dict)  # By the table's own spelling
    classes: tuple[str, str] = ("negative", "positive")  # What to call label 0 and label 1

    @classmethod
    def of(cls, data: Dataset, settings: Mapping[str, NameParams]) -> "Names":
        known = dict.fromkeys(known_names(data)) if settings else {}
        given = {}
        for typed, setting in settings.items():
            name = match(typed, known)
            if name is None:
                hint = suggestion(typed, known) or f" It has {listing(known)}."
                raise InputError(f'data.names has "{typed}", but the study has no such column or measurement.{hint}')
            check_levels(typed, setting, levels_of(data, name))
            given[name] = setting
        layout, names = data.layout, cls(given)
        negative = names.class_name(layout.target, layout.negative, layout.negative_name)
        positive = names.class_name(layout.target, layout.positive, layout.positive_name)
        return cls(given, (negative, positive))

    def __call__(self, name: str) -> str:
        setting = self.given.get(name)
        return words.short(setting.name if setting and setting.name else name)

    def with_unit(self, name: str) -> str:
        setting = self.given.get(name)
        return f"{self(name)} ({setting.unit})" if setting and setting.unit else self(name)

    def given_level(self, column: str, level: str) -> str | None:
        levels = self.given[column].levels if column in self.given else {}
        return next((shown for typed, shown in levels.items() if level_key(typed) == level_key(level)), None)

    def level(self, column: str, level: str) -> str:
        return words.short(self.given_level(column, level) or level)

    def at_level(self, column: str, level: str) -> str:
        return f"{self(column)}: {self.level(column, level)}"

    def feature(self, column: str, feature: str) -> str:
        """`feature` is the column itself, or one of its levels as the study names it: "smoker = never"."""
        if feature == column:
            return self.with_unit(column)
        return self.at_level(column, feature.removeprefix(f"{column} = "))

    def listed(self, names: Iterable[str], most: int = 12) -> str:
        """For a sentence: a, b and c."""
        return words.names(map(self, names), most)

    def class_name(self, target: str, values: Sequence[str], otherwise: str) -> str:
        shown = [self.given_level(target, value) for value in values]
        if not shown or None in shown:
            return words.short(otherwise)
        return words.short(listing(dict.fromkeys(filter(None, shown)), "or", quote=""))


def known_names(data: Dataset) -> list[str]:
    site = [data.site] if data.site else []
    things: list[Column | Measurement | Setup | Grouping] = [*data.columns, *data.measurements, *data.setups]
    things += [*data.subgroups, *site]
    return [*(each.name for each in things), data.layout.target, *data.reading.set_aside]


def levels_of(data: Dataset, name: str) -> Sequence[str] | None:
    """None for a name whose values are not kept, and so cannot be checked."""
    if name == data.layout.target:
        return (*data.layout.positive, *data.layout.negative)
    for grouping in (*data.subgroups, data.site):
        if grouping and grouping.name == name:
            return grouping.levels
    for column, values in zip(data.columns, data.values.T, strict=True):
        if column.name == name:
            return column.levels or [f"{value:g}" for value in np.unique(values[~np.isnan(values)])]
    return None


def level_key(level: str) -> str | float:
    """So that the level 1 is the level 1.0."""
    try:
        return float(level)
    except ValueError:
        return key(level)


def check_levels(name: str, setting: NameParams, levels: Sequence[str] | None) -> None:
    if levels is None:
        return
    known = set(map(level_key, levels))
    for typed in setting.levels:
        if level_key(typed) not in known:
            raise InputError(f'data.names gives "{name}" the level "{typed}", but its values are {listing(levels)}.')
