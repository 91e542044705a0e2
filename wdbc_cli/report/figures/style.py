"""The one look of every figure, and the pieces that several share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from wdbc_cli.report import words
from wdbc_cli.study.evaluation.intervals import Estimate

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, BLACK, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#000000",
    "#777777",
)
SERIES = [BLUE, RED, GREEN, ORANGE, PURPLE, SKY]
DASHES = ["-", "--", "-.", ":"]
CLASS_COLOURS = BLUE, RED
PLAIN = FuncFormatter(lambda value, _: f"{value:,g}")
STYLE: dict[Any, Any] = {
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "figure.dpi": 300,
    "pdf.fonttype": 42,  # TrueType, which journals ask for
    "svg.hashsalt": "wdbc",
    "text.parse_math": False,  # A "$" in a user's column name is a dollar
}


@dataclass(frozen=True)
class Look:
    """How one saved model is drawn, in every figure. No two differ by colour alone."""

    colour: str
    marker: str
    dashes: str

    @property
    def text_colour(self) -> str:
        """Darker, to be read on white."""
        return to_hex(tuple(0.8 * part for part in to_rgb(self.colour)))  # type: ignore[arg-type]

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.colour, "linestyle": self.dashes, "linewidth": 1.4}

    def handle(self, *, with_line: bool) -> Line2D:
        """For a legend."""
        handle = Line2D([], [], marker=self.marker, markerfacecolor="none", markeredgewidth=1.5, **self.line)
        if not with_line:
            handle.set_linestyle("none")
        return handle


LOOKS = {
    "recommended": Look(BLUE, "o", "-"),
    "reflex": Look(GREEN, "D", "-."),
    "cheap": Look(ORANGE, "^", ":"),
    "full": Look(BLACK, "s", "--"),
}


def looks(models: Iterable[str]) -> dict[str, Look]:
    spare = map(Look, cycle([RED, PURPLE, SKY]), cycle("vPX<>"), cycle(DASHES))
    return {name: LOOKS.get(name) or next(spare) for name in models}


def short(name: str, most: int = 30) -> str:
    """A figure has less room for a name than a sentence has."""
    return words.short(name, most)


def name_rows(axes: Axes, names: Iterable[str]) -> np.ndarray:
    """Give the axes a row for each name, from the top down, and return their positions."""
    labels = [short(name) for name in names]
    axes.set_yticks(np.arange(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    return np.arange(len(labels))


def forest(axes: Axes, estimates: Sequence[Estimate], label: str, colour: str = BLUE) -> None:
    """A point and its interval in each row."""
    value, low, high = np.array([[each.value, each.low, each.high] for each in estimates], float).T
    axes.hlines(np.arange(len(value)), low, high, color=colour, linewidth=1.4)
    axes.plot(value, np.arange(len(value)), "o", color=colour)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.tick_params(axis="y", length=0)
    axes.set_xlabel(label)


def heat_map(axes: Axes, table: pd.DataFrame, spec: str, cmap: str, limits: tuple[float, float] | None = None) -> Any:
    """Each cell shows its number too, where there is room."""
    values = table.to_numpy(float)
    low, high = limits or (np.nanmin(values), np.nanmax(values))
    down, across = (np.arange(size + 1) - 0.5 for size in values.shape)
    image = axes.pcolormesh(across, down, values, cmap=cmap, vmin=low, vmax=high)
    axes.set_ylim(down[-1], down[0])
    axes.set_xticks(
        range(table.shape[1]), [f"{name:g}" if not isinstance(name, str) else name for name in table.columns]
    )
    axes.set_yticks(
        range(table.shape[0]), [f"{name:g}" if not isinstance(name, str) else short(name) for name in table.index]
    )
    axes.grid(False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for (row, column), value in np.ndenumerate(values):
        if spec and np.isfinite(value):
            dark = np.dot(image.cmap(image.norm(value))[:3], (0.3, 0.6, 0.1)) < 0.5
            axes.text(
                column, row, format(value, spec), ha="center", va="center", size=8, color="white" if dark else "black"
            )
    return image


def as_percent(*axis: Any, most: int = 5) -> None:
    for each in axis:
        each.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.4g}%"))
        each.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10], min_n_ticks=2))


def legend(figure: Figure, axes: Axes, columns: int = 4) -> None:
    """Above the plot, where it can cover nothing."""
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=columns)
