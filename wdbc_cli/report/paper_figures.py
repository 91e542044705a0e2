"""Figures of the benchmark, and of the papers' own protocols."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from wdbc_cli.report import style
from wdbc_cli.report.data_figures import scatters
from wdbc_cli.report.picture import Picture, height_for
from wdbc_cli.report.results import Results
from wdbc_cli.report.words import MEASURES, MODELS


def benchmark(results: Results) -> Iterator[Picture]:
    models = results.metrics("benchmark")["models"]
    caption = "Each model's cross-validated AUC and accuracy, with 95% intervals."
    yield Picture("model_scores", caption, partial(model_scores, models), height_for(len(models)))
    if results.has("benchmark", "curves.csv"):
        caption = "Accuracy on the training batches as each model learns, averaged over the folds."
        yield Picture("training_accuracy", caption, partial(training_accuracy, results))
    yield from scatters(results)


def model_scores(models: dict, figure: Figure) -> None:
    left, right = figure.subplots(1, 2, sharey=True)
    style.name_rows(left, (MODELS[model] for model in models))
    style.forest(left, [scores["auc"] for scores in models.values()], "AUC")
    style.forest(right, [scores["accuracy"] for scores in models.values()], "Accuracy")
    style.as_percent(right.xaxis)


def training_accuracy(results: Results, figure: Figure) -> None:
    axes, curves = figure.subplots(), results.table("benchmark", "curves.csv").groupby("model", sort=False)
    for (model, curve), colour, dashes in zip(curves, cycle(style.SERIES), cycle(style.DASHES)):
        axes.plot(curve.epoch, curve.accuracy, color=colour, linestyle=dashes, linewidth=1.3, label=MODELS[str(model)])
    axes.set(xscale="log", xlabel="Epoch, on a log scale", ylabel="Training accuracy")
    axes.xaxis.set_major_formatter(style.PLAIN)
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    style.as_percent(axes.yaxis)
    style.legend(figure, axes, 3)


def reproduce(results: Results) -> Iterator[Picture]:
    splits = results.table("reproduce", "splits.csv")
    for paper, claims in results.table("reproduce", "comparison.csv").groupby("paper", sort=False):
        caption = f"{str(paper).title()}'s published figures among ours from random splits."
        height = 0.6 + 0.75 * claims.measure.nunique() + 0.22 * len(claims)
        yield Picture(str(paper), caption, partial(published_among_ours, claims, splits[splits.paper == paper]), height)


def published_among_ours(claims: pd.DataFrame, splits: pd.DataFrame, figure: Figure) -> None:
    measures, jitter = list(claims.groupby("measure", sort=False)), np.random.default_rng(0)
    panels = figure.subplots(len(measures), height_ratios=[len(own) for _, own in measures])
    for axes, (measure, own) in zip(panels, measures, strict=True):
        rows, ours = style.name_rows(axes, own.model.map(MODELS)), splits[splits.measure == measure]
        heights = ours.model.map(dict(zip(own.model, rows, strict=True))) + jitter.uniform(-0.25, 0.25, len(ours))
        axes.plot(ours.value, heights, ".", color=style.SKY, markersize=4, label="One of our splits")
        axes.plot(own["mean"], rows, "|", color=style.BLACK, markersize=12, markeredgewidth=2, label="Our mean")
        axes.plot(own.published, rows, "D", color=style.RED, label="Published")
        axes.set_xlabel(MEASURES.get(str(measure), str(measure).title()))
        if measure not in MEASURES:
            style.as_percent(axes.xaxis)
    style.legend(figure, panels[0])
