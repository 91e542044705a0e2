"""The search for the expander. It sees every row but no label, and its scores are search scores, not results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import ceil

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.nn.fit import History, Recipe
from wdbc_cli.nn.optimizers import optimizer_named
from wdbc_cli.params import TuneParams
from wdbc_cli.study.papers.expansion import Encoders, Expander, blind_splits, columns_to_predict
from wdbc_cli.study.papers.trials import FIRST_ROUND, Design, Problem, Trial, advance, halving_pauses, survivors
from wdbc_cli.study.seeds import seed_of
from wdbc_cli.study.serial import Detail
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset

CHECKS = (0.15, 0.22, 0.4, 0.6)  # The shares of the epochs at which a candidate that can no longer win is stopped
CURVES = 5


@dataclass(frozen=True)
class Settings:
    layers: int
    width: int
    l2: float
    rate: float
    activation: str


@dataclass(frozen=True)
class Candidate:
    settings: Settings
    epochs: int  # That it trained for
    mse: float | None  # By then; None if it diverged


@dataclass(frozen=True)
class Curve:
    """One candidate's training, averaged over the folds."""

    candidate: str
    history: History


@dataclass(frozen=True)
class TuneResult:
    best: Settings
    mse: float
    mse_of_mean: float  # Of guessing each feature's training mean
    search: str
    candidates: int
    diverged: int
    fits: int
    steps: int
    ranking: Detail[tuple[Candidate, ...]]  # The winner first
    curves: Detail[tuple[Curve, ...]]  # Of the first few
    expander: Detail[Expander]


def tune(data: Dataset, params: TuneParams, shortcuts: Shortcuts, seed: int) -> TuneResult:
    costly = columns_to_predict(data, shortcuts, seed)
    whiten = params.inputs == "whitened"
    splits = blind_splits(data, params.folds, seed, "tune")
    problems = [Encoders.of(data, split, costly=costly, whiten=whiten).problem(data, split) for split in splits]
    trials = [trial_of(design, problems, seed) for design in designs(params, shortcuts)]
    winner = search(trials, params)
    ranked = sorted(trials, key=lambda trial: (trial is not winner, score(trial)))
    diverged = [trial for trial in trials if trial.diverged]
    if diverged:
        shortcuts.say(f"{len(diverged)} of {len(trials)} candidates diverged, such as {diverged[0].design}.")
    return TuneResult(
        best=settings_of(winner.design),
        mse=score(winner),
        mse_of_mean=float(np.mean([error_of_mean(problem) for problem in problems])),
        search=params.search,
        candidates=len(trials),
        diverged=len(diverged),
        fits=len(trials) * params.folds,
        steps=sum(trial.steps for trial in trials),
        ranking=tuple(Candidate(settings_of(t.design), t.epochs, None if t.diverged else score(t)) for t in ranked),
        curves=tuple(Curve(str(trial.design), history(trial)) for trial in ranked[:CURVES] if not trial.diverged),
        expander=Expander(winner.design, costly, whiten),
    )


def designs(params: TuneParams, shortcuts: Shortcuts) -> list[Design]:
    optimizer = optimizer_named(params.optimizer, params.momentum)
    recipe = Recipe(params.epochs, optimizer=optimizer, batch_size=params.batch_size, schedule=params.schedule)
    recipe = shortcuts.recipe(recipe)
    grid = product(params.layers, params.widths, params.l2, params.rates, params.activations)
    return [
        Design((width,) * depth, l2, rate, recipe, activation, params.init, params.l1)
        for depth, width, l2, rate, activation in grid
    ]


def settings_of(design: Design) -> Settings:
    return Settings(len(design.hidden), design.hidden[0], design.l2, design.rate, design.activation)


def trial_of(design: Design, problems: Sequence[Problem], seed: int) -> Trial:
    fits = []
    for fold, problem in enumerate(problems):
        fit = design.fit(problem, problem.split.train, seed_of(seed, "tune", design, fold))
        fits.append(replace(fit, holdout=problem.split.test))
    return Trial(design, fits)


def error_of_mean(problem: Problem) -> float:
    """On the test rows. A fold with no known cell scores zero, as a network does there."""
    rows = problem.split.test
    targets = problem.targets[rows]
    cells = ~np.isnan(targets) * problem.row_weights[rows, None]
    return float(np.nansum(np.square(targets) * cells) / (cells.sum() or 1))


def history(trial: Trial) -> History:
    """Over all its rounds, averaged over the folds. Only for a candidate that did not diverge."""

    def series(name: str) -> np.ndarray:
        return np.mean([np.hstack([getattr(each.history, name) for each in rounds]) for rounds in trial.rounds], axis=0)

    return History(series("epochs").astype(int), series("loss"), series("holdout_loss"), series("metric"))


def score(trial: Trial) -> float:
    """Its validation MSE as it stands."""
    return np.inf if trial.diverged else float(np.mean([each.history.holdout_loss[-1] for each in trial.trained]))


def best_hope(trial: Trial) -> float:
    """The score that it would end on if it kept up the pace of the last quarter of its training. Learning slows down,
    so this errs in its favour."""
    past = history(trial)
    span = trial.epochs / 4
    pace = (np.interp(trial.epochs - span, past.epochs, past.holdout_loss) - score(trial)) / span
    return score(trial) - max(0.0, float(pace)) * (trial.design.recipe.epochs - trial.epochs)


def search(trials: Sequence[Trial], params: TuneParams) -> Trial:
    """Train in rounds, and return the winner, which has always had all its epochs.

    A candidate that cannot catch the leader is left waiting, and is taken up again if the leader falls back. Halving
    also drops, for good, all but the best third at each of its pauses.
    """
    cuts = halving_pauses(params.epochs, len(trials)) if params.search == "halving" else []
    checks = [ceil(share * params.epochs) for share in CHECKS] if params.stop_early else []
    pauses = sorted({*cuts, *(epoch for epoch in checks if epoch >= FIRST_ROUND)})

    def next_pause(trial: Trial) -> int | None:
        return next((epoch for epoch in pauses if not trial.rounds or epoch > trial.epochs), None)

    alive = list(trials)
    running = alive
    while running:
        advance(f"candidates: {len(running)}", running, [next_pause(trial) for trial in running])
        ranked = sorted((trial for trial in alive if not trial.diverged), key=score)
        if not ranked:
            raise InputError("Every candidate diverged. Lower tune.rates.")
        if cuts and max(trial.epochs for trial in running) >= cuts[0]:
            ranked = ranked[: survivors(len(alive))]
            cuts = cuts[1:]
        alive = ranked
        running = [trial for trial in alive if not trial.finished]
        if params.stop_early:
            running = [trial for trial in running if best_hope(trial) <= score(alive[0])]
    return alive[0]
