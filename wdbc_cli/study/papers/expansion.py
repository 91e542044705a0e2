"""Bogner's expansion: predicting the costly columns from the cheap ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.nn.fit import Recipe
from wdbc_cli.nn.network import Ensemble
from wdbc_cli.nn.optimizers import Adam
from wdbc_cli.study.evaluation.folds import Split, deal
from wdbc_cli.study.learners.encoding import Encoder, encoder_for
from wdbc_cli.study.logistic import fit_logistic, with_intercept
from wdbc_cli.study.papers.crossfit import CrossFit, cross_fit
from wdbc_cli.study.papers.trials import Design, Problem, until_converged
from wdbc_cli.study.seeds import seed_of
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset

# Adam's usual β₂ of 0.999 averages out the noise of minibatches. A full batch has none, and so long a memory of the
# first, large gradients only shortens the later steps.
FULL_BATCH_ADAM = Adam(beta2=0.95)
REWEIGHTING_SHARE = 0.06  # Of the expander's epochs, for which a trained one goes on under the weighted loss


class DivergedError(InputError):
    pass


@dataclass(frozen=True)
class Expander:
    design: Design
    costly: tuple[int, ...]  # The columns that it predicts
    whiten: bool
    seeds: int = 1

    def stopping_early(self) -> "Expander":
        recipe = until_converged(self.design.recipe)
        if recipe.patience and isinstance(recipe.optimizer, Adam):
            recipe = replace(recipe, optimizer=FULL_BATCH_ADAM)
        return replace(self, design=replace(self.design, recipe=recipe))


def paper_expander(costly: tuple[int, ...], epochs: int = 500) -> Expander:
    """The paper gives no number of epochs for it; 500 is that of its classifier."""
    return Expander(Design((32, 32), 1e-3, 1e-2, Recipe(epochs), init="bogner"), costly, whiten=False)


def columns_to_predict(data: Dataset, shortcuts: Shortcuts, seed: int) -> tuple[int, ...]:
    """All the costly columns or, on a very wide table, a sample that is drawn without a look at any value."""
    count = shortcuts.features(len(data.costly), "the expander predicts a random {} of the costly columns")
    sample = np.random.default_rng(seed_of(seed, "costly")).choice(data.costly, count, replace=False)
    return tuple(sorted(sample.tolist()))


@dataclass(frozen=True, eq=False)
class Encoders:
    """What one split's training rows taught of the expander's inputs and of its targets."""

    cheap: Encoder
    costly: Encoder

    @classmethod
    def of(cls, data: Dataset, split: Split, *, costly: Sequence[int], whiten: bool) -> "Encoders":
        return cls(encoder_for(data, split.train, data.cheap, whiten), encoder_for(data, split.train, costly))

    def problem(self, data: Dataset, split: Split) -> Problem:
        inputs = self.cheap(data.values).astype(np.float32)
        targets = self.costly.targets(data.values).astype(np.float32)
        return Problem(split, inputs, targets, data.weights)


@dataclass(frozen=True, eq=False)
class Expansion:
    """One split's expander, and its prediction of every row that it had not seen."""

    split: Split
    encoders: Encoders
    network: Ensemble
    predicted: np.ndarray  # (rows, costly features), standardised by the split's training rows
    epochs: int  # The most that any of its networks trained for

    @classmethod
    def of(cls, encoders: Encoders, trial: CrossFit) -> "Expansion":
        if trial.diverged:
            raise DivergedError(f"The expander ({trial.design}) diverged. Lower tune.rates.")
        split = trial.problem.split
        predicted = np.full(trial.problem.targets.shape, np.nan, np.float32)
        predicted[split.train] = trial.held_out()
        predicted[split.test] = trial.tested()
        return cls(split, encoders, trial.network, predicted, trial.epochs)

    def table(self, data: Dataset) -> np.ndarray:
        """What a classifier sees: the cheap features beside the predicted costly ones."""
        return np.hstack([self.encoders.cheap(data.values), self.predicted], dtype=np.float32)


def blind_splits(data: Dataset, folds: int, seed: int, purpose: str) -> list[Split]:
    """One round of folds, drawn without a look at the labels."""
    assigned = deal(data.patients, folds, seed_of(seed, purpose))
    return [Split.plain(f"{purpose} {fold}", assigned == fold) for fold in range(folds)]


def expand(data: Dataset, splits: Sequence[Split], expander: Expander, seed: int) -> list[Expansion]:
    """It sees no label."""
    encoders = [Encoders.of(data, split, costly=expander.costly, whiten=expander.whiten) for split in splits]
    problems = [each.problem(data, split) for each, split in zip(encoders, splits, strict=True)]
    trials = cross_fit("expander", problems, expander.design, seeds=expander.seeds, seed=seed)
    return list(map(Expansion.of, encoders, trials))


def reweight(data: Dataset, expansions: Sequence[Expansion], expander: Expander, seed: int) -> list[Expansion]:
    """Train each network on, over the same rows as before, with a loss that favours what matters to the diagnosis."""
    problems = [
        replace(
            each.encoders.problem(data, each.split),
            output_weights=diagnostic_weights(data, each.split, each.encoders.costly),
            starts=each.network.weights,
        )
        for each in expansions
    ]
    recipe = expander.design.recipe
    epochs = max(1, round(REWEIGHTING_SHARE * recipe.epochs))
    design = replace(expander.design, recipe=replace(recipe, epochs=epochs, schedule="cosine", patience=None))
    trials = cross_fit("weighted expander", problems, design, seeds=expander.seeds, seed=seed)
    return [Expansion.of(each.encoders, trial) for each, trial in zip(expansions, trials, strict=True)]


def diagnostic_weights(data: Dataset, split: Split, costly: Encoder) -> np.ndarray:
    """For each inner fold, how much each costly feature matters: the size of its coefficient in a logistic model on
    the cheap and costly columns. The weights have mean 1, and a tenth is spread evenly so that none is given up."""
    values = data.values[split.train]
    costly_features = costly(values)
    cheap_features = encoder_for(data, split.train, data.cheap)(values)
    X = with_intercept(np.hstack([costly_features, cheap_features]))
    weights = split.in_training() * data.weights[split.train]
    beta = fit_logistic(X[None], data.labels[split.train], weights, penalty=3.0, tol=1e-2)
    sizes = np.abs(beta[:, : costly_features.shape[1]]) + 1e-12
    return 0.1 + 0.9 * sizes / sizes.mean(axis=1, keepdims=True)
