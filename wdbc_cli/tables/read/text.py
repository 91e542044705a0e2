"""Delimited text as rows. chardet tells the encoding, CleverCSV the separator, and `csv` cuts the lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import filterfalse, islice
from typing import IO, TextIO

import chardet
import clevercsv

from wdbc_cli.errors import InputError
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
    lines = b"".join(islice(filterfalse(bytes.isascii, file), 200))
    cells = dict.fromkeys(cell for cell in _BETWEEN_CELLS.split(lines[: 1 << 20]) if not cell.isascii())
    candidates = _UNICODE + ([source.code_page] if source.code_page else _CODE_PAGES)
    encoding = chardet.detect(b" ".join(cells), include_encodings=candidates)["encoding"] or "utf-8"
    if not encoding.lower().startswith("utf"):
        source.found["encoding"] = encoding
        source.notes.append(f"Read as {encoding}; if letters look wrong, set data.encoding or save the file as UTF-8.")
    return encoding


def sample(source: Source, text: TextIO) -> list[str]:
    """The first lines, and a few whole ones even of a wide table."""
    lines = [text.readline() for _ in range(4)]
    while len(lines) < 200 and sum(map(len, lines)) < 20_000:
        lines.append(text.readline())
    text.seek(0)
    if "".join(lines).count("\0") > len("".join(lines)) / 4:
        raise InputError(f"{source.name} is not text in a known encoding. Set data.encoding, or save it as UTF-8.")
    return [line for number, line in enumerate(lines, 1) if line.strip() and number not in source.data.skip]


def find_dialect(source: Source, lines: Sequence[str]) -> tuple[str, str]:
    """The separator and the quote."""
    if source.data.separator:
        return source.data.separator, '"'
    if not lines or key(lines[0].strip('"\n')) in map(key, source.expected):
        return "\t", '"'  # One column, in which neither a space nor a comma parts anything
    dialect = clevercsv.Sniffer().sniff("".join(lines).replace("\0", ""), delimiters=[",", ";", "\t", "|", " "])
    if dialect is None:
        raise InputError(f"{source.name} has no plain separator between its cells. Say which: --set data.separator=,")
    if dialect.delimiter not in ("", ","):
        source.found["separator"] = dialect.delimiter
    return dialect.delimiter or "\t", "'" if dialect.quotechar == "'" else '"'


def text_rows(source: Source, text: TextIO, separator: str, quote: str) -> Iterator[Line]:
    reader = csv.reader(text, delimiter=separator, quotechar=quote, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if reader.line_num > line and separator != " ":
                swallowed = max(cell.count(separator) for cell in row if "\n" in cell)
                if swallowed >= max(2, len(row) - 1):
                    raise csv.Error
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{source.name}, line {line} opens a quote that takes in the rows below, or is no table. Close the quote."
        ) from None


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
