"""Score every route on the shared folds, recommend a cheap one, and save it as a model."""

from collections.abc import Iterator, Mapping
from typing import Any

from wdbc_cli.model import Model
from wdbc_cli.stages.context import Context
from wdbc_cli.stages.oof_expand import load_expansions
from wdbc_cli.stages.rows import coefficient_rows, prediction_table
from wdbc_cli.study.evaluation.curves import Curves
from wdbc_cli.study.papers.classification import ClassifyResult, classify
from wdbc_cli.study.papers.expansion_scores import ExpansionResult


def run(context: Context) -> ClassifyResult:
    data = context.data
    expansions = load_expansions(context)
    expander = context.results.result("oof-expand", ExpansionResult).expander
    result = classify(
        data, context.folds, expansions, expander=expander, params=context.params, shortcuts=context.shortcuts
    )

    Model.of(result.recommended, data, result.protocol).save(context.folder / "model.npz")
    names = [*result.routes, "selected"]
    predictions = {name: result.predictions[name] for name in names}
    curves = {name: result.curves[name] for name in names}
    context.write_table("predictions.csv", prediction_table(data, context.folds, predictions))
    context.write_table("coefficients.csv", coefficient_rows(result.formulas))
    if result.scan:
        context.write_table("scan.csv", map(vars, result.scan))
    context.write_table("roc.csv", roc_table(curves))
    context.write_table("net_benefit.csv", net_benefit_table(curves))
    context.write_table("calibration.csv", calibration_rows(curves))
    context.write_table("risks.csv", risk_rows(curves))
    return result


def roc_table(curves: Mapping[str, Curves]) -> dict[str, Any]:
    rates = curves["full"].roc.false_positive_rate
    return {"false_positive_rate": rates, **{name: each.roc.sensitivity for name, each in curves.items()}}


def net_benefit_table(curves: Mapping[str, Curves]) -> dict[str, Any]:
    shared = curves["full"].net_benefit
    routes = {name: each.net_benefit.model for name, each in curves.items()}
    return {"threshold": shared.threshold, "treat_all": shared.treat_all, **routes}


def calibration_rows(curves: Mapping[str, Curves]) -> Iterator[dict[str, Any]]:
    for name, each in curves.items():
        for band in each.bins:
            yield {"patients": band.patients, "risk": band.risk, **vars(band.observed), "route": name}


def risk_rows(curves: Mapping[str, Curves]) -> Iterator[dict[str, Any]]:
    for name, each in curves.items():
        spread = each.spread
        for index, (negative, positive) in enumerate(zip(spread.negative, spread.positive, strict=True)):
            low, high = spread.edges[index : index + 2]
            yield {"route": name, "low": low, "high": high, "negative": negative, "positive": positive}
