"""A second look at a file's lines, for what pandas does not tell: line numbers, and rows of the wrong length."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.tables.dialect import split
from wdbc_cli.tables.header import Head


def count_lines(head: Head) -> int:
    lines, block = 0, ""
    with head.source.open() as file:
        for block in iter(partial(file.read, 1 << 16), ""):
            lines += block.count("\n")
    return lines + (not block.endswith("\n"))


def _records(head: Head) -> Iterator[tuple[int, list[str] | None]]:
    """The first line of each record of the body, and its cells; None for those of a plainly regular row."""
    separator, separators = head.separator, len(head.names) - 1
    with head.source.open() as file:
        lines = enumerate(file, start=1)
        rest = (line for _, line in lines)
        list(islice(split(rest, separator), head.skip))
        for number, line in lines:
            regular = line.count(separator) == separators and '"' not in line and separator != " "
            if regular and line.lstrip(separator + " \t\n"):
                yield number, None
            else:
                yield number, next(split(chain([line], rest), separator), [])


def locate(head: Head, record: int) -> str:
    """Where a record is, for a message."""
    return head.source.at(next(islice(_records(head), record, None))[0])


def check_records(head: Head) -> np.ndarray:
    """Stop at a row with too few or too many cells, and tell which records are rows of the table."""
    kept = np.array([cells is None or _is_row(head, line, cells) for line, cells in _records(head)])
    if len(head.names) == 1:
        kept[: np.flatnonzero(kept)[-1]] = True  # With one column, a blank line is a patient with no value
    return kept


def _is_row(head: Head, line: int, cells: list[str]) -> bool:
    width = len(head.names)
    if not "".join(cells).strip(" \t\0\x1a") or (len(cells) < width and cells[0].startswith(("```", "# "))):
        return False
    if any(_swallows_rows(head, cell) for cell in cells):
        raise InputError(f"{head.source.at(line)} opens a quote that takes in the rows below. Remove or close it.")
    if 1 < len(cells) < width or "".join(cells[width:]).strip():
        raise InputError(
            f"{head.source.at(line)} has {len(cells)} cells, but the table has {width} columns. "
            "Give it one cell for each, and put quotes around any cell that holds the separator."
        )
    return True


def _swallows_rows(head: Head, cell: str) -> bool:
    return "\n" in cell and head.separator != " " and cell.count(head.separator) >= max(2, len(head.names) - 1)
