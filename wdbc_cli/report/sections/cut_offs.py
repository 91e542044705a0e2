"""Each saved model at its cut-offs."""

from collections.abc import Iterator
from dataclasses import astuple

from wdbc_cli.report import words
from wdbc_cli.report.blocks import Block, Caution, Heading
from wdbc_cli.report.cautions import too_few_cases
from wdbc_cli.report.findings import Findings, phrase_for
from wdbc_cli.report.sections.protocol import aimed_share, at_stated, risk_note
from wdbc_cli.report.table import Cell, Number, Table
from wdbc_cli.report.words import about, hundredths, percent, risk, tenths


def cut_offs(findings: Findings) -> Iterator[Block]:
    yield Heading("Cut-offs")
    aim = words.aim(findings.sensitivity_aim)
    is_conservative = findings.params.evaluation.threshold == "conservative"
    share = f"at least {aim} of cases, with 95% confidence" if is_conservative else f"{aim} of cases"
    yield f"A patient is called positive when their risk reaches the cut-off, which aims to find {share}."
    if too_few_cases(findings):
        yield Caution(f"There are too few cases to aim at {aim}, even with a cut-off at the lowest of them.")
    yield rule_out_table(findings)
    yield counts_table(findings)
    yield rule_in_table(findings)


def rule_out_table(findings: Findings) -> Table:
    rows: list[list[Cell]] = [
        [
            each.label,
            words.STANDINGS[each.sensitivity_is],
            Number(findings.risk(each.point.threshold), risk) if each.point else "by step",
            aimed_share(each.scores.sensitivity, findings.sensitivity_aim, each.sensitivity_is),
            Number(each.scores.specificity, percent),
            Number(each.likelihood_ratios.positive, tenths),
            Number(each.likelihood_ratios.negative, hundredths),
        ]
        for each in findings.options.values()
    ]
    note = (
        "A likelihood ratio (LR) multiplies the odds of the disease after a positive or a negative call. The aim is "
        f"met when the estimate reaches it, and missed when the whole interval lies below it.{risk_note(findings)}"
    )
    header = ["Option", "The aim is", "Cut-off", "Sensitivity", "Specificity", "LR+", "LR−"]
    return Table("cut_offs", "Scores at the cut-off", header, rows, note, text_columns=2)


def counts_table(findings: Findings) -> Table:
    rows: list[list[Cell]] = [
        [
            each.label,
            *(Number(count, words.patients) for count in astuple(each.confusion)),
            Number(each.at_prevalence.ppv, percent),
            Number(each.at_prevalence.npv, risk),
        ]
        for each in findings.options.values()
    ]
    note = "Counts are of this table's patients: the mean of the repeats. PPV and NPV are the shares of "
    note += f"positive and of negative calls that are right{at_stated(findings)}."
    if findings.stated_prevalence is None:
        note += " For your own patients, set report.prevalence."
    without = [
        f"{about(each.no_call)} under {phrase_for(name)}" for name, each in findings.options.items() if each.no_call
    ]
    if without:
        note += f" Patients with none of the tests get no call, and count as errors: {words.names(without)}."
    header = ["Option", "Cases found", "Cases missed", "False alarms", "Rightly cleared", "PPV", "NPV"]
    return Table("panel_two_by_two", "The calls, patient by patient", header, rows, note)


def rule_in_table(findings: Findings) -> Table:
    aim = findings.params.evaluation.specificity or 0
    rows: list[list[Cell]] = []
    for each in findings.options.values():
        if rule_in := each.point and each.point.rule_in:
            rows.append(
                [
                    each.label,
                    words.STANDINGS[rule_in.specificity_is],
                    Number(findings.risk(rule_in.threshold), risk),
                    Number(rule_in.scores.sensitivity, percent),
                    aimed_share(rule_in.scores.specificity, aim, rule_in.specificity_is),
                    Number(rule_in.likelihood_ratios.positive, tenths),
                ]
            )
    title = f"Ruling in: a second cut-off, aimed at {words.aim(aim)} specificity"
    header = ["Option", "The aim is", "Cut-off", "Sensitivity", "Specificity", "LR+"]
    return Table("rule_in", title, header, rows, risk_note(findings).strip(), text_columns=2)
