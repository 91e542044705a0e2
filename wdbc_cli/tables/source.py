"""Any supported file as delimited text, so that one reader serves every format."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, filterfalse
from pathlib import Path
from typing import Any, TextIO

import arff
import pandas as pd
from charset_normalizer import from_bytes

from wdbc_cli.errors import InputError
from wdbc_cli.tables.limits import check_limit
from wdbc_cli.tables.names import listing, match, tidy
from wdbc_cli.tables.notation import is_number, spell

# Given every code page, the library takes a table's few accents for Chinese or Urdu.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251"]
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an .xls workbook, or one with a password",
    b"\x1f\x8b": "a compressed file",
    b"%PDF": "a PDF",
    b"\x89PNG": "an image",
    b"PAR1": "a Parquet file",
    b"$FL2": "an SPSS file",
    b"<stata_dta>": "a Stata file",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML file",
    b'{"': "a JSON file",
    b"[{": "a JSON file",
    b"version https://git-lfs": "a Git LFS pointer",
}
_ARFF_AS_TEXT = re.compile(r"""(?i)^(\s*@attribute\s+('[^']*'|"[^"]*"|\S+))\s+(integer|date)\b.*""")
_SAVE_AS = "Save the table as CSV (UTF-8) or xlsx."


@dataclass(frozen=True)
class Source:
    name: str
    content: Path | str  # A text file, or the CSV text made from another format
    encoding: str = "utf_8"
    line_word: str = "line"
    categorical: tuple[str, ...] = ()  # Columns that the file itself declares to be codes
    notes: tuple[str, ...] = ()

    def open(self) -> TextIO:
        if isinstance(self.content, str):
            return io.StringIO(self.content, newline=None)
        return self.content.open(encoding="utf_8_sig" if self.encoding == "utf_8" else self.encoding)

    def at(self, line: int) -> str:
        return f"{self.name}, {self.line_word} {line}"


def open_source(path: Path, sheet: str | None = None) -> Source:
    """Tell the format from the file's first bytes, since extensions often lie."""
    if not path.is_file():
        found = "is not a file" if path.exists() else "does not exist"
        raise InputError(f"{path} {found}. Give the path of a CSV, TSV, xlsx or ARFF file.")
    check_limit(path.name, path.stat().st_size / 1e6, "megabytes")
    try:
        with path.open("rb") as file:
            start = file.read(1 << 16)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Close it elsewhere, or check its rights.") from None
    if start.startswith(b"PK\x03\x04"):
        return _workbook(path, sheet)
    for signature, kind in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise InputError(f"{path.name} is {kind}. {_SAVE_AS}")
    source = _text(path)
    return _arff(source, path) if re.search(rb"(?im)^\W*@relation\s", start) else source


def frame_source(frame: pd.DataFrame) -> Source:
    """A data frame goes through the same reader as a file. A named index is one of its columns."""
    return Source("The data frame", frame.to_csv(index=any(frame.index.names), na_rep="NA"))


def _text(path: Path) -> Source:
    sample = _telling_bytes(path)
    guesses = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    # Any bytes fit some code page, but few fit UTF-8 by chance.
    guess = min(guesses, key=lambda guess: guess.encoding.startswith("cp"), default=None)
    if guess is None or str(guess).count("\0") > len(sample) / 4:
        raise InputError(f"{path.name} is not text in a known encoding. {_SAVE_AS}")
    note = f"Read as {guess.encoding}; if letters look wrong, save the file as UTF-8."
    return Source(path.name, path, guess.encoding, notes=(note,) if guess.encoding.startswith("cp") else ())


def _telling_bytes(path: Path) -> bytes:
    """The first megabyte that is not plain ASCII, up to a whole letter; a large file need not be held at once."""
    with path.open("rb") as file:
        first = file.read(1 << 20)
        block = next(filterfalse(bytes.isascii, chain([first], iter(partial(file.read, 1 << 20), b""))), first)
        while not block[-1:].isascii() and (more := file.read(4)):
            block += more
        return block


def _as_csv(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _cell_text(value: Any) -> str:
    return "" if value is None else spell(value) if isinstance(value, float) else tidy(str(value))


def _arff(source: Source, path: Path) -> Source:
    check_limit(source.name, path.stat().st_size / 1e6, "megabytes of workbook or ARFF data")
    try:
        with source.open() as file:
            # The library has no dates, and would cut the fraction off an "integer", which Weka keeps.
            relation = arff.load(_ARFF_AS_TEXT.sub(r"\1 string", line) for line in file)
    except (arff.ArffException, ValueError, TypeError, IndexError) as error:
        where = source.at(error.line) if isinstance(error, arff.ArffException) else source.name
        raise InputError(f"{where} is not valid ARFF ({type(error).__name__}). Mend it, or save it as CSV.") from None
    names = [name for name, _ in relation["attributes"]]
    nominal = tuple(tidy(name) for name, kind in relation["attributes"] if isinstance(kind, list))
    rows = ([_cell_text(value) or "?" for value in row] for row in [names, *relation["data"]])
    return Source(source.name, _as_csv(rows), line_word="row", categorical=nominal, notes=source.notes)


def _workbook(path: Path, sheet: str | None) -> Source:
    sheets = _sheets(path)
    chosen = _choose_sheet(path.name, sheets, sheet)
    width = max(map(len, sheets[chosen]), default=0)
    check_limit(path.name, width, "columns")
    rows = (row + [""] * (width - len(row)) if row else row for row in sheets[chosen])
    notes = (f'Read the sheet "{chosen}".',) if len(sheets) > 1 else ()
    return Source(path.name, _as_csv(rows), line_word="row", notes=notes)


def _sheets(path: Path) -> dict[str, list[list[str]]]:
    import openpyxl  # Slow to import, and most files are text

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_limit(path.name, unpacked / 1e6, "megabytes of workbook or ARFF data")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return {sheet.title: _rows(sheet) for sheet in book.worksheets}
    except InputError:
        raise
    except Exception as error:  # A damaged workbook fails in the zip, the XML or any part of openpyxl
        raise InputError(f"{path.name} is not an xlsx workbook, or is damaged. {_SAVE_AS}") from error


def _rows(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut the table short
    rows = [[_shown(cell) for cell in row] for row in sheet.iter_rows()]
    for row in rows:
        while row and not row[-1]:
            row.pop()
    return rows


def _shown(cell: Any) -> str:
    """A cell's value, with the zeros that its format puts before an id such as 007."""
    if type(cell.value) is int and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return _cell_text(cell.value)


def _choose_sheet(source: str, sheets: dict[str, list[list[str]]], wanted: str | None) -> str:
    if wanted is not None:
        if chosen := match(wanted, sheets):
            return chosen
        raise InputError(f'{source} has no sheet "{wanted}". Choose {listing(sheets, "or")}.')
    filled = [title for title, rows in sheets.items() if any(rows)]
    tables = [title for title in filled if _holds_a_table(sheets[title])] or filled
    if not tables:
        raise InputError(f"{source} is empty. Export the table again.")
    if len(tables) > 1:
        raise InputError(f"{source} has tables on the sheets {listing(tables)}. Say which: --set data.sheet=NAME")
    return tables[0]


def _holds_a_table(rows: list[list[str]]) -> bool:
    """A page of notes is narrow, or has no numbers."""
    return any(any(map(is_number, row)) for row in [row for row in rows if len(row) > 1][1:])
