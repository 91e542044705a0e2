"""The gated recurrent unit of Agarap's equations 2–5, with backpropagation through time.

It reads a row as a sequence of one value a step, from a zero state, and hands on the last state:

    z = σ(W_z [h; x_t; 1])          update gate
    r = σ(W_r [h; x_t; 1])          reset gate
    c = tanh(W_c [r h; x_t; 1])     candidate: the reset comes before the product, unlike PyTorch's
    h ← (1 − z) h + z c

W stacks W_z, W_r and W_c, so both gates come from one product.
"""

from dataclasses import dataclass

import numpy as np

from wdbc_cli.nn.activations import sigmoid
from wdbc_cli.nn.buffers import zeros
from wdbc_cli.nn.layer import Layer, Pass, Wiring


@dataclass(frozen=True)
class GRU(Layer):
    cells: int

    def shape(self, inputs: int) -> tuple[int, int]:
        return 3 * self.cells, self.cells + 2

    def outputs(self, inputs: int) -> int:
        return self.cells

    def uses(self, inputs: int) -> int:
        return inputs

    def first_weights(self, inputs: int, rng: np.random.Generator) -> np.ndarray:
        W = super().first_weights(inputs, rng)
        # Start with the update gate mostly shut and the reset gate open, so that early steps are not forgotten.
        W[:, -1] = np.repeat([-2.0, 1.0, 0.0], self.cells)
        # One input stands against many cells, so it gets the scale of a layer of its own.
        W[:, -2] = rng.uniform(-1, 1, len(W))
        return W

    def wire(self, wiring: Wiring) -> Pass:
        return GRUPass(wiring, self.cells)


class GRUPass:
    def __init__(self, wiring: Wiring, cells: int) -> None:
        self.wiring = wiring
        self.n = cells
        models, self.steps, rows = wiring.x.values.shape
        dtype = wiring.W.dtype
        self.W_zr, self.W_c = np.split(wiring.W, [2 * cells], axis=1)
        self.hx = zeros((self.steps + 1, models, cells + 2, rows), dtype)  # [h; x_t; 1] before each step
        self.rhx = zeros((self.steps, models, cells + 2, rows), dtype)  # [r h; x_t; 1]
        self.hx[:, :, -1] = self.rhx[:, :, -1] = 1
        self.zr = zeros((self.steps, models, 2 * cells, rows), dtype)
        self.c = zeros((self.steps, models, cells, rows), dtype)
        self.dzr = zeros((models, 2 * cells, rows), dtype)
        self.dc = zeros((models, cells, rows), dtype)
        self.work = zeros((models, cells, rows), dtype)
        self.dhx = zeros((models, cells + 1, rows), dtype)
        self.drhx = zeros((models, cells + 1, rows), dtype)
        self.dW_t = zeros(wiring.W.shape, dtype)

    def forward(self) -> None:
        n = self.n
        self.hx[:-1, :, n] = self.rhx[:, :, n] = self.wiring.x.values.swapaxes(0, 1)
        for t in range(self.steps):
            h, h_next = self.hx[t, :, :n], self.hx[t + 1, :, :n]
            zr, c = self.zr[t], self.c[t]
            sigmoid(np.matmul(self.W_zr, self.hx[t], out=zr), out=zr)
            np.multiply(zr[:, n:], h, out=self.rhx[t, :, :n])
            np.tanh(np.matmul(self.W_c, self.rhx[t], out=c), out=c)
            np.subtract(c, h, out=h_next)
            h_next *= zr[:, :n]
            h_next += h
        self.wiring.y.values[:] = self.hx[-1, :, :n]

    def backward(self) -> None:
        n = self.n
        dW = self.wiring.dW
        dh = self.wiring.y.gradient
        work = self.work
        dz, dr, dc = self.dzr[:, :n], self.dzr[:, n:], self.dc  # With respect to each one's sum, before σ or tanh
        dW[:] = 0
        for t in reversed(range(self.steps)):
            h, rh = self.hx[t, :, :n], self.rhx[t, :, :n]
            z, r, c = self.zr[t, :, :n], self.zr[t, :, n:], self.c[t]
            # dc = dh z (1 − c²), and dh (1 − z) passes straight to the earlier state.
            np.multiply(dh, z, out=dc)
            dh -= dc
            dc *= np.subtract(1, np.square(c, out=work), out=work)
            # dz = dh (c − h) z (1 − z), where z (c − h) is the step that the state took.
            np.subtract(self.hx[t + 1, :, :n], h, out=dz)
            dz *= dh
            # dr = d(rh) h r (1 − r), and d(rh) r passes to the earlier state.
            drh = np.matmul(self.W_c[:, :, :-1].mT, dc, out=self.drhx)[:, :n]
            dh += np.multiply(drh, r, out=work)
            np.subtract(drh, work, out=dr)
            dr *= rh
            dh += np.matmul(self.W_zr[:, :, :-1].mT, self.dzr, out=self.dhx)[:, :n]
            np.add(self.dhx[:, n], self.drhx[:, n], out=self.wiring.x.gradient[:, t])
            np.matmul(self.dzr, self.hx[t].mT, out=self.dW_t[:, : 2 * n])
            np.matmul(dc, self.rhx[t].mT, out=self.dW_t[:, 2 * n :])
            dW += self.dW_t
