"""The methods paragraph and the provenance, from the settings that each stage recorded."""

from collections.abc import Sequence

from wdbc_cli.params_file import as_typed, leaves
from wdbc_cli.report import words
from wdbc_cli.report.results import Results
from wdbc_cli.report.table import Table
from wdbc_cli.report.words import counted, percent


def paragraphs(results: Results, stages: Sequence[str]) -> list[str]:
    adapted = list(dict.fromkeys(note for stage in stages for note in results.record(stage)["notes"]))
    return [
        validation(results),
        models(results),
        inference(results),
        panels(results),
        *([" ".join(adapted)] if adapted else []),
    ]


def validation(results: Results) -> str:
    data, metrics = results.data, results.metrics("preprocess")
    said = (
        f"We analysed {counted(metrics['rows'], 'row')} from {counted(metrics['patients'], 'patient')}, of which "
        f'{metrics["positives"]:,} were "{results.classes[1]}", with {counted(metrics["features"], "feature")} in '
        f"{counted(len(data.measurements), 'measurement')}; {metrics['cheap_features']} of the features were cheap. "
        f"All methods were scored on the same {counted(metrics['repeats'], 'repeat')} of stratified "
        f"{metrics['folds']}-fold cross-validation, with each patient's rows in one fold. Scaling, model fitting and "
        "the choice of penalties, routes, panels and thresholds used only the training rows of each fold."
    )
    if metrics["missing_cells"]:
        gaps = counted(metrics["missing_cells"], "missing cell")
        said += f" So did the imputation of {gaps}, by the median or the shares of the levels."
    return said + "".join(
        f" We left out {counted(rows, 'row')} with {why}." for why, rows in data.reading.left_out.items()
    )


def models(results: Results) -> str:
    expander, settings = results.metrics("oof-expand"), results.record("oof-expand")["settings"]["oof_expand"]
    tune, within = results.metrics("tune"), results.record("classify")["settings"]["classify"]["simpler_within"]
    chosen = "fixed as in Bogner's paper"
    if settings["network"] == "tuned":
        candidates = counted(tune["candidates"], "candidate")
        chosen = f"chosen from {candidates} by a {tune['search']} search on all rows, without the labels"
    inputs = "logged where positive and whitened" if expander["inputs"] == "whitened" else "standardised"
    routes = "; ".join(
        f"{name} ({words.uncapitalised(words.ROUTES[name])})" for name in results.metrics("classify")["routes"]
    )
    return (
        f"A feed-forward network ({expander['network']}, {expander['epochs']} epochs), {chosen}, predicted the costly "
        f"features from the cheap ones, which were {inputs}. It was cross-fitted over {settings['folds']} inner folds, "
        f"with {counted(settings['seeds'], 'network')} in each. We compared these routes: {routes}. "
        "Penalties were chosen by inner log loss. Each fold selected the simplest cheap-only route within "
        f"{within:g} of the best inner AUC."
    )


def inference(results: Results) -> str:
    metrics = results.metrics("classify")
    confidence = " with one-sided 95% confidence" if metrics["target"]["rule"] == "conservative" else " on average"
    return (
        "The operating threshold was the order statistic of the cases' inner out-of-fold scores that gives "
        f"{percent(metrics['target']['sensitivity'])} sensitivity{confidence}. {words.FOLD_INTERVALS}, "
        "in Korn and Graubard's form for bounded scores, and never narrower than the exact binomial or DeLong's. "
        "A method was non-inferior to the full panel if the lower bound of the paired difference in AUC "
        f"was above −{metrics['margin']:g}. No adjustment was made for the number of comparisons."
    )


def panels(results: Results) -> str:
    metrics, settings = results.metrics("panel"), results.record("panel")["settings"]["panel"]
    limits = f" that cost at most {words.price(settings['budget'])}" if settings["budget"] is not None else ""
    limits += f", each with {words.names(settings['require'])}," if settings["require"] else ""
    reflex = metrics["reflex"]
    start = "a first panel chosen in each fold" if reflex["chosen"] else words.names(reflex["first"])
    return (
        f"Panels{limits} were ranked inside each fold by the {settings['folds']}-fold log loss of ridge logistic "
        f"regression; on all rows, the search tried {counted(metrics['panels_tried'], 'panel')}. "
        f"The reflex policy started from {start}. Its grey zone minimised the mean cost on inner out-of-fold scores, "
        f"given {percent(reflex['aims']['sensitivity'])} sensitivity and a specificity within "
        f"{settings['tolerance']:g} of the full panel's."
    )


def provenance(results: Results, stages: Sequence[str]) -> Table:
    record = results.record("preprocess")
    rows = [
        ["Data", results.data.reading.source],
        ["SHA-256 of the data file", record["inputs"]["data"]],
        ["SHA-256 of dataset.csv", record["files"]["dataset.csv"]],
        [
            "Seed",
            ", ".join(
                dict.fromkeys(
                    str(seed) for s in stages if (seed := results.record(s)["settings"].get("seed")) is not None
                )
            ),
        ],
        *map(list, results.record("classify")["versions"].items()),
    ]
    return Table("provenance", "Data and versions", ["What", "Value"], rows, text_columns=2)


def parameters(results: Results, stages: Sequence[str]) -> Table:
    users: dict[tuple[str, str], list[str]] = {}
    for stage in stages:
        for key, value in leaves(results.record(stage)["settings"]):
            users.setdefault((key, as_typed(value)), []).append(stage)
    rows = [[*leaf, ", ".join(names)] for leaf, names in users.items()]
    return Table("parameters", "Parameters", ["Key", "Value", "Stages"], rows, text_columns=3)
