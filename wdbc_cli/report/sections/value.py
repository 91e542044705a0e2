"""Calibration and clinical value."""

from math import isnan

import numpy as np

from wdbc_cli.report import words
from wdbc_cli.report.findings import Findings, phrase_for
from wdbc_cli.report.sections.protocol import at_stated
from wdbc_cli.report.table import Cell, Number, Table
from wdbc_cli.report.words import hundredths, percent, whole_percent
from wdbc_cli.study.evaluation.calibration import Calibration
from wdbc_cli.study.evaluation.curves import NetBenefit

LEAST_BENEFIT = 0.01  # As a share of the prevalence: one case in a hundred
IDEAL = "Ideal risks have slope 1 and intercept 0."


def calibration_in_words(calibration: Calibration) -> str:
    """What follows "the risks"."""
    slope, intercept = calibration.slope, calibration.intercept
    faults = [
        fault
        for fault, is_clear in (
            ("too low on average", intercept.low > 0),
            ("too high on average", intercept.high < 0),
            ("too extreme", slope.high < 1),
            ("too cautious", slope.low > 1),
        )
        if is_clear
    ]
    if faults:
        return f"are {words.names(faults)}"
    return (
        "cannot be checked for calibration"
        if isnan(slope.value)
        else "show no clear miscalibration in slope or intercept"
    )


def calibration_sentence(findings: Findings) -> str:
    name = findings.recommended.name
    return (
        "A model is calibrated if, of the patients to whom it gives a risk of 20%, one in five has the disease. "
        f"The risks of {phrase_for(name)} {calibration_in_words(findings.curves[name].calibration)}."
    )


def calibration_table(findings: Findings) -> Table:
    rows: list[list[Cell]] = [
        [
            findings.options[name].label,
            Number(curves.mean_risk, percent),
            Number(curves.calibration.slope, hundredths),
            Number(curves.calibration.intercept, hundredths),
            Number(curves.calibration.brier),
        ]
        for name, curves in findings.curves.items()
    ]
    note = (
        f"{IDEAL} Their mean is then the prevalence, {percent(findings.prevalence)}. A slope below 1 means risks that "
        "are too extreme. The Brier score is the mean squared error of the risks."
    )
    header = ["Option", "Mean risk", "Slope", "Intercept", "Brier score"]
    return Table("panel_calibration", f"Calibration{at_stated(findings)}", header, rows, note)


def useful_thresholds(benefit: NetBenefit, prevalence: float) -> np.ndarray:
    """The longest run of thresholds at which the model beats acting on everyone and on no one."""
    better = benefit.model > np.maximum(benefit.treat_all, 0) + LEAST_BENEFIT * prevalence
    runs = np.split(np.arange(len(better)), np.flatnonzero(np.diff(better)) + 1)
    return benefit.threshold[max((run[better[run]] for run in runs), key=len)]


def benefit_in_words(benefit: NetBenefit, prevalence: float) -> str:
    """What follows "acting on its risks"."""
    useful = useful_thresholds(benefit, prevalence)
    if len(useful) < 2:
        return "does no better than acting on everyone or on no one"
    return (
        "does better than acting on everyone or on no one, for a clinician whose threshold for acting lies between "
        f"{whole_percent(useful[0])} and {whole_percent(useful[-1])}"
    )


def benefit_sentence(findings: Findings) -> str:
    name = findings.recommended.name
    return (
        "Net benefit weighs the cases found against the false alarms. Acting on the risks of "
        f"{phrase_for(name)} {benefit_in_words(findings.curves[name].net_benefit, findings.prevalence)}."
    )
