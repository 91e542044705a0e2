"""Delimited text as rows. chardet tells the encoding, CleverCSV the separator, and Arrow cuts the cells."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import IO, TextIO

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from wdbc_cli.errors import InputError
from wdbc_cli.tables.limits import LIMITS, check_limit
from wdbc_cli.tables.names import key
from wdbc_cli.tables.notation import is_number, readings, two_readings
from wdbc_cli.tables.read.rows import Row, Rows
from wdbc_cli.tables.read.source import Source

CHARACTERS_PER_BLOCK = 1_000_000
_ROW_END = "\x1e"
_LINE_BREAK = f"\r{_ROW_END}\r"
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


def text_rows(source: Source, text: TextIO) -> Iterator[Rows]:
    block = _whole_lines(source, text)
    line = 1
    separator, quote = _dialect(source, block)
    while block:
        cells = _cut(block, separator, quote)
        # A quoted cell may run on into the next block.
        while cells[-1].as_py() != _ROW_END:
            more = _whole_lines(source, text)
            if not more or len(block) > LIMITS["characters in a line"]:
                raise _open_quote(source, line + block.count("\n") - cells[-1].as_py().count(_ROW_END))
            block += more
            cells = _cut(block, separator, quote)
        ends = np.flatnonzero(pc.equal(cells, _ROW_END))
        starts = np.append(0, ends[:-1] + 1)
        rows = Rows(line + np.arange(len(ends)), starts, ends - starts, cells, is_quoted=f"\n{quote}" in block)
        yield _unfolded(source, rows, separator) if quote in block else rows
        line += block.count("\n")
        block = _whole_lines(source, text)


def _whole_lines(source: Source, text: TextIO) -> str:
    """The next block, with some rows even of a wide table. Blank lines that end the file are none of its rows."""
    parts = [text.read(CHARACTERS_PER_BLOCK)]
    for _ in range(25):
        parts.append(text.readline(LIMITS["characters in a line"] + 1))
        check_limit(source.name, len(parts[-1]), "characters in a line")
    block = "".join(parts)
    return block if parts[-1].endswith("\n") or not block else block.rstrip("\n") + "\n"


def _cut(block: str, separator: str, quote: str) -> pa.Array:
    """Every cell in turn, with `_ROW_END` after each row.

    Arrow wants rows of one length, which titles and footers are not, and it is slow on thousands of columns. So it
    gets the table as one column: a line for each cell.
    """
    if separator == " ":
        block = re.sub("  +", " ", block).replace("\n ", "\n")
    column = block.lstrip(" ").replace(separator, "\r").replace("\x1f", "").replace(_ROW_END, "")
    column = column.replace("\n", _LINE_BREAK)
    if quote in block:  # Arrow takes a quote after a space for a letter
        column = re.sub(f"\r +(?={quote}(?!{quote}[^\r]))", "\r", column)
    table = pyarrow.csv.read_csv(
        pa.py_buffer(column.encode()),
        pyarrow.csv.ReadOptions(column_names=["cell"], use_threads=False, block_size=1 << 30),
        pyarrow.csv.ParseOptions(delimiter="\x1f", quote_char=quote, newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types={"cell": pa.string()}, check_utf8=False),
    )
    return table["cell"].combine_chunks()


def _unfolded(source: Source, rows: Rows, separator: str) -> Rows:
    """With the separators and line breaks that quoted cells held before `_cut`, and each row on its true line."""
    breaks = np.asarray(pc.count_substring(rows.cells, _ROW_END))
    lines = rows.lines[0] + np.append(0, np.cumsum(breaks))[rows.starts]
    cells = pc.replace_substring(pc.replace_substring(rows.cells, _LINE_BREAK, "\n"), "\r", separator)
    # Two stray quotes make one cell of all the rows between them.
    for place in np.setdiff1d(np.flatnonzero(breaks), rows.starts + rows.lengths):
        row = np.searchsorted(rows.starts, place, side="right") - 1
        if separator != " " and cells[place].as_py().count(separator) >= max(2, rows.lengths[row] - 1):
            raise _open_quote(source, lines[row])
    return replace(rows, lines=lines, cells=cells)


def _open_quote(source: Source, line: int) -> InputError:
    return InputError(f"{source.name}, line {line} opens a quote that takes in the rows below. Close the quote.")


def _dialect(source: Source, block: str) -> tuple[str, str]:
    """The separator and the quote, from the first lines: a few whole ones even of a wide table."""
    if block.count("\0") > len(block) / 4:
        raise InputError(f"{source.name} is not text in a known encoding. Set data.encoding, or save it as UTF-8.")
    if source.data.separator:
        return source.data.separator, '"'
    top = block.split("\n")[: min(200, max(3, block.count("\n", 0, 20_000) + 1))]
    lines = [f"{line}\n" for number, line in enumerate(top, 1) if line.strip() and number not in source.data.skip]
    if not lines or key(lines[0].strip('"\n')) in map(key, source.expected):
        return "\t", '"'  # One column, in which neither a space nor a comma parts anything
    import clevercsv  # Slow to import

    dialect = clevercsv.Sniffer().sniff("".join(lines).replace("\0", ""), delimiters=[",", ";", "\t", "|", " "])
    if dialect is None:
        raise InputError(f"{source.name} has no plain separator between its cells. Say which: --set data.separator=,")
    if dialect.delimiter not in ("", ","):
        source.found["separator"] = dialect.delimiter
    return dialect.delimiter or "\t", "'" if dialect.quotechar == "'" else '"'


def find_decimal(source: Source, rows: Sequence[Row]) -> str | None:
    """The decimal mark that most cells prove, or None if none does: 1,234 proves nothing."""
    marked = (cell for row in rows for cell in row if "," in cell or "." in cell)
    cells = {cell: readings(cell) for cell in islice(marked, 2_000)}
    proofs = Counter(mark for found in cells.values() if len(found) == 1 for mark in found)
    if proofs:
        return "," if proofs[","] > proofs["."] else "."
    if source.found.get("separator", source.data.separator) != ";":
        return None
    # Semicolons come from places that write 1.234 for a thousand and more.
    if any("," in cell and is_number(cell) for cell in cells):
        return ","
    for column in zip(*rows, strict=False):
        doubtful = [cell for cell in column if len(set(cells.get(cell, {}).values())) > 1]
        if doubtful and any(cell.isdigit() for cell in column):
            raise InputError(f"{source.name}: {two_readings(doubtful[0])}")
    return None
