"""Bogner's expansion: predicting the costly columns from the cheap ones, and measuring how well that goes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wdbc_cli.errors import InputError
from wdbc_cli.nn.fit import Recipe
from wdbc_cli.nn.network import Ensemble
from wdbc_cli.study.evaluation.folds import Split, deal
from wdbc_cli.study.learners.encoding import Encoder, encoder_for
from wdbc_cli.study.logistic import fit_logistic, with_intercept
from wdbc_cli.study.papers.crossfit import Design, Problem, cross_fit
from wdbc_cli.study.seeds import seed_of
from wdbc_cli.tables.dataset import Dataset


@dataclass(frozen=True)
class Expander:
    design: Design
    whiten: bool
    seeds: int = 1


def paper_expander(epochs: int = 500) -> Expander:
    """The paper gives no number of epochs for it; 500 is that of its classifier."""
    return Expander(Design((32, 32), 1e-3, 1e-2, Recipe(epochs), init="bogner"), whiten=False)


@dataclass(frozen=True, eq=False)
class Expansion:
    """One split's expander, and its prediction of every row that it had not seen."""

    split: Split
    encoder: Encoder
    network: Ensemble
    predicted: np.ndarray  # (rows, costly features), standardised by the split's training rows

    def table(self, data: Dataset) -> np.ndarray:
        """What a classifier sees: the cheap features beside the predicted costly ones."""
        return np.hstack([self.encoder(data.values), self.predicted], dtype=np.float32)


def blind_splits(data: Dataset, folds: int, seed: int, purpose: str) -> list[Split]:
    """One round of folds, drawn without a look at the labels."""
    assigned = deal(data.patients, folds, seed_of(seed, purpose))
    return [Split.plain(f"{purpose} {fold}", assigned == fold) for fold in range(folds)]


def expansion_problem(data: Dataset, split: Split, whiten: bool) -> tuple[Encoder, Problem]:
    encoder = encoder_for(data, split.train, data.cheap, whiten)
    targets = encoder_for(data, split.train, data.costly).targets(data.values)
    return encoder, Problem(split, encoder(data.values).astype(np.float32), targets.astype(np.float32))


def diagnostic_weights(data: Dataset, split: Split) -> np.ndarray:
    """For each inner fold, how much each costly feature matters: the size of its coefficient in a logistic model on
    all the columns. The weights have mean 1, and a tenth is spread evenly so that no feature is given up."""
    encoder = encoder_for(data, split.train, data.every)
    X = with_intercept(encoder(data.values[split.train]))[None]
    beta = fit_logistic(X, data.labels[split.train], split.in_training(), penalty=3.0, tol=1e-2)
    sizes = np.abs(beta[:, :-1][:, np.isin(encoder.sources, data.costly)]) + 1e-12
    return 0.1 + 0.9 * sizes / sizes.mean(axis=1, keepdims=True)


def expand(
    data: Dataset, splits: Sequence[Split], expander: Expander, seed: int, weighted: bool = False
) -> list[Expansion]:
    """Only a weighted expansion looks at labels, and then only at those of the rows that it trains on."""
    encoders, problems = zip(*(expansion_problem(data, split, expander.whiten) for split in splits), strict=True)
    if weighted:
        problems = tuple(replace(p, output_weights=diagnostic_weights(data, p.split)) for p in problems)
    name = "weighted expander" if weighted else "expander"
    fitted = [each for (each,) in cross_fit(name, problems, [expander.design], expander.seeds, seed)]
    if any(each.diverged for each in fitted):
        raise InputError(f"The {name} ({expander.design}) diverged. Lower tune.rates.")
    return [
        Expansion(split, encoder, each.network, each.outputs().astype(np.float32))
        for split, encoder, each in zip(splits, encoders, fitted, strict=True)
    ]


def least_squares(data: Dataset, split: Split, whiten: bool = False) -> np.ndarray:
    """The test rows' costly features as OLS predicts them, each fitted on the training rows that have it."""
    _, problem = expansion_problem(data, split, whiten)
    X, targets = with_intercept(problem.inputs.astype(float)).T, problem.targets[split.train]
    patterns: dict[bytes, list[int]] = {}
    for feature, gaps in enumerate(np.isnan(targets).T):
        patterns.setdefault(gaps.tobytes(), []).append(feature)
    beta = np.zeros((X.shape[1], targets.shape[1]))
    for features in patterns.values():
        rows = ~np.isnan(targets[:, features[0]])
        # The cut-off drops the direction that a column's indicators leave empty, which float32 has blurred.
        beta[:, features] = np.linalg.lstsq(X[split.train[rows]], targets[rows][:, features], rcond=1e-6)[0]
    return X[split.test] @ beta


@dataclass(frozen=True)
class Errors:
    """Sums of squared errors over test cells, each (splits, costly features). A missing cell is not counted."""

    in_variances: np.ndarray  # Of the split's training rows
    raw: np.ndarray
    cells: np.ndarray

    def mean(self, axis: int | None = None, raw: bool = False) -> np.ndarray:
        """Over everything, or for each feature (axis 0), split (1) or both (2). NaN where there are no cells."""
        sums, cells = self.raw if raw else self.in_variances, self.cells
        if axis != 2:
            sums, cells = sums.sum(axis), cells.sum(axis)
        return sums / np.where(cells > 0, cells, np.nan)


def errors(data: Dataset, splits: Sequence[Split], predictions: Sequence[np.ndarray]) -> Errors:
    """`predictions` are of each split's test rows."""
    sums = []
    for split, predicted in zip(splits, predictions, strict=True):
        encoder = encoder_for(data, split.train, data.costly)
        misses = predicted - encoder.targets(data.values[split.test])
        squares = np.square(misses), np.square(misses * encoder.sd), ~np.isnan(misses)
        sums.append([np.nansum(each, axis=0) for each in squares])
    return Errors(*np.swapaxes(sums, 0, 1))


def expanded_values(data: Dataset, expansions: Sequence[Expansion]) -> np.ndarray:
    """The paper's table: each row's costly columns in their own units, from the expander that did not see the row.
    A categorical column gets its likeliest level."""
    values = data.values.copy()
    for expansion in expansions:
        rows, encoder = expansion.split.test, encoder_for(data, expansion.split.train, data.costly)
        features = encoder.in_own_units(expansion.predicted[rows])
        for column in data.costly:
            own = features[:, encoder.sources == column]
            values[rows, column] = own.argmax(axis=1) if data.columns[column].levels else own[:, 0]
    return values
