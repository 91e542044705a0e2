"""All the report's tables as one workbook, a sheet for each. Text is written as text, so it is never a formula."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from io import BytesIO
from math import isinf
from pathlib import Path

from xlsxwriter import Workbook
from xlsxwriter.format import Format

from wdbc_cli.report.table import Table

UNDATED = datetime(2000, 1, 1)  # So that the same results give the same bytes
HEADER_ROW = 2
MOST_ROWS = 2000  # No paper prints more, and each cell of a workbook is slow to write
LONGEST_SHEET_NAME = 31
COLUMN_WIDTHS = 12, 60


def write_workbook(tables: Sequence[Table], path: Path) -> None:
    content = BytesIO()
    book = Workbook(content, {"in_memory": True})
    book.set_properties({"created": UNDATED})
    bold = book.add_format({"bold": True})
    header = book.add_format({"bold": True, "bottom": 1, "text_wrap": True, "valign": "bottom"})

    @cache
    def number_format(pattern: str) -> Format:
        return book.add_format({"num_format": pattern})

    contents = book.add_worksheet("contents")
    contents.set_column(0, 0, LONGEST_SHEET_NAME)
    contents.write_row(0, 0, ["Sheet", "Table"], header)
    for number, table in enumerate((each.first(MOST_ROWS) for each in tables), start=1):
        sheet = book.add_worksheet(table.name[:LONGEST_SHEET_NAME])
        contents.write_url(number, 0, f"internal:'{sheet.name}'!A1", string=sheet.name)
        contents.write_string(number, 1, table.title)
        sheet.write_string(0, 0, table.title, bold)
        for column, (heading, values) in enumerate(table.file_columns()):
            longest = max((len(value.content) for value in values if isinstance(value.content, str)), default=0)
            sheet.set_column(column, column, min(max(longest + 1, COLUMN_WIDTHS[0]), COLUMN_WIDTHS[1]))
            sheet.write_string(HEADER_ROW, column, heading, header)
            for row, value in enumerate(values, start=HEADER_ROW + 1):
                if value.content is None:
                    continue
                if isinstance(value.content, str) or isinf(value.content):  # A workbook has no infinity
                    sheet.write_string(row, column, str(value.content))
                else:
                    sheet.write_number(row, column, value.content, value.style and number_format(value.style.sheet))
        if table.note:
            sheet.write_string(HEADER_ROW + len(table.rows) + 2, 0, table.note)
        sheet.freeze_panes(HEADER_ROW + 1, 0)
    book.close()
    path.write_bytes(content.getvalue())
