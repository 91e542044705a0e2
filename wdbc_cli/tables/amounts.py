"""A column as amounts, with one decimal mark and one unit."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from wdbc_cli.params_file import as_yaml
from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.names import tidy
from wdbc_cli.tables.notation import Amount, readings, two_readings

LARGEST = 1e100  # Far above anything measured, and its square is still a number
PRESSURES = (" systolic", " diastolic")
_PRESSURE = re.compile(r"(\d{2,3}) ?/ ?(\d{2,3})(?i: ?mm ?hg)?")


@dataclass(frozen=True)
class Amounts:
    values: np.ndarray  # (rows,) NaN where the cell is missing or at fault
    unit: str
    censored: int  # Cells past a detection limit
    faults: dict[int, str]  # Row -> what is wrong with its cell


def holds_amounts(cells: Cells) -> bool:
    """Whether a column is meant as amounts. If so, a bad cell is an error, and never turns it into categories."""
    amounts = {text: next(iter(readings(text).values())) for text in cells.texts if readings(text)}
    amounts = {text: amount for text, amount in amounts.items() if text not in cells.words}
    if not cells.words:
        return bool(amounts) or not cells.texts or len(cells.sorted_numbers) > 0
    firm = {text: amount for text, amount in amounts.items() if not amount.is_loose}
    if len(cells.sorted_numbers) + sum(cells.spellings[text] for text in firm) >= sum(cells.words.values()):
        return True
    # Most of a test's results may be "Undetermined" or "<LOD", but no codes are fractions or have a unit.
    numbers = np.unique(cells.sorted_numbers)
    measured = int(np.count_nonzero(numbers % 1)) + sum(bool(each.unit or each.value % 1) for each in firm.values())
    below_limit = all(word.startswith("<") for word in cells.words) and len(numbers) > 0
    return measured > 2 or below_limit or len(numbers) + len(amounts) > max(8, cells.distinct / 2)


def read_amounts(cells: Cells, unit: str = "") -> Amounts:
    """`unit` is the one that the column must have; by default, its commonest."""
    found = {text: readings(text) for text in cells.texts if readings(text) and text not in cells.words}
    mark = _decimal_mark(cells, list(found.values()))
    complaints = {text: _not_a_number(cells, text) for text in cells.words}
    for text, reading in found.items():
        if mark is None and len(set(reading.values())) > 1:
            complaints[text] = two_readings(text)
        elif mark and mark not in reading:
            complaints[text] = f'"{text}" does not have the decimal mark "{mark}" of the rest. Use one mark.'
    amounts = {text: reading[mark or "."] for text, reading in found.items() if text not in complaints}
    values = cells.valued(amounts[text].value if text in amounts else np.nan for text in cells.texts)
    unit = unit or _usual_unit(cells, amounts, values)
    for text, amount in amounts.items():
        if amount.unit not in ("", unit):
            rest = f'are in "{unit}"' if unit else "have no unit and another size"
            complaints[text] = f'"{text}" is in "{amount.unit}", but the rest {rest}. Convert all to one unit.'

    faults = {row: f"{values[row]:g} is too large for a measurement. Mend it." for row in _where(abs(values) > LARGEST)}
    if complaints:
        faults |= {row: complaints[cells.texts[cells.codes[row]]] for row in _where(cells.rows_with(complaints))}
    if faults:
        values = values.copy()
        values[list(faults)] = np.nan
    return Amounts(values, unit, sum(cells.spellings[text] for text in amounts if amounts[text].censored), faults)


def _where(mask: np.ndarray) -> list[int]:
    return mask.nonzero()[0].tolist()


def _decimal_mark(cells: Cells, found: list[dict[str, Amount]]) -> str | None:
    """That which the column's own cells prove, or else the file's."""
    if found and (cells.numbers % 1 > 0).any():
        return cells.decimal or "."
    return next((mark for reading in found if len(reading) == 1 for mark in reading), cells.decimal)


def _usual_unit(cells: Cells, amounts: dict[str, Amount], values: np.ndarray) -> str:
    """None is usual if the cells with no unit are of another size: 5.0 mmol/L among values near 90."""
    counts: Counter[str] = Counter()
    for text, amount in amounts.items():
        counts[amount.unit] += cells.spellings[text]
    del counts[""]
    if not counts:
        return ""
    unit = max(counts, key=counts.__getitem__)
    stated = cells.rows_with(text for text in amounts if amounts[text].unit)
    bare = abs(values[~stated & (abs(values) > 0)])
    if not len(bare) or len(counts) > 1 or unit == "titre":
        return unit
    return unit if _is_near(bare, abs(values[stated])) or _is_near(abs(values[stated]), bare) else ""


def _is_near(some: np.ndarray, others: np.ndarray) -> bool:
    return bool(others.min() / 2 <= np.median(some) <= others.max() * 2)


def _not_a_number(cells: Cells, text: str) -> str:
    word = tidy(text)[:60]
    count = sum(cells.words.values())
    others = f" (nor are {count - 1} more in the column)" if count > 1 else ""
    return (
        f'"{word}" is not a number{others}. Mend it; or give its value (a number, low, high, or null for missing) in '
        f"data.recode: {as_yaml({cells.name: {word: 'VALUE'}})}; or name a column of categories in data.categorical."
    )


def holds_pressures(cells: Cells) -> bool:
    pairs = ((_PRESSURE.fullmatch(text), count) for text, count in cells.words.items())
    return sum(count for pair, count in pairs if pair and int(pair[1]) > int(pair[2])) > cells.filled / 2


def pressure(cells: Cells, part: str) -> Cells:
    """One of the two numbers in 120/80. `part` is one of `PRESSURES`."""
    pairs = filter(None, map(_PRESSURE.fullmatch, cells.texts))
    return cells.recoded({pair[0]: pair[1 + PRESSURES.index(part)] for pair in pairs})
