"""The dense layer: y = g(W [x; 1])."""

from dataclasses import dataclass

import numpy as np

from wdbc_cli.nn.activations import ACTIVATIONS
from wdbc_cli.nn.layer import Layer, Pass, Wiring


@dataclass(frozen=True)
class Dense(Layer):
    units: int
    activation: str = "linear"

    def shape(self, inputs: int) -> tuple[int, int]:
        return self.units, inputs + 1

    def outputs(self, inputs: int) -> int:
        return self.units

    def wire(self, wiring: Wiring) -> Pass:
        return DensePass(wiring, self.activation)


class DensePass:
    def __init__(self, wiring: Wiring, activation: str) -> None:
        self.W, self.dW = wiring.W, wiring.dW
        self.x = wiring.x.with_ones
        self.dx = None if wiring.first else wiring.x.gradient
        self.z, self.dz = wiring.y.values, wiring.y.gradient
        self.xT = self.x.mT
        self.WT = self.W[:, :, :-1].mT
        self.g = ACTIVATIONS[activation](self.z, self.dz)

    def forward(self) -> None:
        np.matmul(self.W, self.x, out=self.z)
        self.g.forward()

    def backward(self) -> None:
        self.g.backward()
        np.matmul(self.dz, self.xT, out=self.dW)
        if self.dx is not None:
            np.matmul(self.WT, self.dz, out=self.dx)


def perceptron(
    hidden: tuple[int, ...], outputs: int, activation: str, l1: float = 0.0, l2: float = 0.0, init: str = "glorot"
) -> tuple[Dense, ...]:
    """Hidden layers of the given widths under a linear output layer. With none, this is a linear model."""
    widths = [*((units, activation) for units in hidden), (outputs, "linear")]
    return tuple(Dense(units, name, l1=l1, l2=l2, init=init) for units, name in widths)
