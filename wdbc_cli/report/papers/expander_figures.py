"""Figures of the search for the expander, and of its errors."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from wdbc_cli.report.figures import style
from wdbc_cli.report.names import Names
from wdbc_cli.report.papers.expander_text import stopped_early
from wdbc_cli.report.papers.labels import feature_name
from wdbc_cli.report.picture import Picture, paged
from wdbc_cli.report.results import Results
from wdbc_cli.study.papers.expansion_scores import ExpansionResult, FeatureComparison, FeatureError, OlsResult
from wdbc_cli.study.papers.tuning import Curve, TuneResult

SEARCH_SCORE = "Search MSE (variances)"


def tune(results: Results) -> Iterator[Picture]:
    result = results.result("tune", TuneResult)
    scores = pd.DataFrame({**vars(each.settings), "mse": each.mse} for each in result.ranking if each.mse is not None)
    early = " A candidate that was stopped early shows its score at that point." if stopped_early(result) else ""
    caption = f"The best search score at each depth and width of the expander; lower is better.{early}"
    yield Picture("heat_map", caption, partial(depth_by_width, scores), 1.7 + 0.4 * scores.layers.nunique())
    caption = f"The best search score at each L2 penalty, for each depth.{early}"
    yield Picture("l2_curve", caption, partial(l2_curve, scores), 3.2)
    caption = "Training loss and validation error of the best candidates, averaged over the folds."
    yield Picture("loss_curves", caption, partial(loss_curves, result.curves))


def depth_by_width(scores: pd.DataFrame, figure: Figure) -> None:
    axes = figure.subplots()
    best = scores.groupby(["layers", "width"]).mse.min().unstack()
    image = style.heat_map(axes, best, ".4f" if best.shape[1] <= 8 else "", "cividis")
    axes.set(xlabel="Units in each hidden layer", ylabel="Hidden layers")
    figure.colorbar(image, label=SEARCH_SCORE)


def l2_curve(scores: pd.DataFrame, figure: Figure) -> None:
    axes = figure.subplots()
    best = scores.groupby(["l2", "layers"]).mse.min().unstack()
    for depth, colour, dashes in zip(best, cycle(style.SERIES), cycle(style.DASHES)):
        axes.plot(best[depth].to_numpy(), marker="o", color=colour, linestyle=dashes, label=f"depth {depth}")
    axes.set_xticks(range(len(best)), [f"{l2:g}" for l2 in best.index], rotation=45 if len(best) > 8 else 0)
    axes.set(xlabel="L2 penalty", ylabel=SEARCH_SCORE)
    style.legend(figure, axes)


def loss_curves(curves: Sequence[Curve], figure: Figure) -> None:
    left, right = figure.subplots(1, 2)
    for curve, colour, dashes in zip(curves, cycle(style.SERIES), cycle(style.DASHES)):
        look = {"color": colour, "linestyle": dashes, "linewidth": 1.2, "label": curve.candidate}
        left.plot(curve.history.epochs, curve.history.loss, **look)
        right.plot(curve.history.epochs, curve.history.holdout_loss, **look)
    left.set(xlabel="Epoch", ylabel="Training loss, with penalty")
    right.set(xlabel="Epoch", ylabel=SEARCH_SCORE)
    crop(left, np.hstack([curve.history.loss for curve in curves]))
    crop(right, np.hstack([curve.history.holdout_loss for curve in curves]))
    style.legend(figure, left, 2)


def crop(axes: Axes, losses: np.ndarray) -> None:
    """The first epochs would flatten the rest."""
    span = np.quantile(losses, 0.92) - losses.min()
    if span > 0:
        axes.set_ylim(losses.min() - span / 10, losses.min() + 2 * span)


def oof_expand(results: Results) -> Iterator[Picture]:
    features = results.result("oof-expand", ExpansionResult).features
    caption = "Out-of-fold error of each costly feature. Guessing the mean scores about 1 variance, the dashed line."
    yield from paged("feature_errors", caption, features, partial(feature_errors, results.names))


def feature_errors(names: Names, figure: Figure, features: Sequence[FeatureError]) -> None:
    left, right = figure.subplots(1, 2, sharey=True)
    rows = style.name_rows(left, (feature_name(each.feature, names) for each in features))
    left.barh(rows, [each.mse for each in features], 0.65, color=style.BLUE)
    left.axvline(1, color=style.GREY, linestyle="--", linewidth=1)
    left.set_xlabel("MSE (variances)")
    raw = pd.Series([each.mse_raw for each in features])
    right.plot(raw, rows, "o", color=style.BLUE)
    right.tick_params(axis="y", length=0)
    right.set_xlabel("MSE (own units, squared)")
    if raw.max() > 100 * raw.min() > 0:
        right.set_xscale("log")
        right.xaxis.set(major_locator=LogLocator(numticks=4), major_formatter=style.PLAIN, minor_locator=NullLocator())


def compare_ols(results: Results) -> Iterator[Picture]:
    features = results.result("compare-ols", OlsResult).features
    caption = "Each costly feature's error under the network and least squares, and their difference (95% interval)."
    yield from paged("against_ols", caption, features, partial(against_ols, results.names))


def against_ols(names: Names, figure: Figure, features: Sequence[FeatureComparison]) -> None:
    left, right = figure.subplots(1, 2, sharey=True)
    rows = style.name_rows(left, (feature_name(each.feature, names) for each in features))
    left.plot([each.ols for each in features], rows, "s", color=style.ORANGE, label="Least squares")
    left.plot([each.ffnn for each in features], rows, "o", color=style.BLUE, markersize=4, label="Network")
    left.set_xlabel("MSE (variances)")
    style.forest(right, [each.difference for each in features], "Network less OLS", style.BLACK)
    right.axvline(0, color=style.GREY, linewidth=1)
    style.legend(figure, left)
