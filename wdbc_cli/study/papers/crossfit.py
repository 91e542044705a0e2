"""Cross-fitting: a network for each inner fold of a split. Each training row is predicted by the networks that never
saw it, and every other row by the mean of them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wdbc_cli import workers
from wdbc_cli.nn.dense import perceptron
from wdbc_cli.nn.fit import Fit, Recipe, Trained
from wdbc_cli.nn.network import Ensemble
from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.seeds import seed_of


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
        shape = "-".join(map(str, self.hidden))
        return f"{f'{shape} {self.activation}' if shape else 'linear'}, L2 {self.l2:g}, rate {self.rate:g}"

    def fit(self, inputs: np.ndarray, targets: np.ndarray, rows: np.ndarray, seed: tuple[int, ...], **more: Any) -> Fit:
        layers = perceptron(self.hidden, targets.shape[1], self.activation, self.l1, self.l2, self.init)
        return Fit(layers, self.recipe, inputs, targets, rows, seed, self.rate, **more)


@dataclass(frozen=True, eq=False)
class Problem:
    """Every row of the table, encoded as one split's training rows taught."""

    split: Split
    inputs: np.ndarray
    targets: np.ndarray
    output_weights: np.ndarray | None = None  # (inner folds, outputs)


@dataclass(frozen=True, eq=False)
class CrossFitted:
    problem: Problem
    folds: list[Ensemble]
    diverged: bool

    @property
    def network(self) -> Ensemble:
        return Ensemble.join(self.folds)

    def outputs(self) -> np.ndarray:
        """For every row of the table. NaN for the training rows of a plain split, which has no fold to spare them."""
        split, inputs = self.problem.split, self.problem.inputs
        outputs = np.full(self.problem.targets.shape, np.nan)
        outputs[split.test] = self.network(inputs[split.test])
        for network, (_, held_out) in zip(self.folds, split.inner_folds(), strict=True):
            outputs[held_out] = network(inputs[held_out])
        return outputs


def fits_for(problem: Problem, design: Design, seeds: int, seed: tuple[int, ...]) -> list[Fit]:
    inputs, targets = (np.asarray(table, np.float32) for table in (problem.inputs, problem.targets))
    return [
        design.fit(
            inputs,
            targets,
            rows,
            (*seed, *seed_of(member, design, problem.split.name, fold)),
            output_weights=None if problem.output_weights is None else problem.output_weights[fold],
        )
        for fold, (rows, _) in enumerate(problem.split.inner_folds())
        for member in range(seeds)
    ]


def cross_fit(
    name: str, problems: Sequence[Problem], designs: Sequence[Design], seeds: int, seed: int
) -> list[list[CrossFitted]]:
    """Every design on every problem, indexed [problem][design]. All are trained in one go, so that they can stack."""
    fits = [[fits_for(problem, design, seeds, seed_of(seed, name)) for design in designs] for problem in problems]
    done = iter(workers.train_all(name, [fit for row in fits for cell in row for fit in cell]))

    def collect(problem: Problem, trained: list[Trained]) -> CrossFitted:
        networks = [each.network for each in trained]
        folds = [Ensemble.join(networks[start : start + seeds]) for start in range(0, len(networks), seeds)]
        return CrossFitted(problem, folds, any(each.diverged for each in trained))

    return [[collect(p, [next(done) for _ in cell]) for cell in row] for p, row in zip(problems, fits, strict=True)]
