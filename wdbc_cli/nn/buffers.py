"""The arrays that a training step works in. They are made once, so that a step allocates nothing of any size."""

from dataclasses import dataclass
from math import prod

import numpy as np

CACHE_LINE = 64


def zeros(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector load has to straddle two."""
    size = prod(shape) * dtype.itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


@dataclass(frozen=True)
class Signal:
    """What one layer hands to the next, laid out (models, units, rows)."""

    with_ones: np.ndarray  # The values above a last unit of ones, which folds the next bias into the product
    values: np.ndarray
    gradient: np.ndarray

    @classmethod
    def blank(cls, models: int, units: int, rows: int, dtype: np.dtype) -> "Signal":
        with_ones = zeros((models, units + 1, rows), dtype)
        with_ones[:, -1] = 1
        return cls(with_ones, with_ones[:, :-1], zeros((models, units, rows), dtype))
