"""Figures of the cost frontier and the reflex policy."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from wdbc_cli.report import style
from wdbc_cli.report.picture import PAGE_ROWS, Picture, height_for
from wdbc_cli.report.results import Results
from wdbc_cli.report.words import amount

COST = "Cost per patient (the study's own units)"


def panel(results: Results) -> Iterator[Picture]:
    caption = "The AUC of the best panel within each cost, chosen inside the folds, with 95% intervals."
    yield Picture("frontier", caption, partial(frontier, results))
    shares = results.table("panel", "choices.csv").pivot(index="measurement", columns="cost", values="share")
    shown = shares.loc[shares.sum(axis=1).sort_values(ascending=False, kind="stable").index[:PAGE_ROWS]]
    rest = f" These are the {len(shown)} most chosen of {len(shares)}." if len(shown) < len(shares) else ""
    caption = f"How often the folds chose each measurement at each cost.{rest}"
    yield Picture("choices", caption, partial(choices, shown), max(3, height_for(len(shown))))
    caption = "Sensitivity and specificity of reflex policies as more patients are referred, with 95% intervals."
    yield Picture("reflex", caption, partial(reflex, results))


def frontier(results: Results, figure: Figure) -> None:
    metrics, table, axes = results.metrics("panel"), results.table("panel", "frontier.csv"), figure.subplots()
    axes.step(table.cost, table.auc, where="post", color=style.BLUE, linewidth=1)
    axes.vlines(table.cost, table.auc_low, table.auc_high, color=style.BLUE, linewidth=1.2)
    for good, fill, label in (
        (True, style.BLUE, "Non-inferior to the full panel"),
        (False, "white", "Not shown to be"),
    ):
        if len(own := table[(table.verdict == "non-inferior") == good]):
            axes.plot(own.cost, own.auc, "o", color=style.BLUE, markerfacecolor=fill, markersize=7, label=label)
    cheap, selected = metrics["cheap"], results.metrics("classify")["selected"]["auc"]["value"]
    axes.plot(cheap["cost"], cheap["scores"]["auc"]["value"], "D", color=style.ORANGE, label="Cheap panel, logistic")
    axes.plot(
        cheap["cost"],
        selected,
        "x",
        color=style.RED,
        markersize=7,
        markeredgewidth=2,
        label="Cheap panel, selected route",
    )
    axes.axhline(
        metrics["full"]["scores"]["auc"]["value"], color=style.BLACK, linestyle="-.", linewidth=0.8, label="Full panel"
    )
    axes.set(xlabel=COST, ylabel="AUC")
    style.legend(figure, axes, 3)


def choices(shares: pd.DataFrame, figure: Figure) -> None:
    axes, crowded = figure.subplots(), shares.shape[1] > 8
    image = style.heat_map(axes, shares.rename(columns=amount), "" if crowded else ".0%", "Blues", (0, 1))
    axes.tick_params(axis="x", rotation=90 if sum(len(amount(cost)) + 1 for cost in shares) > 40 else 0)
    axes.set_xlabel(COST)
    style.as_percent(figure.colorbar(image, label="Share of folds").ax.yaxis)


def reflex(results: Results, figure: Figure) -> None:
    policy, axes = results.metrics("panel")["reflex"], figure.subplots()
    curve = results.table("panel", "reflex_curve.csv").sort_values("mean_cost")
    for name, colour, dashes in (("sensitivity", style.RED, "-"), ("specificity", style.BLUE, "--")):
        axes.fill_between(
            curve.mean_cost, curve[f"{name}_low"], curve[f"{name}_high"], color=colour, alpha=0.13, linewidth=0
        )
        axes.plot(curve.mean_cost, curve[name], color=colour, linestyle=dashes, marker=".", label=name.title())
    chosen = [policy["scores"][name]["value"] for name in ("sensitivity", "specificity")]
    axes.plot([policy["mean_cost"]] * 2, chosen, "*", color=style.BLACK, markersize=10, label="Chosen policy")
    axes.axhline(
        policy["aims"]["sensitivity"], color=style.GREY, linestyle=":", linewidth=1.2, label="Aim for sensitivity"
    )
    axes.set(xlabel=f"Mean {COST.lower()}", ylabel="Share of the class called rightly")
    style.as_percent(axes.yaxis)
    style.legend(figure, axes)
