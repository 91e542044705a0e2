"""Rows that are about the patients and are not one: totals, means, and a header that comes again."""

import re

import numpy as np

from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.names import names_an_id
from wdbc_cli.tables.notation import is_word
from wdbc_cli.tables.table import Table

_LAST_ROWS = 12
_TOTAL = re.compile(r"(grand|sub)? ?(totals?|totale|totaal|sum|summe|gesamt)( \(.*\))?:?|итого|合計|合计")
_STATISTIC = re.compile(r"(mean|average|avg|median|sd|std|st\.? ?dev|min(imum)?|max(imum)?|count|mittelwert):?")


def without_summaries(table: Table) -> Table:
    if repeats := _repeated_headers(table):
        table = table.keep(~table.rows.isin(repeats)).noting(f"Skipped {len(repeats)} repeat(s) of the header.")
    if summaries := _named_summaries(table) or _bare_total(table):
        where = next(iter(table.columns.values())).locate(summaries[0])
        note = f"{where}: skipped {len(summaries)} row(s) of totals or means."
        table = table.keep(~table.rows.isin(summaries)).noting(note)
    return table


def _repeated_headers(table: Table) -> list[int]:
    """Files that were joined end to end each bring their header."""
    columns = sorted(table.columns.values(), key=lambda cells: len(cells.text))[:3]
    records = columns[0].text.index
    for cells in columns:
        records = records.intersection(cells.text.index[cells.text == cells.name])
    return list(records)


def _named_summaries(table: Table) -> list[int]:
    """Rows at the foot that start with a word such as "Total", which no patient has in that column."""
    first = next(iter(table.columns.values()))
    found = []
    for record in reversed(table.rows[1:][-_LAST_ROWS:]):
        texts = [(cells, cells.text[record]) for cells in table.columns.values() if record in cells.text.index]
        words = [(cells, text) for cells, text in texts if is_word(text)]
        if words and _is_summary(*words[0], alone=len(words) == 1, first=words[0][0] is first):
            found.append(record)
    return sorted(found)


def _is_summary(cells: Cells, word: str, alone: bool, first: bool) -> bool:
    if not (_TOTAL.fullmatch(word.casefold()) or (alone and _STATISTIC.fullmatch(word.casefold()))):
        return False
    # Among categories, "total" or "average" is one more of them.
    among_numbers = len(cells.text) <= _LAST_ROWS and cells.filled > len(cells.text)
    is_total = first and bool(_TOTAL.fullmatch(word.casefold()))
    return cells.spellings[word] == 1 and (among_numbers or is_total or names_an_id(cells.name))


def _bare_total(table: Table) -> list[int]:
    """The last row, if most of its numbers are the sums of those above."""
    columns = [cells.numbers.to_numpy() for cells in table.columns.values()]
    columns = [column for column in columns if len(column) > 8 and column[-1] > 0]
    sums = sum(
        np.isclose(column[-1], np.nansum(column[:-1]), rtol=1e-3) and not (column[:-1] >= column[-1]).any()
        for column in columns
    )
    return [table.rows[-1]] if sums > max(1, len(columns) / 2) else []
