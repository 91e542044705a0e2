"""A stack of networks: layers wired to one flat buffer of weights, with a leading axis for the models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wdbc_cli.nn.buffers import Signal, zeros
from wdbc_cli.nn.layer import Layer, Pass, Wiring

Layers = tuple[Layer, ...]
PREDICTION_ROWS = 512


def with_inputs(layers: Layers, inputs: int) -> Iterator[tuple[Layer, int]]:
    """Each layer, with the number of values that reach it."""
    for layer in layers:
        yield layer, inputs
        inputs = layer.outputs(inputs)


def first_weights(layers: Layers, inputs: int, rng: np.random.Generator) -> np.ndarray:
    return np.concatenate([layer.first_weights(n, rng).ravel() for layer, n in with_inputs(layers, inputs)])


def matrices(layers: Layers, inputs: int, flat: np.ndarray) -> list[np.ndarray]:
    """Each layer's (models, units, inputs + 1) view of a (models, weights) buffer."""
    shapes = [layer.shape(n) for layer, n in with_inputs(layers, inputs)]
    parts = np.split(flat, np.cumsum([units * columns for units, columns in shapes])[:-1], axis=1)
    return [part.reshape(len(flat), *shape) for part, shape in zip(parts, shapes, strict=True)]


class Stack:
    """Fill `input.values` and call `forward`; put the loss's slope in `output.gradient` and call `backward`."""

    def __init__(
        self, layers: Layers, w: np.ndarray, inputs: int, rows: int, rngs: Sequence[np.random.Generator] | None = None
    ) -> None:
        self.dw = zeros(w.shape, w.dtype)
        self.input = self.output = Signal.blank(len(w), inputs, rows, w.dtype)
        self.passes: list[Pass] = []
        views = zip(matrices(layers, inputs, w), matrices(layers, inputs, self.dw), strict=True)
        for (layer, n), (W, dW) in zip(with_inputs(layers, inputs), views, strict=True):
            x, self.output = self.output, Signal.blank(len(w), layer.outputs(n), rows, w.dtype)
            self.passes.append(layer.wire(Wiring(W, dW, x, self.output, not self.passes, rngs)))

    def forward(self) -> np.ndarray:
        for layer in self.passes:
            layer.forward()
        return self.output.values

    def backward(self) -> np.ndarray:
        for layer in reversed(self.passes):
            layer.backward()
        return self.dw


@dataclass(frozen=True)
class Ensemble:
    """Trained networks of one shape, whose outputs are averaged. One network is an ensemble of one."""

    layers: Layers
    weights: np.ndarray  # (members, weights)

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """(rows, inputs) to (rows, outputs). In float64, so that a row's answer does not hang on its neighbours."""
        block = max(1, min(len(inputs), PREDICTION_ROWS))
        stack = Stack(self.layers, self.weights.astype(np.float64), inputs.shape[1], block)
        outputs = np.empty((len(inputs), stack.output.values.shape[1]))
        for start in range(0, len(inputs), block):
            rows = inputs[start : start + block]
            stack.input.values[:, :, : len(rows)] = rows.T
            outputs[start : start + block] = stack.forward().mean(axis=0).T[: len(rows)]
        return outputs

    @classmethod
    def join(cls, parts: Sequence["Ensemble"]) -> "Ensemble":
        return cls(parts[0].layers, np.concatenate([part.weights for part in parts]))
