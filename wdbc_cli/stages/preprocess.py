"""Read and check the table, and draw the folds that every later stage shares."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from wdbc_cli.stages.context import Context, dataset_table
from wdbc_cli.study.description import ClassSummary, Description
from wdbc_cli.study.evaluation.folds import assign_folds
from wdbc_cli.study.learners.encoding import feature_names
from wdbc_cli.study.panels.gaps import auc_of_gaps
from wdbc_cli.tables.dataset import Column, Dataset, patient_weights
from wdbc_cli.tables.load import load_dataset


def run(context: Context) -> Description:
    params = context.params
    data = context.results.data = load_dataset(params.data)
    patients, weights = int(data.patients.max()) + 1, patient_weights(data.patients)
    repeats = context.shortcuts.repeats(params.evaluation.repeats, patients)
    folds = assign_folds(data, params.evaluation.folds, repeats, params.seed)
    prevalence = weights @ data.labels / patients

    context.save("dataset.npz", data)
    context.save("folds.npz", folds)
    context.write_table("dataset.csv", dataset_table(data, data.values))
    context.write_table("folds.csv", {"id": data.ids} | {f"repeat_{r + 1}": row + 1 for r, row in enumerate(folds)})
    summaries = tuple(ClassSummary(**row) for row in by_class(data))
    context.write_table("by_class.csv", summaries)
    return Description(
        rows=len(data.labels),
        positives=int(data.labels.sum()),
        features=len(data.columns),
        cheap_features=len(data.cheap),
        missing_cells=int(np.isnan(data.values).sum()),
        censored_cells=sum(data.reading.censored.values()),
        rows_left_out=sum(data.reading.left_out.values()),
        patients=patients,
        prevalence=prevalence,
        majority_share=max(prevalence, 1 - prevalence),
        folds=params.evaluation.folds,
        repeats=repeats,
        gaps_auc=auc_of_gaps(data, folds, params.seed),
        by_class=summaries,
    )


def by_class(data: Dataset) -> Iterator[dict[str, Any]]:
    """For each class: quartiles of an amount or the count of a level, and the missing cells."""
    for column, values in zip(data.columns, data.values.T, strict=True):
        levels = levels_of(column, values)
        for (feature, level), label in product(levels.items() or [(column.name, None)], (1, 0)):
            own = values[data.labels == label]
            known = own[~np.isnan(own)]
            quartiles = np.quantile(known, [0.25, 0.5, 0.75]) if len(known) and not levels else [np.nan] * 3
            yield {
                "feature": feature,
                "column": column.name,
                "label": label,
                "rows": len(own),
                "missing": len(own) - len(known),
                "count": (known == level).sum() if levels else np.nan,
                **dict(zip(("q1", "median", "q3"), quartiles, strict=True)),
            }


def levels_of(column: Column, values: np.ndarray) -> dict[str, float]:
    """The values to count, by name. A number that takes only two, such as sex, has no useful quartiles."""
    if column.levels:
        return {name: level for level, name in enumerate(feature_names([column]))}
    seen = np.unique(values[~np.isnan(values)])
    return {f"{column.name} = {seen[-1]:g}": seen[-1]} if 0 < len(seen) <= 2 else {}
