"""Figures of the table itself."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from wdbc_cli.report.figures import style
from wdbc_cli.report.picture import MOST_PAGES, PAGE_ROWS, Picture, paged
from wdbc_cli.report.results import Results
from wdbc_cli.report.sections.data import class_pairs, level_share, pairs_with_gaps
from wdbc_cli.tables import wdbc
from wdbc_cli.tables.dataset import Dataset

VIOLIN_GRID = np.linspace(-3.5, 5.5, 181)
LOGGED_FROM = 2.5  # Skewness
MOST_POINTS = 2000


def amounts(results: Results) -> dict[str, int]:
    """The columns that hold amounts, not levels, by name."""
    names = {each.column for each in results.description.by_class if not np.isnan(each.median)}
    return {column.name: index for index, column in enumerate(results.data.columns) if column.name in names}


def by_contrast(data: Dataset, columns: Sequence[int]) -> list[int]:
    """Those whose classes' means lie most standard deviations apart come first."""
    values = data.values[:, columns]
    z = np.nan_to_num((values - np.nanmean(values, axis=0)) / (np.nanstd(values, axis=0) + 1e-300))
    return [columns[place] for place in np.argsort(-np.abs(data.labels @ z), kind="stable")]


def violin_pictures(results: Results) -> Iterator[Picture]:
    data, columns = results.data, list(amounts(results).values())
    caption = "Violin plots of the numeric features, with one class above each line and the other below."
    if len(columns) > PAGE_ROWS * MOST_PAGES:
        caption += f" These {PAGE_ROWS} of {len(columns):,} differ most between the classes, which flatters them."
        columns = by_contrast(data, columns)[:PAGE_ROWS]
    shapes = [violin_shape(results, column) for column in columns]
    return paged("violins", caption, shapes, partial(violins, results.classes))


def pictures(results: Results) -> Iterator[Picture]:
    names = results.names
    yield from violin_pictures(results)
    levels = [
        (names.feature(cases.column, cases.feature), [level_share(others), level_share(cases)])
        for cases, others in class_pairs(results.description)
        if not np.isnan(cases.count)
    ]
    gaps = [
        (names(cases.column), [others.missing / others.rows, cases.missing / cases.rows])
        for cases, others in pairs_with_gaps(results.description)
    ]
    for name, pairs, what in (("levels", levels, "at each level"), ("missing", gaps, "with the cell missing")):
        draw = partial(shares, results.classes, f"Share of the class {what}")
        rest = f" These are the first {PAGE_ROWS} of {len(pairs):,}." if len(pairs) > PAGE_ROWS else ""
        yield from paged(name, f"The share of each class {what}.{rest}", pairs[:PAGE_ROWS], draw)


def density(z: np.ndarray) -> np.ndarray:
    """A Gaussian kernel estimate on VIOLIN_GRID, from binned values, with Scott's bandwidth."""
    step = VIOLIN_GRID[1] - VIOLIN_GRID[0]
    counts = np.histogram(z, np.append(VIOLIN_GRID, VIOLIN_GRID[-1] + step) - step / 2)[0]
    width = max(step, z.std() * len(z) ** -0.2) if len(z) else step
    return np.exp(-0.5 * ((VIOLIN_GRID[:, None] - VIOLIN_GRID) / width) ** 2) @ counts / (max(1, len(z)) * width)


def violin_shape(results: Results, column: int) -> tuple[str, np.ndarray]:
    """Its label, and the density of each class, with the highest at 1."""
    data = results.data
    known = ~np.isnan(data.values[:, column])
    values = data.values[known, column]
    label = results.names(data.columns[column].name)
    if values.min() >= 0 and np.mean(standardised(values) ** 3) > LOGGED_FROM:
        values = np.log(np.maximum(values, values[values > 0].min() / 2))  # A zero is drawn just below the rest
        label += " (log)"
    halves = np.array([density(standardised(values)[data.labels[known] == each]) for each in (0, 1)])
    return label, halves / halves.max()


def standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() or 1)


def violins(classes: Sequence[str], figure: Figure, shapes: Sequence[tuple[str, np.ndarray]]) -> None:
    axes = figure.subplots()
    rows = style.name_rows(axes, (name for name, _ in shapes))
    across = np.pad(VIOLIN_GRID, 1, "edge")
    for label, side, height in ((1, "above", -0.55), (0, "below", 0.55)):
        edges = [row + height * np.pad(halves[label], 1) for row, (_, halves) in zip(rows, shapes, strict=True)]
        outlines = [np.column_stack([across, edge]) for edge in edges]
        name = f"{side}: {style.short(classes[label])}"
        axes.add_collection(
            PolyCollection(outlines, color=style.CLASS_COLOURS[label], linewidth=0, alpha=0.85, label=name)
        )
    axes.set(xlim=VIOLIN_GRID[[0, -1]], xlabel="Standard deviations from the mean")
    style.legend(figure, axes)


def shares(classes: Sequence[str], label: str, figure: Figure, pairs: Sequence[tuple[str, list[float]]]) -> None:
    axes = figure.subplots()
    rows = style.name_rows(axes, (name for name, _ in pairs))
    for which, side in ((1, "upper"), (0, "lower")):
        widths = [both[which] for _, both in pairs]
        name = f"{side}: {style.short(classes[which])}"
        axes.barh(rows + 0.2 - 0.4 * which, widths, 0.4, color=style.CLASS_COLOURS[which], label=name)
    axes.set_xlabel(label)
    style.as_percent(axes.xaxis)
    style.legend(figure, axes)


def scatters(results: Results) -> Iterator[Picture]:
    """For WDBC, its means, errors and worst values; otherwise the numeric features that differ most between classes."""
    data, numeric = results.data, amounts(results)
    if data.layout.is_wdbc:
        groups = {
            f"scatter_{statistic}": [index for name, index in numeric.items() if name.endswith(f"_{statistic}")]
            for statistic in wdbc.STATISTICS
        }
    else:
        varied = [index for index in numeric.values() if len(np.unique(data.values[:MOST_POINTS, index])) > 10]
        groups = {"scatter": by_contrast(data, varied)}
    for name, columns in groups.items():
        if len(columns) > 1:
            caption = f"Features against {data.columns[columns[0]].name}, by class, each in its own units."
            yield Picture(
                name, caption, partial(scatter, results, columns[:10]), 1 + 1.6 * ((len(columns[:10]) + 1) // 3)
            )


def scatter(results: Results, columns: Sequence[int], figure: Figure) -> None:
    data, (across, *others) = results.data, columns
    shown = np.random.default_rng(0).permutation(len(data.labels))[:MOST_POINTS]
    for place, column in enumerate(others):
        axes = figure.add_subplot(-(-len(others) // 3), min(3, len(others)), place + 1)
        for label, marker in enumerate("ox"):
            points, name = data.values[shown[data.labels[shown] == label]], style.short(results.classes[label])
            (dots,) = axes.plot(points[:, across], points[:, column], marker, alpha=0.7, label=name)
            dots.set(color=style.CLASS_COLOURS[label], markersize=2 + label / 2, markeredgewidth=0.6 * label)
        axes.set_title(style.short(data.columns[column].name, 23), size=8)
        axes.locator_params(nbins=3)
    figure.supxlabel(style.short(data.columns[across].name, 60), size=10)
    figure.supylabel("Own units", size=10)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2, markerscale=2.5)
