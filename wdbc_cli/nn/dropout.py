"""Dropout: in training, each value is zeroed with probability `rate`, and the rest are scaled to keep the mean."""

from dataclasses import dataclass

import numpy as np

from wdbc_cli.nn.layer import Layer, Pass, Wiring


@dataclass(frozen=True)
class Dropout(Layer):
    rate: float

    def shape(self, inputs: int) -> tuple[int, int]:
        return 0, inputs + 1

    def outputs(self, inputs: int) -> int:
        return inputs

    def first_weights(self, inputs: int, rng: np.random.Generator) -> np.ndarray:
        return np.empty(self.shape(inputs))

    def wire(self, wiring: Wiring) -> Pass:
        return DropoutPass(wiring, self.rate)


class DropoutPass:
    def __init__(self, wiring: Wiring, rate: float) -> None:
        self.x, self.y = wiring.x, wiring.y
        self.rngs = wiring.rngs
        self.rate = rate
        self.mask = np.ones_like(self.x.gradient)

    def forward(self) -> None:
        if self.rngs is not None:
            for mask, rng in zip(self.mask, self.rngs, strict=True):
                rng.random(out=mask, dtype=mask.dtype)
            np.greater_equal(self.mask, self.rate, out=self.mask)
            self.mask /= 1 - self.rate
        np.multiply(self.x.values, self.mask, out=self.y.values)

    def backward(self) -> None:
        np.multiply(self.y.gradient, self.mask, out=self.x.gradient)
