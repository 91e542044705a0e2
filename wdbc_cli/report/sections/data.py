"""The table itself: who is in it, and what its columns are."""

from collections.abc import Iterator
from math import isnan

from wdbc_cli.report import words
from wdbc_cli.report.blocks import Box, FlowChart, Stop
from wdbc_cli.report.findings import Findings
from wdbc_cli.report.results import Results
from wdbc_cli.report.table import QUARTILES, Cell, Number, Table
from wdbc_cli.report.words import counted, price, rough, whole
from wdbc_cli.study.description import ClassSummary, Description
from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.tables.dataset import Dataset

MOST_ROWS = 60
MOST_GAPS = 20


def class_pairs(description: Description) -> Iterator[tuple[ClassSummary, ClassSummary]]:
    """Each feature among the cases, and among the others."""
    cases = (each for each in description.by_class if each.label == 1)
    others = (each for each in description.by_class if each.label == 0)
    return zip(cases, others, strict=True)


def pairs_with_gaps(description: Description) -> list[tuple[ClassSummary, ClassSummary]]:
    """One pair for each column that has a missing cell, the emptiest first."""
    by_column = {cases.column: (cases, others) for cases, others in class_pairs(description)}
    pairs = [(cases, others) for cases, others in by_column.values() if cases.missing or others.missing]
    return sorted(pairs, key=lambda pair: -pair[0].missing - pair[1].missing)


def level_share(summary: ClassSummary) -> float:
    return summary.count / max(1, summary.rows - summary.missing)


def flow(results: Results) -> Table:
    described, reading = results.description, results.data.reading
    negative, positive = results.classes
    counts = {
        "Rows read": reading.rows_read,
        **{f"Left out: {reason}": rows for reason, rows in reading.left_out.items()},
        "Rows used": described.rows,
        f"Positive: {positive}": described.positives,
        f"Negative: {negative}": described.rows - described.positives,
        "Patients": described.patients,
        "Features": described.features,
        **({"Cheap features": described.cheap_features} if described.cheap_features else {}),
        "Missing cells": described.missing_cells,
        "Cells past a detection limit": described.censored_cells,
    }
    rows: list[list[Cell]] = [[what, Number(count, whole)] for what, count in counts.items()]
    return Table("data", f"Rows of {reading.source}", ["What", "Count"], rows)


def patient_flow(results: Results) -> FlowChart:
    described, reading, findings = results.description, results.data.reading, results.findings
    negative, positive = results.classes
    left_out = [f"{rows:,} with {reason}" for reason, rows in reading.left_out.items()]
    size = counted(described.patients, "patient")
    if described.rows > described.patients:
        size = f"{counted(described.rows, 'row')} from {size}"
    classes = [
        f"{findings.cases:,} cases ({positive})",
        f"{findings.patients - findings.cases:,} others ({negative})",
    ]
    folds = f"{described.folds} folds, {counted(described.repeats, 'repeat')}"
    stops = [
        Stop(
            Box(f"{counted(reading.rows_read, 'row')} read", [words.short(reading.source)]),
            right=Box(f"{described.rows_left_out:,} left out", left_out) if left_out else None,
        ),
        Stop(Box(f"{size} analysed", classes)),
        Stop(Box("Cross-validation", [folds, "Saved models: from all patients"])),
    ]
    if findings.validation:
        cohorts = [
            f"{words.short(name)}: {counted(each.patients, 'patient')}, {counted(each.cases, 'case')}"
            + (f"; {counted(each.unlabelled_rows, 'row')} in neither class left out" if each.unlabelled_rows else "")
            for name, each in findings.validation.cohorts.items()
        ]
        stops.append(Stop(Box("Validation in other patients", cohorts)))
    return FlowChart("patient_flow", "The flow of patients through the study.", stops)


def mixed_patients(data: Dataset) -> list[str]:
    count = len(set(data.patients[data.labels == 1]) & set(data.patients[data.labels == 0]))
    said = f"Patients with rows in both classes ({count:,} of them) count in each by their share of its rows."
    return [said] if count else []


def roles(data: Dataset) -> Table:
    """In the table's own names, since it is there to be checked against the file."""
    layout = data.layout
    described = {layout.target: f"the diagnosis; positive is {layout.positive_name}"}
    site = data.site.name if data.site else None
    for name, role in ((layout.id, "the id"), (layout.group, "the group"), (site, "the site")):
        if name:
            described.setdefault(name, role)
    for name, why in data.reading.set_aside.items():
        described.setdefault(name, f"set aside: {why}")
    rows: list[list[Cell]] = [[name, role, ""] for name, role in described.items()]
    for setup in data.setups:
        needed_by = words.names(data.measurements[index].name for index in setup.measurements)
        rows.append([setup.name, f"a set-up, paid once for {needed_by}", Number(setup.cost, price)])
    for each in data.measurements:
        columns = [data.columns[column] for column in each.columns]
        names = [column.name + (f" ({len(column.levels)} levels)" if column.levels else "") for column in columns]
        role = "a cheap measurement" if data.is_cheap(each) else "a measurement"
        if each.name != columns[0].name:
            role += f": {each.name}"
        rows.append([words.names(names), role, Number(each.cost, price)])
    header = ["Columns", "Role", "Cost"]
    return Table("columns", "What each column was taken for", header, rows, text_columns=2, most_shown=MOST_ROWS)


def prices(findings: Findings) -> Table:
    """Empty if every measurement costs 1."""
    data, names = findings.data, findings.names
    rows: list[list[Cell]] = []
    if data.setups or any(each.cost != 1 for each in data.measurements):
        rows += [[names(setup.name), "a set-up, paid once", Number(setup.cost, price)] for setup in data.setups]
        for index, each in enumerate(data.measurements):
            needs = names.listed(setup.name for setup in data.setups if index in setup.measurements)
            rows.append([names(each.name), f"needs {needs}" if needs else "", Number(each.cost, price)])
    table = Table("prices", "Prices", ["Item", "Set-up", "Cost"], rows, text_columns=2, most_shown=MOST_ROWS)
    return table if data.setups else table.without("Set-up")


def missing(results: Results) -> Table:
    rows: list[list[Cell]] = [
        [results.names(pair[0].column), *(Number(each.missing, whole, each.missing / each.rows) for each in pair)]
        for pair in pairs_with_gaps(results.description)
    ]
    header = ["Column", *reversed(results.classes)]
    return Table("missing", "Missing cells by class", header, rows, "Rows (share of the class).", most_shown=MOST_GAPS)


def by_class(results: Results) -> Table:
    def cell(summary: ClassSummary) -> Number:
        if isnan(summary.count):
            return Number(Estimate(summary.median, summary.q1, summary.q3), rough)
        return Number(summary.count, whole, level_share(summary))

    described = results.description
    negative, positive = results.classes
    pairs = list(class_pairs(described))
    if len(pairs) > MOST_ROWS:  # The page has room for few, so the recommended panel's come first
        data, chosen = results.data, set(results.panel.recommended.measurements)
        first = {
            data.columns[column].name for each in data.measurements if each.name in chosen for column in each.columns
        }
        pairs.sort(key=lambda pair: pair[0].column not in first)
    rows: list[list[Cell]] = [
        [results.names.feature(cases.column, cases.feature), cell(cases), cell(others)] for cases, others in pairs
    ]
    return Table(
        "features",
        "The patients, by diagnosis",
        [
            "Feature",
            f"{positive} (n = {described.positives:,})",
            f"{negative} (n = {described.rows - described.positives:,})",
        ],
        rows,
        note="Median (quartiles) for an amount, and rows (share of those measured) for a level.",
        bounds=QUARTILES,
        most_shown=MOST_ROWS,
    )
