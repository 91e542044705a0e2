"""Activations, forward and backward side by side.

Each is built around one layer's buffers, shaped (models, units, rows). `forward` turns the sums z held in `a` into
g(z), in place. `backward` turns the gradient with respect to g(z), held in `da`, into that with respect to z.
"""

import numpy as np

from wdbc_cli.nn.buffers import zeros

LEAK = 1e-5


def sigmoid(z: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """1 / (1 + exp(−z)), written as ½ + ½ tanh(z / 2), which cannot overflow and is faster."""
    out = np.multiply(z, 0.5, out=out)
    np.tanh(out, out=out)
    out *= 0.5
    out += 0.5
    return out


def softmax(z: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """exp(z) / Σ exp(z) over the units of each row."""
    out = np.subtract(z, z.max(axis=-2, keepdims=True), out=out)
    np.exp(out, out=out)
    out /= out.sum(axis=-2, keepdims=True)
    return out


class Linear:
    def __init__(self, a: np.ndarray, da: np.ndarray) -> None:
        self.a, self.da = a, da

    def forward(self) -> None:
        pass

    def backward(self) -> None:
        pass


class Sloped(Linear):
    """An activation that acts on each unit alone, and so has one slope g'(z) for each."""

    def __init__(self, a: np.ndarray, da: np.ndarray) -> None:
        super().__init__(a, da)
        self.slope = zeros(a.shape, a.dtype)


class ReLU(Sloped):
    """g(z) = max(z, 0)."""

    floor = 0.0

    def __init__(self, a: np.ndarray, da: np.ndarray) -> None:
        super().__init__(a, da)
        self.active = zeros(a.shape, np.dtype(bool))
        # NumPy takes the maximum with an array four times as fast as with a number.
        self.floors = zeros(a.shape[1:], a.dtype)
        self.floors += self.floor

    def step_function(self) -> None:
        np.greater(self.a, 0, out=self.active)
        np.copyto(self.slope, self.active)

    def forward(self) -> None:
        np.maximum(self.a, self.floors, out=self.a)

    def backward(self) -> None:
        self.step_function()
        self.da *= self.slope


class LeakyReLU(ReLU):
    """g(z) = z where z > 0, else LEAK × z. The slope is found once and serves both directions."""

    floor = LEAK

    def forward(self) -> None:
        self.step_function()
        np.maximum(self.slope, self.floors, out=self.slope)
        self.a *= self.slope

    def backward(self) -> None:
        self.da *= self.slope


class Tanh(Sloped):
    """g' = 1 − g²."""

    def forward(self) -> None:
        np.tanh(self.a, out=self.a)

    def backward(self) -> None:
        np.square(self.a, out=self.slope)
        self.da *= np.subtract(1, self.slope, out=self.slope)


class Sigmoid(Sloped):
    """g' = g (1 − g)."""

    def forward(self) -> None:
        sigmoid(self.a, out=self.a)

    def backward(self) -> None:
        self.da *= self.a
        self.da *= np.subtract(1, self.a, out=self.slope)


class Softmax(Linear):
    """dz = g (dg − Σ g dg). A classifier's last layer stays linear: its loss takes the softmax, more exactly."""

    def forward(self) -> None:
        softmax(self.a, out=self.a)

    def backward(self) -> None:
        self.da -= np.einsum("mur,mur->mr", self.a, self.da)[:, None]
        self.da *= self.a


ACTIVATIONS: dict[str, type[Linear]] = {
    "linear": Linear,
    "relu": ReLU,
    "leaky_relu": LeakyReLU,
    "tanh": Tanh,
    "sigmoid": Sigmoid,
    "softmax": Softmax,
}
