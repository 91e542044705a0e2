"""One panel against another, and the tests that some patients did not have."""

from collections.abc import Iterator

from wdbc_cli.report import words
from wdbc_cli.report.blocks import Block, Caution, Heading
from wdbc_cli.report.findings import Findings, phrase_for
from wdbc_cli.report.sections.panels import own_panels
from wdbc_cli.report.table import Cell, Number, Table
from wdbc_cli.report.words import interval, percent, price, signed, signed_percent, whole
from wdbc_cli.study.panels.results import AmongMeasured, Comparison
from wdbc_cli.study.panels.verdict import clearly_loses

MOST_ROWS = 12


def comparisons(findings: Findings) -> Iterator[Block]:
    if findings.panel.comparisons:
        yield Heading("Does it add, or replace?")
        yield from (in_words(findings, each) for each in findings.panel.comparisons)
        yield comparisons_table(findings)


def in_words(findings: Findings, comparison: Comparison) -> str:
    first, second = phrase_for(comparison.first), phrase_for(comparison.second)
    in_first = findings.panel.panels[comparison.first].measurements
    in_second = set(findings.panel.panels[comparison.second].measurements)
    change = interval(comparison.auc, signed)
    if in_second < set(in_first):
        added = findings.names.listed((name for name in in_first if name not in in_second), 6)
        effect = words.direction(comparison.auc, "clearly helps", "clearly harms", "brings no clear gain")
        return f"Adding {added} to {second} {effect}: the AUC changes by {change}."
    if comparison.superior:
        said = f"{first} is clearly better than {second}"
    elif comparison.verdict == "inconclusive":
        said = f"these data cannot tell whether {first} can replace {second}"
    elif comparison.verdict == "inferior":
        said = f"{first} cannot replace {second}"
    else:
        said = f"{first} can replace {second}, within the margin"
    specificity = comparison.at_threshold.specificity
    loses = clearly_loses(specificity, findings.panel.specificity_margin)
    loss = f" At its cut-off, it clearly loses specificity, by {words.points(specificity.value)}." if loses else ""
    return f"{words.capitalised(said)}: the difference in AUC is {change}.{loss}"


def comparisons_table(findings: Findings) -> Table:
    rows: list[list[Cell]] = [
        [
            findings.label(each.first),
            findings.label(each.second),
            "superior" if each.superior else each.verdict,
            Number(each.auc, signed),
            Number(each.at_threshold.sensitivity, signed_percent),
            Number(each.at_threshold.specificity, signed_percent),
        ]
        for each in findings.panel.comparisons
    ]
    header = ["First", "Second", "The first is", "AUC", "Sensitivity", "Specificity"]
    return Table("comparisons", "Paired differences: the first panel less the second", header, rows, text_columns=3)


def tests_not_done(findings: Findings) -> Iterator[Block]:
    panel = findings.panel
    if not panel.measured and not panel.informative_gaps:
        return
    yield Heading("Tests that were not done")
    if panel.informative_gaps:
        yield Caution(
            f"The gaps in {findings.names.listed(panel.informative_gaps)} predict the diagnosis, perhaps because tests "
            "were ordered on suspicion. The models give a gap no credit, but the patients who were tested may not be "
            "like the rest."
        )
    yield availability_table(findings)
    among = among_measured_table(findings)
    if among.rows:
        yield (
            "A test that few patients had adds little over the whole table, however good it is. So a panel that omits "
            "it must also hold its own among those who had it."
        )
        yield among


def availability_table(findings: Findings) -> Table:
    rows: list[list[Cell]] = [
        [
            findings.names(each.measurement),
            Number(each.patients, whole, each.patients / findings.patients),
            Number(each.share_of_cases, percent),
            Number(each.share_of_others, percent),
        ]
        for each in sorted(findings.panel.measured, key=lambda each: each.patients)
    ]
    header = ["Measurement", "Patients who had it", "Of the cases", "Of the others"]
    note = "Those that every patient had are left out."
    return Table("measured", "Who had each measurement", header, rows, note, most_shown=MOST_ROWS)


def among_measured_table(findings: Findings) -> Table:
    panel = findings.panel
    compared: dict[str, tuple[AmongMeasured, ...]] = {}
    if findings.has_smaller_panel:
        compared[findings.label("recommended")] = panel.recommended.among_measured
    compared |= {findings.label(name): point.among_measured for name, point in own_panels(findings).items()}
    for each in panel.comparisons:
        compared[f"{findings.label(each.first)} against {findings.label(each.second)}"] = each.among_measured
    for point in panel.frontier:
        if point.cost != panel.recommended.cost:
            compared[f"Best within {price(point.cost)}"] = point.among_measured
    rows: list[list[Cell]] = [
        [
            label,
            findings.names(each.measurement),
            each.verdict,
            Number(each.patients, whole),
            Number(each.difference, signed),
        ]
        for label, checks in compared.items()
        for each in checks
    ]
    return Table(
        "among_measured",
        "The comparison among those who had the test",
        ["Panel", "Among those who had", "Verdict", "Patients", "Difference in AUC"],
        rows,
        "Against the full panel, unless another is named.",
        text_columns=3,
        most_shown=MOST_ROWS,
    )
