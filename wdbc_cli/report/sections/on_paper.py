"""The recommended panel for use without a computer: as points, and as a plain formula."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from wdbc_cli.report import words
from wdbc_cli.report.blocks import Block, Folded, Heading
from wdbc_cli.report.findings import Findings, phrase_for
from wdbc_cli.report.sections.protocol import at_stated, sensitivity_against_aim
from wdbc_cli.report.table import Cell, Number, Table
from wdbc_cli.report.words import Style, hundredths, interval, percent, risk, signed, whole
from wdbc_cli.study.panels.points import Band, PointsResult
from wdbc_cli.study.panels.results import Formula

RISKS = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99)  # Where the short table of totals has its steps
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
        yield Folded("The risk of every total", [totals_table(findings, points)])
    name = " + ".join(findings.panel.recommended.measurements)
    for formula in findings.panel.formulas:
        if formula.name == name and len(formula.terms) <= MOST_TERMS:
            yield Folded("As a plain logistic formula", [formula_table(findings, formula)])


def points_in_words(findings: Findings, points: PointsResult) -> str:
    scores = points.scores.at_threshold
    panel = phrase_for(findings.recommended.name)
    loss = {
        "non-inferior": "which is within the margin",
        "inconclusive": "so it may lose more than the margin",
        "inferior": "so it loses more than the margin",
    }[points.verdict]
    aim = findings.panel.reflex.aims.sensitivity
    return (
        f"Add up the points for each result. A total of {points.cut_off} or more is positive. This is a simpler model "
        f"than {panel}'s, with scores of its own. Its AUC is {interval(scores.auc)}, a difference of "
        f"{interval(points.vs_recommended, signed)}, {loss}. "
        f"{sensitivity_against_aim(scores.sensitivity, points.sensitivity_is, aim)} Its specificity is "
        f"{interval(scores.specificity, percent)}."
    )


def points_table(findings: Findings, points: PointsResult) -> Table:
    names = findings.names

    def label(column: str, band: Band) -> str:
        return (
            " or ".join(names.level(column, level) for level in band.levels)
            or names.given_level(column, band.label)
            or band.label
        )

    rows: list[list[Cell]] = []
    for item in points.items:
        results = [*((label(item.column, band), band.points) for band in item.bands), ("not measured", item.if_missing)]
        rows += [[names.with_unit(item.column), result, Number(earned, whole)] for result, earned in results]
    note = f"No points come from {names.listed(points.dropped)}." if points.dropped else ""
    return Table(
        "points",
        "Points for each result",
        ["Measurement", "Result", "Points"],
        rows,
        note,
        text_columns=2,
        grouped=True,
    )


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
    return Table("points_bands", title, ["Total", "Call", "Risk from", "Risk up to"], rows, text_columns=2)


def totals_table(findings: Findings, points: PointsResult) -> Table:
    rows: list[list[Cell]] = [
        [Number(total, whole), Number(findings.risk(each), risk)] for total, each in enumerate(points.risks)
    ]
    return Table(
        "points_risks", f"The risk of each total{at_stated(findings)}", ["Total", "Risk"], rows, text_columns=0
    )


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
