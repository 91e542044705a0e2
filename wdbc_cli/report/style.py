"""The one look of every figure, and the pieces that several share."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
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
PLAIN = FuncFormatter(lambda value, _: f"{value:g}")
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
    image = axes.imshow(values, cmap=cmap, vmin=low, vmax=high, aspect="auto")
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


def as_percent(*axis: Any) -> None:
    for each in axis:
        each.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.4g}%"))
        each.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=2))


def legend(figure: Figure, axes: Axes, columns: int = 4) -> None:
    """Above the plot, where it can cover nothing."""
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=columns)
