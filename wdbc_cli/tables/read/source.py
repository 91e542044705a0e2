"""A file that is about to be read, and what the settings say of it."""

import gzip
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BufferedReader
from pathlib import Path
from typing import IO, Any

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.params import DataParams
from wdbc_cli.tables.cells import Cells
from wdbc_cli.tables.limits import LIMITS, check_limit
from wdbc_cli.tables.names import listing, match, names_an_id, tidy, unnamed
from wdbc_cli.tables.table import Table


@dataclass(frozen=True)
class Source:
    name: str
    data: DataParams
    expected: Collection[str] = ()  # Names that the header may have; they settle doubtful cases
    code_page: str | None = None  # The one to expect, if the text is not Unicode
    # Filled in on the way, for the table
    notes: list[str] = field(default_factory=list)
    found: dict[str, Any] = field(default_factory=dict)

    def column_names(self, own: Sequence[str]) -> list[str]:
        """A name for each column: those in `data.columns`, or else the file's own."""
        given = self.data.columns
        if given and len(given) != len(own):
            raise InputError(
                f"data.columns has {len(given)} names, but {self.name} has {len(own)} columns. Give one name for each."
            )
        if given and any(own) and not all(match(name, [other]) for name, other in zip(given, own, strict=True)):
            self.notes.append(f"data.columns replaces the file's own header: {listing(own, most=4)}.")
        names = [tidy(name) or unnamed(place) for place, name in enumerate(given or own)]
        # REDCap ends each of its forms with this one.
        names = [f"{name} ({unnamed(place)})" if name == "Complete?" else name for place, name in enumerate(names)]
        for name, count in Counter(names).most_common(1):
            if count > 1:
                raise InputError(f'{self.name} has {count} columns named "{name}". Give each its own name.')
        return names

    def table(self, columns: dict[str, Cells], lines: np.ndarray, **about: Any) -> Table:
        if not len(lines):
            raise self.no_rows()
        return Table(self.name, columns, lines, notes=self.notes, found=self.found, **about)

    def no_rows(self) -> InputError:
        return InputError(f"{self.name} has no rows of values. Export the table again, with its patients.")

    def is_id(self, name: str) -> bool:
        """Whether a column may hold ids, which stay as typed: 1.10 is not 1.1."""
        return names_an_id(name) or any(match(name, [each]) for each in (self.data.id, self.data.group) if each)


@contextmanager
def refusing(name: str, kind: str) -> Iterator[None]:
    """A damaged file can fail anywhere in the library that reads it, with any exception."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = tidy(getattr(error, "message", None) or " ".join(map(str, error.args)))[:120]
        raise InputError(
            f"{name} cannot be read as {kind}, or is damaged ({cause}). Save it as CSV or xlsx."
        ) from error


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """The file, or the one that is packed in it, once its whole size is known to be within the limit."""
    if not path.is_file():
        raise InputError(f"{path} {'is not a file' if path.exists() else 'does not exist'}. Give the path of a table.")
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Close it elsewhere, or check its rights.") from None
    with file:
        with refusing(path.name, "a zip, gzip or xlsx file"):
            inner = _packed_in(path.name, file)
            # A packed file is run through, and not kept, to find its size: gzip's own record of that can be wrong.
            size = path.stat().st_size if inner is file else inner.seek(int(LIMITS["megabytes"] * 1e6) + 1)
        check_limit(path.name, size / 1e6, "megabytes")
        inner.seek(0)
        try:
            yield inner
        except UnicodeError:
            raise InputError(f"{path.name} is not in one encoding. Check data.encoding, or save it as UTF-8.") from None


def _packed_in(name: str, file: BufferedReader) -> Any:
    if file.peek().startswith(b"\x1f\x8b"):
        return gzip.open(file)
    if not file.peek().startswith(b"PK\x03\x04"):
        return file
    archive = zipfile.ZipFile(file)
    members = [each for each in archive.namelist() if not each.endswith(("/", ".DS_Store")) and "/._" not in each]
    if {"[Content_Types].xml", "mimetype"}.intersection(members):
        return file  # A workbook
    if len(members) != 1:
        raise InputError(f"{name} holds {listing(members) or 'nothing'}. Unpack it, and give the table alone.")
    return archive.open(members[0])
