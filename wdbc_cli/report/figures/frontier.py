"""The frontier, with each label put where it covers least."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import Bbox

from wdbc_cli.report import words
from wdbc_cli.report.answer import runner_up
from wdbc_cli.report.figures import style
from wdbc_cli.report.figures.fonts import lend_fonts
from wdbc_cli.report.findings import Findings
from wdbc_cli.report.picture import Picture
from wdbc_cli.report.sections.panels import frontier_points
from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.panels.results import Point
from wdbc_cli.study.panels.verdict import is_good_enough

SIZE = 4.5, 3.3
AXES = 0.135, 0.135, 0.845, 0.775  # Fixed, since the labels are placed before any layout would run
LOG_GAIN = 1.12  # How much more evenly a log scale must spread the points, to be worth its trouble to a reader
LONGEST = 20  # Letters in the label of a point
MOST_NAMED = 4
NEAR = 7  # Points from a mark to its label
DISTANCES = (NEAR, 16, 28, 42)
DIRECTIONS = ((1, -1), (0, -1), (1, 0), (0, 1), (-1, 1), (1, 1), (-1, -1), (-1, 0))


@dataclass(frozen=True)
class Dot:
    """A point of the frontier."""

    cost: float
    auc: Estimate
    is_good_enough: bool
    label: str


@dataclass(frozen=True)
class Mark:
    """An option from the table beside the figure."""

    cost: float
    auc: float
    label: str
    look: style.Look
    is_hollow: bool = False  # For a point of the frontier that is not shown to be as good


def picture(findings: Findings) -> Picture:
    points = frontier_points(findings)
    dots = [
        Dot(point.cost, point.scores.auc, is_good_enough(point), short_name(findings, point, before))
        for before, point in zip([None, *points], points, strict=False)
    ]
    looks = style.looks(findings.options)
    named = list(findings.panel.named)[MOST_NAMED:]
    marks = [
        Mark(each.cost, each.scores.auc.value, style.short(each.label, 18), looks[name])
        for name, each in findings.options.items()
        if name not in named
    ]
    if second := runner_up(findings):
        label, point = second
        marks.insert(0, Mark(point.cost, point.scores.auc.value, label, style.LOOKS["recommended"], is_hollow=True))
    least = findings.panel.full.scores.auc.value - findings.panel.margin
    caption = "The AUC of the best panel within each cost, chosen inside the folds, with 95% intervals."
    return Picture("frontier", caption, partial(draw, dots, marks, least), height=SIZE[1], width=SIZE[0])


def short_name(findings: Findings, point: Point, before: Point | None) -> str:
    earlier = set(before.measurements) if before else set()
    grows = bool(earlier) and earlier < set(point.measurements)
    names = [findings.names(name) for name in point.measurements if not grows or name not in earlier]
    text = ("+ " if grows else "") + ", ".join(names)
    return (
        style.short(text, LONGEST)
        if len(text) <= LONGEST or len(names) == 1
        else words.counted(len(point.measurements), "test")
    )


def draw(dots: Sequence[Dot], marks: Sequence[Mark], least: float, figure: Figure) -> None:
    """`least` is the lowest AUC that is within the margin."""
    figure.set_layout_engine(None)
    axes = figure.add_axes(AXES)
    costs = np.array([dot.cost for dot in dots])
    value, low, high = np.array([[dot.auc.value, dot.auc.low, dot.auc.high] for dot in dots]).T
    good = np.array([dot.is_good_enough for dot in dots])
    axes.axhspan(least, value[-1], color=style.BLUE, alpha=0.09, linewidth=0, label="Margin")
    axes.plot(costs, value, color=style.GREY, linewidth=1)
    axes.vlines(costs, low, high, color=style.GREY, linewidth=0.8, alpha=0.6)
    for chosen, fill, label in ((good, style.GREY, "Shown as good"), (~good, "white", "Not shown as good")):
        if chosen[:-1].any():
            axes.plot(costs[chosen], value[chosen], "o", color=style.GREY, markerfacecolor=fill, label=label)
    hollow = [mark for mark in marks if mark.is_hollow]  # Drawn first, since their white would hide the others
    for mark in [*hollow, *(each for each in reversed(marks) if not each.is_hollow)]:
        fill, edge = ("white", mark.look.colour) if mark.is_hollow else (mark.look.colour, "white")
        axes.plot(mark.cost, mark.auc, mark.look.marker, markersize=8, markerfacecolor=fill, markeredgecolor=edge)
    set_scales(axes, [*costs, *(mark.cost for mark in marks)])
    axes.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=3,
        fontsize=8,
        handletextpad=0.3,
        columnspacing=1,
        borderaxespad=0.2,
    )

    lines = [*pairwise(zip(costs, value, strict=True))]
    bars = [((cost, bottom), (cost, top)) for cost, bottom, top in zip(costs, low, high, strict=True)]
    spots = [*zip(costs, value, strict=True), *((mark.cost, mark.auc) for mark in marks)]
    labeller = Labeller(axes, spots=spots, lines=[*lines, *bars])
    for mark in marks:
        labeller.put(mark.label, (mark.cost, mark.auc), mark.look.text_colour, is_needed=True)
    marked = {(round(mark.cost, 6), mark.auc) for mark in marks}
    is_labelled = True  # The last dot. "+ area" means nothing after one that is not
    for dot in dots:
        if (round(dot.cost, 6), dot.auc.value) in marked:
            is_labelled = True
        elif is_labelled or not dot.label.startswith("+ "):
            is_labelled = labeller.put(dot.label, (dot.cost, dot.auc.value), "#555555", is_needed=False)


def evenness(places: np.ndarray) -> float:
    """Highest when the gaps between them are equal."""
    return float(np.sqrt(np.diff(np.sort(places)) / (np.ptp(places) or 1)).sum())


def set_scales(axes: Axes, costs: Sequence[float]) -> None:
    axes.margins(x=0.07, y=0.1)
    axes.set(xlabel="Cost per patient", ylabel="AUC")
    if min(costs) > 0 and evenness(np.log(costs)) > LOG_GAIN * evenness(np.array(costs)):
        axes.set(xscale="log", xlabel="Cost per patient (log scale)")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if max(costs) < 1000 * min(costs) else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.set_xlim(left=-0.03 * max(costs) or None)  # So that the axis does not cut through the cheapest points
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(style.PLAIN)
    bottom, top = axes.get_ylim()
    axes.set_yticks(
        [tick for tick in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(bottom, top) if bottom <= tick <= min(top, 1)]
    )
    axes.set(xlim=axes.get_xlim(), ylim=(bottom, top))


class Labeller:
    """Tries each label on every side of its spot. It works in pixels."""

    def __init__(self, axes: Axes, *, spots: Sequence[tuple], lines: Sequence[tuple]) -> None:
        self.axes = axes
        self.per_point = axes.figure.dpi / 72
        pixels = axes.transData.transform
        self.taken = [Bbox([spot, spot]).padded(4 * self.per_point) for spot in pixels(spots)]
        self.ink = np.concatenate([np.linspace(start, end, 40) for start, end in map(pixels, lines)])

    def put(self, label: str, spot: tuple[float, float], colour: str, *, is_needed: bool) -> bool:
        """A label that is not needed is left out unless it fits right beside its spot. Says whether it was put."""
        font = {"size": 8.5, "weight": "bold"} if is_needed else {"size": 7.5}
        text = self.axes.text(0, 0, label, color=colour, ha="center", va="center", **font)
        lend_fonts([text])
        size = text.get_window_extent().size
        start = self.axes.transData.transform(spot)
        places = []
        for distance, direction in product(DISTANCES if is_needed else [NEAR], np.array(DIRECTIONS)):
            nearest = start + direction / np.linalg.norm(direction) * distance * self.per_point
            corner = nearest + (direction - 1) * size / 2
            box = Bbox([corner, corner + size])
            places.append((self.covered(box) + (distance - NEAR) / 5, distance, nearest, box))
        cost, distance, nearest, box = min(places, key=lambda place: place[0])
        if cost > 0 and not is_needed:
            text.remove()
            return False
        to_data = self.axes.transData.inverted().transform
        text.set_position(tuple(to_data(box.get_points().mean(axis=0))))
        self.taken.append(box.padded(self.per_point))
        if distance > NEAR:
            self.axes.plot(*to_data([start, nearest]).T, color=colour, linewidth=0.6, zorder=1)
            self.ink = np.vstack([self.ink, np.linspace(start, nearest, 20)])
        return True

    def covered(self, box: Bbox) -> float:
        is_inside = self.axes.bbox.count_contains(box.corners()) == 4
        return 1000 * (not is_inside) + 100 * box.count_overlaps(self.taken) + box.count_contains(self.ink)
