"""The search for the expander. It sees every row but no label, and its scores are search scores, not results."""

from dataclasses import dataclass, field
from itertools import product
from math import ceil

import numpy as np

from wdbc_cli import workers
from wdbc_cli.errors import InputError
from wdbc_cli.nn.fit import Fit, Recipe, Trained
from wdbc_cli.nn.optimizers import optimizer_named
from wdbc_cli.params import TuneParams
from wdbc_cli.study.papers.crossfit import Design, Problem
from wdbc_cli.study.papers.expansion import blind_splits, expansion_problem
from wdbc_cli.study.seeds import seed_of
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset

SURVIVORS = 1 / 3  # The share that each round of halving keeps, and of the next round's epochs that it has trained for
FIRST_ROUND = 40  # Epochs. Before this, a network's rank says more of how it began than of how it will end


@dataclass
class Trial:
    """One candidate, and its networks in each round that it survived: [round][fold]."""

    design: Design
    rounds: list[list[Trained]] = field(default_factory=list)

    @property
    def diverged(self) -> bool:
        return any(fold.diverged for fold in self.rounds[-1])

    @property
    def epochs(self) -> int:
        return min(int(fold.history.epochs[-1]) for fold in self.rounds[-1])

    @property
    def steps(self) -> int:
        return sum(fold.steps for folds in self.rounds for fold in folds)

    @property
    def mse(self) -> float:
        return np.inf if self.diverged else float(np.mean([fold.history.holdout_loss[-1] for fold in self.rounds[-1]]))

    def curve(self, name: str) -> np.ndarray:
        """One series of the history, averaged over the folds. Only for a candidate that did not diverge."""
        return np.hstack([np.mean([getattr(fold.history, name) for fold in folds], axis=0) for folds in self.rounds])


def candidates(params: TuneParams, shortcuts: Shortcuts) -> list[Design]:
    optimizer = optimizer_named(params.optimizer, params.momentum)
    recipe = shortcuts.recipe(
        Recipe(params.epochs, optimizer=optimizer, batch_size=params.batch_size, schedule=params.schedule)
    )
    grid = product(params.layers, params.widths, params.l2, params.rates, params.activations)
    return [Design((width,) * depth, l2, rate, recipe, g, params.init, params.l1) for depth, width, l2, rate, g in grid]


def pauses(params: TuneParams, count: int) -> list[int | None]:
    """The epoch at which each round ends; None for the last."""
    ends: list[int | None] = [None]
    epoch = params.epochs
    while params.search == "halving" and count > 2 and epoch * SURVIVORS >= FIRST_ROUND:
        epoch, count = ceil(epoch * SURVIVORS), ceil(count * SURVIVORS)
        ends.insert(0, epoch)
    return ends


def round_of(trial: Trial, problems: list[Problem], pause: int | None, seed: int) -> list[Fit]:
    return [
        trial.design.fit(
            problem.inputs,
            problem.targets,
            problem.split.train,
            seed_of(seed, "tune", trial.design, fold),
            holdout=problem.split.test,
            pause=pause,
            resume=trial.rounds[-1][fold].checkpoint if trial.rounds else None,
        )
        for fold, problem in enumerate(problems)
    ]


def search(data: Dataset, params: TuneParams, shortcuts: Shortcuts, seed: int) -> tuple[list[Trial], Trial]:
    """Every candidate's trial, and the winner's. A grid is successive halving with a single round."""
    splits = blind_splits(data, params.folds, seed, "tune")
    problems = [expansion_problem(data, split, params.inputs == "whitened")[1] for split in splits]
    trials = alive = [Trial(design) for design in candidates(params, shortcuts)]
    for pause in pauses(params, len(trials)):
        fits = [fit for trial in alive for fit in round_of(trial, problems, pause, seed)]
        done = iter(workers.train_all(f"{len(alive)} candidates", fits))
        for trial in alive:
            trial.rounds.append([next(done) for _ in problems])
        ranked = sorted((trial for trial in alive if not trial.diverged), key=lambda trial: trial.mse)
        if not ranked:
            raise InputError("Every candidate diverged. Lower tune.rates.")
        alive = ranked[: ceil(len(alive) * SURVIVORS)]
    return trials, alive[0]
