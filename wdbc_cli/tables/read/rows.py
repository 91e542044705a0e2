"""A block of rows, of any lengths. A text and a workbook both come as a run of these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdbc_cli.errors import InputError

Row = list[str]
Line = tuple[int, Row]  # With its number in the file, from 1
_UNSEEN = " \t\0\x1a\xa0\u200b\ufeff"


@dataclass(frozen=True)
class Rows:
    lines: np.ndarray  # (rows,) where each is in the file
    starts: np.ndarray  # (rows,) the place of its first cell in `cells`
    lengths: np.ndarray  # (rows,) at least 1
    cells: pa.Array
    is_quoted: bool = False  # Whether rows start with a quote, as R's names for them do

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]], first_line: int = 1) -> "Rows":
        lengths = np.array([len(row) for row in rows], int)
        cells = pa.array(list(chain.from_iterable(rows)), pa.string())
        return cls(first_line + np.arange(len(rows)), np.cumsum(lengths) - lengths, lengths, cells)

    def __iter__(self) -> Iterator[Line]:
        for line, start, length in zip(self.lines.tolist(), self.starts, self.lengths, strict=True):
            yield line, [cell.strip() for cell in self.cells.slice(start, length).to_pylist()]

    def where(self, wanted: np.ndarray) -> "Rows":
        return replace(self, lines=self.lines[wanted], starts=self.starts[wanted], lengths=self.lengths[wanted])

    def fitting(self, width: int, where: str) -> "Rows":
        """Without blank lines and comments. A row of another length may hold one cell, or end in blanks."""
        is_odd = self.lengths != width
        is_short = self.lengths < width
        if not is_odd.any():
            return self
        filled_before = np.append(0, np.cumsum(pc.not_equal(pc.utf8_trim(self.cells, _UNSEEN), "")))
        ends = self.starts + self.lengths
        is_blank = filled_before[ends] == filled_before[self.starts]
        overflows = filled_before[ends] > filled_before[np.minimum(ends, self.starts + width)]
        is_comment = is_short & np.array(pc.match_substring_regex(self.cells.take(self.starts), "^(```|# )"), bool)
        kept = ~(is_odd & (is_blank | is_comment))
        for row in np.flatnonzero(kept & (overflows | (is_short & (self.lengths > 1)))):
            raise InputError(
                f"{where} {self.lines[row]} has {self.lengths[row]} cells, but the table has {width} columns. Give it "
                f"one each, with quotes around any that holds the separator; or data.skip: [{self.lines[row]}]"
            )
        return self.where(kept)

    def by_column(self, width: int) -> pa.Array:
        """The cells, column after column."""
        column = np.arange(width)[:, None]
        lacking = (column >= self.lengths).ravel() if self.lengths.min() < width else None
        return self.cells.take(pa.array((self.starts + column).ravel(), mask=lacking)).fill_null("")
