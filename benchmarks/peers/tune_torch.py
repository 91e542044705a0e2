"""PyTorch, one process on each core: tune_torch.py DATA loop|stacked."""

import multiprocessing
import sys
from itertools import pairwise

import numpy as np
import torch
from work import CORES, EPOCHS, PENALTIES, RATE, SHAPES, load, padded_folds, report


def one_by_one(hidden: tuple[int, ...]) -> np.ndarray:
    data, scores = load(), []
    for l2 in PENALTIES:
        for x, y, train in zip(*(torch.from_numpy(data[name]) for name in ("x", "y", "train")), strict=True):
            linears = [torch.nn.Linear(*pair) for pair in pairwise((x.shape[1], *hidden, y.shape[1]))]
            network = torch.nn.Sequential(*[part for each in linears for part in (each, torch.nn.ReLU())][:-1])
            weights = {
                "params": [torch.nn.init.xavier_uniform_(each.weight) for each in linears],
                "weight_decay": 2 * l2,
            }
            optimizer = torch.optim.Adam([weights, {"params": [each.bias for each in linears]}], RATE, fused=True)
            inputs, targets = x[train], y[train]
            for _ in range(EPOCHS):
                optimizer.zero_grad()
                torch.nn.functional.mse_loss(network(inputs), targets).backward()
                optimizer.step()
            scores.append(torch.nn.functional.mse_loss(network(x[~train]), y[~train]).item())
    return np.reshape(scores, (len(PENALTIES), -1)).mean(axis=1)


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
    for _ in range(EPOCHS):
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
        report(pool.map(stacked if sys.argv[2] == "stacked" else one_by_one, SHAPES, chunksize=1))
