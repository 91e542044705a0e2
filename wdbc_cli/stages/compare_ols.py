"""The expander against least squares, on the shared folds."""

from dataclasses import asdict
from typing import Any

from wdbc_cli.stages.context import Context
from wdbc_cli.stages.oof_expand import load_expansions
from wdbc_cli.study.evaluation.intervals import resampled_t
from wdbc_cli.study.learners.encoding import feature_names
from wdbc_cli.study.papers.expansion import errors, least_squares


def run(context: Context) -> dict[str, Any]:
    data, folds, expansions = context.data, int(context.folds.max()) + 1, load_expansions(context)[:-1]
    splits = [each.split for each in expansions]
    ffnn = errors(data, splits, [each.predicted[each.split.test] for each in expansions])
    ols = errors(data, splits, [least_squares(data, split) for split in splits])
    ols_whitened = errors(data, splits, [least_squares(data, split, whiten=True) for split in splits])

    differences = [asdict(resampled_t(per_fold, folds)) for per_fold in (ffnn.mean(2) - ols.mean(2)).T]
    context.write_table(
        "errors.csv",
        {
            "feature": feature_names([data.columns[column] for column in data.costly]),
            "ffnn": ffnn.mean(0),
            "ols": ols.mean(0),
            "difference": [each["value"] for each in differences],
            "difference_low": [each["low"] for each in differences],
            "difference_high": [each["high"] for each in differences],
            "ffnn_raw": ffnn.mean(0, raw=True),
            "ols_raw": ols.mean(0, raw=True),
        },
    )
    per_fold = {"ffnn": ffnn.mean(1), "ols": ols.mean(1), "ols_whitened": ols_whitened.mean(1)}
    per_fold["difference"] = per_fold["ffnn"] - per_fold["ols"]
    return {name: {"mse": resampled_t(values, folds)} for name, values in per_fold.items()}
