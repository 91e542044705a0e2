"""Figures of the search, the protocol's trade-off and the subgroups."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from wdbc_cli.report import style
from wdbc_cli.report.findings import Findings
from wdbc_cli.report.picture import Picture, height_for
from wdbc_cli.report.sections.protocol import at_stated
from wdbc_cli.report.sections.subgroups import shown_models
from wdbc_cli.report.words import amount
from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.evaluation.subgroups import Subgroup

MOST_CHOICES = 20
MOST_GROUPS = 16
SCORES = ("Sensitivity", "Specificity")


def choices(findings: Findings) -> Iterator[Picture]:
    points = [point for point in findings.panel.frontier if not findings.is_full(point)]
    if not points:
        return
    shares = pd.DataFrame([point.choices for point in points], [amount(point.cost) for point in points]).T.fillna(0)
    shown = shares.iloc[np.argsort(-shares.sum(axis=1).to_numpy(), kind="stable")[:MOST_CHOICES]]
    rest = f" These are the {len(shown)} most chosen of {len(shares):,}." if len(shown) < len(shares) else ""
    caption = f"The percentage of folds that chose each measurement, at each cost.{rest}"
    yield Picture(
        "choices", caption, partial(draw_choices, shown.rename(index=findings.names)), height_for(len(shown)) - 0.5
    )


def draw_choices(shares: pd.DataFrame, figure: Figure) -> None:
    axes = figure.subplots()
    style.heat_map(axes, (100 * shares).mask(shares == 0), ".0f", "Blues", (0, 110))
    is_crowded = max(map(len, shares.columns)) * len(shares.columns) > 52
    axes.tick_params(axis="x", rotation=90 if is_crowded else 0)
    axes.set_xlabel("Cost per patient")


def trade_off(findings: Findings) -> Picture:
    protocol, full = findings.protocol, findings.options["full"].scores
    chosen = (
        protocol.at_prevalence.mean_cost.value,
        protocol.scores.sensitivity.value,
        protocol.scores.specificity.value,
    )
    caption = (
        "What a cheaper protocol would lose. Each point is the protocol learned when allowed to lose more, or less, "
        f"specificity, with 95% intervals{at_stated(findings)}."
    )
    reference = full.sensitivity.value, full.specificity.value
    return Picture("reflex", caption, partial(draw_trade_off, findings.trade_offs, chosen, reference), 2.9)


def draw_trade_off(
    curve: Sequence[tuple[Estimate, ...]], chosen: Sequence[float], reference: Sequence[float], figure: Figure
) -> None:
    look = style.LOOKS["reflex"]
    costs = [row[0].value for row in curve]
    for index, axes in enumerate(figure.subplots(1, 2)):
        value, low, high = np.array([astuple(row[1 + index]) for row in curve]).T
        axes.vlines(costs, low, high, color=style.GREY, linewidth=0.8, alpha=0.6)
        axes.plot(costs, value, "o-", color=style.GREY, linewidth=1, markersize=4, label="Other protocols")
        axes.plot(chosen[0], chosen[1 + index], look.marker, color=look.colour, markersize=8, label="The protocol")
        axes.axhline(reference[index], color=style.BLACK, linestyle="--", linewidth=1, label="Full panel")
        axes.set(title=SCORES[index], xlabel="Mean cost per patient")
        axes.locator_params(axis="x", nbins=4)
        axes.xaxis.set_major_formatter(style.PLAIN)
        style.as_percent(axes.yaxis)
        axes.set_ylim(top=min(axes.get_ylim()[1], 1.005))
    style.legend(figure, axes)


def groups(findings: Findings, by_label: Mapping[str, Subgroup], name: str) -> Picture:
    largest = set(sorted(by_label, key=lambda label: -by_label[label].patients)[:MOST_GROUPS])
    shown = {label: group for label, group in by_label.items() if label in largest}
    rest = f" These are the {len(shown)} largest of {len(by_label)}." if len(shown) < len(by_label) else ""
    caption = f"Sensitivity and specificity in the {name}, with 95% intervals. The dotted line is the aim.{rest}"
    labels = {model: findings.label(model) for model in shown_models(findings)}
    draw = partial(draw_groups, shown, labels, findings.sensitivity_aim)
    return Picture(name, caption, draw, 1.1 + 0.42 * len(shown))


def draw_groups(by_label: Mapping[str, Subgroup], models: Mapping[str, str], aim: float, figure: Figure) -> None:
    left, right = figure.subplots(1, 2, sharey=True)
    rows = style.name_rows(left, by_label)
    for offset, (model, label) in zip(np.linspace(-0.2, 0.2, len(models)), models.items(), strict=True):
        look = style.LOOKS[model]
        scores = [group.at_threshold[model] for group in by_label.values()]
        for axes, estimates in (
            (left, [each.sensitivity for each in scores]),
            (right, [each.specificity for each in scores]),
        ):
            value, low, high = np.array([astuple(each) for each in estimates]).T
            axes.hlines(rows + offset, low, high, color=look.colour, linewidth=1.1)
            axes.plot(value, rows + offset, look.marker, color=look.colour, label=label)
    left.axvline(aim, color=style.GREY, linestyle=":", linewidth=1.2)
    for axes, score in zip((left, right), SCORES, strict=True):
        axes.set(xlabel=score, xlim=(None, min(axes.get_xlim()[1], 1.01)))
        axes.tick_params(axis="y", length=0)
        axes.grid(False, axis="y")
        style.as_percent(axes.xaxis, most=4)
    style.legend(figure, left)
