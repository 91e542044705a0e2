"""Delimited text as rows. chardet tells the encoding, CleverCSV the separator, and `csv` or Arrow cuts the lines."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, TextIO

import chardet
import pyarrow as pa
import pyarrow.csv

from wdbc_cli.errors import InputError
from wdbc_cli.tables.limits import LIMITS, check_limit
from wdbc_cli.tables.names import key
from wdbc_cli.tables.notation import is_number, readings, two_readings
from wdbc_cli.tables.read.source import Line, Row, Source

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]
# Those that spreadsheets write. Given every code page, a detector takes a table's few accents for Urdu.
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "big5"]
_BETWEEN_CELLS = re.compile(rb'[,;"\t\r\n]|(?<![\x80-\xff])\|')  # A bar may be half of a Japanese letter


def decoded(source: Source, file: IO[bytes]) -> TextIO:
    encoding = source.data.encoding or _detect_encoding(source, file)
    file.seek(0)
    return io.TextIOWrapper(file, encoding)


def _detect_encoding(source: Source, file: IO[bytes]) -> str:
    """The detector sees each cell that is not ASCII once, since the figures and the repeats would drown them."""
    blocks = iter(lambda: file.read(1 << 18) + file.readline(1 << 22), b"")
    telling = b"".join(islice((block for block in blocks if not block.isascii()), 4))
    cells = dict.fromkeys(cell for cell in _BETWEEN_CELLS.split(telling) if not cell.isascii())
    candidates = _UNICODE + ([source.code_page] if source.code_page else _CODE_PAGES)
    encoding = chardet.detect(b" ".join(cells), include_encodings=candidates)["encoding"] or "utf-8"
    if not encoding.lower().startswith("utf"):
        source.found["encoding"] = encoding
        source.notes.append(f"Read as {encoding}; if letters look wrong, set data.encoding or save the file as UTF-8.")
    return encoding


def text_rows(source: Source, text: TextIO) -> "TextRows":
    lines = _sample(source, text)
    separator, quote = _dialect(source, lines)
    return TextRows(source.name, text, separator, quote, is_quoted=any(line.startswith(quote) for line in lines[-1:]))


def _sample(source: Source, text: TextIO) -> list[str]:
    """The first lines, and a few whole ones even of a wide table."""
    lines: list[str] = []
    while len(lines) < 3 or (len(lines) < 200 and sum(map(len, lines)) < 20_000):
        lines.append(text.readline(LIMITS["characters in a line"] + 1))
        check_limit(source.name, len(lines[-1]), "characters in a line")
    text.seek(0)
    if "".join(lines).count("\0") > len("".join(lines)) / 4:
        raise InputError(f"{source.name} is not text in a known encoding. Set data.encoding, or save it as UTF-8.")
    return [line for number, line in enumerate(lines, 1) if line.strip() and number not in source.data.skip]


def _dialect(source: Source, lines: Sequence[str]) -> tuple[str, str]:
    """The separator and the quote."""
    if source.data.separator:
        return source.data.separator, '"'
    if not lines or key(lines[0].strip('"\n')) in map(key, source.expected):
        return "\t", '"'  # One column, in which neither a space nor a comma parts anything
    import clevercsv  # Slow to import

    dialect = clevercsv.Sniffer().sniff("".join(lines).replace("\0", ""), delimiters=[",", ";", "\t", "|", " "])
    if dialect is None:
        raise InputError(f"{source.name} has no plain separator between its cells. Say which: --set data.separator=,")
    if dialect.delimiter not in ("", ","):
        source.found["separator"] = dialect.delimiter
    return dialect.delimiter or "\t", "'" if dialect.quotechar == "'" else '"'


@dataclass
class TextRows:
    """The rows of a text, each with its line. Whoever reads on does so from where the last reader stopped."""

    name: str
    text: TextIO
    separator: str
    quote: str
    is_quoted: bool  # Whether the rows start with a quote
    line: int = 1

    def __iter__(self) -> Iterator[Line]:
        return self.rows(self.text, last=sys.maxsize)

    def rows(self, lines: Iterable[str], last: int) -> Iterator[Line]:
        """Those that start by the line `last`. A quoted cell may run on past it."""
        reader = csv.reader(
            chain(lines, self.text), delimiter=self.separator, quotechar=self.quote, skipinitialspace=True
        )
        first = self.line
        try:
            while (line := self.line) <= last and (row := next(reader, None)) is not None:
                self.line = first + reader.line_num
                swallowed = [cell.count(self.separator) for cell in row if "\n" in cell] if self.line > line + 1 else []
                if swallowed and self.separator != " " and max(swallowed) >= max(2, len(row) - 1):
                    raise csv.Error
                yield line, row
        except csv.Error:
            raise InputError(
                f"{self.name}, line {line} opens a quote that takes in the rows below, or is no table. Close the quote."
            ) from None

    def regular(self, lines: list[str], width: int) -> pa.Array | None:
        """The cells, column after column, if each line is plainly one whole row. Arrow is five times as fast."""
        text, names = "".join(lines), list(map(str, range(width)))
        is_padded = self.quote in text and f" {self.quote}" in text  # Arrow takes such a quote for a letter
        if not 1 < width < 1000 or self.separator == " " or is_padded or lines[-1].count(self.quote) % 2:
            return None
        with suppress(ValueError):  # A row of another length
            table = pyarrow.csv.read_csv(
                pa.py_buffer(text.encode()),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
                pyarrow.csv.ParseOptions(delimiter=self.separator, quote_char=self.quote),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
            if len(table) == len(lines):
                return pa.concat_arrays([chunk for column in table.columns for chunk in column.chunks])
        return None


def find_decimal(source: Source, rows: Sequence[Row], separator: str) -> str | None:
    """The decimal mark that most cells prove, or None if none does: 1,234 proves nothing."""
    marked = (cell for row in rows for cell in row if "," in cell or "." in cell)
    cells = {cell: readings(cell) for cell in islice(marked, 2_000)}
    proofs = Counter(mark for found in cells.values() if len(found) == 1 for mark in found)
    if proofs:
        return "," if proofs[","] > proofs["."] else "."
    if separator != ";":
        return None
    # Semicolons come from places that write 1.234 for a thousand and more.
    if any("," in cell and is_number(cell) for cell in cells):
        return ","
    for column in zip(*rows, strict=False):
        doubtful = [cell for cell in column if len(set(cells.get(cell, {}).values())) > 1]
        if doubtful and any(cell.isdigit() for cell in column):
            raise InputError(f"{source.name}: {two_readings(doubtful[0])}")
    return None
