"""The separator and the decimal mark of a file, worked out from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from wdbc_cli.errors import InputError
from wdbc_cli.tables.names import key
from wdbc_cli.tables.notation import is_number, readings
from wdbc_cli.tables.source import Source

# In order of trust: a comma may also be a decimal mark.
_SEPARATORS = "\t;|,"
_QUOTED = re.compile(r'(?<!\w)"[^"]*"("[^"]*")*')
_ENOUGH_CELLS = 5_000

Row = list[str]


def split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Cut lines into cells, by the same rules as pandas is given for the body of the file."""
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_separator(lines: Sequence[str], known: Collection[str]) -> str:
    """The separator that gives the most rows of one width. `known` holds the keys of the names that we expect."""
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):
        return declared[1]
    unquoted = _QUOTED.sub("text", "".join(lines))
    lines = [line.strip(" ") for line in unquoted.split("\n") if line.strip()]
    if key(lines[0]) in known:
        return ";"  # One column, in which neither a space nor a comma parts anything
    spaced = list(split(lines, " "))
    agreeing = {separator: _agreeing(split(lines, separator)) for separator in _SEPARATORS}
    if _commas_are_decimal(spaced):
        agreeing[","] = 0
    best = max(agreeing, key=agreeing.__getitem__)
    by_spaces = _agreeing(spaced)
    if by_spaces > len(spaced) / 2 and agreeing[best] < by_spaces / 4:
        return " "
    return best if agreeing[best] else ";"


def _agreeing(rows: Iterable[Row]) -> int:
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _commas_are_decimal(spaced: Sequence[Row]) -> bool:
    """Whether each comma lies inside a number, in a file that has spaces between its cells or has one column."""
    if not all(is_number(cell) for row in spaced for cell in row if "," in cell):
        return False
    return len(spaced[-1]) > 1 or "," not in spaced[0][0]


def find_decimal(source: Source, rows: Sequence[Row], separator: str) -> str | None:
    """The decimal mark that most cells prove, or None if none does: 1,234 proves nothing."""
    marked = (cell for row in rows for cell in row if "," in cell or "." in cell)
    cells = {cell: readings(cell) for cell in islice(marked, _ENOUGH_CELLS)}
    proofs = Counter(mark for found in cells.values() if len(found) == 1 for mark in found)
    if isinstance(source.content, str) and len(proofs) > 1:
        return None  # A workbook may hold true numbers beside ones that were typed as text
    if proofs:
        return "," if proofs[","] > proofs["."] else "."
    if separator != ";":
        return None
    # Semicolons come from places that write 1.234 for a thousand and more.
    if any("," in cell for cell, found in cells.items() if found):
        return ","
    for column in zip(*rows, strict=False):
        doubtful = [cell for cell in column if cells.get(cell)]
        if doubtful and any(cell.isdigit() for cell in column):
            raise InputError(f"{source.name}: {two_readings(doubtful[0])}")
    return None


def two_readings(cell: str) -> str:
    low, high = sorted(readings(cell).values(), key=abs)
    return f'"{cell}" could be {low:g} or {high:g}. Save the file with decimal points and no thousands separators.'
