"""Agarap's models and the baselines, on the shared folds."""

from collections.abc import Iterator
from typing import Any

from wdbc_cli.stages.context import Context
from wdbc_cli.stages.oof_expand import load_expansions
from wdbc_cli.stages.rows import flat
from wdbc_cli.study.papers.agarap import Setting
from wdbc_cli.study.papers.benchmark import BenchmarkResult, benchmark


def run(context: Context) -> BenchmarkResult:
    params = context.params.benchmark
    expansions = load_expansions(context).outer if params.features == "expanded" else ()
    result = benchmark(context.data, context.folds, Setting(params, context.shortcuts, context.params.seed), expansions)

    context.write_table("comparison.csv", comparison_rows(result))
    timings = [{"model": model, "seconds": training.seconds} for model, training in result.training.items()]
    context.write_table("timings.csv", timings)
    if curves := list(curve_rows(result)):
        context.write_table("curves.csv", curves)
    return result


def comparison_rows(result: BenchmarkResult) -> Iterator[dict[str, Any]]:
    """With the rows of the paper's Table 2, where the disease is the positive class."""
    for model, scores in result.models.items():
        training = result.training[model]
        yield {
            "model": model,
            **flat(vars(scores)),
            "tpr": scores.sensitivity.value,
            "tnr": scores.specificity.value,
            "fpr": 1 - scores.specificity.value,
            "fnr": 1 - scores.sensitivity.value,
            "epochs": training.epochs,
            "data_points": training.data_points,
            "repeats": training.repeats,
        }


def curve_rows(result: BenchmarkResult) -> Iterator[dict[str, Any]]:
    for model, training in result.training.items():
        if training.curve:
            for epoch, accuracy in zip(*training.curve, strict=True):
                yield {"model": model, "epoch": epoch, "accuracy": accuracy}
