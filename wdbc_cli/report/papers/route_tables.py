"""Tables of the routes."""

from wdbc_cli.report import words
from wdbc_cli.report.papers.labels import INTERVALS, ROUTES, majority, signed_fine
from wdbc_cli.report.table import Cell, Number, Table
from wdbc_cli.report.words import hundredths, percent, signed_percent, tenths
from wdbc_cli.study.evaluation.prevalence import at_prevalence
from wdbc_cli.study.papers.classification import ClassifyResult, RouteDifference

DIFFERENCE_HEADER = ["Route", "Verdict", "AUC", "Accuracy at 0.5"]


def legend(result: ClassifyResult) -> Table:
    folds = sum(result.chosen_in_folds.values())
    rows: list[list[Cell]] = []
    for name in result.scores:
        times = None if name in ("selected", "full") else result.chosen_in_folds.get(name, 0)
        rows.append([name, ROUTES[name], Number(times, words.whole)])
    return Table("routes", "The routes", ["Route", "Method", f"Chosen, of {folds} folds"], rows, text_columns=2)


def at_threshold(result: ClassifyResult) -> Table:
    rows: list[list[Cell]] = [
        [
            name,
            Number(scores.auc),
            Number(scores.at_threshold.sensitivity, percent),
            Number(scores.at_threshold.specificity, percent),
        ]
        for name, scores in result.scores.items()
    ]
    title = f"The routes at a threshold aimed at {words.aim(result.target.sensitivity)} sensitivity"
    note = f"selected is the cheap route that each fold chose. {INTERVALS}"
    return Table("scores_at_threshold", title, ["Route", "AUC", "Sensitivity", "Specificity"], rows, note)


def at_half(result: ClassifyResult) -> Table:
    rows: list[list[Cell]] = [
        [name, *(Number(each, percent) for each in (scores.accuracy, scores.sensitivity, scores.specificity))]
        for name, scores in result.scores.items()
    ]
    header = ["Route", "Accuracy", "Sensitivity", "Specificity"]
    return Table("scores_at_half", "The routes at probability 0.5", header, rows, majority(result.evaluator))


def difference_row(name: str, verdict: str, difference: RouteDifference) -> list[Cell]:
    return [name, verdict, Number(difference.auc, signed_fine), Number(difference.accuracy, signed_percent)]


def from_full(result: ClassifyResult) -> Table:
    rows = [difference_row(name, each.verdict, each) for name, each in result.vs_full.items()]
    note = f"Non-inferior: the lower bound of the difference in AUC is above −{result.margin:g}."
    return Table("differences_from_full", "Paired differences from full", DIFFERENCE_HEADER, rows, note, text_columns=2)


def from_cheap(result: ClassifyResult) -> Table:
    rows = [
        difference_row(name, words.direction(each.auc, "helps", "harms", "no clear gain"), each)
        for name, each in result.vs_cheap.items()
    ]
    return Table("differences_from_cheap", "Paired differences from cheap", DIFFERENCE_HEADER, rows, text_columns=2)


def two_by_two(result: ClassifyResult, classes: tuple[str, str]) -> Table:
    negative, positive = classes
    rows: list[list[Cell]] = []
    for name, confusion in result.confusion.items():
        counts = confusion.at_threshold
        cells = (counts.found, counts.missed, counts.false_alarms, counts.cleared)
        rows.append([name, *(Number(count, tenths) for count in cells)])
    header = ["Route", f"{positive}, found", f"{positive}, missed", f"{negative}, flagged", f"{negative}, cleared"]
    note = "Patients; the mean of the repeats."
    return Table("two_by_two", "Each route's 2×2 table at its threshold", header, rows, note)


def predictive(result: ClassifyResult, prevalence: float | None) -> Table:
    rows: list[list[Cell]] = []
    for name, predictions in result.predictions.items():
        values = at_prevalence(result.evaluator, predictions, prevalence)
        rows.append([name, Number(values.ppv, percent), Number(values.npv, percent)])
    title = f"The routes' predictive values at a prevalence of {percent(prevalence or result.evaluator.prevalence)}"
    note = "By Bayes' rule." if prevalence else "Set report.prevalence to that of your own patients."
    header = ["Route", "Positive predictive value", "Negative predictive value"]
    return Table("predictive_values", title, header, rows, note)


def calibration(result: ClassifyResult) -> Table:
    rows: list[list[Cell]] = [
        [name, Number(each.slope, hundredths), Number(each.intercept, hundredths), Number(each.brier)]
        for name, each in result.calibration.items()
    ]
    note = (
        "At the table's own prevalence. Ideal risks have slope 1 and intercept 0. Those two have Wald intervals, "
        "for the patients of one repeat."
    )
    return Table("calibration", "The routes' calibration", ["Route", "Slope", "Intercept", "Brier score"], rows, note)
