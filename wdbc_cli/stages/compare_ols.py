"""The expander against least squares, on the shared folds."""

from typing import Any

from wdbc_cli.stages.context import Context
from wdbc_cli.stages.oof_expand import load_expansions
from wdbc_cli.stages.rows import flat
from wdbc_cli.study.papers.expansion_scores import FeatureComparison, OlsResult, compare_with_ols


def run(context: Context) -> OlsResult:
    result = compare_with_ols(context.data, load_expansions(context).outer, folds=int(context.folds.max()) + 1)
    context.write_table("errors.csv", map(error_row, result.features))
    return result


def error_row(each: FeatureComparison) -> dict[str, Any]:
    return {
        "feature": each.feature.name,
        "ffnn": each.ffnn,
        "ols": each.ols,
        **flat({"difference": each.difference}),
        "ffnn_raw": each.ffnn_raw,
        "ols_raw": each.ols_raw,
    }
