"""A sheet of an xlsx, xls, xlsb or ods workbook as rows, through calamine."""

import re
import zipfile
from collections.abc import Iterator
from itertools import product
from typing import IO
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook

from wdbc_cli.errors import InputError, MissingSettingError
from wdbc_cli.tables.limits import check_limit, check_shape
from wdbc_cli.tables.names import listing, match
from wdbc_cli.tables.notation import as_text, is_amount
from wdbc_cli.tables.read.rows import Rows
from wdbc_cli.tables.read.source import Source, refusing

Merge = tuple[tuple[int, int], tuple[int, int]]  # The first and the last cell, as (row, column) from 0
_ROWS_PER_BLOCK = 1_000
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def workbook_rows(source: Source, file: IO[bytes]) -> Iterator[Rows]:
    """Each cell of a merged range has the range's value, which the file holds in the first alone."""
    with refusing(source.name, "a workbook with no password"):
        archive = zipfile.ZipFile(file) if file.read(2) == b"PK" else None
        size = sum(member.file_size for member in archive.infolist()) if archive else file.seek(0, 2)
        check_limit(source.name, size / 1e6, "megabytes of workbook or ARFF data")
        ods = archive if archive and "content.xml" in archive.namelist() else None
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        sheet = _choose_sheet(source, book, has_merges=not ods)
        merges = list(_ods_merges(ods, sheet.name)) if ods else sheet.merged_cell_ranges or []
        digits = _padded_columns(file, sheet.name) if archive and _pads_numbers(archive) else {}
    top, left = sheet.start or (0, 0)
    check_shape(source.name, top + sheet.height, left + sheet.width)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in merges:
        for row in rows[top : bottom + 1]:
            # Across a row of values or names, but not across a title, which would then look like a header.
            width = len(row[left : right + 1]) if len(set(row) - {""}) > 1 else len(row[left : left + 1])
            row[left : left + width] = rows[top][left : left + 1] * width
    for first in range(0, len(rows), _ROWS_PER_BLOCK):
        part = rows[first : first + _ROWS_PER_BLOCK]
        block = [[as_text(value, source.data.decimal) for value in row] for row in part]
        for cells, column in product(block, digits):
            cells[column] = cells[column].zfill(digits[column]) if cells[column].isdigit() else cells[column]
        yield Rows.of(block, first + 1)


def _pads_numbers(archive: zipfile.ZipFile) -> bool:
    return "xl/styles.xml" in archive.namelist() and bool(
        re.search(rb'formatCode="00+"', archive.read("xl/styles.xml"))
    )


def _padded_columns(file: IO[bytes], sheet: str) -> dict[int, int]:
    """The digits of each column whose format shows the id 7 as 007. calamine gives no formats."""
    import openpyxl

    rows = openpyxl.load_workbook(file, read_only=True)[sheet].iter_rows(max_row=200)
    formats = {cell.column - 1: cell.number_format for row in rows for cell in row if isinstance(cell.value, int)}
    return {column: len(code) for column, code in formats.items() if re.fullmatch("00+", code)}


def _choose_sheet(source: Source, book: CalamineWorkbook, has_merges: bool) -> CalamineSheet:
    names = book.sheet_names
    if source.data.sheet is not None:
        if not (chosen := match(source.data.sheet, names)):
            raise InputError(f'{source.name} has no sheet "{source.data.sheet}". Choose {listing(names, "or")}.')
        names = [chosen]
    sheets = [sheet for name in names if (sheet := book.get_sheet_by_name(name, load_merged_cells=has_merges)).height]
    tables = list(filter(_holds_a_table, sheets)) or sheets
    if not tables:
        raise InputError(f"{source.name} is empty. Export the table again.")
    if len(tables) > 1:
        titles = [sheet.name for sheet in tables]
        raise MissingSettingError(
            f"{source.name} has tables on the sheets {listing(titles)}.", "sheet", "which", titles
        )
    if len(book.sheet_names) > 1:
        source.found["sheet"] = tables[0].name
        source.notes.append(f'Read the sheet "{tables[0].name}".')
    return tables[0]


def _holds_a_table(sheet: CalamineSheet) -> bool:
    """A page of notes is narrow, or has no numbers."""
    rows = [row for row in sheet.to_python(nrows=200) if len(row) - row.count("") > 1]
    return any(is_amount(as_text(value)) for row in rows[1:] for value in row)


def _ods_merges(archive: zipfile.ZipFile, sheet: str) -> Iterator[Merge]:
    """calamine gives the merged ranges of every format but this one."""

    def count(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_ODS}number-{what}", 1))

    name, row, column = None, 0, 0
    for _, element in ElementTree.iterparse(archive.open("content.xml"), ["start"]):
        if element.tag == f"{_ODS}table":
            name, row, repeats = element.get(f"{_ODS}name"), 0, 0
        elif element.tag == f"{_ODS}table-row":
            row, column, repeats = row + repeats, 0, count(element, "rows-repeated")
        elif element.tag.endswith("table-cell"):
            last = row + count(element, "rows-spanned") - 1, column + count(element, "columns-spanned") - 1
            if name == sheet and last != (row, column):
                yield (row, column), last
            column += count(element, "columns-repeated")
        element.clear()
