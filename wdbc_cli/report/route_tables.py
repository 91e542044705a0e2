"""Tables of the routes, the panels and the reflex policy."""

from typing import Any

from wdbc_cli.report import words
from wdbc_cli.report.data_tables import majority
from wdbc_cli.report.results import Results
from wdbc_cli.report.table import Table
from wdbc_cli.report.words import (
    FOLD_INTERVALS,
    amount,
    decimal,
    hundredths,
    interval,
    patients,
    percent,
    price,
    signed,
)
from wdbc_cli.study.evaluation.bayes import predictive_values

MEASURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "accuracy": "Accuracy",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}


def legend(results: Results) -> Table:
    metrics = results.metrics("classify")
    chosen, folds = metrics["chosen_in_folds"], sum(metrics["chosen_in_folds"].values())
    rows = [
        [name, words.ROUTES[name], "" if name in ("selected", "full") else f"{chosen.get(name, 0)} of {folds} folds"]
        for name in results.routes
    ]
    note = f"full was a network in {metrics['full_as_network']} of {folds} folds."
    return Table("routes", "The routes", ["Route", "Method", "Chosen"], rows, note, text_columns=2)


def at_threshold(results: Results) -> Table:
    rows = [
        [
            name,
            interval(scores["auc"]),
            *(interval(scores["at_threshold"][m], percent) for m in ("sensitivity", "specificity")),
        ]
        for name, scores in results.routes.items()
    ]
    aim = percent(results.metrics("classify")["target"]["sensitivity"])
    note = f"selected is the cheap route that each fold chose. {FOLD_INTERVALS}, in Korn and Graubard's bounded form."
    header = ["Route", "AUC", "Sensitivity", "Specificity"]
    return Table("scores_at_threshold", f"Scores at a threshold aimed at {aim} sensitivity", header, rows, note)


def at_half(results: Results) -> Table:
    measures = ("accuracy", "sensitivity", "specificity")
    rows = [[name, *(interval(scores[m], percent) for m in measures)] for name, scores in results.routes.items()]
    header = ["Route", *(MEASURES[m] for m in measures)]
    return Table("scores_at_half", "Scores at probability 0.5", header, rows, majority(results))


def differences(results: Results, reference: str) -> Table:
    metrics, rows = results.metrics("classify"), []
    for name in results.routes:
        if against := metrics[f"vs_{reference}"].get(name):
            helps = words.direction(against["auc"], "helps", "harms", "no clear gain")
            verdict = against["verdict"] if reference == "full" else helps
            rows.append(
                [name, verdict, interval(against["auc"], signed), interval(against["accuracy"], words.signed_percent)]
            )
    note = (
        f"Non-inferior: the lower bound of the difference in AUC is above −{metrics['margin']:g}."
        if reference == "full"
        else ""
    )
    header = ["Route", "Verdict", "AUC", "Accuracy at 0.5"]
    return Table(
        f"differences_from_{reference}", f"Paired differences from {reference}", header, rows, note, text_columns=2
    )


def two_by_two(results: Results) -> Table:
    confusion, (negative, positive) = results.metrics("classify")["confusion"], results.classes
    rows = [[name, *map("{:,.1f}".format, confusion[name]["at_threshold"].values())] for name in results.routes]
    header = ["Route", f"{positive}, found", f"{positive}, missed", f"{negative}, flagged", f"{negative}, cleared"]
    return Table(
        "two_by_two", "The 2×2 table at the operating threshold", header, rows, "Patients; the mean of the repeats."
    )


def predictive(results: Results, prevalence: float | None) -> Table:
    def at_prevalence(scores: dict[str, Any]) -> list[words.Interval]:
        if prevalence is None:
            return [scores["ppv"], scores["npv"]]
        ends = {
            end: predictive_values(scores["sensitivity"][end], scores["specificity"][end], prevalence)
            for end in scores["ppv"]
        }
        return [{end: values[which] for end, values in ends.items()} for which in (0, 1)]

    rows = [
        [name, *(interval(each, percent) for each in at_prevalence(s["at_threshold"]))]
        for name, s in results.routes.items()
    ]
    note = "Set report.prevalence to that of your own patients."
    if prevalence is not None:
        note = "By Bayes' rule. The bounds join those of sensitivity and specificity, so they are on the wide side."
    title = f"Predictive values at a prevalence of {percent(prevalence or results.metrics('preprocess')['prevalence'])}"
    return Table("predictive_values", title, ["Route", MEASURES["ppv"], MEASURES["npv"]], rows, note)


def calibration(results: Results) -> Table:
    fits = results.metrics("classify")["calibration"]
    rows = [
        [
            name,
            interval(fits[name]["slope"], hundredths),
            interval(fits[name]["intercept"], hundredths),
            interval(fits[name]["brier"]),
        ]
        for name in results.routes
    ]
    note = "Ideal risks have slope 1 and intercept 0. Those two have Wald intervals, for the patients of one repeat."
    return Table("calibration", "Calibration", ["Route", "Slope", "Intercept", "Brier score"], rows, note)


def frontier(results: Results) -> Table:
    metrics = results.metrics("panel")

    def row(point: dict[str, Any], label: str = "") -> list[str]:
        everything = point["measurements"] == metrics["full"]["measurements"]
        names = f"all {len(point['measurements'])}" if everything else ", ".join(point["measurements"])
        verdict, bound = ("reference", "") if everything else (point["verdict"], signed(point["vs_full"]["low"]))
        return [label + names, verdict, price(point["cost"]), interval(point["scores"]["auc"]), bound]

    rows = [*map(row, metrics["frontier"]), row(metrics["cheap"], "Cheap panel: ")]
    note = (
        "Each fold chose its own panel at each cost; the names are the choice on all rows. Bound is the lower "
        f"limit of the AUC less the full panel's; non-inferior means above −{metrics['margin']:g}."
    )
    return Table("frontier", "The best panel at each cost", ["Panel", "Verdict", "Cost", "AUC", "Bound"], rows, note, 2)


def reflex(results: Results) -> Table:
    metrics = results.metrics("panel")
    policy, full = metrics["reflex"], metrics["full"]
    rows = [
        ["Referred for the rest", interval(policy["intervals"]["referred"], percent), words.NOTHING],
        ["Mean cost", interval(policy["intervals"]["mean_cost"], amount), price(full["cost"])],
        ["Cases missed without referral", patients(policy["missed_without_referral"]), words.NOTHING],
        *(
            [label, interval(policy["scores"][m], percent), interval(full["scores"]["at_threshold"][m], percent)]
            for m, label in MEASURES.items()
        ),
    ]
    low, high, threshold = (decimal(risk) for risk in policy["cut_offs"].values())
    note = (
        f"The saved policy refers first-panel risks from {low} up to {high}, and then calls a full-panel risk of "
        f"{threshold} or more positive. {majority(results)}"
    )
    title = f"The reflex policy, starting from {words.names(policy['first'])}"
    return Table("reflex", title, ["Measure", "Reflex policy", "Full panel"], rows, note)


def cohort(metrics: dict[str, Any]) -> Table:
    scores, counts = metrics["scores"]["at_threshold"], metrics["confusion"]
    rows = [["AUC", interval(scores["auc"])], *([label, interval(scores[m], percent)] for m, label in MEASURES.items())]
    rows.append(["Cases found", f"{patients(counts['found'])} of {patients(counts['found'] + counts['missed'])}"])
    note = (
        f"At the model's own threshold. Calling everyone the commoner class is {percent(metrics['majority_share'])} "
        "accurate. Intervals are 95%: DeLong's for the AUC, and exact binomial. Patients that the model learned from "
        "would flatter these figures."
    )
    if metrics["referred_rows"]:
        note += f" Not scored: {words.counted(metrics['referred_rows'], 'referred row')}."
    title = f"Scores on {metrics['patients']:,.0f} labelled patients"
    return Table("cohort", title, ["Measure", "Estimate"], rows, note)
