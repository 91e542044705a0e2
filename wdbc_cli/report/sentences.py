"""The answer in plain words. Every sentence is made from the results, and stays true when they disappoint."""

from typing import Any

from wdbc_cli.params import EvaluationParams
from wdbc_cli.report import words
from wdbc_cli.report.results import Results
from wdbc_cli.report.words import counted, decimal, direction, interval, patients, percent, price, signed
from wdbc_cli.tables.dataset import Dataset

SAVES_NOTHING = 0.95  # Of the full panel's cost


def answer(results: Results) -> list[str]:
    return [
        *cheap_verdict(results),
        *operating_point(results),
        *best_panel(results),
        *reflex_policy(results),
        *route_gains(results),
        *gap_warning(results),
        *mixed_patients(results.data),
        *mixed_aims(results),
    ]


def data_line(data: Dataset) -> str:
    rows, people = len(data.labels), int(data.patients.max()) + 1
    size = counted(rows, "row") + (f" from {counted(people, 'patient')}" if people < rows else "")
    positive = f"{data.layout.positive_name} ({counted(int(data.labels.sum()), 'row')})"
    return f"Data: {data.reading.source}, {size}. Positive, the disease, is {positive}."


def data_messages(results: Results) -> list[str]:
    """What every command says of the table that it used."""
    reading = results.data.reading
    counts = {
        "Set aside": [f'"{name}" ({why})' for name, why in reading.set_aside.items()],
        "Left out": [f"{counted(rows, 'row')} with {why}" for why, rows in reading.left_out.items()],
    }
    lists = [f"{what}: {words.names(items)}." for what, items in counts.items() if items]
    return [data_line(results.data), *lists, *reading.notes, *gap_warning(results)]


def gap_warning(results: Results) -> list[str]:
    auc = results.metrics("preprocess")["gaps_auc"]
    if auc is None or auc["low"] <= 0.5:
        return []
    return [
        f"Caution: the pattern of missing cells alone predicts the outcome, with AUC {interval(auc)}. Tests may have "
        "been ordered because of suspicion, which flatters the columns with gaps. Compare a run with "
        "data.complete_cases set to true."
    ]


def mixed_patients(data: Dataset) -> list[str]:
    count = len(set(data.patients[data.labels == 1]) & set(data.patients[data.labels == 0]))
    said = f"Patients with rows in both classes ({count:,} of them) count in each by their share of its rows."
    return [said] if count else []


def mixed_aims(results: Results) -> list[str]:
    """Stages that were run by hand may have been given different flags."""
    ours, theirs = (results.record(stage)["settings"] for stage in ("classify", "panel"))
    return [
        f"Caution: {key} was {ours[key]} for the cheap panel, but {theirs[key]} for the other panels and the reflex "
        "policy. Set it in params.yaml and use wdbc run to make them agree."
        for key in ours
        if key.startswith("evaluation.") and ours[key] != theirs[key]
    ]


def cheap_verdict(results: Results) -> list[str]:
    metrics, measurements = results.metrics("classify"), results.data.measurements
    cheap = [each for each in measurements if results.data.is_cheap(each)]
    panel = f"the cheap panel ({words.names(each.name for each in cheap)})"
    against, margin = metrics["vs_full"]["selected"], metrics["margin"]
    selected, full = metrics["selected"]["auc"], metrics["routes"]["full"]["auc"]
    placeholder = ", a placeholder that you should replace" if margin == EvaluationParams().margin else ""
    everything = f"all {len(measurements)} measurements"
    lead = {
        "non-inferior": f"Within the margin, {panel} diagnoses as well as {everything}.",
        "inferior": f"{panel[0].upper()}{panel[1:]} diagnoses worse than {everything}.",
        "inconclusive": f"These data cannot tell whether {panel} diagnoses as well as {everything}.",
    }[against["verdict"]]
    if full["low"] <= 0.5:
        lead = f"Even {everything} cannot be told from chance, so matching them says little of {panel}."
    said = (
        f"Its AUC is {interval(selected)}, against {interval(full)} for the full panel. The difference is "
        f"{interval(against['auc'], signed)} and the margin is {margin:g}{placeholder}, so the verdict is "
        f"{against['verdict']}."
    )
    if against["verdict"] != "inferior" and against["auc"]["high"] < 0:
        said += " The interval leaves out zero, so some AUC is lost; the margin decides whether that matters."
    if full["value"] < max(metrics["routes"]["cheap"]["auc"]["value"], selected["value"]):
        said += " The full panel scores below the cheap one: from this many patients, no use was found for the rest."
    return [lead, said]


def found(counts: dict[str, float], classes: tuple[str, str]) -> str:
    cases, others = counts["found"] + counts["missed"], counts["false_alarms"] + counts["cleared"]
    return (
        f'finds {patients(counts["found"])} of the {patients(cases)} "{classes[1]}" patients, misses '
        f"{patients(counts['missed'])}, and wrongly flags {patients(counts['false_alarms'])} of the {patients(others)} "
        f'"{classes[0]}"'
    )


def operating_point(results: Results) -> list[str]:
    metrics = results.metrics("classify")
    target, at = metrics["target"], metrics["selected"]["at_threshold"]
    full = metrics["confusion"]["full"]["at_threshold"]
    few = " There are too few cases to aim that high, even with a threshold at the lowest of them."
    return [
        f"At a threshold aimed at {percent(target['sensitivity'])} sensitivity, the cheap panel "
        f"{found(metrics['confusion']['selected']['at_threshold'], results.classes)} (specificity "
        f"{percent(at['specificity']['value'])}). The full panel misses {patients(full['missed'])} and wrongly flags "
        f"{patients(full['false_alarms'])}. The lower confidence bound on the cheap panel's sensitivity is "
        f"{percent(at['sensitivity']['low'])}, so the target is {'' if target['supported'] else 'not '}supported."
        + ("" if target["reachable"] else few)
    ]


def best_panel(results: Results) -> list[str]:
    metrics = results.metrics("panel")
    best, full_cost = metrics["cheapest_non_inferior"], price(metrics["full"]["cost"])
    if metrics["full"]["scores"]["auc"]["low"] <= 0.5:
        return [
            "No panel is recommended, because the full panel that it would have to match is not clearly informative."
        ]
    if best is None:
        limit = f"the full one ({full_cost})" + ("" if metrics["budget"] is None else " and is within the budget")
        return [f"No searched panel that costs less than {limit} was shown to be non-inferior to it."]
    return [
        f"The cheapest panel shown to be non-inferior costs {price(best['cost'])}, against {full_cost} for the "
        f"full one: {words.names(best['measurements'])}. The search at that cost reaches AUC "
        f"{interval(best['scores']['auc'])}, and the lower bound of its difference from the full panel is "
        f"{signed(best['vs_full']['low'])}. {best['agreement']:.0%} of the folds chose exactly these measurements."
    ]


def cheap_standing(results: Results) -> list[str]:
    cheap = results.metrics("panel")["cheap"]
    if cheap["vs_best_at_cost"] is None:
        return []
    stands = direction(cheap["vs_best_at_cost"], "does better than", "does worse than", "cannot be told from")
    return [
        f"Under logistic regression, the cheap panel {stands} the searched panel at its cost of "
        f"{price(cheap['cost'])}: the difference in AUC is {interval(cheap['vs_best_at_cost'], signed)}."
    ]


def reflex_policy(results: Results) -> list[str]:
    metrics = results.metrics("panel")
    reflex, full_cost = metrics["reflex"], metrics["full"]["cost"]
    start = words.names(reflex["first"]) + (" (each fold chose its own start)" if reflex["chosen"] else "")
    said = (
        f"A reflex policy that starts from {start} and orders the rest only in a grey zone refers "
        f"{percent(reflex['referred'])} of patients, for a mean cost of {words.amount(reflex['mean_cost'])} "
        f"in place of {price(full_cost)}. It {found(reflex['confusion'], results.classes)}; "
        f"{patients(reflex['missed_without_referral'])} of the misses are never referred. {reflex_aims(reflex)}"
    )
    if reflex["mean_cost"] >= SAVES_NOTHING * full_cost > 0:
        said += " From this start, the aims cannot be met at a saving worth having."
    return [said]


def reflex_aims(reflex: dict[str, Any]) -> str:
    aims, scores = reflex["aims"], reflex["scores"]
    verbs = {"met": "meets", "near": "is within chance of, but below,", "missed": "clearly misses"}
    return (
        f"Its sensitivity, {interval(scores['sensitivity'], percent)}, {verbs[aims['sensitivity_is']]} the aim of "
        f"{percent(aims['sensitivity'])}. Its specificity, {percent(scores['specificity']['value'])}, "
        f"{verbs[aims['specificity_is']]} the aim of the full panel's less {percent(aims['tolerance'])}."
    )


def route_gains(results: Results) -> list[str]:
    metrics = results.metrics("classify")
    tried = [name for name in metrics["routes"] if name not in ("cheap", "full")]
    route = metrics["recommended"]
    said = f'For the cheap panel, the recommended route is "{route}": {words.uncapitalised(words.ROUTES[route])}.'
    if tried:
        gain = metrics["vs_cheap"]["selected"]["auc"]
        effect = direction(gain, "a clear gain", "a clear loss", "which is not a clear gain")
        said += (
            f" Choosing among the routes changes the AUC of plain logistic regression, "
            f"{decimal(metrics['routes']['cheap']['auc']['value'])}, by {interval(gain, signed)}, {effect}."
        )
    return [said]


def expansion(results: Results) -> list[str]:
    metrics = results.metrics("compare-ols")
    if metrics["difference"]["mse"]["value"] is None:
        return ["The costly columns have too few known values to score their prediction."]
    stands = direction(metrics["difference"]["mse"], "does worse than", "does better than", "cannot be told from")
    ffnn, ols = (decimal(metrics[name]["mse"]["value"]) for name in ("ffnn", "ols"))
    return [
        f"At predicting the costly columns, the network {stands} least squares: its MSE is {ffnn} variances against "
        f"{ols}. Predicting each column's mean would score about 1."
    ]


def benchmark(results: Results) -> list[str]:
    metrics = results.metrics("benchmark")
    tied = [words.MODELS[model] for model in metrics["tied_with_best"]]
    said = f"{words.MODELS[metrics['best']]} has the highest AUC, though the best of several is a little flattered."
    others = f"These cannot be told from it: {'; '.join(tied)}." if tied else "Each other model is clearly below it."
    return [f"{said} {others}"] if metrics["vs_best"] else []
