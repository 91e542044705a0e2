"""A figure that is described, but not yet drawn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WIDTH = 6.4
PAGE_ROWS = 36
MOST_PAGES = 3


@dataclass(frozen=True)
class Picture:
    name: str  # Of its file; no two in a report may share one
    caption: str  # Also its alternative text
    draw: Callable[["Figure"], None]
    height: float = 4.0  # Inches
    width: float = WIDTH


def height_for(rows: int) -> float:
    return 1.3 + 0.23 * rows


def paged(name: str, caption: str, items: Sequence, draw: Callable[["Figure", Sequence], None]) -> Iterator[Picture]:
    """A figure with a row for each item, split into as many as keep the rows readable."""
    shown = min(len(items), PAGE_ROWS * MOST_PAGES)
    pages = -(-shown // PAGE_ROWS)
    for page in range(pages):
        start, end = shown * page // pages, shown * (page + 1) // pages
        yield Picture(
            name if page == 0 else f"{name}_{page + 1}",
            caption if pages == 1 else f"{caption} Features {start + 1} to {end} of {len(items):,}.",
            partial(draw_part, draw, items[start:end]),
            height_for(end - start),
        )


def draw_part(draw: Callable[["Figure", Sequence], None], part: Sequence, figure: "Figure") -> None:
    draw(figure, part)
