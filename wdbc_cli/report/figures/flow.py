"""A flow chart as a figure, for a paper. Its axes count in inches, from the top left."""

import textwrap
from dataclasses import dataclass
from functools import partial
from unicodedata import east_asian_width

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from wdbc_cli.report.blocks import Box, FlowChart, Stop
from wdbc_cli.report.figures import style
from wdbc_cli.report.picture import WIDTH, Picture

FONT_SIZE = 8
LINE = 0.155
PADDING = 0.09
GAP = 0.42  # Between stops
EDGE = 0.05
SIDE_WIDTH = 1.55
MIDDLE_WIDTH = 2.6
LETTERS_PER_INCH = 14
COLOURS = {
    "plain": ("#f4f6f8", "#44515c"),
    "negative": ("#e8f2f9", style.BLUE),
    "positive": ("#fcefe6", style.RED),
}


@dataclass(frozen=True)
class Wrapped:
    title: list[str]
    lines: list[str]
    width: float
    kind: str

    @classmethod
    def of(cls, box: Box, width: float) -> "Wrapped":
        room = (width - 2 * PADDING) * LETTERS_PER_INCH
        lines = [part for line in box.lines for part in wrap(line, room)]
        return cls(wrap(box.title, 0.88 * room), lines, width, box.kind)

    @property
    def height(self) -> float:
        return 2 * PADDING + LINE * (len(self.title) + len(self.lines))


def wrap(text: str, room: float) -> list[str]:
    """Capitals, and Chinese and Japanese letters, take more room than others."""
    widths = [2 if east_asian_width(letter) in "WF" else 1.25 if letter.isupper() else 1 for letter in text]
    return textwrap.wrap(text, max(4, int(room * len(text) / max(1, sum(widths)))))


def boxes_of(stop: Stop) -> dict[int, Wrapped]:
    """By side: −1 is the left, 0 the middle and 1 the right."""
    sides = {side: Wrapped.of(box, SIDE_WIDTH) for side, box in ((-1, stop.left), (1, stop.right)) if box}
    return {0: Wrapped.of(stop.box, MIDDLE_WIDTH), **sides}


def height_of(stop: Stop) -> float:
    return max(box.height for box in boxes_of(stop).values())


def picture(chart: FlowChart) -> Picture:
    height = sum(map(height_of, chart.stops)) + GAP * (len(chart.stops) - 1) + 2 * EDGE
    return Picture(chart.name, chart.caption, partial(draw, chart), height)


def draw(chart: FlowChart, figure: Figure) -> None:
    figure.set_layout_engine(None)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(figure.get_figheight(), 0))
    axes.set_axis_off()
    centre = WIDTH / 2
    top = EDGE
    last_bottom = None
    for stop in chart.stops:
        boxes = boxes_of(stop)
        middle = top + height_of(stop) / 2
        for side, box in boxes.items():
            across = centre + side * (centre - EDGE - SIDE_WIDTH / 2)
            draw_box(axes, box, across, middle)
            if side:
                arrow(axes, (centre + side * MIDDLE_WIDTH / 2, middle), (across - side * SIDE_WIDTH / 2, middle))
        if last_bottom:
            arrow(axes, (centre, last_bottom), (centre, middle - boxes[0].height / 2))
        last_bottom = middle + boxes[0].height / 2
        top += height_of(stop) + GAP
        axes.text(centre + 0.08, top - GAP / 2, stop.onward, size=FONT_SIZE, va="center")


def draw_box(axes: Axes, box: Wrapped, across: float, middle: float) -> None:
    fill, edge = COLOURS[box.kind]
    corner = across - box.width / 2, middle - box.height / 2
    shape = "round,pad=0,rounding_size=0.06"
    axes.add_patch(FancyBboxPatch(corner, box.width, box.height, shape, facecolor=fill, edgecolor=edge, linewidth=0.9))
    for index, line in enumerate([*box.title, *box.lines]):
        weight = "bold" if index < len(box.title) else "normal"
        down = corner[1] + PADDING + LINE * (index + 0.75)
        axes.text(across, down, line, size=FONT_SIZE, weight=weight, ha="center", va="baseline")


def arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    step = end[0] - start[0], end[1] - start[1]
    drawn = axes.arrow(*start, *step, width=0.012, head_width=0.07, head_length=0.08, length_includes_head=True)
    drawn.set(color=COLOURS["plain"][1], linewidth=0)
