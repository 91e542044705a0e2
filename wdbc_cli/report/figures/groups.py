"""Sensitivity and specificity in each subgroup, or at each site."""

from collections.abc import Mapping
from dataclasses import astuple
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from wdbc_cli.report.figures import style
from wdbc_cli.report.findings import Findings
from wdbc_cli.report.picture import Picture
from wdbc_cli.report.sections.subgroups import shown_models
from wdbc_cli.study.evaluation.subgroups import Subgroup

MOST_GROUPS = 16


def picture(findings: Findings, by_label: Mapping[str, Subgroup], name: str) -> Picture:
    largest = set(sorted(by_label, key=lambda label: -by_label[label].patients)[:MOST_GROUPS])
    shown = {label: group for label, group in by_label.items() if label in largest}
    rest = f" These are the {len(shown)} largest of {len(by_label)}." if len(shown) < len(by_label) else ""
    caption = f"Sensitivity and specificity in the {name}, with 95% intervals. The dotted line is the aim.{rest}"
    labels = {model: findings.label(model) for model in shown_models(findings)}
    drawing = partial(draw, shown, labels, findings.sensitivity_aim)
    return Picture(name, caption, drawing, 1.1 + 0.42 * len(shown))


def draw(by_label: Mapping[str, Subgroup], models: Mapping[str, str], aim: float, figure: Figure) -> None:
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
    for axes, score in zip((left, right), ("Sensitivity", "Specificity"), strict=True):
        axes.set(xlabel=score, xlim=(None, min(axes.get_xlim()[1], 1.01)))
        axes.tick_params(axis="y", length=0)
        axes.grid(False, axis="y")
        style.as_percent(axes.xaxis, most=4)
    style.legend(figure, left)
