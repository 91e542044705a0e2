"""Figures of the routes."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import pandas as pd
from matplotlib.figure import Figure

from wdbc_cli.report import style
from wdbc_cli.report.picture import Picture, height_for
from wdbc_cli.report.results import Results
from wdbc_cli.report.words import hundredths

HEADLINE = ("cheap", "selected", "full")
SCAN_AXES = {"layers": "Hidden layers", "width": "Units in a layer", "l2": "L2 penalty"}


def classify(results: Results) -> Iterator[Picture]:
    routes = len(results.routes)
    for name, caption, draw, height in (
        (
            "route_scores",
            "Each route's AUC, and its paired difference from the full panel, with 95% intervals.",
            scores,
            height_for(routes) + 0.6,
        ),
        (
            "roc",
            "ROC curves, averaged over the folds. The right panel enlarges the region of high sensitivity.",
            roc,
            4.0,
        ),
        (
            "confusion",
            "Confusion matrices at the operating threshold, in patients: the mean of the repeats.",
            confusion,
            0.7 + 1.45 * -(-routes // 3),
        ),
        (
            "calibration",
            "Observed against predicted risk in five bands, with exact binomial 95% intervals.",
            calibration,
            3.2,
        ),
        (
            "decision_curve",
            "Decision curves: the net benefit of acting on every patient whose risk reaches a threshold.",
            decision,
            3.8,
        ),
        ("risks", "The distribution of predicted risk in each class: the mean of the repeats.", risks, 4.6),
    ):
        yield Picture(name, caption, partial(draw, results), height)
    if results.has("classify", "scan.csv"):
        caption = (
            "Pair plot of the network classifier's scan: mean inner AUC, a search score, by each setting and each pair."
        )
        yield Picture("scan", caption, partial(scan, results), 5.4)


def scores(results: Results, figure: Figure) -> None:
    metrics, (left, right) = results.metrics("classify"), figure.subplots(1, 2, sharey=True)
    style.name_rows(left, results.routes)
    style.forest(left, [each["auc"] for each in results.routes.values()], "AUC")
    style.forest(
        right,
        [metrics["vs_full"][name]["auc"] for name in results.routes if name != "full"],
        "AUC less the full panel's",
    )
    right.axvline(0, color=style.GREY, linewidth=1)
    right.axvline(-metrics["margin"], color=style.RED, linestyle="--", linewidth=1.2, label="Non-inferiority margin")
    style.legend(figure, right)


def roc(results: Results, figure: Figure) -> None:
    curves, (whole, corner) = results.table("classify", "roc.csv"), figure.subplots(1, 2)
    rates = curves.false_positive_rate
    for axes, name in product((whole, corner), results.routes):
        axes.plot([0, *rates], [0, *curves[name]], label=name, **style.ROUTE_LINES[name])
    whole.plot([0, 1], [0, 1], color=style.GREY, linewidth=0.6)
    whole.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(-0.01, 1), ylim=(0, 1.01))
    corner.set(xlabel="1 − specificity", xlim=(0, max(0.1, rates[curves.cheap >= 0.99].min())), ylim=(0.8, 1.002))
    style.as_percent(whole.xaxis, whole.yaxis, corner.xaxis, corner.yaxis)
    style.legend(figure, whole)


def confusion(results: Results, figure: Figure) -> None:
    matrices, rows = results.metrics("classify")["confusion"], -(-len(results.routes) // 3)
    grid = figure.add_gridspec(rows, 3, hspace=0.12)
    truth = [style.short(name, 18) for name in reversed(results.classes)]
    for place, name in enumerate(results.routes):
        axes, counts = figure.add_subplot(grid[place]), list(matrices[name]["at_threshold"].values())
        table = pd.DataFrame([counts[:2], counts[2:]], truth, ["positive", "negative"])
        style.heat_map(axes, table, ",.1f", "Blues", (0, max(counts)))
        axes.set_title(name)
        axes.tick_params(labelleft=place % 3 == 0)
    figure.supxlabel("Call", size=10)
    figure.supylabel("Diagnosis", size=10)


def calibration(results: Results, figure: Figure) -> None:
    points, fits = results.table("classify", "calibration.csv"), results.metrics("classify")["calibration"]
    panels = figure.subplots(1, 3, sharey=True)
    for axes, name in zip(panels, HEADLINE, strict=True):
        own, colour = points[points.route == name], style.ROUTE_LINES[name]["color"]
        slope, intercept, brier = (fits[name][key]["value"] for key in ("slope", "intercept", "brier"))
        axes.plot([0, 1], [0, 1], color=style.GREY, linestyle="--", linewidth=0.8)
        axes.vlines(own.risk, own.low, own.high, color=colour, linewidth=1.2)
        axes.plot(own.risk, own.value, "o-", color=colour, linewidth=1.2)
        axes.set_title(
            f"{name}\nslope {hundredths(slope)}, intercept {hundredths(intercept)}\nBrier score {brier:.3f}", size=9
        )
        axes.set(xlabel="Predicted risk", xticks=[0, 0.5, 1])
    panels[0].set_ylabel("Observed share with the disease")


def decision(results: Results, figure: Figure) -> None:
    curves, axes = results.table("classify", "net_benefit.csv"), figure.subplots()
    for name in HEADLINE:
        axes.plot(curves.threshold, curves[name], label=name, **style.ROUTE_LINES[name])
    axes.plot(curves.threshold, curves.treat_all, color=style.GREY, linewidth=1.2, label="act on all")
    axes.axhline(0, color=style.GREY, linestyle=":", linewidth=1.2, label="act on none")
    prevalence = results.metrics("preprocess")["prevalence"]
    axes.set(xlabel="Threshold risk", ylabel="Net benefit (true positives per patient)")
    axes.set(xlim=(0, 1), ylim=(-0.12 * prevalence, 1.05 * prevalence))
    style.as_percent(axes.xaxis)
    style.legend(figure, axes, 5)


def risks(results: Results, figure: Figure) -> None:
    table, panels = results.table("classify", "risks.csv"), figure.subplots(3, 1, sharex=True, sharey=True)
    for axes, name in zip(panels, HEADLINE, strict=True):
        own = table[table.route == name]
        for label, (counts, side) in enumerate(((own.negative, "left"), (own.positive, "right"))):
            look = {"color": style.CLASS_COLOURS[label], "label": f"{side} bars: {style.short(results.classes[label])}"}
            axes.bar(own.low + 0.014 + 0.022 * label, counts / counts.sum(), 0.022, **look)
        axes.set_title(name)
    panels[1].set_ylabel("Share of the class")
    panels[2].set_xlabel("Predicted risk")
    style.as_percent(panels[2].xaxis, panels[2].yaxis)
    style.legend(figure, panels[0])


def scan(results: Results, figure: Figure) -> None:
    table, panels = results.table("classify", "scan.csv"), figure.subplots(3, 3)
    for (row, down), (column, across) in product(enumerate(SCAN_AXES), repeat=2):
        axes = panels[row, column]
        if column > row:
            axes.remove()
            continue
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
