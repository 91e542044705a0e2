"""What every kind of layer provides, and the ways to draw first weights."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Protocol

import numpy as np

from wdbc_cli.nn.buffers import Signal

# The bound s of the uniform distribution on [−s, s], from a layer's inputs and units.
INITIALISATIONS: dict[str, Callable[[int, int], float]] = {
    "bogner": lambda inputs, units: 1 / sqrt(inputs * units),
    "torch": lambda inputs, units: 1 / sqrt(inputs),
    "glorot": lambda inputs, units: sqrt(6 / (inputs + units)),
    "he": lambda inputs, units: sqrt(6 / inputs),
    "zero": lambda inputs, units: 0.0,  # Only for a linear model, which has no symmetry to break
}


@dataclass(frozen=True)
class Wiring:
    """A layer's place in a stack of networks."""

    W: np.ndarray  # (models, *shape); the last column holds the biases
    dW: np.ndarray
    x: Signal
    y: Signal
    first: bool  # Nothing needs the gradient of the first layer's input
    rngs: Sequence[np.random.Generator] | None  # One for each model while training, else None


class Pass(Protocol):
    def forward(self) -> None:
        """Fill y.values from x.values."""

    def backward(self) -> None:
        """Fill dW and x.gradient from y.gradient, which may be overwritten."""


@dataclass(frozen=True, kw_only=True)
class Layer(ABC):
    """The description of a layer. Its weights w, but not its biases, add l1 Σ|w| + l2 Σw² to the loss."""

    l1: float = 0.0
    l2: float = 0.0
    init: str = "glorot"

    @abstractmethod
    def shape(self, inputs: int) -> tuple[int, int]:
        """The shape of the weight matrix, biases included."""

    @abstractmethod
    def outputs(self, inputs: int) -> int: ...

    @abstractmethod
    def wire(self, wiring: Wiring) -> Pass: ...

    def uses(self, inputs: int) -> int:
        """How many times one row passes through the weights."""
        return 1

    def first_weights(self, inputs: int, rng: np.random.Generator) -> np.ndarray:
        units, columns = self.shape(inputs)
        bound = INITIALISATIONS[self.init](columns - 1, units)
        return rng.uniform(-bound, bound, (units, columns))
