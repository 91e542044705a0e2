"""Each stage command's help, and the flags that it has beside the common options."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wdbc_cli.cli.options import Request, flag

Text = str | None
SharedFolds = Annotated[Text, flag("evaluation.folds", "Folds that every comparison shares")]
Layers = Annotated[Text, flag("tune.layers", "Numbers of hidden layers, such as 1-4", "LIST")]
Widths = Annotated[Text, flag("tune.widths", "Units in a layer, such as 8,32,64", "LIST")]
L2 = Annotated[Text, flag("tune.l2", "L2 penalties, such as 1e-4,1e-3", "LIST")]
Epochs = Annotated[Text, flag("tune.epochs", "Epochs of the expander's training")]
Search = Annotated[Text, flag("tune.search", "grid or halving", "NAME")]


def section(name: str, **values: object) -> dict[str, object]:
    return {f"{name}.{key}": value for key, value in values.items()}


def run(
    folds: SharedFolds = None,
    layers: Layers = None,
    widths: Widths = None,
    l2: L2 = None,
    epochs: Epochs = None,
    search: Search = None,
    force: Annotated[bool, Option("--force", help="Also run the stages that are up to date")] = False,
) -> Request:
    """Run every stage, and answer the question in plain words.

    Example: wdbc run --data mine.csv --set data.cheap=age,sex
    """
    tuning = section("tune", layers=layers, widths=widths, l2=l2, epochs=epochs, search=search)
    return Request({"evaluation.folds": folds, **tuning}, force)


def preprocess(folds: SharedFolds = None) -> Request:
    """Read and check the table, and draw the shared folds.

    Example: wdbc preprocess --data mine.csv --set data.positive=1
    """
    return Request({"evaluation.folds": folds})


def tune(
    layers: Layers = None,
    widths: Widths = None,
    l2: L2 = None,
    rates: Annotated[Text, flag("tune.rates", "Learning rates", "LIST")] = None,
    activations: Annotated[Text, flag("tune.activations", "Such as relu,tanh", "LIST")] = None,
    epochs: Epochs = None,
    folds: Annotated[Text, flag("tune.folds", "Folds of the search")] = None,
    search: Search = None,
) -> Request:
    """Search for the network that best predicts the costly columns from the cheap ones.

    Example: wdbc tune --layers 1-4 --widths 8,32,64 --search halving
    """
    grid = section("tune", layers=layers, widths=widths, l2=l2, rates=rates, activations=activations)
    return Request(grid | section("tune", epochs=epochs, folds=folds, search=search))


def oof_expand(
    folds: Annotated[Text, flag("oof_expand.folds", "Inner folds")] = None,
    network: Annotated[Text, flag("oof_expand.network", "tuned, or paper for Bogner's 32-32", "NAME")] = None,
) -> Request:
    """Predict every row's costly columns with networks that never saw the row.

    Example: wdbc oof-expand --folds 5
    """
    return Request(section("oof_expand", folds=folds, network=network))


def compare_ols() -> Request:
    """Compare the expander with least squares, feature by feature.

    Example: wdbc compare-ols --json
    """
    return Request()


def classify(
    routes: Annotated[Text, flag("classify.routes", "Routes beside cheap and full", "LIST")] = None,
    layers: Annotated[Text, flag("classify.ffnn.layers", "Depths in the classifier's scan", "LIST")] = None,
    widths: Annotated[Text, flag("classify.ffnn.widths", "Widths in the scan", "LIST")] = None,
    l2: Annotated[Text, flag("classify.ffnn.l2", "Penalties in the scan", "LIST")] = None,
    epochs: Annotated[Text, flag("classify.ffnn.epochs", "Epochs in the scan")] = None,
    threshold: Annotated[Text, flag("evaluation.threshold", "aimed or conservative", "RULE")] = None,
) -> Request:
    """Score the routes from the cheap columns against the full panel, and save the recommended one.

    Example: wdbc classify --routes expanded,joint --set evaluation.margin=0.01
    """
    scan = section("classify.ffnn", layers=layers, widths=widths, l2=l2, epochs=epochs)
    return Request({"classify.routes": routes, "evaluation.threshold": threshold, **scan})


def benchmark(
    models: Annotated[Text, flag("benchmark.models", "Such as svm,mlp,nn_l1", "LIST")] = None,
    features: Annotated[Text, flag("benchmark.features", "full, cheap or expanded", "NAME")] = None,
    epochs: Annotated[Text, flag("benchmark.*.epochs", "Epochs of every model that trains")] = None,
) -> Request:
    """Score Agarap's models and three baselines on the shared folds.

    Example: wdbc benchmark --models svm,softmax,logistic --features cheap
    """
    from wdbc_cli.params import NETWORKS

    budgets = {f"benchmark.{model}.epochs": epochs for model in NETWORKS}
    return Request(section("benchmark", models=models, features=features) | budgets)


def panel(
    budget: Annotated[Text, flag("panel.budget", "The most that a panel may cost", "COST")] = None,
    require: Annotated[list[str] | None, flag("panel.require", "Measurements that every panel holds", "LIST")] = None,
    first: Annotated[
        Text, flag("panel.first", "The protocol's first step: cheap, auto or measurements", "LIST")
    ] = None,
) -> Request:
    """Find the best panel at each cost, and a protocol that orders the rest only when in doubt.

    Example: wdbc panel --budget 4 --require radius --first auto
    """
    return Request(section("panel", budget=budget, require=",".join(require) if require else None, first=first))


def validate(
    files: Annotated[list[Path] | None, Argument(help="Labelled tables, in place of validate.cohorts")] = None,
    sheet: Annotated[Text, Option(help="Their sheet, if they are workbooks", metavar="NAME")] = None,
) -> Request:
    """Score the saved models on patients from elsewhere. Each file is a cohort, named after it.

    Example: wdbc validate hungarian.csv
    """
    cohorts = {file.stem: file for file in files or ()}
    if len(cohorts) < len(files or ()):  # Some have one stem, so their whole paths must tell them apart
        cohorts = {file.as_posix(): file for file in files or ()}
    sheets = dict.fromkeys(cohorts, sheet) if sheet else None
    return Request({"validate.cohorts": cohorts or None, "validate.sheets": sheets or None})


def report(
    format: Annotated[Text, flag("report.format", "png, svg or pdf, for the figure files", "NAME")] = None,
    prevalence: Annotated[Text, flag("report.prevalence", "For counts, costs and risks", "SHARE")] = None,
) -> Request:
    """Write the whole study as one HTML page.

    Example: wdbc report --prevalence 0.1 --format svg
    """
    return Request(section("report", format=format, prevalence=prevalence))


def reproduce(
    paper: Annotated[Text, Argument(help="bogner or agarap; both by default")] = None,
    splits: Annotated[Text, flag("reproduce.splits", "Random splits for each model")] = None,
    slow_splits: Annotated[Text, flag("reproduce.slow_splits", "Splits for the GRU and the MLP")] = None,
    epochs: Annotated[Text, flag("reproduce.*_epochs", "In place of the papers' own numbers")] = None,
) -> Request:
    """Run each paper's own protocol over many splits, beside its published figures.

    Example: wdbc reproduce bogner --splits 20
    """
    budgets = section("reproduce", bogner_epochs=epochs, agarap_epochs=epochs)
    return Request(section("reproduce", papers=paper, splits=splits, slow_splits=slow_splits) | budgets)


STAGE_COMMANDS = (preprocess, tune, oof_expand, compare_ols, classify, benchmark, panel, validate, report)
