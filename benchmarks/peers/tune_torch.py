"""PyTorch with each shape's models stacked by hand, one process on each core: tune_torch.py DATA."""

import multiprocessing
from itertools import pairwise

import numpy as np
import torch
from work import CORES, PENALTIES, RATE, SHAPES, epochs, padded_folds, report


def stacked(hidden: tuple[int, ...]) -> np.ndarray:
    x, y, w, x_test, y_test, w_test = map(torch.from_numpy, padded_folds())
    decay = 2 * torch.tensor(PENALTIES).repeat_interleave(len(x) // len(PENALTIES))[:, None, None]
    sizes = list(pairwise((x.shape[2], *hidden, y.shape[2])))
    Ws = [((2 * torch.rand(len(x), m, n) - 1) * (6 / (m + n)) ** 0.5).requires_grad_() for m, n in sizes]
    bs = [torch.zeros(len(x), 1, n, requires_grad=True) for _, n in sizes]

    def forward(a: torch.Tensor) -> torch.Tensor:
        for W, b in zip(Ws[:-1], bs[:-1], strict=True):
            a = torch.baddbmm(b, a, W).relu_()
        return torch.baddbmm(bs[-1], a, Ws[-1])

    optimizer, twice_w = torch.optim.Adam(Ws + bs, RATE, fused=True), 2 * w
    for _ in range(epochs()):
        optimizer.zero_grad()
        z = forward(x)
        z.backward((z.detach() - y).mul_(twice_w))
        for W in Ws:
            W.grad.addcmul_(decay, W.detach())
        optimizer.step()
    return ((forward(x_test) - y_test).square() * w_test).sum((1, 2)).view(len(PENALTIES), -1).mean(1).detach().numpy()


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.manual_seed(0)
    with multiprocessing.get_context("fork").Pool(CORES) as pool:  # Forked, so that PyTorch is imported only once
        report(pool.map(stacked, SHAPES, chunksize=1))
