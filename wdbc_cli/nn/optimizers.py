"""Update rules and learning-rate schedules.

Weights w, gradients dw and each moment are (models, weights); `rate` is (models, 1). A step may overwrite dw.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import cos, pi, sqrt
from typing import Protocol

import numpy as np

# The share of the learning rate to use, from the share of the epochs that is done.
SCHEDULES: dict[str, Callable[[float], float]] = {
    "constant": lambda done: 1.0,
    "cosine": lambda done: (1 + cos(pi * done)) / 2,
    "exponential": lambda done: 0.01**done,
}


class Optimizer(Protocol):
    @property
    def moments(self) -> int:
        """How many running averages the rule keeps."""

    def step(self, w: np.ndarray, dw: np.ndarray, moments: np.ndarray, rate: np.ndarray, t: int) -> None: ...


@dataclass(frozen=True)
class SGD:
    """v ← μ v + dw;  w ← w − α v."""

    momentum: float = 0.0

    @property
    def moments(self) -> int:
        return 1 if self.momentum else 0

    def step(self, w: np.ndarray, dw: np.ndarray, moments: np.ndarray, rate: np.ndarray, t: int) -> None:
        v = dw
        if self.momentum:
            v = moments[0]
            v *= self.momentum
            v += dw
        w -= np.multiply(v, rate, out=dw)


@dataclass(frozen=True)
class Adam:
    """m ← β₁ m + (1 − β₁) dw;  v ← β₂ v + (1 − β₂) dw²;  w ← w − α m̂ / (√v̂ + ε), where x̂ = x / (1 − βᵗ).

    The moments are stored without their factors (1 − β), which join the bias corrections as plain numbers. That is
    the same rule in fewer passes over the weights.
    """

    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8

    @property
    def moments(self) -> int:
        return 2

    def step(self, w: np.ndarray, dw: np.ndarray, moments: np.ndarray, rate: np.ndarray, t: int) -> None:
        m, v = moments[0], moments[1]
        m *= self.beta1
        m += dw
        v *= self.beta2
        v += np.square(dw, out=dw)
        m_scale = (1 - self.beta1) / (1 - self.beta1**t)
        v_scale = sqrt((1 - self.beta2) / (1 - self.beta2**t))
        np.sqrt(v, out=dw)
        dw += self.epsilon / v_scale
        np.divide(m, dw, out=dw)
        dw *= rate * (m_scale / v_scale)
        w -= dw


def optimizer_named(name: str, momentum: float = 0.0) -> Optimizer:
    return Adam() if name == "adam" else SGD(momentum)
