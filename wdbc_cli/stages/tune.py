"""Search for the expander."""

from collections.abc import Iterator
from typing import Any

from wdbc_cli.stages.context import Context
from wdbc_cli.study.papers.tuning import TuneResult, tune


def run(context: Context) -> TuneResult:
    result = tune(context.data, context.params.tune, context.shortcuts, context.params.seed)
    context.write_table("results.csv", candidate_rows(result))
    context.write_table("curves.csv", curve_rows(result))
    return result


def candidate_rows(result: TuneResult) -> Iterator[dict[str, Any]]:
    for each in result.ranking:
        yield {**vars(each.settings), "epochs": each.epochs, "mse": each.mse, "diverged": each.mse is None}


def curve_rows(result: TuneResult) -> Iterator[dict[str, Any]]:
    for curve in result.curves:
        history = curve.history
        for epoch, loss, holdout_loss in zip(history.epochs, history.loss, history.holdout_loss, strict=True):
            yield {"candidate": curve.candidate, "epochs": epoch, "loss": loss, "holdout_loss": holdout_loss}
