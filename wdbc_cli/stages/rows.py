"""Typed results as the rows of the CSV files that several stages write."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from scipy.special import expit

from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.evaluation.predictions import Predictions
from wdbc_cli.study.panels.results import Formula
from wdbc_cli.tables.dataset import Dataset


def flat(estimates: Mapping[str, Any], prefix: str = "") -> dict[str, float]:
    """auc, auc_low, auc_high, ... for each value that is an estimate."""
    row: dict[str, float] = {}
    for name, estimate in estimates.items():
        if isinstance(estimate, Estimate):
            key = prefix + name
            row |= {key: estimate.value, f"{key}_low": estimate.low, f"{key}_high": estimate.high}
    return row


def coefficient_rows(formulas: Iterable[Formula]) -> Iterator[dict[str, Any]]:
    for formula in formulas:
        model, auc = {"model": formula.name}, flat({"auc": formula.auc})
        yield (
            model
            | {"term": "intercept", "coefficient": formula.intercept, "odds_ratio_per_sd": None, "if_missing": None}
            | auc
        )
        for term in formula.terms:
            sizes = {"coefficient": term.coefficient, "odds_ratio_per_sd": term.odds_ratio_per_sd}
            yield model | {"term": term.name, **sizes, "if_missing": term.if_missing} | auc


def dataset_table(data: Dataset, values: np.ndarray) -> dict[str, Any]:
    """`id`, `label`, then these values of the features, with each categorical one as its levels."""
    table = {"id": data.ids, "label": data.labels}
    for column, cells in zip(data.columns, values.T, strict=True):
        codes = np.nan_to_num(cells, nan=-1).astype(int) if column.levels else None
        table[column.name] = cells if codes is None else np.array([*column.levels, ""], object)[codes]
    return table


def prediction_table(data: Dataset, folds: np.ndarray, made: Mapping[str, Predictions]) -> dict[str, np.ndarray]:
    """A row for each of the table's rows in each repeat: every model's probability, then its call, 1 or 0. Both are
    blank where it could make no call."""
    repeats = len(folds)
    table = {"id": np.tile(data.ids, repeats), "label": np.tile(data.labels, repeats)}
    table |= {"repeat": np.repeat(np.arange(repeats) + 1, len(data.ids)), "fold": folds.ravel() + 1}
    for name, each in made.items():
        table[name] = np.where(each.no_call, np.nan, expit(each.logits)).ravel()
    for name, each in made.items():
        table[f"{name}_call"] = np.where(each.no_call, "", each.calls.astype(int).astype(str)).ravel()
    return table
