"""The frontier, and the panels that have a saved model."""

from collections.abc import Iterator

from wdbc_cli.params import EvaluationParams
from wdbc_cli.report import words
from wdbc_cli.report.cautions import STABLE
from wdbc_cli.report.findings import Findings, phrase_for, what_it_found
from wdbc_cli.report.sections.protocol import against_aim
from wdbc_cli.report.table import Cell, Number, Table
from wdbc_cli.report.words import about, counted, percent, price, signed, signed_percent, whole, whole_percent
from wdbc_cli.study.panels.results import Point

AUC_DIFFERENCE = "AUC less the full panel's"
LARGEST_STUDY = 20_000  # Patients
USUAL = 0.8  # A measurement that this share of folds chose is named as a steady choice


def verdict_of(findings: Findings, point: Point) -> str:
    """With the reason, where the AUC beside it would not explain it."""
    if findings.is_full(point):
        return "reference"
    if point.verdict == "non-inferior" and point.loses_specificity:
        return "non-inferior, but less specific"
    if fails_among_measured(findings, point):
        return "inconclusive among those who had a test that it omits"
    return point.verdict


def fails_among_measured(findings: Findings, point: Point) -> bool:
    return point.verdict == "inconclusive" and point.vs_full.low > -findings.panel.margin


def contents_of(findings: Findings, point: Point, most: int = 8) -> str:
    if findings.is_full(point):
        return words.capitalised(findings.everything)
    return findings.names.listed(point.measurements, most)


def against_full(findings: Findings, point: Point) -> Cell:
    return "" if findings.is_full(point) else Number(point.vs_full, signed)


def frontier_points(findings: Findings) -> list[Point]:
    """With the reference last, even where a budget keeps it off the frontier."""
    return [*(point for point in findings.panel.frontier if not findings.is_full(point)), findings.panel.full]


def recommended_rows(findings: Findings) -> list[int]:
    """Its place among `frontier_points`, if it is worth advising."""
    costs = [point.cost for point in frontier_points(findings)]
    return [costs.index(findings.panel.recommended.cost)] if findings.is_advisable else []


def rule(findings: Findings) -> str:
    panel = findings.panel
    said = (
        "The AUC is the chance that a patient with the disease gets a higher risk than one without. A panel is "
        f"non-inferior when its AUC is shown to be within {panel.margin:g} of the full panel's."
    )
    if panel.margin == EvaluationParams().margin:
        said += " That margin is the default, a placeholder for the loss that your clinic would accept."
    return (
        f"{said} The recommended panel is the search's cheapest non-inferior one that does not clearly lose over "
        f"{words.points(panel.specificity_margin)} of specificity."
    )


def recommendation(findings: Findings) -> Iterator[str]:
    point, promising = findings.panel.recommended, findings.panel.promising
    if not findings.is_informative:
        yield "Here the full panel tells too little for that rule to mean much."
        return
    which = "No smaller panel of the search passes, so the full panel is recommended."
    if findings.is_over_budget:
        which = "No panel of the search passes within the budget. That leaves the full panel, which is over it."
    elif findings.has_smaller_panel:
        which = f"That is {contents_of(findings, point, 200)}, at a cost of {price(point.cost)}."
    aim = against_aim(findings, point.scores.at_threshold.sensitivity, point.sensitivity_is)
    yield f"{which} It {what_it_found(point.confusion)}. {aim}"
    yield from passed_over(findings)
    if findings.is_too_small_for_margin:
        yield (
            f"With only {counted(findings.smaller_class, 'patient')} in the smaller class, even a panel that is just "
            "as good could not be shown to be within this margin."
        )
    if promising:
        yield (
            f"A cheaper panel is promising: {contents_of(findings, promising, 40)}, at a cost of "
            f"{price(promising.cost)}. It seems to be within the margin, though that is not shown. "
            f"{' '.join(to_settle(findings, promising))}"
        )


def passed_over(findings: Findings) -> Iterator[str]:
    """Why the cheapest panel that keeps the AUC is not the recommended one."""
    panel = findings.panel
    cheaper = (point for point in panel.frontier if point.cost < panel.recommended.cost)
    point = next((each for each in cheaper if each.vs_full.low > -panel.margin), None)
    if point is None:
        return
    said = f"At a cost of {price(point.cost)}, the AUC is already kept by {contents_of(findings, point)}."
    if fails_among_measured(findings, point):
        yield f"{said} But that is not shown among those who had {unproven_without(findings, point)}, which it omits."
    elif point.loses_specificity:
        yield f"{said} But that panel {more_false_alarms(point)}."


def unproven_without(findings: Findings, point: Point) -> str:
    """The rarely done tests that a panel omits, and is not shown to do without. Empty if there are none."""
    unproven = [each.measurement for each in point.among_measured if each.verdict != "non-inferior"]
    return findings.names.listed(unproven, 3)


def more_false_alarms(point: Point) -> str:
    lost = words.points(point.vs_full_at_threshold.specificity.value)
    return f"clearly raises more false alarms, losing {lost} of specificity"


def to_settle(findings: Findings, promising: Point) -> Iterator[str]:
    """What stands between a promising panel and its recommendation, the gravest first."""
    if promising.loses_specificity:
        yield "But it clearly raises more false alarms."
    doubt = "its AUC" if promising.loses_specificity else "it"
    needed = promising.patients_needed or 0
    if fails_among_measured(findings, promising):
        yield f"To settle {doubt}, more patients must have the tests that it omits."
    elif needed > LARGEST_STUDY:
        yield f"No practical study could settle {doubt}: that would take over {LARGEST_STUDY:,} patients."
    else:
        about_so_many = round(needed, -2 if needed > 1000 else -1)
        yield f"Settling {doubt} would take a new study of about {about_so_many:,} patients."
        if omitted := unproven_without(findings, promising):
            yield f"It must also hold among those who have {omitted}."


def instability(findings: Findings) -> str | None:
    point = findings.panel.recommended
    if not (findings.has_smaller_panel and findings.is_informative) or point.agreement >= STABLE:
        return None
    steady = [name for name in point.measurements if point.choices.get(name, 0) >= USUAL]
    agreed = f"Only {about(point.agreement)} of the folds" if point.agreement else "No fold"
    kept = f", though at least {words.aim(USUAL)} of them kept {findings.names.listed(steady)}" if steady else ""
    return (
        f"{agreed} chose exactly the recommended panel{kept}. The evidence is that a panel of this cost is enough. "
        "Other patients might have led to other measurements."
    )


def frontier_table(findings: Findings) -> Table:
    points = frontier_points(findings)
    rows: list[list[Cell]] = []
    above: set[str] = set()
    for point in points:
        name = contents_of(findings, point)
        if len(above) > 2 and above < set(point.measurements) and not findings.is_full(point):
            name = f"The above, plus {findings.names.listed((m for m in point.measurements if m not in above), 6)}"
        above = set(point.measurements)
        agreement = "" if findings.is_full(point) else Number(point.agreement, whole_percent)
        figures = [Number(point.cost, price), Number(point.scores.auc), against_full(findings, point), agreement]
        rows.append([name + (" †" if point.beaten else ""), verdict_of(findings, point), *figures])
    note = "Each row scores a search: every fold chose its own best panel within the cost. The names are the choice on "
    note += "all patients, and the last column is the share of folds that chose exactly those."
    if findings.is_advisable:
        note += " The recommended row is in bold."
    if any(point.beaten for point in points):
        note += " † A cheaper row has at least this AUC."
    header = ["Panel", "Verdict", "Cost", "AUC", AUC_DIFFERENCE, "Folds agreeing"]
    title = "The best panel at each cost"
    return Table("frontier", title, header, rows, note, text_columns=2, marked=recommended_rows(findings))


def operating_cells(findings: Findings, point: Point) -> list[Cell]:
    scores, paired = point.scores.at_threshold, point.vs_full_at_threshold
    is_full = findings.is_full(point)
    return [
        Number(scores.sensitivity.value, percent),
        "" if is_full else Number(paired.sensitivity, signed_percent),
        Number(scores.specificity.value, percent),
        "" if is_full else Number(paired.specificity, signed_percent),
        "" if is_full else Number(point.patients_needed, whole),
    ]


def operating_table(findings: Findings) -> Table:
    rows: list[list[Cell]] = []
    for point in frontier_points(findings):
        name = "Full panel" if findings.is_full(point) else f"Best within {price(point.cost)}"
        rows.append([name, *operating_cells(findings, point)])
    rows += [[findings.label(name), *operating_cells(findings, point)] for name, point in own_panels(findings).items()]
    aim = words.aim(findings.sensitivity_aim)
    note = (
        "Patients needed: for a new study to show the panel non-inferior. A dash means that it seems to lose more than "
        "the margin, so that no study would."
    )
    if any(point.among_measured for point in findings.panel.frontier):
        note += " The number leaves out the comparison among those who had a rarely done test, which can take far more."
    return Table(
        "frontier_at_threshold",
        f"What each panel gives up, at a cut-off aimed at {aim} sensitivity",
        [
            "Panel",
            "Sensitivity",
            "Sensitivity less the full panel's",
            "Specificity",
            "Specificity less the full panel's",
            "Patients needed",
        ],
        rows,
        note,
        marked=recommended_rows(findings),
    )


def own_panels(findings: Findings) -> dict[str, Point]:
    """Those that the user named."""
    return {name: point for name, point in findings.panel.panels.items() if name not in ("recommended", "full")}


def own_table(findings: Findings) -> Table:
    own = own_panels(findings)
    rows: list[list[Cell]] = [
        [
            findings.label(name),
            contents_of(findings, point, 20),
            verdict_of(findings, point),
            Number(point.cost, price),
            Number(point.scores.auc),
            against_full(findings, point),
        ]
        for name, point in own.items()
    ]
    searched = {point.measurements: point.scores.auc for point in findings.panel.frontier}
    twins = [
        name for name, point in own.items() if searched.get(point.measurements, point.scores.auc) != point.scores.auc
    ]
    note = ""
    if twins:
        note = (
            f"The search also arrives at the measurements of {words.names(map(phrase_for, twins))}. The score of those "
            "measurements is the one here; the frontier's row scores the search, whose choice varies by fold."
        )
    header = ["Panel", "Measurements", "Verdict", "Cost", "AUC", AUC_DIFFERENCE]
    return Table("named_panels", "The panels that you named", header, rows, note, text_columns=3)


def own_standing(findings: Findings, name: str, point: Point) -> str:
    subject = words.capitalised(phrase_for(name))
    if findings.is_full(point):
        return f"{subject} is the full panel."
    said = {
        "non-inferior": f"{subject} keeps the full panel's AUC, within the margin.",
        "inferior": f"{subject} diagnoses worse than the full panel.",
        "inconclusive": f"These data cannot tell whether {phrase_for(name)} keeps the full panel's AUC.",
    }[point.verdict]
    if point.loses_specificity:
        said += f" At its cut-off it {more_false_alarms(point)}."
    if point.vs_best_at_cost and point.vs_best_at_cost.high < 0:
        said += f" For the same cost, the search finds {words.decimal(-point.vs_best_at_cost.value)} more AUC."
    return said
