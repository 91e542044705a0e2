"""How well the costly columns are predicted: out of fold, and beside least squares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wdbc_cli.params import ExpandParams
from wdbc_cli.study.evaluation.folds import Nested, Split, nested_splits
from wdbc_cli.study.evaluation.intervals import Estimate, resampled_t
from wdbc_cli.study.learners.encoding import Encoder, encoder_for, feature_names
from wdbc_cli.study.logistic import with_intercept
from wdbc_cli.study.papers.expansion import Encoders, Expander, Expansion, blind_splits, expand
from wdbc_cli.study.papers.trials import Problem
from wdbc_cli.study.serial import Detail
from wdbc_cli.tables.dataset import Dataset


@dataclass(frozen=True)
class Errors:
    """Sums over test cells, each (splits, costly features). A patient counts once, and a missing cell not at all."""

    in_variances: np.ndarray  # Squared errors, in variances of the split's training rows
    raw: np.ndarray
    cells: np.ndarray

    def in_raw_units(self) -> "Errors":
        return replace(self, in_variances=self.raw)

    def overall(self) -> float:
        return float(mean_of(self.in_variances.sum(), self.cells.sum()))

    def by_feature(self) -> np.ndarray:
        return mean_of(self.in_variances.sum(axis=0), self.cells.sum(axis=0))

    def by_split(self) -> np.ndarray:
        return mean_of(self.in_variances.sum(axis=1), self.cells.sum(axis=1))

    def by_split_and_feature(self) -> np.ndarray:
        return mean_of(self.in_variances, self.cells)


def mean_of(sums: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """NaN where there are no cells."""
    return sums / np.where(cells > 0, cells, np.nan)


def errors(data: Dataset, expansions: Sequence[Expansion], predictions: Sequence[np.ndarray] | None = None) -> Errors:
    """Of the expansions on their test rows, or of other `predictions` of the same rows."""
    if predictions is None:
        predictions = [each.predicted[each.split.test] for each in expansions]
    sums = []
    for expansion, predicted in zip(expansions, predictions, strict=True):
        encoder = expansion.encoders.costly
        rows = expansion.split.test
        misses = predicted - encoder.targets(data.values[rows])
        tables = np.square(misses), np.square(misses * encoder.sd), ~np.isnan(misses)
        sums.append([np.nansum(table * data.weights[rows, None], axis=0) for table in tables])
    return Errors(*np.swapaxes(sums, 0, 1))


def errors_of_mean(data: Dataset, expansions: Sequence[Expansion]) -> Errors:
    """Of guessing each feature's training mean, which is zero once standardised."""
    return errors(data, expansions, [np.zeros(1)] * len(expansions))


@dataclass(frozen=True)
class Feature:
    """A numeric column, or one level of a categorical one."""

    name: str
    column: str
    level: str | None


def features_of(data: Dataset, encoder: Encoder) -> list[Feature]:
    columns = [data.columns[index] for index in encoder.columns]
    parts = [(column.name, level) for column in columns for level in column.levels or (None,)]
    return [Feature(name, *part) for name, part in zip(feature_names(columns), parts, strict=True)]


@dataclass(frozen=True)
class FeatureError:
    feature: Feature
    mse: float
    mse_raw: float
    mse_of_mean: float


@dataclass(frozen=True)
class ExpansionResult:
    mse: float  # In training variances
    mse_raw: float
    mse_of_mean: float  # Of guessing each feature's training mean
    network: str
    inputs: str
    epochs: int  # The most that it may train for
    epochs_trained: int  # The most that any network did
    features: Detail[tuple[FeatureError, ...]]
    expander: Detail[Expander]


@dataclass(frozen=True, eq=False)
class Expanded:
    result: ExpansionResult
    values: np.ndarray  # The paper's table, like the dataset's `values`
    nested: Nested[Expansion]  # For the routes


def expand_out_of_fold(
    data: Dataset, folds: np.ndarray, expander: Expander, *, params: ExpandParams, seed: int
) -> Expanded:
    """The paper's out-of-fold table, and one expansion inside each of the shared splits."""
    expander = replace(expander, seeds=params.seeds)
    if params.stop_early and params.network == "tuned":
        expander = expander.stopping_early()
    splits = [*blind_splits(data, params.folds, seed, "table"), *nested_splits(data, folds, params.folds, seed)]
    expansions = expand(data, splits, expander, seed)
    table = expansions[: params.folds]
    missed = errors(data, table)
    raw = missed.in_raw_units()
    guessed = errors_of_mean(data, table)
    features = features_of(data, table[0].encoders.costly)
    result = ExpansionResult(
        mse=missed.overall(),
        mse_raw=raw.overall(),
        mse_of_mean=guessed.overall(),
        network=str(expander.design),
        inputs="whitened" if expander.whiten else "plain",
        epochs=expander.design.recipe.epochs,
        epochs_trained=max(each.epochs for each in expansions),
        features=tuple(map(FeatureError, features, missed.by_feature(), raw.by_feature(), guessed.by_feature())),
        expander=expander,
    )
    return Expanded(result, expanded_values(data, table), Nested.of(expansions[params.folds :]))


def expanded_values(data: Dataset, expansions: Sequence[Expansion]) -> np.ndarray:
    """Each row's costly columns in their own units, from the expander that did not see the row. A categorical column
    gets its likeliest level, and a column that the expander does not predict is left blank."""
    values = data.values.copy()
    values[:, list(data.costly)] = np.nan
    for expansion in expansions:
        rows = expansion.split.test
        encoder = expansion.encoders.costly
        features = encoder.in_own_units(expansion.predicted[rows])
        for column in encoder.columns:
            own = features[:, encoder.sources == column]
            values[rows, column] = own.argmax(axis=1) if data.columns[column].levels else own[:, 0]
    return values


def least_squares(problem: Problem) -> np.ndarray:
    """The test rows' costly features as OLS predicts them, each fitted on the training rows that have it."""
    split = problem.split
    X = with_intercept(problem.inputs.astype(float)).T
    missing = np.isnan(problem.targets[split.train])
    patterns: dict[bytes, list[int]] = {}
    for feature, gaps in enumerate(missing.T):
        patterns.setdefault(gaps.tobytes(), []).append(feature)
    beta = np.zeros((X.shape[1], missing.shape[1]))
    for features in patterns.values():
        rows = split.train[~missing[:, features[0]]]
        scale = np.sqrt(problem.row_weights[rows, None])
        targets = problem.targets[np.ix_(rows, features)]
        # The cut-off drops the direction that a column's indicators leave empty, which float32 has blurred.
        beta[:, features] = np.linalg.lstsq(scale * X[rows], scale * targets, rcond=1e-6)[0]
    return X[split.test] @ beta


@dataclass(frozen=True)
class MeanError:
    mse: Estimate  # In training variances


@dataclass(frozen=True)
class FeatureComparison:
    feature: Feature
    ffnn: float
    ols: float
    difference: Estimate
    ffnn_raw: float
    ols_raw: float


@dataclass(frozen=True)
class OlsResult:
    ffnn: MeanError
    ols: MeanError
    ols_whitened: MeanError
    difference: MeanError  # `ffnn` less `ols`
    mse_of_mean: float
    features: Detail[tuple[FeatureComparison, ...]]


def compare_with_ols(data: Dataset, expansions: Sequence[Expansion], folds: int) -> OlsResult:
    """`expansions` are those of the outer splits."""

    def predict(split: Split, costly: Encoder, whiten: bool) -> np.ndarray:
        encoders = Encoders(encoder_for(data, split.train, data.cheap, whiten), costly)
        return least_squares(encoders.problem(data, split))

    def ols_errors(whiten: bool) -> Errors:
        return errors(data, expansions, [predict(each.split, each.encoders.costly, whiten) for each in expansions])

    ffnn = errors(data, expansions)
    ols = ols_errors(whiten=False)
    differences = ffnn.by_split_and_feature() - ols.by_split_and_feature()
    features = map(
        FeatureComparison,
        features_of(data, expansions[0].encoders.costly),
        ffnn.by_feature(),
        ols.by_feature(),
        [resampled_t(by_split, folds) for by_split in differences.T],
        ffnn.in_raw_units().by_feature(),
        ols.in_raw_units().by_feature(),
    )
    return OlsResult(
        ffnn=MeanError(resampled_t(ffnn.by_split(), folds)),
        ols=MeanError(resampled_t(ols.by_split(), folds)),
        ols_whitened=MeanError(resampled_t(ols_errors(whiten=True).by_split(), folds)),
        difference=MeanError(resampled_t(ffnn.by_split() - ols.by_split(), folds)),
        mse_of_mean=resampled_t(errors_of_mean(data, expansions).by_split(), folds).value,
        features=tuple(features),
    )
