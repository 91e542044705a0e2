"""The protocol's mean cost against what it loses."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from wdbc_cli.report.figures import style
from wdbc_cli.report.findings import Findings
from wdbc_cli.report.picture import Picture
from wdbc_cli.report.sections.protocol import at_stated
from wdbc_cli.study.evaluation.intervals import Estimate

SCORES = ("Sensitivity", "Specificity")


def picture(findings: Findings) -> Picture:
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
    return Picture("reflex", caption, partial(draw, findings.trade_offs, chosen, reference), 2.9)


def draw(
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
