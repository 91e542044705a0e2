"""Tables of the expander, and sentences on what its errors mean."""

from math import isnan

from wdbc_cli.report import words
from wdbc_cli.report.names import Names
from wdbc_cli.report.papers.labels import feature_name
from wdbc_cli.report.table import Cell, Number, Table
from wdbc_cli.report.words import amount, counted, decimal, signed, whole, whole_percent
from wdbc_cli.study.papers.expansion_scores import ExpansionResult, OlsResult
from wdbc_cli.study.papers.tuning import TuneResult

SHOWN_CANDIDATES = 8
SHOWN_FEATURES = 60
TOO_FEW_VALUES = "The costly columns have too few known values to score their prediction."


def candidates(result: TuneResult) -> Table:
    rows: list[list[Cell]] = [
        [
            each.settings.activation,
            Number(each.settings.layers, whole),
            Number(each.settings.width, whole),
            Number(each.settings.l2, amount),
            Number(each.settings.rate, amount),
            Number(each.epochs, whole),
            Number(each.mse, words.fine),
        ]
        for each in result.ranking[:SHOWN_CANDIDATES]
    ]
    title = f"The best {len(rows)} of {counted(result.candidates, 'candidate')} for the expander"
    note = "The MSE, in training variances, is a search score: it chose the winner, so it flatters it."
    if stopped_early(result):
        note += " A candidate with fewer epochs fell behind, and was stopped there."
    return Table("tuning", title, ["Activation", "Layers", "Width", "L2", "Rate", "Epochs", "MSE"], rows, note)


def stopped_early(result: TuneResult) -> bool:
    return len({each.epochs for each in result.ranking if each.mse is not None}) > 1


def explained(mse: float, mse_of_mean: float) -> str:
    share = 1 - mse / mse_of_mean if mse_of_mean > 0 else 0
    return f"about {whole_percent(share)}" if share >= 0.005 else "none"


def search_meaning(result: TuneResult) -> str:
    if result.mse_of_mean == 0:
        return TOO_FEW_VALUES
    best = result.best
    return (
        f"The best network has {counted(best.layers, 'hidden layer')} of {counted(best.width, 'unit')}. Its error of "
        f"{decimal(result.mse)}, against {decimal(result.mse_of_mean)} for guessing the mean, says that the cheap "
        f"columns explain {explained(result.mse, result.mse_of_mean)} of how the costly ones differ between patients."
    )


def feature_errors(result: ExpansionResult, names: Names) -> Table:
    shown = result.features[:SHOWN_FEATURES]
    rows: list[list[Cell]] = [
        [feature_name(each.feature, names), Number(each.mse), Number(each.mse_raw, amount)] for each in shown
    ]
    rows.append(["All features", Number(result.mse), Number(result.mse_raw, amount)])
    note = f"The network: {result.network}, on {result.inputs} inputs.{rest(len(result.features))}"
    header = ["Feature", "MSE (variances)", "MSE (raw units)"]
    return Table("expansion", "Out-of-fold error of each costly feature", header, rows, note)


def rest(features: int) -> str:
    return f" errors.csv has all {features:,} features." if features > SHOWN_FEATURES else ""


def error_meaning(result: ExpansionResult, names: Names) -> str:
    if isnan(result.mse):
        return TOO_FEW_VALUES
    said = (
        "In patients whom the network had not seen, the cheap columns explain "
        f"{explained(result.mse, result.mse_of_mean)} of how the costly ones vary: its error is {decimal(result.mse)}, "
        f"against {decimal(result.mse_of_mean)} for guessing the mean."
    )
    varied = (each for each in result.features if each.mse_of_mean > 0)
    ranked = sorted(varied, key=lambda each: each.mse / each.mse_of_mean)
    if len(ranked) < 2 or ranked[0].mse > 0.95 * ranked[0].mse_of_mean:
        return said
    best, worst = (
        f'{explained(each.mse, each.mse_of_mean)} for "{feature_name(each.feature, names)}"'
        for each in (ranked[0], ranked[-1])
    )
    return f"{said} That ranges from {best} to {worst}."


def against_ols(result: OlsResult) -> Table:
    rows: list[list[Cell]] = [
        ["Network", Number(result.ffnn.mse)],
        ["Least squares, plain columns", Number(result.ols.mse)],
        ["Least squares, logged and whitened", Number(result.ols_whitened.mse)],
        ["Network less plain least squares", Number(result.difference.mse, signed)],
    ]
    note = "Over the shared folds. Intervals are 95%, by the corrected resampled t of Nadeau and Bengio."
    return Table("ols", "The expander against least squares", ["Method", "MSE (variances)"], rows, note)


def features_against_ols(result: OlsResult, names: Names) -> Table:
    rows: list[list[Cell]] = [
        [feature_name(each.feature, names), Number(each.ffnn), Number(each.ols), Number(each.difference, signed)]
        for each in result.features[:SHOWN_FEATURES]
    ]
    header = ["Feature", "Network", "OLS", "Difference"]
    note = rest(len(result.features)).strip()
    return Table("ols_features", "MSE in variances, feature by feature", header, rows, note)


def ols_meaning(result: OlsResult) -> str:
    if isnan(result.difference.mse.value):
        return TOO_FEW_VALUES
    stands = words.direction(
        result.difference.mse, "clearly worse", "clearly better", "neither clearly better nor worse"
    )
    network = explained(result.ffnn.mse.value, result.mse_of_mean)
    line = explained(result.ols.mse.value, result.mse_of_mean)
    if network == line:
        return f"The network and a straight-line fit alike explain {line} of how the costly columns vary."
    return (
        f"The network predicts the costly columns {stands} than a straight-line fit does. Over the shared folds it "
        f"explains {network} of how they vary, and the straight line {line}."
    )
