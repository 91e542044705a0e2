"""Feeding rows to a stack, and the objective that it minimises on them."""

from collections.abc import Callable, Sequence

import numpy as np

from wdbc_cli.nn.buffers import zeros
from wdbc_cli.nn.fit import Fit
from wdbc_cli.nn.network import Stack, matrices


def tabulate(fit: Fit, rows: np.ndarray) -> np.ndarray:
    """[inputs | targets | cell weights] for these rows. The weighted sum of a loss's cells is their mean."""
    targets = fit.targets[rows]
    present = ~np.isnan(targets)
    weights = present * (1.0 if fit.row_weights is None else fit.row_weights[rows, None])
    weights /= weights.sum() or 1
    if fit.output_weights is not None:
        weights *= fit.output_weights
    return np.hstack([fit.inputs[rows], np.where(present, targets, 0), weights], dtype=fit.recipe.dtype)


class Batch:
    """The rows that a stack is looking at. Those never loaded are padding, with no weight."""

    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.targets = zeros(stack.output.values.shape, stack.dw.dtype)
        self.weights = zeros(stack.output.values.shape, stack.dw.dtype)

    def load(self, table: np.ndarray, model: int | slice = slice(None)) -> None:
        start = 0
        for buffer in (self.stack.input.values, self.targets, self.weights):
            end = start + buffer.shape[1]
            buffer[model, :, : table.shape[-2]] = table[..., start:end].mT
            start = end

    def mean(self, cells: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """Each model's weighted mean of a loss or metric, as of the last forward pass."""
        return (cells(self.stack.output.values, self.targets) * self.weights).sum(axis=(1, 2))


class Shuffler:
    """Draws each model's minibatches from that model's own shuffles of its own rows."""

    def __init__(self, fits: Sequence[Fit], rngs: Sequence[np.random.Generator], queues: list[np.ndarray]) -> None:
        self.rngs = rngs
        self.queues = queues
        self.sizes = [len(fit.rows) for fit in fits]
        self.starts = np.cumsum([0, *self.sizes[:-1]])[:, None, None]
        tables = [tabulate(fit, fit.rows) for fit in fits]
        for table, fit in zip(tables, fits, strict=True):
            table[:, -fit.targets.shape[1] :] *= len(table) / fit.batch_rows
        self.table = np.concatenate(tables)
        self.order = np.empty((len(fits), fits[0].batches, fits[0].batch_rows), np.intp)
        self.rows = np.empty((len(fits), fits[0].batch_rows, self.table.shape[1]), self.table.dtype)

    def start_epoch(self) -> None:
        needed = self.order[0].size
        for model, order in enumerate(self.order.reshape(-1, needed)):
            queue = self.queues[model]
            if len(queue) < needed:
                queue = self.rngs[model].permutation(self.sizes[model])
            order[:] = queue[:needed]
            self.queues[model] = queue[needed:]
        self.order += self.starts

    def draw(self, batch: int) -> np.ndarray:
        # "clip" changes nothing here, but spares the copy that the default mode makes of `out`.
        return self.table.take(self.order[:, batch], axis=0, out=self.rows, mode="clip")


class Penalty:
    """l1 Σ|w| + l2 Σw², with each model's and each layer's own factors, and none on the biases."""

    def __init__(self, fits: Sequence[Fit], w: np.ndarray) -> None:
        self.w = w
        self.work = np.empty_like(w)
        self.l1 = np.zeros_like(w)
        self.twice_l2 = np.zeros_like(w)
        layers = fits[0].layers
        inputs = fits[0].inputs.shape[1]
        views = zip(matrices(layers, inputs, self.l1), matrices(layers, inputs, self.twice_l2), strict=True)
        for index, (l1, twice_l2) in enumerate(views):
            for model, fit in enumerate(fits):
                l1[model, :, :-1] = fit.layers[index].l1
                twice_l2[model, :, :-1] = 2 * fit.layers[index].l2
        self.has_l1 = self.l1.any()
        self.has_l2 = self.twice_l2.any()

    def value(self) -> np.ndarray:
        value = np.zeros(len(self.w), self.w.dtype)
        if self.has_l2:
            value += np.vecdot(self.twice_l2, np.square(self.w, out=self.work)) / 2
        if self.has_l1:
            value += np.vecdot(self.l1, np.abs(self.w, out=self.work))
        return value

    def add_slope(self, dw: np.ndarray) -> None:
        if self.has_l2:
            dw += np.multiply(self.twice_l2, self.w, out=self.work)
        if self.has_l1:
            dw += np.multiply(self.l1, np.sign(self.w, out=self.work), out=self.work)
