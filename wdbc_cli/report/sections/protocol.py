"""The stepwise protocol."""

from math import isnan

import numpy as np

from wdbc_cli.report import words
from wdbc_cli.report.blocks import Box, FlowChart, Stop
from wdbc_cli.report.findings import Findings, what_it_found
from wdbc_cli.report.table import Cell, Number, Table, percents
from wdbc_cli.report.words import Style, about, counted, interval, percent, price, risk, rough, signed_percent
from wdbc_cli.study.evaluation.intervals import Estimate, Standing

FAR_DEARER = 1.5
SAVES_NOTHING = 0.95  # Of the full panel's cost


def saved_cost(findings: Findings) -> float:
    """The mean cost of the protocol in the flow chart, on the patients that it learned from."""
    reached = [each.reached for each in findings.step_shares]
    return float(np.dot(reached, [step.cost for step in findings.panel.reflex.steps]))


def is_dearer_than_scored(findings: Findings) -> bool:
    return saved_cost(findings) > FAR_DEARER * findings.protocol.cost


def overview(findings: Findings) -> str:
    steps, full_cost = findings.panel.reflex.steps, findings.panel.full.cost
    first = findings.names.listed(steps[0].measurements, 8)
    cost = findings.protocol.at_prevalence.mean_cost
    if len(steps) == 1:
        said = f"The protocol has one step: every patient has {first}."
    else:
        start = findings.step_shares[0]
        said = (
            f"The protocol orders tests in {words.numeral(len(steps))} steps, and stops as soon as it can make the "
            f"call. It starts with {first}, which settles {about(start.ruled_out + start.ruled_in)} of patients."
        )
    said += f" The mean cost is {interval(cost, rough)} a patient, against {price(full_cost)} for the full panel."
    if cost.value >= SAVES_NOTHING * full_cost > 0:
        said += " So it saves little or nothing here."
    elif is_dearer_than_scored(findings):
        said += (
            f" But the folds learned very different protocols, and the one below costs {rough(saved_cost(findings))}."
        )
    return said


def outcome(findings: Findings) -> str:
    reflex, full = findings.panel.reflex, findings.panel.full
    aims = reflex.aims
    allowed = f"losing at most {words.points(aims.tolerance)}" if aims.tolerance else "losing none"
    return (
        f"In cross-validation it {what_it_found(reflex.confusion)}. "
        f"{against_aim(findings, reflex.scores.sensitivity, aims.sensitivity_is)} "
        f"Its specificity is {percent(reflex.scores.specificity.value)}, and the full panel's is "
        f"{percent(full.scores.at_threshold.specificity.value)}. That {words.meets(aims.specificity_is, allowed)}."
        f"{meaning_of_ruled_in(findings)}"
    )


def meaning_of_ruled_in(findings: Findings) -> str:
    """Cut-offs that are set to miss few cases can rule a patient in at a modest risk."""
    right = findings.protocol.at_prevalence.ppv.value
    if isnan(right):
        return ""
    return f' "Ruled in" means called positive: {about(right)} of those patients have the disease{at_stated(findings)}.'


def aimed_share(share: Estimate, aim: float, standing: Standing) -> Number:
    """A result that falls short must not be rounded up to its aim."""
    looks_met = standing != "met" and percent(share.value) == percent(aim)
    return Number(share, Style(".2%", "0.00%") if looks_met else percent)


def against_aim(findings: Findings, sensitivity: Estimate, standing: Standing) -> str:
    aim = findings.sensitivity_aim
    return f"Its sensitivity, {aimed_share(sensitivity, aim, standing)}, {words.meets(standing, words.aim(aim))}."


def flow_chart(findings: Findings) -> FlowChart:
    steps, stops = findings.panel.reflex.steps, []
    for number, (step, shares) in enumerate(zip(steps, findings.step_shares, strict=True), start=1):
        title = f"Step {number}: {'add ' if number > 1 else ''}{findings.names.listed(step.measurements, 8)}"
        reaching = "All patients, at a"
        if number > 1:
            reaching = f"{words.capitalised(about(shares.reached))}, at an added"
        low, high = (risk(findings.risk(cut_off)) for cut_off in (step.low, step.high))
        ruled_out = Box(f"Ruled out: {about(shares.ruled_out)}", [f"Risk below {low}"], "negative")
        ruled_in = Box(f"Ruled in: {about(shares.ruled_in)}", [f"Risk {high} or more"], "positive")
        stops.append(
            Stop(
                Box(title, [f"{reaching} cost of {price(step.cost)}"]),
                left=ruled_out if step.low > 0 else None,
                right=ruled_in if step.high < 1 else None,
                onward=f"{about(shares.going_on)} go on" if number < len(steps) else "",
            )
        )
    caption = "The protocol as learned from all patients. Each step's risk uses all the results so far. "
    caption += f"Shares are rounded, and of all patients{at_stated(findings)}."
    own_cost = rough(saved_cost(findings))
    if own_cost != findings.protocol.shown_cost.main:
        caption += (
            f" By these shares, the mean cost is {own_cost}. The {findings.protocol.shown_cost} quoted elsewhere is of "
            "the protocols that the folds learned, on patients whom they had not seen."
        )
    if findings.panel.reflex.no_call:
        caption += f" The {about(findings.panel.reflex.no_call)} who had none of the tests get no call."
    return FlowChart("protocol", caption, stops)


def at_stated(findings: Findings) -> str:
    stated = findings.stated_prevalence
    return "" if stated is None else f", at a prevalence of {words.aim(stated)}"


def risk_note(findings: Findings) -> str:
    stated = findings.stated_prevalence
    return "" if stated is None else f" Risks are as wdbc predict --prevalence {stated:g} gives them."


def steps_table(findings: Findings) -> Table:
    steps = findings.panel.reflex.steps
    rows: list[list[Cell]] = [
        [
            str(number),
            findings.names.listed(step.measurements, 200),
            Number(step.cost, price),
            Number(findings.risk(step.low) if step.low > 0 else None, risk),
            Number(findings.risk(step.high) if step.high < 1 else None, risk),
            *percents(shares.reached, shares.ruled_out, shares.ruled_in),
        ]
        for number, (step, shares) in enumerate(zip(steps, findings.step_shares, strict=True), start=1)
    ]
    header = ["Step", "Adds", "Cost", "Rule out below", "Rule in from", "Reach it", "Ruled out", "Ruled in"]
    note = f"Shares are of all patients{at_stated(findings)}.{risk_note(findings)}"
    return Table("protocol_steps", "The protocol's steps", header, rows, note, text_columns=2)


def scores_table(findings: Findings) -> Table:
    reflex, protocol, full = findings.panel.reflex, findings.protocol, findings.options["full"]

    def shares(label: str, own: Estimate, reference: Estimate, difference: Estimate | None = None) -> list[Cell]:
        paired = Number(difference, signed_percent) if difference else ""
        return [label, Number(own, percent), Number(reference, percent), paired]

    rows: list[list[Cell]] = [
        ["Mean cost", Number(protocol.at_prevalence.mean_cost, rough), full.shown_cost, ""],
        shares("Sensitivity", protocol.scores.sensitivity, full.scores.sensitivity, reflex.sensitivity_vs_full),
        shares("Specificity", protocol.scores.specificity, full.scores.specificity, reflex.specificity_vs_full),
        shares("Positive predictive value", protocol.at_prevalence.ppv, full.at_prevalence.ppv),
        [
            "Negative predictive value",
            Number(protocol.at_prevalence.npv, risk),
            Number(full.at_prevalence.npv, risk),
            "",
        ],
    ]
    if len(reflex.steps) > 1:
        label = f"Of {counted(findings.cases, 'case')}, ruled out at the first step"
        rows.append([label, Number(reflex.missed_without_referral, words.patients), "", ""])
    note = "Each fold learned its own protocol, and was scored on patients whom it had not seen."
    if len(reflex.steps) > 1:
        note += " A protocol's AUC is held down by those who stop early, so judge it by its calls."
    title = f"The protocol against the full panel{at_stated(findings)}"
    return Table("reflex", title, ["Measure", "Protocol", "Full panel", "Paired difference"], rows, note)
