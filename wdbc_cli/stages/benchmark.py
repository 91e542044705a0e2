"""Agarap's models and the baselines, on the shared folds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wdbc_cli.errors import InputError
from wdbc_cli.params import NETWORKS
from wdbc_cli.stages.context import Context
from wdbc_cli.stages.oof_expand import load_expansions
from wdbc_cli.stages.scoring import comparison, evaluator_of, flat, scores
from wdbc_cli.study.evaluation.folds import outer_splits
from wdbc_cli.study.learners.encoding import encoder_for
from wdbc_cli.study.papers import agarap


def sittings_of(context: Context) -> list[agarap.Sitting]:
    data, features = context.data, context.params.benchmark.features
    if features == "expanded":
        return [agarap.Sitting(each.split, each.table(data), data.labels) for each in load_expansions(context)[:-1]]
    columns = data.cheap if features == "cheap" else data.every
    return [
        agarap.Sitting(split, encoder_for(data, split.train, columns)(data.values).astype(np.float32), data.labels)
        for split in outer_splits(data, context.folds, 2, context.params.seed)
    ]


def run(context: Context) -> dict[str, Any]:
    params, evaluator, sittings = context.params.benchmark, evaluator_of(context), sittings_of(context)
    features = sittings[0].inputs.shape[1]
    models = [model for model in params.models if model != "gru_svm" or context.shortcuts.allows_gru(features)]
    if not models:
        raise InputError("No model is left to run. Add one with --models, or set evaluation.adapt to false.")
    few = sittings[: params.slow_repeats * evaluator.fold_count]
    plan: dict[str, list[agarap.Sitting]] = {model: few if model in agarap.SLOW else sittings for model in models}
    answers = agarap.examine(plan, params, context.shortcuts, context.params.seed)
    made = {m: evaluator.gather([each.split for each in plan[m]], [each.scores for each in answers[m]]) for m in models}
    scored = {model: scores(evaluator, made[model]) for model in models}
    best = max(models, key=lambda model: scored[model]["auc"].value)
    against = {model: comparison(evaluator, made[model], made[best]) for model in models if model != best}
    tied = [model for model, each in against.items() if each["auc"].high >= 0]

    rows = [
        {"model": model, **flat(scored[model]), **table_two(scored[model], answers[model]), "repeats": len(made[model])}
        for model in models
    ]
    context.write_table("comparison.csv", rows)
    context.write_table(
        "timings.csv", [{"model": m, "seconds": np.mean([a.seconds for a in answers[m]])} for m in models]
    )
    if trained := [curve(model, answers[model]) for model in models if model in NETWORKS]:
        context.write_table("curves.csv", pd.concat(trained))
    return {"models": scored, "features": params.features, "best": best, "tied_with_best": tied, "vs_best": against}


def table_two(scored: dict[str, Any], answers: Sequence[agarap.Answer]) -> dict[str, Any]:
    """The rows of the paper's Table 2, with the disease as the positive class."""
    tpr, tnr = scored["sensitivity"].value, scored["specificity"].value
    points = round(np.mean([answer.data_points for answer in answers]))
    return {"tpr": tpr, "tnr": tnr, "fpr": 1 - tnr, "fnr": 1 - tpr, "epochs": answers[0].epochs, "data_points": points}


def curve(model: str, answers: Sequence[agarap.Answer]) -> pd.DataFrame:
    histories = [answer.history for answer in answers if answer.history]
    accuracy = np.mean([history.metric for history in histories], axis=0)
    return pd.DataFrame({"model": model, "epoch": histories[0].epochs, "accuracy": accuracy})
