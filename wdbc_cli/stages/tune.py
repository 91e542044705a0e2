"""Search for the expander."""

from typing import Any

import pandas as pd

from wdbc_cli.stages.context import Context
from wdbc_cli.study.papers.crossfit import Design
from wdbc_cli.study.papers.expansion import Expander
from wdbc_cli.study.papers.tuning import Trial, search

CURVES = 5


def run(context: Context) -> dict[str, Any]:
    params = context.params.tune
    trials, best = search(context.data, params, context.shortcuts, context.params.seed)
    # Those that trained longest come first: a score from an earlier round of halving is not comparable.
    ranked = sorted(trials, key=lambda trial: (trial.diverged, -trial.epochs, trial.mse))
    diverged = [trial for trial in trials if trial.diverged]
    if diverged:
        context.note(f"{len(diverged)} of {len(trials)} candidates diverged, such as {diverged[0].design}.")

    context.save("expander.npz", Expander(best.design, params.inputs == "whitened"))
    context.write_table("results.csv", [row(trial) for trial in ranked])
    context.write_table("curves.csv", pd.concat([curves(trial) for trial in ranked[:CURVES] if not trial.diverged]))
    return {
        "best": settings(best.design),
        "mse": best.mse,
        "search": params.search,
        "candidates": len(trials),
        "diverged": len(diverged),
        "fits": len(trials) * params.folds,
        "steps": sum(trial.steps for trial in trials),
    }


def settings(design: Design) -> dict[str, Any]:
    shape = {"layers": len(design.hidden), "width": design.hidden[0]}
    return shape | {"l2": design.l2, "rate": design.rate, "activation": design.activation}


def row(trial: Trial) -> dict[str, Any]:
    mse = None if trial.diverged else trial.mse
    return settings(trial.design) | {"epochs": trial.epochs, "mse": mse, "diverged": trial.diverged}


def curves(trial: Trial) -> pd.DataFrame:
    series = {name: trial.curve(name) for name in ("epochs", "loss", "holdout_loss")}
    return pd.DataFrame({"candidate": str(trial.design), **series})
