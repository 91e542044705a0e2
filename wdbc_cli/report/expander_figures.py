"""Figures of the search for the expander, and of its errors."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from wdbc_cli.report import style
from wdbc_cli.report.picture import Picture, paged
from wdbc_cli.report.results import Results

SEARCH_SCORE = "Search MSE (variances)"


def tune(results: Results) -> Iterator[Picture]:
    table = results.table("tune", "results.csv").dropna(subset="mse")
    early = " Candidates that halving dropped show their score at that point." if table.epochs.nunique() > 1 else ""
    caption = f"The best search score at each depth and width of the expander; lower is better.{early}"
    yield Picture("heat_map", caption, partial(depth_by_width, table), 1.7 + 0.4 * table.layers.nunique())
    yield Picture(
        "l2_curve", f"The best search score at each L2 penalty, for each depth.{early}", partial(l2_curve, table), 3.2
    )
    caption = "Training loss and validation error of the best candidates, averaged over the folds."
    yield Picture("loss_curves", caption, partial(loss_curves, results))


def depth_by_width(table: pd.DataFrame, figure: Figure) -> None:
    axes, best = figure.subplots(), table.groupby(["layers", "width"]).mse.min().unstack()
    image = style.heat_map(axes, best, ".4f" if best.shape[1] <= 8 else "", "cividis")
    axes.set(xlabel="Units in each hidden layer", ylabel="Hidden layers")
    figure.colorbar(image, label=SEARCH_SCORE)


def l2_curve(table: pd.DataFrame, figure: Figure) -> None:
    axes, best = figure.subplots(), table.groupby(["l2", "layers"]).mse.min().unstack()
    for depth, colour, dashes in zip(best, cycle(style.SERIES), cycle(style.DASHES)):
        axes.plot(best[depth].to_numpy(), marker="o", color=colour, linestyle=dashes, label=f"depth {depth}")
    axes.set_xticks(range(len(best)), [f"{l2:g}" for l2 in best.index], rotation=45 if len(best) > 8 else 0)
    axes.set(xlabel="L2 penalty", ylabel=SEARCH_SCORE)
    style.legend(figure, axes)


def loss_curves(results: Results, figure: Figure) -> None:
    curves, (left, right) = results.table("tune", "curves.csv"), figure.subplots(1, 2)
    for (name, curve), colour, dashes in zip(
        curves.groupby("candidate", sort=False), cycle(style.SERIES), cycle(style.DASHES)
    ):
        for axes, series in ((left, curve.loss), (right, curve.holdout_loss)):
            axes.plot(curve.epochs, series, color=colour, linestyle=dashes, linewidth=1.2, label=name)
    for axes, series, label in (
        (left, curves.loss, "Training loss, with penalty"),
        (right, curves.holdout_loss, SEARCH_SCORE),
    ):
        axes.set(xlabel="Epoch", ylabel=label)
        if (span := series.quantile(0.96) - series.min()) > 0:  # The first epochs would flatten the rest
            axes.set_ylim(series.min() - span / 10, series.min() + 2 * span)
    style.legend(figure, left, 2)


def oof_expand(results: Results) -> Iterator[Picture]:
    caption = "Out-of-fold error of each costly feature. At 1 variance, the dashed line, the mean does as well."
    yield from paged(
        "feature_errors", caption, results.table("oof-expand", "errors.csv").to_dict("records"), feature_errors
    )


def feature_errors(figure: Figure, records: Sequence[dict]) -> None:
    table, (left, right) = pd.DataFrame(records), figure.subplots(1, 2, sharey=True)
    rows = style.name_rows(left, table.feature)
    left.barh(rows, table.mse, 0.65, color=style.BLUE)
    left.axvline(1, color=style.GREY, linestyle="--", linewidth=1)
    left.set_xlabel("MSE (variances)")
    right.plot(table.mse_raw, rows, "o", color=style.BLUE)
    right.tick_params(axis="y", length=0)
    right.set_xlabel("MSE (own units, squared)")
    if table.mse_raw.max() > 100 * table.mse_raw.min() > 0:
        right.set_xscale("log")
        right.xaxis.set(major_locator=LogLocator(numticks=4), major_formatter=style.PLAIN, minor_locator=NullLocator())


def compare_ols(results: Results) -> Iterator[Picture]:
    caption = (
        "Each costly feature's error under the network and under least squares, and their difference (95% interval)."
    )
    yield from paged("against_ols", caption, results.table("compare-ols", "errors.csv").to_dict("records"), against_ols)


def against_ols(figure: Figure, records: Sequence[dict]) -> None:
    table, (left, right) = pd.DataFrame(records), figure.subplots(1, 2, sharey=True)
    rows = style.name_rows(left, table.feature)
    left.plot(table.ols, rows, "s", color=style.ORANGE, label="Least squares")
    left.plot(table.ffnn, rows, "o", color=style.BLUE, markersize=4, label="Network")
    left.set_xlabel("MSE (variances)")
    differences = [
        {"value": r["difference"], "low": r["difference_low"], "high": r["difference_high"]} for r in records
    ]
    style.forest(right, differences, "Network less OLS", style.BLACK)
    right.axvline(0, color=style.GREY, linewidth=1)
    style.legend(figure, left)
