"""A table whose cells keep their numbers. The page and the terminal show their text, and files hold their values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import isnan
from typing import Literal

import pandas as pd

from wdbc_cli.report import words
from wdbc_cli.report.words import Style
from wdbc_cli.study.evaluation.intervals import Estimate


@dataclass(frozen=True)
class Number:
    """A number, or an estimate with its interval. None or NaN is shown as a dash, and saved as an empty cell."""

    value: float | Estimate | None
    style: Style = words.decimal
    share: float | None = None  # Beside a count: 45 (21.2%)

    @property
    def main(self) -> str:
        return self.style(self.value.value if isinstance(self.value, Estimate) else self.value)

    @property
    def aside(self) -> str:
        """What stands in brackets after it, if anything does."""
        if isinstance(self.value, Estimate) and not isnan(self.value.low):
            return f"({words.span(self.value, self.style)})"
        return "" if self.share is None else f"({words.percent(self.share)})"

    def __str__(self) -> str:
        return f"{self.main} {self.aside}".rstrip()


Cell = str | Number
QUARTILES = "lower quartile", "upper quartile"


def percents(*shares: float | Estimate) -> list[Number]:
    return [Number(share, words.percent) for share in shares]


@dataclass(frozen=True)
class Value:
    """One cell of a file."""

    content: str | float | None
    style: Style | None = None


@dataclass(frozen=True)
class Table:
    name: str  # Of its CSV file, its sheet and its element in the page
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    text_columns: int = 1  # The leading columns that hold words; the rest are set to the right
    bounds: tuple[str, str] = ("low", "high")  # What a file calls the ends of its intervals
    most_shown: int | None = None  # The page and the terminal stop after so many rows; its CSV file has them all
    marked: Sequence[int] = ()  # Rows that the page sets in bold
    # The page can write a first cell once for all the rows that share it: in place, or as the title of a card.
    groups: Literal["rows", "cards"] | None = None

    @property
    def shown_rows(self) -> Sequence[Sequence[Cell]]:
        return self.rows[: self.most_shown]

    @property
    def shown_note(self) -> str:
        if len(self.shown_rows) == len(self.rows):
            return self.note
        rest = f"These are the first {len(self.shown_rows)} of {len(self.rows):,} rows; the report's "
        return f"{self.note} {rest}tables/{self.name}.csv has them all.".lstrip()

    def first(self, count: int) -> "Table":
        """With a note, if that leaves any row out."""
        cut = replace(self, most_shown=count)
        return replace(cut, rows=cut.shown_rows, note=cut.shown_note)

    def without(self, heading: str) -> "Table":
        gone = self.header.index(heading)
        header = [*self.header[:gone], *self.header[gone + 1 :]]
        rows = [[*row[:gone], *row[gone + 1 :]] for row in self.rows]
        return replace(self, header=header, rows=rows, text_columns=self.text_columns - (gone < self.text_columns))

    def file_columns(self) -> Iterator[tuple[str, list[Value]]]:
        """Each column's heading and values. The ends of an interval, and a count's share, get columns of their own."""
        for index, heading in enumerate(self.header):
            cells = [self.parts(row[index]) for row in self.rows]
            for part in ("", *self.bounds, "share"):
                if not part or any(part in cell for cell in cells):
                    yield f"{heading}, {part}" if part else heading, [cell.get(part, Value(None)) for cell in cells]

    def parts(self, cell: Cell) -> dict[str, Value]:
        if isinstance(cell, str):
            return {"": Value(cell or None)}
        if isinstance(cell.value, Estimate):
            numbers = zip(("", *self.bounds), (cell.value.value, cell.value.low, cell.value.high), strict=True)
            return {part: number_value(number, cell.style) for part, number in numbers}
        share = {} if cell.share is None else {"share": number_value(cell.share, words.percent)}
        return {"": number_value(cell.value, cell.style), **share}

    def frame(self) -> pd.DataFrame:
        headings, columns = zip(*self.file_columns(), strict=True)
        rows = [[value.content for value in row] for row in zip(*columns, strict=True)]
        return pd.DataFrame(rows, columns=list(headings), dtype=object)


def number_value(number: float | None, style: Style) -> Value:
    if number is None or isnan(number):
        return Value(None)
    is_whole = float(number).is_integer() and abs(number) < 1e15
    return Value(int(number) if is_whole else float(number), style)
