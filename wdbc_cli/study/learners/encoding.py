"""From a table's columns to a model's inputs, by steps learned from training rows alone.

Categories become indicators; positive amounts may be logged; gaps are filled; values far outside the training range
are pulled in; all is standardised, and may be whitened.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wdbc_cli.tables.dataset import Column, Dataset

REACH = 1.0  # A value is far outside the training range when it lies more than this many ranges beyond it
AROUND_HALF = np.array([0.5 - 1e-8, 0.5 + 1e-8])  # The two middle values, whose mean is the median
WHITENING_FLOOR = 1e-5  # Added to each variance before whitening, so that rounding noise is not blown up


def feature_names(columns: Sequence[Column]) -> list[str]:
    """A name for each encoded feature: a numeric column's own, and one for each level of a categorical one."""
    return [name for c in columns for name in [f"{c.name} = {level}" for level in c.levels] or [c.name]]


def indicators(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Spread each column that has levels over one 0/1 feature for each. An unknown level is a gap in all of them."""
    if not levels.any():
        return values.copy()
    widths = np.maximum(levels, 1)
    features = np.repeat(values, widths, axis=1)
    coded = np.repeat(levels > 0, widths)
    codes = features[:, coded]
    level = np.concatenate([np.arange(count) for count in levels[levels > 0]])
    features[:, coded] = np.where(codes >= 0, codes == level, np.nan)
    return features


@dataclass(frozen=True)
class Encoder:
    columns: np.ndarray  # Which columns of the table it reads
    levels: np.ndarray  # For each of those; 0 if it is numeric
    # The rest are for each feature.
    logged: np.ndarray
    fill: np.ndarray
    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    sd: np.ndarray  # Infinite for a feature that never varied, which makes it 0 for every row
    whitener: np.ndarray  # (features, features), or empty
    bound: np.ndarray  # On each whitened feature, or empty

    @property
    def sources(self) -> np.ndarray:
        """The table's column behind each feature."""
        return np.repeat(self.columns, np.maximum(self.levels, 1))

    def features(self, values: np.ndarray) -> np.ndarray:
        """Before any gap is filled or any value pulled in."""
        features = indicators(values[:, self.columns], self.levels)
        features[:, self.logged] = np.log(np.maximum(features[:, self.logged], np.finfo(float).tiny))
        return features

    def targets(self, values: np.ndarray) -> np.ndarray:
        """For a network to predict: standardised, and NaN in gaps and in features that never varied."""
        return (self.features(values) - self.mean) / np.where(np.isfinite(self.sd), self.sd, np.nan)

    def in_own_units(self, targets: np.ndarray) -> np.ndarray:
        return targets * np.where(np.isfinite(self.sd), self.sd, 0) + self.mean

    def far_outside(self, values: np.ndarray) -> np.ndarray:
        """(rows, features): which values `__call__` pulls in."""
        features = self.features(values)
        return (features < self.low) | (features > self.high)

    def far_columns(self, values: np.ndarray) -> np.ndarray:
        """The same, as (rows, `columns`). A categorical column has no range to be outside."""
        far = np.zeros((len(values), len(self.columns)), bool)
        numeric = self.levels == 0
        far[:, numeric] = self.far_outside(values)[:, np.isin(self.sources, self.columns[numeric])]
        return far

    def __call__(self, values: np.ndarray) -> np.ndarray:
        x = self.features(values)
        np.copyto(x, self.fill, where=np.isnan(x))
        x.clip(self.low, self.high, out=x)
        x -= self.mean
        x /= self.sd
        # Each column may be in range and their combination not: a large radius with a small area.
        return (x @ self.whitener).clip(-self.bound, self.bound) if self.whitener.size else x


def quantiles(x: np.ndarray, weights: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """(shares, features): values of each column of x, by weight. Gaps are passed over; a column of gaps gives 0."""
    if weights.min() < weights.max():
        with_gaps = np.isnan(x).any(axis=0) & ~np.isnan(x).all(axis=0)
        found = np.quantile(np.nan_to_num(x), shares, axis=0, weights=weights, method="inverted_cdf")
        for column in np.flatnonzero(with_gaps):
            known = ~np.isnan(x[:, column])
            found[:, column] = np.quantile(x[known, column], shares, weights=weights[known], method="inverted_cdf")
        return found
    places = np.ceil(shares[:, None] * (~np.isnan(x)).sum(axis=0) - 1e-9).astype(int) - 1
    return np.nan_to_num(np.take_along_axis(np.sort(x, axis=0), places.clip(0), axis=0))


def learn_encoder(
    values: np.ndarray,
    columns: Sequence[int],
    levels: Sequence[int],
    *,
    whiten: bool = False,
    weights: np.ndarray | None = None,
) -> Encoder:
    """`values` holds the training rows. With `whiten`, columns that are always positive are logged first."""
    weights = np.ones(len(values)) if weights is None else weights
    counts = np.array(levels)
    x = indicators(values[:, list(columns)], counts)
    numeric = np.repeat(counts == 0, np.maximum(counts, 1))
    x[:, np.isnan(x).all(axis=0)] = 0
    logged = whiten & numeric & (np.nanmin(x, axis=0) > 0)
    x[:, logged] = np.log(x[:, logged])
    least = np.nanmin(x, axis=0)
    most = np.nanmax(x, axis=0)
    known = weights @ ~np.isnan(x)
    mean = weights @ np.nan_to_num(x) / known
    sd = np.where(most > least, np.sqrt(weights @ np.square(np.nan_to_num(x - mean)) / known), np.inf)
    median = quantiles(x, weights, AROUND_HALF).mean(axis=0)
    reach = REACH * (most - least)
    nothing = np.empty(0)
    fill = np.where(numeric, median, mean)
    encoder = Encoder(np.array(columns), counts, logged, fill, least - reach, most + reach, mean, sd, nothing, nothing)
    return whitened(encoder, encoder(values), weights) if whiten else encoder


def whitened(encoder: Encoder, x: np.ndarray, weights: np.ndarray) -> Encoder:
    """Add the symmetric (ZCA) whitening of the standardised training rows x. Empty directions are dropped."""
    variances, axes = np.linalg.eigh((x.T * weights) @ x / weights.sum())
    gains = np.where(variances > 1e-9, (np.abs(variances) + WHITENING_FLOOR) ** -0.5, 0)
    whitener = (axes * gains) @ axes.T
    return replace(encoder, whitener=whitener, bound=(1 + REACH) * np.abs(x @ whitener).max(axis=0))


def encoder_for(data: Dataset, rows: np.ndarray, columns: Sequence[int], whiten: bool = False) -> Encoder:
    levels = [len(data.columns[column].levels) for column in columns]
    return learn_encoder(data.values[rows], columns, levels, whiten=whiten, weights=data.weights[rows])
