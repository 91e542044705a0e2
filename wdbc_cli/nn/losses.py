"""Losses, on a last layer's raw outputs z and targets t, both shaped (models, outputs, rows).

A loss gives its value in each cell and its slope there. The training loop weights the cells and adds them up, which
is how padded rows, missing targets and favoured outputs are all handled in one place.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wdbc_cli.nn.activations import sigmoid, softmax


class Loss(Protocol):
    def cells(self, z: np.ndarray, t: np.ndarray) -> np.ndarray: ...

    def slope(self, z: np.ndarray, t: np.ndarray, out: np.ndarray) -> None: ...


@dataclass(frozen=True)
class SquaredError:
    """(z − t)²."""

    def cells(self, z: np.ndarray, t: np.ndarray) -> np.ndarray:
        return np.square(z - t)

    def slope(self, z: np.ndarray, t: np.ndarray, out: np.ndarray) -> None:
        np.subtract(z, t, out=out)
        out += out


@dataclass(frozen=True)
class CrossEntropy:
    """−Σ t log softmax(z), for one-hot t. It belongs to a whole row, so each cell is scaled by the number of classes
    to make the mean over cells the usual mean over rows."""

    def cells(self, z: np.ndarray, t: np.ndarray) -> np.ndarray:
        return z.shape[-2] * t * (np.logaddexp.reduce(z, axis=-2, keepdims=True) - z)

    def slope(self, z: np.ndarray, t: np.ndarray, out: np.ndarray) -> None:
        softmax(z, out=out)
        out -= t
        out *= z.shape[-2]


@dataclass(frozen=True)
class Hinge:
    """max(0, 1 − t z) for t = ±1, squared for the L2-SVM (Agarap's equations 19 and 20)."""

    squared: bool = True

    def cells(self, z: np.ndarray, t: np.ndarray) -> np.ndarray:
        return np.maximum(1 - t * z, 0) ** (2 if self.squared else 1)

    def slope(self, z: np.ndarray, t: np.ndarray, out: np.ndarray) -> None:
        np.multiply(t, z, out=out)
        out -= 1
        np.minimum(out, 0, out=out)
        if self.squared:
            out += out
        else:
            np.sign(out, out=out)
        out *= t


@dataclass(frozen=True)
class Joint:
    """Squared error on every output but the last, which is the logit of a 0/1 label: log(1 + exp z) − t z."""

    def cells(self, z: np.ndarray, t: np.ndarray) -> np.ndarray:
        cells = SquaredError().cells(z, t)
        cells[:, -1] = np.logaddexp(0, z[:, -1]) - t[:, -1] * z[:, -1]
        return cells

    def slope(self, z: np.ndarray, t: np.ndarray, out: np.ndarray) -> None:
        SquaredError().slope(z, t, out)
        sigmoid(z[:, -1], out=out[:, -1])
        out[:, -1] -= t[:, -1]
