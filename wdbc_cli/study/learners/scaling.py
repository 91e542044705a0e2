"""Bringing every column to one footing, without a look at the labels.

Wild cells are pulled in, a skewed amount is logged, a category becomes indicators, and all is standardised. Gaps stay.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from wdbc_cli.study.learners.encoding import REACH, indicators, quantiles

SHARES = (np.arange(50) + 0.5) / 50  # The quantiles that stand for a column when its logarithm is chosen
OFFSETS = (3.0, 1.0, 0.3, 0.1, 0.03)  # Of a logarithm's origin below the least value, in distances to the median
FEWEST_VALUES = 6  # A column with fewer different quantiles is neither logged nor bent
WILD = 3.0  # A cell is wild beyond this many times the central 90% of the column's range, on its scale
LIMIT = 4.0  # Standard deviations
LEAST_INDICATOR_SD = 0.4  # Keeps a rare level from counting as a large distance


@dataclass(frozen=True, eq=False)
class Scaling:
    """All but `columns` and `levels` have an entry for each feature: a numeric column, or one level of a category."""

    columns: np.ndarray
    levels: np.ndarray  # For each column; 0 if it is numeric
    low: np.ndarray  # Values are first pulled in to these
    high: np.ndarray
    origin: np.ndarray  # The feature is log |x − origin|, or x itself where this is NaN
    mean: np.ndarray
    sd: np.ndarray  # Infinite for a feature that never varied, which makes it 0

    @property
    def sources(self) -> np.ndarray:
        """The table's column behind each feature."""
        return np.repeat(self.columns, np.maximum(self.levels, 1))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """(rows, features), NaN in gaps."""
        x = indicators(values[:, self.columns], self.levels).clip(self.low, self.high)
        return ((unskewed(x, self.origin) - self.mean) / self.sd).clip(-LIMIT, LIMIT)

    def far_outside(self, values: np.ndarray) -> np.ndarray:
        """(rows, columns). A category has no range to be outside."""
        first = np.searchsorted(self.sources, self.columns)
        low, high = self.low[first], self.high[first]
        own = values[:, self.columns]
        return (self.levels == 0) & (np.abs(own - (low + high) / 2) > (0.5 + REACH) * (high - low))

    def of_columns(self, columns: np.ndarray) -> "Scaling":
        kept = np.isin(self.columns, columns)
        features = np.isin(self.sources, columns)
        by_feature = (getattr(self, each.name)[features] for each in fields(self)[2:])
        return Scaling(self.columns[kept], self.levels[kept], *by_feature)


def unskewed(x: np.ndarray, origin: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(origin), x, np.log(np.abs(x - origin)))


def skew(x: np.ndarray) -> np.ndarray:
    centred = x - x.mean(axis=0)
    squares = np.square(centred)
    return (squares * centred).mean(axis=0) / np.maximum(squares.mean(axis=0), 1e-200) ** 1.5


def best_origin(typical: np.ndarray) -> np.ndarray:
    """For each column of quantiles, the origin of the least skewed logarithm, or NaN if none improves on the values.

    The origin lies past the short tail, which is above the values where the long tail points down.
    """
    upward = skew(typical[1:-1]) > 0
    edge = np.where(upward, typical[0], typical[-1])
    distances = np.abs(typical - edge)
    # Where most cells sit at a detection limit, the median is the edge itself.
    unit = np.maximum(np.median(distances, axis=0), np.where(distances > 0, distances, np.inf).min(axis=0))
    shapes = [distances / unit, *(np.log(distances / unit + offset) for offset in OFFSETS)]
    best = np.argmin([np.abs(skew(shape[1:-1])) for shape in shapes], axis=0)
    return edge - np.where(upward, 1, -1) * np.array([np.nan, *OFFSETS])[best] * unit


def learn_scaling(
    values: np.ndarray, weights: np.ndarray, columns: Sequence[int], levels: Sequence[int]
) -> tuple[Scaling, np.ndarray]:
    """From the training rows' `values`. Also says which features take enough values to be given a bend."""
    counts = np.array(levels)
    x = indicators(values[:, list(columns)], counts)
    typical = quantiles(x, weights, SHARES)
    graded = (np.diff(typical, axis=0) > 0).sum(axis=0) + 1 >= FEWEST_VALUES
    origin = np.full(x.shape[1], np.nan)
    origin[graded] = best_origin(typical[:, graded])

    low, high = tame_range(x, typical, origin)
    shaped = unskewed(x.clip(low, high), origin)
    known = ~np.isnan(shaped)
    counted = np.maximum(weights @ known, 1e-9)
    mean = weights @ np.where(known, shaped, 0) / counted
    sd = np.sqrt(weights @ np.where(known, np.square(shaped - mean), 0) / counted)
    two_valued = ((x == low) | (x == high) | ~known).all(axis=0)
    sd = np.where(two_valued, np.maximum(sd, LEAST_INDICATOR_SD * (high - low)), sd)
    sd = np.where(high > low, sd, np.inf)
    # A logarithm from above would turn the column round.
    sd = np.where(origin > high, -sd, sd)
    return Scaling(np.array(columns), counts, low, high, origin, mean, sd), graded


def tame_range(x: np.ndarray, typical: np.ndarray, origin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and greatest cell of each column that is not wild. A logged column stops short of its origin."""
    inner_low, inner_high = unskewed(typical[[2, -3]], origin)
    with np.errstate(divide="ignore"):
        distance = np.abs(unskewed(x, origin) - (inner_low + inner_high) / 2)
    width = np.abs(inner_high - inner_low)
    tame = distance <= np.where(width > 0, WILD * width, np.inf)
    tame &= ~((origin < typical[0]) & (x <= origin)) & ~((origin > typical[-1]) & (x >= origin))
    low = np.where(tame, x, np.inf).min(axis=0)
    high = np.where(tame, x, -np.inf).max(axis=0)
    return np.minimum(low, typical[2]), np.maximum(high, typical[-3])
