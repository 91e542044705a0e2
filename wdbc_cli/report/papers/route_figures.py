"""Figures of the routes."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from wdbc_cli.report.figures import style
from wdbc_cli.report.picture import Picture, height_for
from wdbc_cli.report.results import Results
from wdbc_cli.report.words import decimal, hundredths
from wdbc_cli.study.evaluation.curves import Curves
from wdbc_cli.study.papers.classification import ClassifyResult, Confusion, ScanScore

HEADLINE = ("cheap", "selected", "full")
SCAN_AXES = {"layers": "Hidden layers", "width": "Units in a layer", "l2": "L2 penalty"}
LINES: dict[str, dict[str, Any]] = {
    "cheap": {"color": style.ORANGE, "linestyle": "--"},
    "label_only": {"color": style.SKY, "linestyle": ":", "linewidth": 1},
    "joint": {"color": style.GREEN, "linestyle": "-.", "linewidth": 1},
    "expanded": {"color": style.PURPLE, "linestyle": "-", "linewidth": 1},
    "weighted": {"color": style.GREY, "linestyle": "--", "linewidth": 1},
    "expanded_ffnn": {"color": style.RED, "linestyle": ":", "linewidth": 1},
    "selected": {"color": style.BLUE, "linestyle": "-"},
    "full": {"color": style.BLACK, "linestyle": "-."},
}
MATRICES_ACROSS = 3


def classify(results: Results) -> Iterator[Picture]:
    result = results.result("classify", ClassifyResult)
    count = len(result.curves)
    headline = {name: result.curves[name] for name in HEADLINE}
    caption = "Each route's AUC, and its paired difference from the full panel, with 95% intervals."
    yield Picture("route_scores", caption, partial(scores, result), height_for(count) + 0.6)
    caption = (
        "The routes' ROC curves, averaged over the folds. The right panel enlarges the region of high sensitivity."
    )
    yield Picture("roc", caption, partial(roc, result), 4.2)
    caption = "The routes' confusion matrices at their thresholds, in patients: the mean of the repeats."
    height = 0.7 + 1.45 * ceil(count / MATRICES_ACROSS)
    yield Picture("confusion", caption, partial(confusion, result.confusion, results.classes), height)
    caption = "Observed against predicted risk in five bands, with exact binomial 95% intervals."
    yield Picture("calibration", caption, partial(calibration, headline), 3.2)
    caption = (
        "The net benefit of acting on every patient whose risk reaches a threshold, at the table's own prevalence."
    )
    yield Picture("decision_curve", caption, partial(decision, headline), 3.8)
    caption = "The distribution of predicted risk in each class: the mean of the repeats."
    yield Picture("risks", caption, partial(risks, headline, results.classes), 4.6)
    if result.scan:
        caption = (
            "Pair plot of the network classifier's scan: mean inner AUC, a search score, by each setting and each "
            "pair. Where a fold dropped a candidate early, it counts with its score at that point."
        )
        yield Picture("scan", caption, partial(scan, result.scan), 5.4)


def scores(result: ClassifyResult, figure: Figure) -> None:
    left, right = figure.subplots(1, 2, sharey=True)
    style.name_rows(left, result.scores)
    style.forest(left, [each.auc for each in result.scores.values()], "AUC")
    style.forest(right, [each.auc for each in result.vs_full.values()], "AUC less the full panel's")
    right.axvline(0, color=style.GREY, linewidth=1)
    right.axvline(-result.margin, color=style.RED, linestyle="--", linewidth=1.2, label="Non-inferiority margin")
    style.legend(figure, right)


def roc(result: ClassifyResult, figure: Figure) -> None:
    whole, corner = figure.subplots(1, 2)
    for axes, (name, own) in product((whole, corner), result.scores.items()):
        curve = result.curves[name].roc
        label = f"{name}, AUC {decimal(own.auc.value)}"
        axes.plot([0, *curve.false_positive_rate], [0, *curve.sensitivity], label=label, **LINES[name])
    whole.plot([0, 1], [0, 1], color=style.GREY, linewidth=0.6)
    whole.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(-0.01, 1), ylim=(0, 1.01))
    cheap = result.curves["cheap"].roc
    reach = cheap.false_positive_rate[cheap.sensitivity >= 0.99].min()
    corner.set(xlabel="1 − specificity", xlim=(0, max(0.1, reach)), ylim=(0.8, 1.002))
    style.as_percent(whole.xaxis, whole.yaxis, corner.xaxis, corner.yaxis)
    style.legend(figure, whole, 3)


def confusion(matrices: Mapping[str, Confusion], classes: tuple[str, str], figure: Figure) -> None:
    grid = figure.add_gridspec(ceil(len(matrices) / MATRICES_ACROSS), MATRICES_ACROSS, hspace=0.12)
    truth = [style.short(name, 18) for name in reversed(classes)]
    for place, (name, matrix) in enumerate(matrices.items()):
        axes = figure.add_subplot(grid[place])
        counts = matrix.at_threshold
        cells = np.array([[counts.found, counts.missed], [counts.false_alarms, counts.cleared]])
        style.heat_map(axes, pd.DataFrame(cells, truth, ["positive", "negative"]), ",.1f", "Blues", (0, cells.max()))
        axes.set_title(name)
        axes.tick_params(labelleft=place % MATRICES_ACROSS == 0)
    figure.supxlabel("Call", size=10)
    figure.supylabel("Diagnosis", size=10)


def calibration(curves: Mapping[str, Curves], figure: Figure) -> None:
    panels = figure.subplots(1, len(curves), sharey=True)
    for axes, (name, own) in zip(panels, curves.items(), strict=True):
        colour = LINES[name]["color"]
        predicted = [band.risk for band in own.bins]
        observed = [band.observed for band in own.bins]
        axes.plot([0, 1], [0, 1], color=style.GREY, linestyle="--", linewidth=0.8)
        lows = [each.low for each in observed]
        axes.vlines(predicted, lows, [each.high for each in observed], color=colour, linewidth=1.2)
        axes.plot(predicted, [each.value for each in observed], "o-", color=colour, linewidth=1.2)
        fit = own.calibration
        line = f"slope {hundredths(fit.slope.value)}, intercept {hundredths(fit.intercept.value)}"
        axes.set_title(f"{name}\n{line}\nBrier score {decimal(fit.brier.value)}", size=9)
        axes.set(xlabel="Predicted risk", xticks=[0, 0.5, 1])
    panels[0].set_ylabel("Observed share with the disease")


def decision(curves: Mapping[str, Curves], figure: Figure) -> None:
    axes = figure.subplots()
    for name, own in curves.items():
        axes.plot(own.net_benefit.threshold, own.net_benefit.model, label=name, **LINES[name])
    shared = curves["full"].net_benefit
    prevalence = curves["full"].prevalence
    axes.plot(shared.threshold, shared.treat_all, color=style.GREY, linewidth=1.2, label="act on all")
    axes.axhline(0, color=style.GREY, linestyle=":", linewidth=1.2, label="act on none")
    axes.set(xlabel="Threshold risk", ylabel="Net benefit (true positives per patient)")
    axes.set(xlim=(0, 1), ylim=(-0.12 * prevalence, 1.05 * prevalence))
    style.as_percent(axes.xaxis)
    style.legend(figure, axes, 5)


def risks(curves: Mapping[str, Curves], classes: tuple[str, str], figure: Figure) -> None:
    panels = figure.subplots(len(curves), 1, sharex=True, sharey=True)
    for axes, (name, own) in zip(panels, curves.items(), strict=True):
        spread = own.spread
        for label, (counts, side) in enumerate(((spread.negative, "left"), (spread.positive, "right"))):
            look = {"color": style.CLASS_COLOURS[label], "label": f"{side} bars: {style.short(classes[label])}"}
            axes.bar(spread.edges[:-1] + 0.014 + 0.022 * label, counts / counts.sum(), 0.022, **look)
        axes.set_title(name)
    panels[1].set_ylabel("Share of the class")
    panels[2].set_xlabel("Predicted risk")
    style.as_percent(panels[2].xaxis, panels[2].yaxis)
    style.legend(figure, panels[0])


def scan(candidates: Sequence[ScanScore], figure: Figure) -> None:
    table = pd.DataFrame(map(vars, candidates))
    grid = figure.add_gridspec(len(SCAN_AXES), len(SCAN_AXES))
    for (row, down), (column, across) in product(enumerate(SCAN_AXES), repeat=2):
        if column > row:
            continue
        axes = figure.add_subplot(grid[row, column])
        if column == row:
            places, values = pd.factorize(table[across], sort=True)
            axes.plot(places, table.inner_auc, "o", color=style.BLUE, alpha=0.6)
            axes.set_xticks(range(len(values)), [f"{value:g}" for value in values])
            axes.set(xlim=(-0.5, len(values) - 0.5), ylabel="Inner AUC")
        else:
            means = table.groupby([down, across]).inner_auc.mean().unstack()
            limits = table.inner_auc.min(), table.inner_auc.max()
            style.heat_map(axes, means, ".3f" if means.shape[1] <= 4 else "", "cividis", limits)
            axes.set_ylabel(SCAN_AXES[down])
        axes.set_xlabel(SCAN_AXES[across])
        axes.tick_params(axis="x", rotation=90 if table[across].nunique() > 3 else 0)
