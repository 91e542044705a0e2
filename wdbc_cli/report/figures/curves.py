"""ROC, calibration and decision curves, of the study and of an outside cohort."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wdbc_cli.report import words
from wdbc_cli.report.figures import style
from wdbc_cli.report.findings import Findings, label_of
from wdbc_cli.report.picture import Picture
from wdbc_cli.report.sections.protocol import at_stated
from wdbc_cli.report.sections.validation import ShownCohort
from wdbc_cli.study.evaluation.curves import Curves
from wdbc_cli.study.evaluation.predictions import ThresholdScores

ENLARGED_FROM = 0.96  # Curves with such an AUC crowd into the corner
LEGEND_ROW = 0.21  # Inches


@dataclass(frozen=True, eq=False)
class Series:
    label: str
    look: style.Look
    curves: Curves
    scores: ThresholdScores
    is_protocol: bool  # It stops when it can make its call, so that only its calls are drawn


def series_of(findings: Findings) -> list[Series]:
    looks = style.looks(findings.options)
    return [
        Series(style.short(each.label, 18), looks[name], findings.curves[name], each.scores, each.point is None)
        for name, each in findings.options.items()
    ]


def roc(findings: Findings) -> Picture:
    series = series_of(findings)
    caption = "ROC curves, averaged over the folds. Each mark is at the cut-off; the protocol has only its mark."
    if any(each.no_call for each in findings.options.values()):
        caption += " Patients with no call count as errors, which puts a mark below its curve."
    return Picture("panel_roc", caption, partial(draw_roc, series), max(3.3, 0.8 + 0.38 * len(series)))


def calibration(findings: Findings) -> Picture:
    series = [each for each in series_of(findings) if not each.is_protocol]
    caption = (
        f"Observed against predicted risk{at_stated(findings)}: a smooth curve with its 95% band, and dots for five "
        "bands of risk. On the diagonal, the risks are right."
    )
    rows, columns = grid_for(len(series))
    return Picture(
        "panel_calibration", caption, partial(draw_calibration, series), 0.5 + rows * min(2.7, 5.9 / columns)
    )


def decision(findings: Findings) -> Picture:
    series = series_of(findings)
    caption = (
        f"Decision curves{at_stated(findings)}. Higher is better. A panel acts on every risk above the threshold, and "
        "the protocol on its own calls."
    )
    return Picture(
        "panel_decision_curve", caption, partial(draw_decision, series), max(3.2, 0.8 + LEGEND_ROW * (len(series) + 2))
    )


def of_cohort(cohort: ShownCohort) -> Iterator[Picture]:
    looks = style.looks(cohort.models)
    series = [
        Series(style.short(label_of(name), 18), looks[name], curves, scores.at_threshold, is_protocol=name == "reflex")
        for name, curves in cohort.curves.items()
        if (scores := cohort.models[name].scores)
    ]
    if series:
        caption = f"ROC, calibration and decision curves in {cohort.name}, at its own prevalence."
        height = 2.4 + LEGEND_ROW * (1 + ceil(len(series) / 2))
        yield Picture(cohort.key, caption, partial(draw_cohort, series), height, width=7.0)


def draw_roc(series: Sequence[Series], figure: Figure) -> None:
    axes = figure.subplots()
    plot_roc(axes, series)
    if np.median([each.scores.auc.value for each in series]) > ENLARGED_FROM:
        corner = axes.inset_axes((0.42, 0.12, 0.54, 0.58))
        plot_roc(corner, series)
        corner.set(
            xlim=(-0.005, 0.25), ylim=(0.8, 1.005), xlabel="", ylabel="", xticks=[0, 0.1, 0.2], yticks=[0.8, 0.9, 1]
        )
        corner.tick_params(labelsize=7)
        corner.spines[:].set_visible(True)
    handles = [each.look.handle(with_line=not each.is_protocol) for each in series]
    labels = [f"{each.label}\nAUC {words.interval(each.scores.auc)}" for each in series]
    figure.legend(handles, labels, loc="outside right center", labelspacing=0.7)


def grid_for(count: int) -> tuple[int, int]:
    columns = 2 if count == 4 else min(count, 3)
    return ceil(count / columns), columns


def draw_calibration(series: Sequence[Series], figure: Figure) -> None:
    rows, columns = grid_for(len(series))
    for place, each in enumerate(series):
        axes = figure.add_subplot(rows, columns, place + 1, title=each.label, box_aspect=1)
        plot_calibration(axes, [each])
        bins = each.curves.bins
        axes.plot([b.risk for b in bins], [b.observed.value for b in bins], "o", color=each.look.colour, markersize=3.5)
        if place + columns < len(series):  # It would crowd the title of the plot below
            axes.set_xlabel("")
        if place % columns:
            axes.set_ylabel("")
            axes.tick_params(labelleft=False)


def draw_decision(series: Sequence[Series], figure: Figure) -> None:
    axes = figure.subplots()
    plot_decision(axes, series)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")


def draw_cohort(series: Sequence[Series], figure: Figure) -> None:
    left, middle, right = figure.subplots(1, 3)
    plot_roc(left, series)
    plot_calibration(middle, series)
    plot_decision(right, series)
    left.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    right.locator_params(axis="x", nbins=2)
    handles = [each.look.handle(with_line=True) for each in series]
    labels = [f"{each.label}, AUC {words.interval(each.scores.auc)}" for each in series]
    handles += right.get_lines()[-2:]  # Acting on all, and on none
    labels += [str(line.get_label()) for line in handles[-2:]]
    figure.legend(handles, labels, loc="outside lower center", ncols=2, fontsize=8)


def plot_roc(axes: Axes, series: Sequence[Series]) -> None:
    axes.plot([0, 1], [0, 1], color=style.GREY, linewidth=0.6)
    for each in reversed(series):
        if not each.is_protocol:
            roc = each.curves.roc
            axes.plot([0, *roc.false_positive_rate], [0, *roc.sensitivity], **each.look.line)
        at_cut_off = 1 - each.scores.specificity.value, each.scores.sensitivity.value
        axes.plot(
            *at_cut_off,
            each.look.marker,
            color=each.look.colour,
            markersize=7,
            markerfacecolor="none",
            markeredgewidth=1.5,
            zorder=3,
        )
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(-0.02, 1), ylim=(0, 1.02))
    style.as_percent(axes.xaxis, axes.yaxis)


def plot_calibration(axes: Axes, series: Sequence[Series]) -> None:
    axes.plot([0, 1], [0, 1], color=style.GREY, linewidth=0.6)
    for each in reversed(series):
        smooth = each.curves.smooth
        axes.plot(smooth.risk, smooth.observed, **each.look.line)
        if len(series) == 1:
            axes.fill_between(smooth.risk, smooth.low, smooth.high, color=each.look.colour, alpha=0.15, linewidth=0)
    style.as_percent(axes.xaxis, axes.yaxis)
    axes.set(xlabel="Predicted risk", ylabel="Observed", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))


def plot_decision(axes: Axes, series: Sequence[Series]) -> None:
    for each in series:
        benefit = each.curves.net_benefit
        axes.plot(
            benefit.threshold, benefit.calls if each.is_protocol else benefit.model, label=each.label, **each.look.line
        )
    prevalence, benefit = series[0].curves.prevalence, series[0].curves.net_benefit
    axes.plot(benefit.threshold, benefit.treat_all, color=style.GREY, linewidth=0.9, label="Act on all")
    axes.axhline(0, color=style.GREY, linestyle=":", linewidth=1.2, label="Act on none")
    # Where the disease is rare, nobody waits for a risk of 90% before acting.
    highest = float(np.clip(10 * prevalence, 0.3, 1))
    axes.set(
        xlabel="Threshold risk", ylabel="Net benefit", xlim=(0, highest), ylim=(-0.12 * prevalence, 1.05 * prevalence)
    )
    axes.locator_params(axis="y", nbins=5)
    style.as_percent(axes.xaxis)
