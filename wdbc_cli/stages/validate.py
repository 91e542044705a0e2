"""Score every saved model on each cohort of `validate.cohorts`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wdbc_cli.errors import InputError
from wdbc_cli.model import load_model, model_path
from wdbc_cli.stages.context import Context
from wdbc_cli.stages.rows import flat
from wdbc_cli.study.evaluation.curves import curves_of
from wdbc_cli.study.evaluation.intervals import UNKNOWN
from wdbc_cli.study.validation.results import CohortValidation, ModelValidation, Spread, ValidationResult
from wdbc_cli.study.validation.scoring import applied_to, validate_cohort
from wdbc_cli.tables.cohort import read_cohort
from wdbc_cli.tables.dataset import Cohort, Dataset
from wdbc_cli.tables.names import listing

Row = dict[str, Any]
TABLES = ("scores", "measurements", "differences", "roc", "calibration", "net_benefit")


def run(context: Context) -> ValidationResult:
    data, panel = context.data, context.results.panel
    folder = context.results.folder("panel")
    models = {name: load_model(model_path(folder, name)) for name in ("recommended", "reflex", *panel.panels)}

    cohorts = {}
    for name, path in context.params.validate.cohorts.items():
        file = Path(path)
        cohort = read_labelled(file, data, context.params.validate.sheets.get(name))
        applied = {model_name: applied_to(cohort, data.columns, model) for model_name, model in models.items()}
        cohorts[name] = validate_cohort(
            cohort, applied, source=file.name, columns=data.columns, study=data, margin=panel.margin
        )

    tables: dict[str, list[Row]] = {table: [] for table in TABLES}
    for name, validated in cohorts.items():
        for table, row in rows_of(validated):
            tables[table].append({"cohort": name, **row})
    for table, rows in tables.items():
        context.write_table(f"{table}.csv", rows or {"cohort": []})
    return ValidationResult(cohorts)


def read_labelled(file: Path, study: Dataset, sheet: str | None) -> Cohort:
    """A column that the file lacks is a measurement that was not made."""
    cohort = read_cohort(file, study.layout, study.columns, required=[], sheet=sheet)
    if not cohort.labelled.any():
        layout = study.layout
        remedy = (
            f'It needs a column "{layout.target}" with {listing(layout.positive, "or")} for the disease, else '
            f'{listing(layout.negative, "or")}. For calls without scores, use "wdbc predict".'
        )
        raise InputError("\n".join([f"{file.name} has no diagnosis to validate against. {remedy}", *cohort.notes]))
    return cohort


def rows_of(cohort: CohortValidation) -> Iterator[tuple[str, Row]]:
    """Each row of each of TABLES, with its table's name."""
    for row in difference_rows(cohort):
        yield "differences", row
    for name, model in cohort.models.items():
        lacking = " + ".join(model.mostly_unmeasured)
        counts = {"rows": model.rows, "no_call": model.no_call, "mostly_unmeasured": lacking}
        yield "scores", {"model": name, **counts, **estimate_cells(model)}
        for measurement, needed in model.needed.items():
            counts = {"needed": needed, "unmeasured": model.unmeasured.get(measurement, 0)}
            yield "measurements", {"model": name, "measurement": measurement, **counts}
        if model.predictions:
            curves = curves_of(cohort.evaluator, model.predictions)
            for table, curve in (
                ("roc", curves.roc),
                ("calibration", curves.smooth),
                ("net_benefit", curves.net_benefit),
            ):
                yield from ((table, {"model": name, **row}) for row in curve_rows(curve))


def estimate_cells(model: ModelValidation) -> Row:
    """They are empty for a model that is not validated."""
    scores = model.scores and model.scores.at_threshold
    estimates = {name: getattr(scores, name, None) for name in ("auc", "sensitivity", "specificity", "ppv", "npv")}
    estimates |= {f"calibration_{name}": getattr(model.calibration, name, None) for name in ("slope", "intercept")}
    estimates |= {"auc_vs_full": model.vs_full, "mean_cost": model.mean_cost}
    return flat({name: estimate or UNKNOWN for name, estimate in estimates.items()})


def curve_rows(curve: object) -> Iterator[Row]:
    """A row for each point of a curve, whose attributes are arrays of one length."""
    columns = {"net_benefit" if name == "model" else name: array for name, array in vars(curve).items()}
    for point in zip(*columns.values(), strict=True):
        yield dict(zip(columns, point, strict=True))


def difference_rows(cohort: CohortValidation) -> Iterator[Row]:
    """A row for each amount, and for each level of a category."""
    for each in cohort.shift.columns if cohort.shift else ():
        for level in each.study.levels or [""]:
            yield {
                "column": each.column,
                "level": level,
                **spread_cells("study", each.study, level),
                **spread_cells("cohort", each.cohort, level),
                "standardised_difference": each.standardised_difference,
            }


def spread_cells(table: str, spread: Spread, level: str) -> Row:
    cells = {name: getattr(spread, name) for name in ("missing", "q1", "median", "q3")}
    cells["share"] = spread.levels.get(level)
    return {f"{table}_{name}": value for name, value in cells.items()}
