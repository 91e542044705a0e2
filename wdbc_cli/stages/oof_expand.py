"""Expand the cheap columns to all of them: the paper's out-of-fold table, and one expansion inside each split."""

from dataclasses import replace
from typing import Any

from wdbc_cli.nn.dense import Dense
from wdbc_cli.nn.fit import Recipe
from wdbc_cli.nn.losses import SquaredError
from wdbc_cli.nn.network import Ensemble
from wdbc_cli.nn.optimizers import SGD, Adam
from wdbc_cli.stages.context import Context, dataset_table
from wdbc_cli.study.evaluation.folds import Split, nested_splits
from wdbc_cli.study.learners.encoding import Encoder, feature_names
from wdbc_cli.study.papers.crossfit import Design
from wdbc_cli.study.papers.expansion import (
    Expander,
    Expansion,
    blind_splits,
    errors,
    expand,
    expanded_values,
    paper_expander,
)


def load_expander(context: Context, stage: str = "oof-expand") -> Expander:
    return context.load(stage, "expander.npz", Expander, Design, Recipe, SquaredError, Adam, SGD)


def load_expansions(context: Context) -> tuple[Expansion, ...]:
    """One for each outer split, and a last for all rows."""
    return context.load("oof-expand", "nested.npz", Expansion, Split, Encoder, Ensemble, Dense)


def chosen_expander(context: Context) -> Expander:
    if context.params.oof_expand.network == "tuned":
        return load_expander(context, "tune")
    paper = paper_expander()
    return replace(paper, design=replace(paper.design, recipe=context.shortcuts.recipe(paper.design.recipe)))


def run(context: Context) -> dict[str, Any]:
    data, params, seed = context.data, context.params.oof_expand, context.params.seed
    expander = replace(chosen_expander(context), seeds=params.seeds)
    splits = blind_splits(data, params.folds, seed, "table")
    expansions = expand(data, [*splits, *nested_splits(data, context.folds, params.folds, seed)], expander, seed)
    table, nested = expansions[: params.folds], expansions[params.folds :]
    missed = errors(data, splits, [each.predicted[each.split.test] for each in table])

    context.save("expander.npz", expander)
    context.save("nested.npz", tuple(nested))
    context.write_table("expanded.csv", dataset_table(data, expanded_values(data, table)))
    features = feature_names([data.columns[column] for column in data.costly])
    context.write_table("errors.csv", {"feature": features, "mse": missed.mean(0), "mse_raw": missed.mean(0, raw=True)})
    return {
        "mse": missed.mean(),
        "mse_raw": missed.mean(raw=True),
        "network": str(expander.design),
        "inputs": "whitened" if expander.whiten else "plain",
        "epochs": expander.design.recipe.epochs,
    }
