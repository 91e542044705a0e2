"""The papers' paragraphs of the Methods. They describe only what was run."""

from wdbc_cli.report import words
from wdbc_cli.report.papers.labels import MODELS, ROUTES
from wdbc_cli.report.results import Results
from wdbc_cli.report.words import counted
from wdbc_cli.study.papers.benchmark import BenchmarkResult
from wdbc_cli.study.papers.classification import ClassifyResult
from wdbc_cli.study.papers.expansion_scores import ExpansionResult
from wdbc_cli.study.papers.tuning import TuneResult


def paragraphs(results: Results) -> list[str]:
    return [expander(results), routes(results), models(results)]


def expander(results: Results) -> str:
    result = results.result("oof-expand", ExpansionResult)
    params = results.params.oof_expand
    chosen = "fixed as in Bogner's paper"
    if params.network == "tuned":
        tuned = results.result("tune", TuneResult)
        candidates = counted(tuned.candidates, "candidate")
        chosen = f"chosen from {candidates} by a {tuned.search} search on all rows, without the diagnosis"
    inputs = "logged where positive and whitened" if result.inputs == "whitened" else "standardised"
    length = f"for {counted(result.epochs, 'epoch')}"
    if result.expander.design.recipe.patience:
        length = f"until it converged, for at most {counted(result.epochs_trained, 'epoch')}"
    return (
        f"Following Bogner, a feed-forward network ({result.network}), {chosen}, predicted the costly features from "
        f"the cheap ones, which were {inputs}. It was trained {length}, and cross-fitted over {params.folds} inner "
        f"folds with {counted(params.seeds, 'network')} in each."
    )


def routes(results: Results) -> str:
    result = results.result("classify", ClassifyResult)
    params = results.params.classify
    compared = "; ".join(f"{name} ({words.uncapitalised(ROUTES[name])})" for name in result.routes)
    said = f"We compared these routes on the shared folds: {compared}. Penalties were chosen by inner log loss."
    if set(result.routes) == {"cheap", "full"}:
        return said
    if params.stop_early:
        said += " Candidate networks that fell behind early in training were dropped."
    return f"{said} Each fold selected the simplest cheap route within {params.simpler_within:g} of the best inner AUC."


def models(results: Results) -> str:
    result = results.result("benchmark", BenchmarkResult)
    names = "; ".join(MODELS[model] for model in result.models)
    return f"Following Agarap, these classifiers were scored on the same folds, with fixed settings: {names}."
