"""What the routes found, in plain words. Every sentence stays true when the results disappoint."""

from wdbc_cli.report import words
from wdbc_cli.report.papers.labels import ROUTES, signed_fine
from wdbc_cli.report.results import Results
from wdbc_cli.report.words import counted, decimal, interval, percent, whole
from wdbc_cli.study.papers.classification import ClassifyResult

WITH_COSTLY = ("joint", "expanded", "weighted", "expanded_ffnn")  # The routes that learn from the costly columns
STANDINGS = {"met": "meets", "near": "is a little short of", "missed": "clearly misses"}


def paragraphs(result: ClassifyResult, results: Results) -> list[str]:
    return [
        f"{against_full(result, results)} {evidence(result)}",
        operating_point(result, results.classes),
        " ".join([*use_of_expansion(result), saved_route(result)]),
    ]


def against_full(result: ClassifyResult, results: Results) -> str:
    data = results.data
    cheap = results.names.listed((each.name for each in data.measurements if data.is_cheap(each)), most=6)
    everything = f"all {len(data.measurements):,} measurements"
    full = result.routes["full"].auc
    if full.low <= 0.5:
        return f"Even {everything} cannot be told from chance, so matching them says little of the cheap panel."
    stands = {
        "non-inferior": "which is within the margin",
        "inferior": "which is clearly worse",
        "inconclusive": "and these data cannot tell whether that is within the margin",
    }[result.vs_full["selected"].verdict]
    own = result.confusion["selected"].at_threshold
    reference = result.confusion["full"].at_threshold
    return (
        f"By the papers' routes, the cheap panel ({cheap}) reaches an AUC of {decimal(result.selected.auc.value)} "
        f"against {decimal(full.value)} for {everything}, {stands}. It misses {counted(round(own.missed), 'case')} and "
        f"raises {counted(round(own.false_alarms), 'false alarm')}, where the full panel misses "
        f"{whole(reference.missed)} and raises {whole(reference.false_alarms)}."
    )


def evidence(result: ClassifyResult) -> str:
    difference = result.vs_full["selected"]
    said = f"The difference in AUC is {interval(difference.auc, signed_fine)}, and the margin is {result.margin:g}."
    if difference.verdict != "inferior" and difference.auc.high < 0:
        said += " Some AUC is clearly lost; the margin decides whether that matters."
    return said


def operating_point(result: ClassifyResult, classes: tuple[str, str]) -> str:
    target = result.target
    counts = result.confusion["selected"].at_threshold
    sensitivity = result.selected.at_threshold.sensitivity
    said = (
        f'It finds {whole(counts.found)} of the {whole(counts.found + counts.missed)} "{classes[1]}" patients. '
        f"That sensitivity, {interval(sensitivity, percent)}, {STANDINGS[target.sensitivity_is]} the aim of "
        f"{words.aim(target.sensitivity)}."
    )
    if uncalled := round(result.evaluator.size(result.predictions["selected"].no_call)):
        said += f" Those with none of the cheap measurements, {counted(uncalled, 'patient')}, count as called wrongly."
    if not target.reachable:
        said += " There are too few cases to place a threshold for so high an aim."
    return said


def use_of_expansion(result: ClassifyResult) -> list[str]:
    """Whether the gain over logistic regression, if there is one, is owed to the costly columns."""
    tried = [name for name in WITH_COSTLY if name in result.routes]
    if not tried:
        return []
    best = max(tried, key=lambda name: result.routes[name].auc.value)
    control = "label_only" if "label_only" in result.routes else "cheap"
    gain = result.evaluator.auc_difference(result.predictions[best].logits, result.predictions[control].logits)
    effect = words.direction(gain, "helps", "does harm", "brings no clear gain")
    without = "a network that never sees them" if control == "label_only" else "logistic regression without them"
    return [
        f"Learning to predict the costly columns {effect}: the best such route has an AUC of "
        f"{decimal(result.routes[best].auc.value)}, and {without} has {decimal(result.routes[control].auc.value)}."
    ]


def saved_route(result: ClassifyResult) -> str:
    said = f'The saved route is "{result.recommended}": {words.uncapitalised(ROUTES[result.recommended])}.'
    if set(result.routes) == {"cheap", "full"}:
        return said
    gain = result.vs_cheap["selected"].auc
    effect = words.direction(gain, "a clear gain", "a clear loss", "which is no clear gain")
    return (
        f"Plain logistic regression has an AUC of {decimal(result.routes['cheap'].auc.value)}. Letting each fold "
        f"choose its route changes that by {interval(gain, signed_fine)}, {effect}. {said}"
    )
