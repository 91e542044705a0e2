"""A design for a network, and its trial on one problem: a set of networks that are trained in rounds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import ceil

import numpy as np

from wdbc_cli import workers
from wdbc_cli.nn.dense import perceptron
from wdbc_cli.nn.fit import Fit, Recipe, Trained
from wdbc_cli.study.evaluation.folds import Split

SURVIVORS = 1 / 3  # The share that each round of halving keeps, and of the next round's epochs that it has trained for
FIRST_ROUND = 40  # Epochs. Before this, a network's rank says more of how it began than of how it will end
# A network has converged when this many epochs lower its training loss by less than this share.
PATIENCE = 20
TOLERANCE = 0.004


@dataclass(frozen=True, eq=False)
class Problem:
    """Every row of the table, encoded as one split's training rows taught."""

    split: Split
    inputs: np.ndarray
    targets: np.ndarray
    row_weights: np.ndarray  # A patient's rows share a weight of 1
    output_weights: np.ndarray | None = None  # (inner folds, outputs)
    starts: np.ndarray | None = None  # First weights, (inner folds × seeds, weights)


@dataclass(frozen=True)
class Design:
    """A feed-forward network and its training, for any numbers of inputs and outputs."""

    hidden: tuple[int, ...]
    l2: float
    rate: float
    recipe: Recipe
    activation: str = "leaky_relu"
    init: str = "glorot"
    l1: float = 0.0

    def __str__(self) -> str:
        widths = "-".join(map(str, self.hidden))
        shape = f"{widths} {self.activation}" if self.hidden else "linear"
        return f"{shape}, L2 {self.l2:g}, rate {self.rate:g}"

    def fit(self, problem: Problem, rows: np.ndarray, seed: tuple[int, ...]) -> Fit:
        layers = perceptron(self.hidden, problem.targets.shape[1], self.activation, self.l1, self.l2, self.init)
        weights = problem.row_weights
        return Fit(layers, self.recipe, problem.inputs, problem.targets, rows, seed, self.rate, row_weights=weights)


def until_converged(recipe: Recipe) -> Recipe:
    """With `epochs` as the most. The loss of a minibatch is too noisy to tell convergence by, so those run on."""
    if recipe.batch_size is not None:
        return recipe
    return replace(recipe, patience=PATIENCE, tolerance=TOLERANCE)


@dataclass(eq=False)
class Trial:
    design: Design
    fits: list[Fit]
    rounds: list[list[Trained]] = field(default_factory=list)  # [fit][round]

    @property
    def trained(self) -> list[Trained]:
        """Each network as it stands."""
        return [rounds[-1] for rounds in self.rounds]

    @property
    def diverged(self) -> bool:
        return any(each.diverged for each in self.trained)

    @property
    def finished(self) -> bool:
        return self.diverged or not any(each.checkpoint for each in self.trained)

    @property
    def epochs(self) -> int:
        return max(int(each.history.epochs[-1]) for each in self.trained)

    @property
    def steps(self) -> int:
        return sum(each.steps for rounds in self.rounds for each in rounds)


def advance(name: str, trials: Sequence[Trial], pauses: Sequence[int | None]) -> None:
    """Train each trial on to its pause, or to its end for None. All go in one call, so that they can stack."""
    fits = []
    records = []
    for trial, pause in zip(trials, pauses, strict=True):
        trial.rounds = trial.rounds or [[] for _ in trial.fits]
        for fit, rounds in zip(trial.fits, trial.rounds, strict=True):
            if not rounds or rounds[-1].checkpoint:
                fits.append(replace(fit, pause=pause, resume=rounds[-1].checkpoint if rounds else None))
                records.append(rounds)
    if fits:
        for rounds, trained in zip(records, workers.train_all(name, fits), strict=True):
            rounds.append(trained)


def halving_pauses(epochs: int, candidates: int) -> list[int]:
    """The epochs at which successive halving keeps only the best candidates."""
    pauses: list[int] = []
    while candidates > 1 and epochs * SURVIVORS >= FIRST_ROUND:
        epochs = ceil(epochs * SURVIVORS)
        candidates = survivors(candidates)
        pauses.insert(0, epochs)
    return pauses


def survivors(candidates: int) -> int:
    return ceil(candidates * SURVIVORS)
