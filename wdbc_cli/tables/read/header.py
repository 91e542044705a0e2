"""Where a table starts among titles and notes, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.tables.names import counted, key, names_an_id, names_an_outcome, tidy
from wdbc_cli.tables.notation import is_amount, is_number, is_unit, is_word, plain_number
from wdbc_cli.tables.read.rows import Line, Row
from wdbc_cli.tables.read.source import Source

_COLUMNS_TO_JUDGE = 100


class _Top:
    """The first rows of a file, and the tests that tell names from values."""

    def __init__(self, rows: Sequence[Row], source: Source) -> None:
        self.rows = [[tidy(cell) for cell in row[:_COLUMNS_TO_JUDGE]] for row in rows]
        self.known = set(map(key, source.expected))
        full = [row for row in self.rows if _filled(row) > 1] or [row for row in self.rows if any(row)]
        self.lower = full[len(full) // 2 :][-25:]  # Low enough to be under any title
        columns = [[cell for cell in column if cell] for column in zip_longest(*self.lower, fillvalue="")]
        self.numeric = [sum(map(is_amount, column)) >= max(1, sum(map(is_word, column))) for column in columns]
        self.filled = sum(map(bool, columns))

    def over_numbers(self, row: Row) -> list[str]:
        return [cell for cell, numeric in zip(row, self.numeric, strict=False) if numeric and cell]

    def _recurs(self, row: Row, place: int) -> bool:
        return any(other != row and other[place : place + 1] == [row[place]] for other in self.rows)

    def _has_familiar_name(self, row: Row) -> bool:
        return any(
            (key(cell) in self.known or names_an_id(cell) or names_an_outcome(cell)) and not self._recurs(row, place)
            for place, cell in enumerate(row)
            if len(cell) > 1 and not re.search(r"\d", cell)
        )

    def _is_title(self, row: Row) -> bool:
        if not any(row) or row[0].startswith(("sep=", "```")):
            return True
        # scikit-learn's files start with their numbers of rows and features, and the names of the classes.
        if row[0].isdigit() and row[1:2] == [str(len(self.numeric) - 1)] and all(map(is_word, row[2:])):
            return len(row) != len(self.numeric)
        if len(row) < len(self.numeric) - 1 and (row[0].startswith("#") or not is_number(row[-1])):
            return not self._is_heading(row) or _filled(row) <= self.filled / 2
        return _filled(row) <= self.filled / 2 and not any(map(is_number, self.over_numbers(row)))

    def _is_heading(self, row: Row) -> bool:
        if not any(self.numeric):
            return self._has_familiar_name(row) or not any(self._recurs(row, place) for place in range(len(row)))
        cells = self.over_numbers(row)
        numbers = [cell for cell in cells if is_number(cell)]
        if sum(map(is_word, cells)) > len(numbers) or (not numbers and self._has_familiar_name(row)):
            return True
        # Names may be numbers: 0, 1, 2, ..., or wavelengths. Those rise, evenly or for long, or beside a known name.
        steps = np.diff([plain_number(cell) for cell in numbers])
        if not len(steps) or not (steps > 0).all():
            return False
        values_rise = (np.diff([plain_number(cell) for cell in self.over_numbers(self.lower[-1])]) > 0).all()
        regular = (len(steps) > 2 and len(set(steps)) == 1) or len(steps) > 8
        return self._has_familiar_name(row) or (regular and not values_rise)

    def start(self) -> tuple[list[int], int]:
        """The rows of names, and the first row of values."""
        headings: list[int] = []
        for index, row in enumerate(self.rows):
            if self._is_title(row) or (headings and self.holds_units(row)):
                continue
            if not self._is_heading(row) or (headings and not any(self.numeric) and not self._has_familiar_name(row)):
                if headings or len(row) >= len(self.numeric) - 1:
                    return headings, index
            else:
                headings.append(index)
        return headings, len(self.rows) if headings else 0

    def holds_units(self, row: Row) -> bool:
        """Units or dashes stand over the numbers, and the row has no id or label as a patient's would."""
        measured = self.over_numbers(row)
        dashes = {cell for cell in row if set(cell) <= set("-:")}
        units = {cell for cell in row if is_word(cell) and (is_unit(cell) or re.fullmatch(r"[(\[].*[)\]]", cell))}
        if len(row) < 2 or any(map(is_number, row)) or set(row) - set(measured) - units - dashes:
            return False
        return bool(units.intersection(measured)) or (dashes == set(row) and any(row))


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def find_header(source: Source, top: Sequence[Line], is_quoted: bool) -> tuple[Row, int]:
    """A name for each cell of a row, empty where the file gives none; and the first patient's place in `top`."""
    numbers = [number for number, _ in top]
    rows = [row for _, row in top]
    if not any(re.search(r"\w", cell) for row in rows for cell in row):
        raise InputError(f"{source.name} is empty. Export the table again.")
    judged = _Top(rows, source)
    if absent := set(source.data.header) - {0, *numbers}:
        raise InputError(f"data.header names line {min(absent)}, which is not near the top of {source.name}. Mend it.")
    if source.data.header:
        places = sorted(numbers.index(line) for line in source.data.header if line)
        start = places[-1] + 1 if places else 0
    else:
        places, start = _detect(source, judged, numbers)
    if above := sum(map(any, rows[: places[0] if places else start])):
        source.notes.append(f"Skipped {counted(above, 'line')} above the table.")
    if places and rows[start:] and judged.holds_units(judged.rows[start]):
        source.notes.append("Skipped the row of units under the header.")
        start += 1
    body = [row for row in rows[start:] if row != [""]] or rows[start:]
    if not body:
        raise source.no_rows()
    if not places:
        return [""] * _usual_width(body), start
    return _fitted(source, _joined([rows[place] for place in places]), body, is_quoted), start


def _detect(source: Source, top: _Top, numbers: Sequence[int]) -> tuple[list[int], int]:
    """The fullest row of names, with the row above or below if the two make one header."""
    headings, start = top.start()
    if not headings:
        return [], start
    best = max(headings, key=lambda index: len(set(top.rows[index]) - {""}))
    row = top.rows[best]
    places = [best]
    lacking = {place for place, cell in enumerate(row) if not cell or (row.count(cell) > 1 and cell != "Complete?")}
    for other in (best + 1, best - 1):
        beside = top.rows[other] if 0 <= other < len(top.rows) else []
        adds = any(cell and place in lacking and cell != row[place] for place, cell in enumerate(beside))
        if adds and len(places) == 1 and _filled(beside) > 1 and other < start and not top.holds_units(beside):
            places = sorted([best, other])
            source.found["header"] = [numbers[place] for place in places]
    for index in headings:
        measured = top.over_numbers(top.rows[index])
        if index > places[-1] and len(measured) > 1 and all(map(is_word, measured)):
            raise InputError(
                f"{source.name}: lines {numbers[best]} and {numbers[index]} both hold names. Pass over the second "
                f"(--set data.skip={numbers[index]}), or say which is the header (--set data.header={numbers[index]}). "
                "If each patient is a column: --set data.layout=transposed"
            )
    return places, places[-1] + 1


def _joined(rows: Sequence[Row]) -> Row:
    """The lowest name over each column; and before a name that repeats, that of its group in the row above."""
    columns = list(zip_longest(*([tidy(cell) for cell in row] for row in rows), fillvalue=""))
    names = [next(filter(None, reversed(column)), "") for column in columns]
    if len(rows) == 1:
        return names
    groups = [column[0] for column in columns]
    for place in range(1, len(groups)):
        groups[place] = groups[place] or groups[place - 1]
    counts = Counter(names)
    return [f"{group} {name}" if name and counts[name] > 1 else name for group, name in zip(groups, names, strict=True)]


def _usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells in a row, less those at the end that no row fills."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width = widths.most_common(1)[0][0] if widths else 1
    while width > 1 and not any(any(row[width - 1 : width]) for row in rows):
        width -= 1
    return width


def _fitted(source: Source, header: Row, body: Sequence[Row], is_quoted: bool) -> Row:
    """The header's names, once it is sure that each stands over its own values."""
    named = max((place + 1 for place, name in enumerate(header) if name), default=0)
    width = _usual_width(body)
    longest = max(map(len, body))
    # R writes the names of rows with no name above them.
    first = {row[0] for row in body}
    like_r = len(first) == len(body) and not any(plain_number(cell) % 1 > 0 for cell in first)
    if named and like_r and width == len(header) + 1 and (is_quoted or not names_an_id(header[0])):
        return ["", *header]
    if width > len(header) or 1 < longest < named:
        raise InputError(
            f"{source.name}: the header has {named} names, but the rows have {max(width, min(longest, named))} cells. "
            "Give each column one name, with quotes around any cell that holds the separator; or set data.header."
        )
    return header[: max(named, width)]
