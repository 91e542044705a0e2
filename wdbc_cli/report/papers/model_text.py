"""Tables and sentences of Agarap's models, and of the papers' own protocols."""

from wdbc_cli.report import words
from wdbc_cli.report.papers.labels import INTERVALS, MODELS, PLAIN_MEASURES, majority
from wdbc_cli.report.table import Cell, Number, Table
from wdbc_cli.report.words import counted, decimal, percent, whole
from wdbc_cli.study.evaluation.scores import Evaluator
from wdbc_cli.study.papers.benchmark import BenchmarkResult
from wdbc_cli.study.papers.reproduction import Reproduced, ReproduceResult, by_paper
from wdbc_cli.tables.dataset import Dataset

COLUMNS = {"full": "all the columns", "cheap": "the cheap columns", "expanded": "the expanded columns"}


def scores(result: BenchmarkResult, data: Dataset) -> Table:
    rows: list[list[Cell]] = []
    for model, own in result.models.items():
        rank = "best" if model == result.best else "tied" if model in result.tied_with_best else "below"
        rows.append([MODELS[model], rank, Number(own.auc), Number(own.accuracy, percent)])
    chance = majority(Evaluator(data.labels, data.patients))
    note = f"Tied: the paired difference in AUC from the best may be zero. {chance} {INTERVALS}"
    title = f"The models on {COLUMNS[result.features]}"
    return Table("benchmark", title, ["Model", "Rank", "AUC", "Accuracy"], rows, note, text_columns=2)


def rates(result: BenchmarkResult) -> Table:
    rows: list[list[Cell]] = []
    for model, own in result.models.items():
        found = own.sensitivity.value
        cleared = own.specificity.value
        training = result.training[model]
        rows.append(
            [
                MODELS[model],
                *(Number(rate, percent) for rate in (found, cleared, 1 - cleared, 1 - found)),
                Number(training.epochs, whole),
                Number(training.data_points, whole),
                Number(training.seconds, words.hundredths),
            ]
        )
    note = "Data points are the training rows presented to one model, and seconds its training time on one core."
    repeats = {model: training.repeats for model, training in result.training.items()}
    if fewer := [MODELS[model] for model, count in repeats.items() if count < max(repeats.values())]:
        note += f" {words.names(fewer)} had only {counted(min(repeats.values()), 'repeat')} of the folds."
    header = ["Model", "TPR", "TNR", "FPR", "FNR", "Epochs", "Data points", "Seconds"]
    return Table("benchmark_rates", "Rates and training", header, rows, note)


def finding(result: BenchmarkResult) -> str:
    aucs = [own.auc.value for own in result.models.values()]
    columns = COLUMNS[result.features]
    if len(aucs) == 1:
        return f"{MODELS[result.best]} has an AUC of {decimal(aucs[0])} on {columns}."
    others = len(result.vs_best)
    below = others - len(result.tied_with_best)
    standing = f"{below} of the other {others} {'is' if below == 1 else 'are'} clearly below it"
    if below in (0, others):
        standing = f"{'each' if below else 'no'} other is clearly below it"
    return (
        f"On {columns}, the {len(aucs)} classifiers have AUCs from {decimal(min(aucs))} to {decimal(max(aucs))}. "
        f"The highest, a little flattered by being the best of several, is {MODELS[result.best]}; {standing}."
    )


def reproduction(result: ReproduceResult) -> list[Table]:
    header = ["Figure", "Published", "Our mean", "Our range", "Published is"]
    notes = {"agarap": "Positive is malignant here, so sensitivity is the paper's TNR."}
    return [
        Table(paper, f"{paper.title()}'s protocol over random splits", header, [*map(row, own)], notes.get(paper, ""))
        for paper, own in by_paper(result).items()
    ]


def row(figure: Reproduced) -> list[Cell]:
    claim = figure.claim
    style = decimal if claim.measure in PLAIN_MEASURES else percent
    place = {0.0: "below all", 1.0: "above all"}.get(figure.share_below, f"above {figure.share_below:.0%}")
    return [
        f"{MODELS[claim.model]}: {PLAIN_MEASURES.get(claim.measure, claim.measure)}",
        Number(figure.published, style),
        Number(figure.mean, style),
        f"{style(figure.min)} to {style(figure.max)}",
        f"{place} of {figure.splits}",
    ]
