"""Tables of one outside cohort. `key` starts each one's name."""

from collections.abc import Mapping
from math import isnan

from wdbc_cli.report import words
from wdbc_cli.report.findings import label_of
from wdbc_cli.report.names import Names
from wdbc_cli.report.sections.value import IDEAL
from wdbc_cli.report.table import QUARTILES, Cell, Number, Table, percents
from wdbc_cli.report.words import counted, hundredths, percent, price, rough, signed, signed_percent, whole
from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.validation.results import CohortValidation, ColumnShift, ModelValidation, Shift, Spread

Models = Mapping[str, ModelValidation]
MOST_ROWS = 30
SAVED_CUT_OFFS = "At the saved cut-offs, with nothing refitted."


def scores(models: Models, *, key: str, title: str) -> Table:
    rows: list[list[Cell]] = []
    for name, model in models.items():
        if model.scores:
            own = model.scores.at_threshold
            rows.append([label_of(name), Number(own.auc), *percents(own.sensitivity, own.specificity)])
        if rule_in := model.rule_in:
            rows.append([f"{label_of(name)}, ruling in", "", *percents(rule_in.sensitivity, rule_in.specificity)])
    return Table(key, title, ["Option", "AUC", "Sensitivity", "Specificity"], rows, SAVED_CUT_OFFS)


def against_full(models: Models, key: str) -> Table:
    rows: list[list[Cell]] = [
        [
            label_of(name),
            model.verdict or words.NOTHING,
            Number(model.vs_full, signed),
            Number(paired.sensitivity, signed_percent),
            Number(paired.specificity, signed_percent),
        ]
        for name, model in models.items()
        if name != "full" and (paired := model.vs_full_at_threshold)
    ]
    header = ["Option", "Verdict", "AUC", "Sensitivity", "Specificity"]
    return Table(f"{key}_against_full", "Paired differences from the full panel", header, rows, text_columns=2)


def calibration_cells(model: ModelValidation) -> list[Number]:
    fit = model.calibration
    estimates = (fit.slope, fit.intercept) if fit else (None, None)
    return [Number(each, hundredths) for each in estimates]


def cost_of(model: ModelValidation) -> Number:
    """Only a protocol's varies from patient to patient."""
    if model.steps or model.mean_cost is None:
        return Number(model.mean_cost, rough)
    return Number(model.mean_cost.value, price)


def in_use(models: Models, key: str) -> Table:
    rows: list[list[Cell]] = [
        [
            label_of(name),
            *calibration_cells(model),
            *percents(model.scores.at_threshold.ppv, model.scores.at_threshold.npv),
            cost_of(model),
        ]
        for name, model in models.items()
        if model.scores
    ]
    header = ["Option", "Slope", "Intercept", "PPV", "NPV", "Mean cost"]
    note = f"{IDEAL} All are at the cohort's own prevalence."
    return Table(f"{key}_calibration", "Calibration, predictive values and cost", header, rows, note)


def unmeasured(models: Models, names: Names, key: str) -> Table:
    rows: list[list[Cell]] = [
        [
            label_of(name),
            names(measurement),
            "went on without it" if model.scores else "is not validated",
            Number(model.needed[measurement], whole),
            Number(count, whole, count / model.needed[measurement]),
        ]
        for name, model in models.items()
        for measurement, count in sorted(model.unmeasured.items(), key=lambda item: -item[1])
        if model.scores or measurement in model.mostly_unmeasured
    ]
    return Table(
        f"{key}_unmeasured",
        "Measurements that were not made",
        ["Option", "Measurement", "So the model", "Rows that need it", "Rows that lack it"],
        rows,
        text_columns=3,
        most_shown=MOST_ROWS,
        groups="rows",
    )


def steps(protocol: ModelValidation, names: Names, key: str) -> Table:
    rows: list[list[Cell]] = [
        [str(number), names.listed(step.measurements, 8), *percents(step.reached, step.ruled_out, step.ruled_in)]
        for number, step in enumerate(protocol.steps, start=1)
    ]
    header = ["Step", "Adds", "Reach it", "Ruled out", "Ruled in"]
    note = "Shares are of all its patients."
    return Table(f"{key}_steps", "The protocol in this cohort", header, rows, note, text_columns=2)


def shift_row(column: ColumnShift, names: Names) -> list[Cell]:
    def distance(level: str) -> float:
        return round(abs(column.cohort.levels.get(level, 0) - column.study.levels[level]), 9)

    def typical(spread: Spread) -> Number:
        if level is None:
            return Number(Estimate(spread.median, spread.q1, spread.q3), rough)
        return Number(spread.levels.get(level), percent)

    level = max(reversed(column.study.levels), key=distance, default=None)
    return [
        names.with_unit(column.column) if level is None else names.at_level(column.column, level),
        typical(column.study),
        typical(column.cohort),
        Number(column.standardised_difference, hundredths),
        *percents(column.study.missing, column.cohort.missing),
    ]


def differences(shift: Shift, names: Names, key: str) -> Table:
    def size(column: ColumnShift) -> float:
        return 0 if isnan(column.standardised_difference) else abs(column.standardised_difference)

    return Table(
        f"{key}_differences",
        "How the cohort differs from the study",
        ["Column", "Study", "Cohort", "Standardised difference", "Missing in the study", "Missing in the cohort"],
        [shift_row(column, names) for column in sorted(shift.columns, key=size, reverse=True)],
        "Median (quartiles), or the share at the level that differs most. The largest differences come first.",
        bounds=QUARTILES,
        most_shown=MOST_ROWS,
    )


def of_one_model(cohort: CohortValidation, model: ModelValidation) -> Table:
    rows: list[list[Cell]] = []
    if model.scores:
        own = model.scores.at_threshold
        labels = ["Sensitivity", "Specificity", "Accuracy", "Positive predictive value", "Negative predictive value"]
        labels = ["AUC", *labels, "Calibration slope", "Calibration intercept"]
        shares = percents(own.sensitivity, own.specificity, own.accuracy, own.ppv, own.npv)
        cells = [Number(own.auc), *shares, *calibration_cells(model)]
        rows = [[label, cell] for label, cell in zip(labels, cells, strict=True)]
    note = f"{SAVED_CUT_OFFS} Calling everyone the commoner class is {percent(cohort.majority_share)} accurate."
    title = f"Scores on {counted(cohort.patients, 'labelled patient')}"
    return Table("cohort", title, ["Measure", "Estimate (95% interval)"], rows, note)
