"""What the report is made of."""

from collections.abc import Sequence
from dataclasses import dataclass

from wdbc_cli.report.picture import Picture
from wdbc_cli.report.table import Table


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Caution:
    text: str


@dataclass(frozen=True)
class Folded:
    """Detail that few readers want. The page shows it on a click, and always in print."""

    title: str
    blocks: Sequence["Block"]


Block = str | Heading | Caution | Table | Picture | Folded  # A string is a paragraph


@dataclass(frozen=True)
class Section:
    id: str  # Its anchor in the page
    title: str
    blocks: Sequence[Block]
