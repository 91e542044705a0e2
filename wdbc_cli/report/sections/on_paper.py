"""The recommended panel for use without a computer: as points, and as a plain formula."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from wdbc_cli.report import words
from wdbc_cli.report.blocks import Block, Folded, Heading
from wdbc_cli.report.findings import Findings, phrase_for
from wdbc_cli.report.names import Names
from wdbc_cli.report.sections.protocol import against_aim, at_stated
from wdbc_cli.report.table import Cell, Number, Table
from wdbc_cli.report.words import Style, hundredths, interval, percent, risk, signed, whole
from wdbc_cli.study.panels.points import Band, PointsResult
from wdbc_cli.study.panels.results import Formula
from wdbc_cli.tables.names import listing

RISKS = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99)  # Where the table of totals has its steps
MOST_TERMS = 40
coefficient = Style(".6g", "General")


def on_paper(findings: Findings) -> Iterator[Block]:
    if not findings.is_informative:
        return
    if points := findings.panel.points:
        yield Heading("As points, to add up on paper")
        yield points_in_words(findings, points)
        yield points_table(findings, points)
        yield bands_table(findings, points)
    name = " + ".join(findings.panel.recommended.measurements)
    for formula in findings.panel.formulas:
        if formula.name == name and len(formula.terms) <= MOST_TERMS:
            yield Folded("As a plain logistic formula", [formula_table(findings, formula)])


def points_in_words(findings: Findings, points: PointsResult) -> str:
    scores = points.scores.at_threshold
    loss = {
        "non-inferior": "which is within the margin",
        "inconclusive": "so it may lose more than the margin",
        "inferior": "so it loses more than the margin",
    }[points.verdict]
    return (
        f"Add up the points for each result. A total of {points.cut_off} or more is positive. This is a simpler model "
        f"than {phrase_for(findings.recommended.name)}'s, with scores of its own. Its AUC is {interval(scores.auc)}, a "
        f"difference of {interval(points.vs_recommended, signed)}, {loss}. "
        f"{against_aim(findings, scores.sensitivity, points.sensitivity_is)} "
        f"Its specificity is {interval(scores.specificity, percent)}."
    )


def band_label(names: Names, column: str, band: Band) -> str:
    if band.levels:
        return listing((names.level(column, level) for level in band.levels), "or", most=len(band.levels), quote="")
    return names.level(column, band.label)


def points_table(findings: Findings, points: PointsResult) -> Table:
    names = findings.names
    rows: list[list[Cell]] = []
    for item in points.items:
        results = [(band_label(names, item.column, band), band.points) for band in item.bands]
        results.append(("not measured", item.if_missing))
        rows += [[names.with_unit(item.column), result, Number(earned, whole)] for result, earned in results]
    dropped = listing(map(names, points.dropped), "or", quote="")
    note = f"No points come from {dropped}." if dropped else ""
    header = ["Measurement", "Result", "Points"]
    return Table("points", "Points for each result", header, rows, note, text_columns=2, groups="cards")


def bands_table(findings: Findings, points: PointsResult) -> Table:
    risks = [findings.risk(each) for each in points.risks]
    starts = {0, len(risks), min(points.cut_off, len(risks)), *np.searchsorted(risks, RISKS).tolist()}
    rows: list[list[Cell]] = [
        [
            str(start) if end == start + 1 else f"{start} to {end - 1}",
            "positive" if start >= points.cut_off else "negative",
            Number(risks[start], risk),
            Number(risks[end - 1], risk),
        ]
        for start, end in pairwise(sorted(starts))
    ]
    title = f"From the total to a call and a risk{at_stated(findings)}"
    note = "The panel stage's points_risk.csv has the risk of every total, at the table's own prevalence."
    return Table("points_bands", title, ["Total", "Call", "Risk from", "Risk up to"], rows, note, text_columns=2)


def formula_table(findings: Findings, formula: Formula) -> Table:
    columns = {column.name for column in findings.data.columns}

    def name(term: str) -> str:
        return findings.names.feature(term if term in columns else term.partition(" = ")[0], term)

    rows: list[list[Cell]] = [
        [
            name(term.name),
            Number(term.coefficient, coefficient),
            Number(term.odds_ratio_per_sd, hundredths),
            Number(term.if_missing, words.amount),
        ]
        for term in formula.terms
    ]
    rows.append(["Intercept", Number(formula.intercept, coefficient), "", ""])
    note = (
        "The log odds, at the table's own prevalence, are the intercept plus each coefficient times its value; a level "
        f"counts 1 or 0. This ridge regression has its own cross-validated AUC, {interval(formula.auc)}."
    )
    return Table(
        "formula",
        "Plain logistic regression on the same measurements",
        ["Term", "Coefficient", "Odds ratio per SD", "Value if missing"],
        rows,
        note,
    )
