"""The answer: the frontier, the recommended panel and the stepwise protocol, with a saved model for each."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from wdbc_cli.model import model_path, models_of
from wdbc_cli.stages.context import Context
from wdbc_cli.stages.rows import coefficient_rows, flat, prediction_table
from wdbc_cli.study.panels.points import PointsResult
from wdbc_cli.study.panels.results import PanelResult, Point, TradeOff
from wdbc_cli.study.panels.study import study_panels


def run(context: Context) -> PanelResult:
    data = context.data
    found = study_panels(data, context.folds, context.params, context.shortcuts)

    for name, model in models_of(data, found.saved).items():
        model.save(model_path(context.folder, name))
    context.write_table("frontier.csv", [frontier_row(point) for point in found.frontier])
    context.write_table("choices.csv", choice_rows(found))
    context.write_table("coefficients.csv", coefficient_rows(found.formulas))
    context.write_table("reflex_curve.csv", [curve_row(each) for each in found.reflex.curve])
    if found.points:
        context.write_table("points.csv", points_rows(found.points))
        context.write_table("points_risk.csv", points_risk_rows(found.points))
    # A user's name for a panel could be that of another column.
    made = {f"named.{name}" if name in found.named else name: each.predictions for name, each in found.panels.items()}
    made["reflex"] = found.reflex.predictions
    context.write_table("predictions.csv", prediction_table(data, context.folds, made))
    return replace(found, saved={})


def frontier_row(point: Point) -> dict[str, Any]:
    at_threshold = point.scores.at_threshold
    return {
        "measurements": " + ".join(point.measurements),
        "cost": point.cost,
        **flat(vars(point.scores)),
        **flat({"sensitivity": at_threshold.sensitivity, "specificity": at_threshold.specificity}, "threshold_"),
        **flat({"auc_difference": point.vs_full}),
        "verdict": point.verdict,
        "agreement": point.agreement,
        **flat({f"{name}_difference": each for name, each in vars(point.vs_full_at_threshold).items()}),
        "patients_needed": point.patients_needed,
        "beaten": point.beaten,
    }


def choice_rows(found: PanelResult) -> Iterator[dict[str, Any]]:
    for point in found.frontier:
        for measurement in found.full.measurements:
            yield {"cost": point.cost, "measurement": measurement, "share": point.choices.get(measurement, 0.0)}


def points_rows(points: PointsResult) -> Iterator[dict[str, Any]]:
    for item in points.items:
        for band in item.bands:
            yield {"column": item.column, "band": band.label, "low": band.low, "high": band.high, "points": band.points}
        yield {"column": item.column, "band": "not measured", "points": item.if_missing}


def points_risk_rows(points: PointsResult) -> Iterator[dict[str, Any]]:
    for total, risk in enumerate(points.risks):
        yield {"total": total, "risk": risk, "call": "positive" if total >= points.cut_off else "negative"}


def curve_row(trade_off: TradeOff) -> dict[str, float]:
    scores = flat({"sensitivity": trade_off.sensitivity, "specificity": trade_off.specificity})
    return {
        "referred": trade_off.referred,
        "mean_cost": trade_off.mean_cost.value,
        **scores,
        "tolerance": trade_off.tolerance,
    }
