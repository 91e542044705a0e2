"""Tables of the data, the expander and the papers' models."""

import numpy as np

from wdbc_cli.report import words
from wdbc_cli.report.results import Results
from wdbc_cli.report.table import Table
from wdbc_cli.report.words import amount, counted, decimal, interval, percent, price, signed
from wdbc_cli.tables.dataset import Dataset

SHOWN_CANDIDATES = 8


def flow(results: Results) -> Table:
    metrics, reading, (negative, positive) = results.metrics("preprocess"), results.data.reading, results.classes
    counts = {
        "Rows read": reading.rows_read,
        **{f"Left out: {reason}": rows for reason, rows in reading.left_out.items()},
        "Rows used": metrics["rows"],
        f"Positive: {positive}": metrics["positives"],
        f"Negative: {negative}": metrics["rows"] - metrics["positives"],
        "Patients": metrics["patients"],
        "Features": metrics["features"],
        "Cheap features": metrics["cheap_features"],
        "Missing cells": metrics["missing_cells"],
        "Cells past a detection limit": metrics["censored_cells"],
    }
    return Table(
        "data", f"Rows of {reading.source}", ["What", "Count"], [[what, f"{n:,}"] for what, n in counts.items()]
    )


def roles(data: Dataset) -> Table:
    layout = data.layout
    rows = [[layout.target, f"the diagnosis; positive is {layout.positive_name}", ""]]
    rows += [[name, role, ""] for name, role in ((layout.id, "the id"), (layout.group, "the group")) if name]
    for each in data.measurements:
        columns = [data.columns[column] for column in each.columns]
        names = [column.name + (f" ({len(column.levels)} levels)" if column.levels else "") for column in columns]
        role = "cheap" if data.is_cheap(each) else "costly"
        rows.append(
            [", ".join(names), role if each.name == columns[0].name else f"{role}: {each.name}", price(each.cost)]
        )
    shown = {layout.target, layout.id, layout.group}
    rows += [[name, f"set aside: {why}", ""] for name, why in data.reading.set_aside.items() if name not in shown]
    return Table("columns", "What each column was taken for", ["Columns", "Role", "Cost"], rows, text_columns=2)


def missing(results: Results) -> Table:
    table, rows = results.table("preprocess", "by_class.csv").drop_duplicates(["column", "label"]), []
    for column, classes in table.groupby("column", sort=False):
        if classes.missing.any():
            rows.append([str(column), *(f"{c.missing} ({percent(c.missing / c.rows)})" for c in classes.itertuples())])
    note = "Each is filled from its fold's training rows: with their median, or their share of each level."
    return Table("missing", "Missing cells by class", ["Column", *reversed(results.classes)], rows, note)


def by_class(results: Results) -> Table:
    def cell(row: dict) -> str:
        if np.isnan(row["count"]):
            return interval({"value": row["median"], "low": row["q1"], "high": row["q3"]}, amount)
        return f"{row['count']:,.0f} ({percent(row['count'] / max(1, row['rows'] - row['missing']))})"

    features = results.table("preprocess", "by_class.csv").groupby("feature", sort=False)
    rows = [[str(feature), *map(cell, classes.to_dict("records"))] for feature, classes in features]
    note = "Median (quartiles) in the column's own units, or rows (share) for a level."
    return Table("features", "The features by class", ["Feature", *reversed(results.classes)], rows, note)


def tuning(results: Results) -> Table:
    table = results.table("tune", "results.csv")
    rows = [
        [r.activation, str(r.layers), str(r.width), amount(r.l2), amount(r.rate), str(r.epochs), words.fine(r.mse)]
        for r in table.head(SHOWN_CANDIDATES).itertuples()
    ]
    title = f"The best {len(rows)} of {counted(len(table), 'candidate')} for the expander"
    note = "The MSE, in training variances, is a search score: it chose the winner, so it flatters it."
    return Table("tuning", title, ["Activation", "Layers", "Width", "L2", "Rate", "Epochs", "MSE"], rows, note)


def feature_errors(results: Results) -> Table:
    metrics = results.metrics("oof-expand")
    rows = [
        [r.feature, decimal(r.mse), amount(r.mse_raw)] for r in results.table("oof-expand", "errors.csv").itertuples()
    ]
    rows.append(["All features", decimal(metrics["mse"]), amount(metrics["mse_raw"])])
    note = f"The network: {metrics['network']}, on {metrics['inputs']} inputs."
    header = ["Feature", "MSE (variances)", "MSE (raw units)"]
    return Table("expansion", "Out-of-fold error of each costly feature", header, rows, note)


def against_ols(results: Results) -> Table:
    metrics = results.metrics("compare-ols")
    labels = {
        "ffnn": "Network",
        "ols": "Least squares, plain columns",
        "ols_whitened": "Least squares, logged and whitened",
        "difference": "Network less plain least squares",
    }
    rows = [[label, interval(metrics[name]["mse"])] for name, label in labels.items()]
    header = ["Method", "MSE (variances)"]
    return Table("ols", "The expander against least squares", header, rows, f"{words.FOLD_INTERVALS}.")


def features_against_ols(results: Results) -> Table:
    rows = [
        [
            r.feature,
            decimal(r.ffnn),
            decimal(r.ols),
            interval({"value": r.difference, "low": r.difference_low, "high": r.difference_high}, signed),
        ]
        for r in results.table("compare-ols", "errors.csv").itertuples()
    ]
    return Table(
        "ols_features", "MSE in variances, feature by feature", ["Feature", "Network", "OLS", "Difference"], rows
    )


def majority(results: Results) -> str:
    return (
        f"Calling everyone the commoner class is {percent(results.metrics('preprocess')['majority_share'])} accurate."
    )


def benchmark(results: Results) -> Table:
    metrics, rows = results.metrics("benchmark"), []
    for model, scores in metrics["models"].items():
        stands = "best" if model == metrics["best"] else "tied" if model in metrics["tied_with_best"] else "below"
        rows.append([words.MODELS[model], stands, interval(scores["auc"]), interval(scores["accuracy"], percent)])
    note = f"Tied: the paired difference in AUC from the best may be zero. {majority(results)} {words.FOLD_INTERVALS}."
    title = f"The models on the {metrics['features']} columns"
    return Table("benchmark", title, ["Model", "Rank", "AUC", "Accuracy"], rows, note, text_columns=2)


def benchmark_details(results: Results) -> Table:
    table = results.table("benchmark", "comparison.csv").merge(results.table("benchmark", "timings.csv"))
    rows = [
        [
            words.MODELS[r.model],
            *map(percent, (r.tpr, r.tnr, r.fpr, r.fnr)),
            str(r.epochs),
            f"{r.data_points:,}",
            f"{r.seconds:.2f}",
        ]
        for r in table.itertuples()
    ]
    note = "Data points are the training rows presented to one model, and seconds its training time on one core."
    if len(fewer := table[table.repeats < table.repeats.max()]):
        slow = words.names(fewer.model.map(words.MODELS))
        note += f" {slow} had only {counted(fewer.repeats.max(), 'repeat')} of the folds."
    header = ["Model", "TPR", "TNR", "FPR", "FNR", "Epochs", "Data points", "Seconds"]
    return Table("benchmark_rates", "Rates and training", header, rows, note)


def reproduction(results: Results) -> list[Table]:
    tables = []
    for paper, claims in results.table("reproduce", "comparison.csv").groupby("paper", sort=False):
        rows = []
        for claim in claims.to_dict("records"):
            style = decimal if claim["measure"] in words.MEASURES else percent
            place = f"above {claim['share_below']:.0%}" if claim["share_below"] else "below all"
            rows.append(
                [
                    f"{words.MODELS[claim['model']]}: {words.MEASURES.get(claim['measure'], claim['measure'])}",
                    style(claim["published"]),
                    style(claim["mean"]),
                    f"{style(claim['min'])} to {style(claim['max'])}",
                    f"{'above all' if claim['share_below'] == 1 else place} of {claim['splits']}",
                ]
            )
        header = ["Figure", "Published", "Our mean", "Our range", "Published is"]
        note = "Positive is malignant here, so sensitivity is the paper's TNR." if paper == "agarap" else ""
        tables.append(Table(str(paper), f"{str(paper).title()}'s protocol over random splits", header, rows, note))
    return tables
