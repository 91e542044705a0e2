"""Figures of the benchmark, and of the papers' own protocols."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wdbc_cli.report.figures import style
from wdbc_cli.report.figures.features import scatters
from wdbc_cli.report.papers.labels import MODELS, PLAIN_MEASURES
from wdbc_cli.report.picture import Picture, height_for
from wdbc_cli.report.results import Results
from wdbc_cli.study.evaluation.predictions import HalfScores
from wdbc_cli.study.papers.benchmark import BenchmarkResult
from wdbc_cli.study.papers.reproduction import Reproduced, by_paper


def benchmark(results: Results) -> Iterator[Picture]:
    result = results.result("benchmark", BenchmarkResult)
    caption = "Each model's cross-validated AUC and accuracy, with 95% intervals."
    yield Picture("model_scores", caption, partial(model_scores, result.models), height_for(len(result.models)))
    if curves := {model: training.curve for model, training in result.training.items() if training.curve}:
        caption = "Accuracy on the training batches as each model learns, averaged over the folds."
        yield Picture("training_accuracy", caption, partial(training_accuracy, curves))
    yield from scatters(results)


def model_scores(models: Mapping[str, HalfScores], figure: Figure) -> None:
    left, right = figure.subplots(1, 2, sharey=True)
    style.name_rows(left, (MODELS[model] for model in models))
    style.forest(left, [scores.auc for scores in models.values()], "AUC")
    style.forest(right, [scores.accuracy for scores in models.values()], "Accuracy")
    style.as_percent(right.xaxis)


def training_accuracy(curves: Mapping[str, tuple[np.ndarray, np.ndarray]], figure: Figure) -> None:
    axes = figure.subplots()
    for (model, curve), colour, dashes in zip(curves.items(), cycle(style.SERIES), cycle(style.DASHES)):
        axes.plot(*curve, color=colour, linestyle=dashes, linewidth=1.3, label=MODELS[model])
    axes.set(xscale="log", xlabel="Epoch, on a log scale", ylabel="Training accuracy")
    axes.xaxis.set_major_formatter(style.PLAIN)
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    style.as_percent(axes.yaxis)
    style.legend(figure, axes, 3)


def reproduce(results: Results) -> Iterator[Picture]:
    for paper, figures in by_paper(results.result("reproduce", dict)).items():
        by_measure: dict[str, list[Reproduced]] = {}
        for each in figures:
            by_measure.setdefault(each.claim.measure, []).append(each)
        caption = f"{paper.title()}'s published figures among ours from random splits."
        height = 0.6 + 0.75 * len(by_measure) + 0.22 * len(figures)
        yield Picture(paper, caption, partial(published_among_ours, by_measure), height)


def published_among_ours(by_measure: Mapping[str, Sequence[Reproduced]], figure: Figure) -> None:
    panels = figure.subplots(len(by_measure), height_ratios=[len(own) for own in by_measure.values()])
    for axes, (measure, own) in zip(panels, by_measure.items(), strict=True):
        strips(axes, own)
        axes.set_xlabel(PLAIN_MEASURES.get(measure, measure.title()))
        if measure not in PLAIN_MEASURES:
            style.as_percent(axes.xaxis)
    style.legend(figure, panels[0])


def strips(axes: Axes, figures: Sequence[Reproduced]) -> None:
    rows = style.name_rows(axes, (MODELS[each.claim.model] for each in figures))
    ours = np.hstack([each.values for each in figures])
    heights = np.repeat(rows, [each.splits for each in figures])
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(ours))
    axes.plot(ours, heights + jitter, ".", color=style.SKY, markersize=4, label="One of our splits")
    means = [each.mean for each in figures]
    axes.plot(means, rows, "|", color=style.BLACK, markersize=12, markeredgewidth=2, label="Our mean")
    axes.plot([each.published for each in figures], rows, "D", color=style.RED, label="Published")
