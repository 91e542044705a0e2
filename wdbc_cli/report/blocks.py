"""What the report is made of."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from wdbc_cli.report.picture import Picture
from wdbc_cli.report.table import Table


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Caution:
    text: str


@dataclass(frozen=True)
class Box:
    title: str
    lines: Sequence[str] = ()
    kind: Literal["plain", "negative", "positive"] = "plain"


@dataclass(frozen=True)
class Stop:
    """A box on a flow chart's way down, with the boxes of those who leave there."""

    box: Box
    left: Box | None = None
    right: Box | None = None
    onward: str = ""  # Beside the arrow to the next stop


@dataclass(frozen=True)
class FlowChart:
    """The page sets it as text, which a phone and a screen reader can follow. It is also drawn, as a file."""

    name: str
    caption: str
    stops: Sequence[Stop]


@dataclass(frozen=True)
class Folded:
    """Detail that few readers want. The page shows it on a click, and always in print."""

    title: str
    blocks: Sequence["Block"]


Block = str | Heading | Caution | Table | Picture | FlowChart | Folded  # A string is a paragraph


@dataclass(frozen=True)
class Section:
    id: str  # Its anchor in the page
    title: str
    blocks: Sequence[Block]


def unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every block that has something to show, in order."""
    for block in blocks:
        if isinstance(block, Folded):
            yield from unfolded(block.blocks)
        elif not isinstance(block, Table) or block.rows:
            yield block
