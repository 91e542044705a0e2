"""Where a table starts among titles and notes, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise, zip_longest

from wdbc_cli.errors import InputError
from wdbc_cli.tables.dialect import Row, find_decimal, find_separator, split
from wdbc_cli.tables.limits import check_limit
from wdbc_cli.tables.names import key, names_an_id, names_an_outcome, tidy, unnamed
from wdbc_cli.tables.notation import is_number, is_word
from wdbc_cli.tables.source import Source

_HEAD_LINES = 200
_UNIT = re.compile(r"[(\[].*[)\]]|[^/]{0,8}/[^/]{1,8}|%|[µμmck]?[mg]|mm[2²]|mmhg|bpm|years?|yrs?|days?|°[cf]|units?")


@dataclass(frozen=True)
class Head:
    """All that the first lines of a file tell."""

    source: Source
    separator: str
    decimal: str | None
    names: tuple[str, ...]  # One for each cell of a row; empty where the file gives none
    has_header: bool
    skip: int  # Records before the first patient
    rows: list[Row]  # The first patients
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Top:
    """The first rows of a file, and the tests that tell names from values."""

    rows: list[Row]
    known: Collection[str]

    @cached_property
    def _body(self) -> list[list[str]]:
        """The filled cells of each column, from rows low enough to be under any title."""
        rows = [row for row in self.rows if _filled(row) > 1] or [row for row in self.rows if any(row)]
        lower = rows[len(rows) // 2 :][-25:]
        return [[cell for cell in column if cell] for column in zip_longest(*lower, fillvalue="")]

    @cached_property
    def _numeric(self) -> list[bool]:
        return [sum(map(is_number, column)) >= max(1, sum(map(is_word, column))) for column in self._body]

    def _over_numbers(self, row: Row) -> list[str]:
        return [cell for cell, numeric in zip(row, self._numeric, strict=False) if numeric and cell]

    def _recurs(self, row: Row, position: int) -> bool:
        return any(other != row and other[position : position + 1] == [row[position]] for other in self.rows)

    def _is_wide(self, row: Row) -> bool:
        return _filled(row) > sum(map(bool, self._body)) / 2

    def _familiar(self, row: Row) -> int:
        """How many cells are names that we expect, and not values of their column."""
        return sum(
            (key(cell) in self.known or names_an_id(cell) or names_an_outcome(cell)) and not self._recurs(row, position)
            for position, cell in enumerate(row)
            if len(cell) > 1 and not re.search(r"\d", cell)
        )

    def _is_heading(self, row: Row) -> bool:
        cells = self._over_numbers(row)
        numbers = [cell for cell in cells if is_number(cell)]
        if not any(self._numeric):
            return bool(self._familiar(row)) or not any(self._recurs(row, position) for position in range(len(row)))
        if sum(map(is_word, cells)) > len(numbers) or (not numbers and self._familiar(row)):
            return True
        # Names may be numbers: a data frame's 0, 1, 2, ..., or wavelengths beside a name that we know.
        counts_up = len(numbers) > 3 and numbers == [str(position) for position in range(len(numbers))]
        return counts_up or (len(numbers) > 1 and _rises(numbers) and bool(self._familiar(row)))

    def header(self) -> int | None:
        """The fullest row of names above the first row of values."""
        headings = []
        for index, row in enumerate(self.rows):
            if not self._is_wide(row) or row[0].startswith(("sep=", "```")):
                continue
            if self._is_heading(row):
                headings.append(index)
            elif len(row) >= len(self._body) - 1 and not row[0].startswith("#"):
                break
        return max(headings, key=lambda index: _merit(self.rows[index], self.known), default=None)

    def holds_units(self, row: Row) -> bool:
        """Units or dashes stand over the numbers, and the row has no id or label as a patient's would."""
        if len(row) < 2 or not any(row) or any(map(is_number, row)):
            return False
        measured = self._over_numbers(row)
        others = (Counter(filter(None, row)) - Counter(measured)).keys()
        dashes = {cell for cell in row if set(cell) <= set("-:")}
        units = {cell for cell in row if is_word(cell) and _UNIT.fullmatch(cell.casefold())}
        return others <= units | dashes and (bool(units.intersection(measured)) or dashes == set(row))

    def first_values(self) -> int:
        """Where a table with no header starts."""
        full = (row for row in self.rows if self._is_wide(row) or any(map(is_number, self._over_numbers(row))))
        return self.rows.index(next(full, self.rows[0]))


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _merit(row: Row, known: Collection[str]) -> tuple[int, int]:
    return len(set(row) - {""}), sum(key(cell) in known for cell in row)


def _rises(cells: Sequence[str]) -> bool:
    if not all(re.fullmatch(r"\d+(\.\d+)?", cell, re.ASCII) for cell in cells):
        return False
    return all(float(low) < float(high) for low, high in pairwise(cells))


def read_head(source: Source, expected: Collection[str]) -> Head:
    """`expected` holds names that the header may have; they settle doubtful cases."""
    with source.open() as file:
        lines = list(islice(file, _HEAD_LINES))
    if not re.search(r"\w", "".join(lines)):
        raise InputError(f"{source.name} is empty. Export the table again.")
    known = {key(name) for name in expected}
    separator = "," if isinstance(source.content, str) else find_separator(lines, known)
    rows = [[tidy(cell) for cell in row] for row in split(lines, separator)]
    check_limit(source.name, max(map(len, rows)), "columns")

    top = _Top(rows, known)
    header = top.header()
    start = top.first_values() if header is None else header
    skip = start if header is None else header + 1
    notes = [f"Skipped {above} line(s) above the table."] if (above := sum(map(any, rows[:start]))) else []
    if header is not None and rows[skip:] and top.holds_units(rows[skip]):
        notes.append("Skipped the row of units under the header.")
        skip += 1
    body = [row for row in rows[skip:] if any(row)]
    if not body:
        raise InputError(f"{source.name} has no rows of values. Export the table again, with its patients.")
    names = [""] * _usual_width(body) if header is None else _fit(source, rows[header], body, lines[-1])
    decimal = find_decimal(source, body, separator)
    return Head(source, separator, decimal, tuple(names), header is not None, skip, body, (*source.notes, *notes))


def _usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells in a row, less those at the end that no row fills."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width = widths.most_common(1)[0][0] if widths else 1
    while width > 1 and not any(any(row[width - 1 : width]) for row in rows):
        width -= 1
    return width


def _fit(source: Source, header: Row, body: Sequence[Row], last_line: str) -> list[str]:
    """The header's names, once it is sure that each stands over its own values."""
    named = max(position for position, name in enumerate(header) if name) + 1
    width, longest = _usual_width(body), max(map(len, body))
    # R writes row names with no name above them, and quotes them.
    like_r = last_line.startswith('"') or not names_an_id(header[0])
    if like_r and width == len(header) + 1 and _rises([row[0] for row in body]):
        return ["", *header]
    if width > len(header) or 1 < longest < named:
        raise InputError(
            f"{source.name}: the header has {named} names, but the rows have {max(width, min(longest, named))} cells. "
            "Give each column one name, and put quotes around any cell that holds the separator."
        )
    return header[: max(named, width)]


def column_names(head: Head, given: Sequence[str] = ()) -> list[str]:
    """A name for each column: those that are given, or else the file's own."""
    if given and len(given) != len(head.names):
        raise InputError(
            f"data.columns has {len(given)} names, but {head.source.name} has {len(head.names)} columns. "
            "Give one name for each."
        )
    names = [tidy(name) or unnamed(position) for position, name in enumerate(given or head.names)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f'{head.source.name} has {count} columns named "{name}". Give each its own name.')
    return names
