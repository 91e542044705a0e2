"""The engine on one core: its arithmetic as a share of one large matrix product, and its GRU beside PyTorch's."""

from collections.abc import Callable
from timeit import repeat

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from wdbc_cli.nn import stacks
from wdbc_cli.nn.dense import perceptron
from wdbc_cli.nn.fit import Fit, Recipe
from wdbc_cli.nn.train import train
from wdbc_cli.params import GruParams
from wdbc_cli.study.papers.agarap import gru_svm

GRU_STEPS, BATCH = 30, 128
rng = np.random.default_rng(0)


def fastest(work: Callable[[], object]) -> float:
    return min(repeat(work, number=1, repeat=5))


def dense() -> None:
    square = rng.normal(size=(2000, 2000)).astype(np.float32)
    peak = 2 * 2000**3 / fastest(lambda: square @ square) / 1e9
    print(
        f"| Network | µs for a step of one model | GFLOP/s | Share of a large product's {peak:.0f} |\n|---|---|---|---|"
    )
    x, y, recipe = rng.normal(size=(455, 6)), rng.normal(size=(455, 24)), Recipe(200)
    for hidden in ((8,), (32, 32), (64, 64), (64,) * 4):
        fit = Fit(perceptron(hidden, 24, "relu", l2=1e-3), recipe, x, y, np.arange(455), (0,), 0.01)
        fits = [fit] * stacks.capacity(fit)
        seconds = fastest(lambda fits=fits: train(fits)) / len(fits)
        rate, name = stacks.flops(fit) / seconds / 1e9, "-".join(map(str, (6, *hidden, 24)))
        print(f"| {name} | {seconds / recipe.epochs * 1e6:.0f} | {rate:.0f} | {rate / peak:.0%} |")


def gru() -> None:
    network, x = gru_svm(GruParams()), rng.normal(size=(BATCH, 30)).astype(np.float32)
    targets = network.targets(rng.integers(2, size=BATCH))
    fit = Fit(network.layers, Recipe(GRU_STEPS, network.loss), x, targets, np.arange(BATCH), (0,), 1e-3)
    cell, head = torch.nn.GRU(1, 128), torch.nn.Sequential(torch.nn.Dropout(0.5), torch.nn.Linear(128, 2))
    optimizer = torch.optim.Adam([*cell.parameters(), *head.parameters()], 1e-3, fused=True)
    sequence, signs = torch.from_numpy(x.T[:, :, None].copy()), torch.from_numpy(targets)

    def peer() -> None:
        for _ in range(GRU_STEPS):
            optimizer.zero_grad()
            (1 - signs * head(cell(sequence)[1][0])).clamp(min=0).square().mean().backward()
            optimizer.step()

    ours, theirs = (fastest(work) / GRU_STEPS * 1e3 for work in (lambda: train([fit]), peer))
    print(
        f"\nA GRU step (128 cells, batch 128, 30 steps): {ours:.1f} ms; PyTorch {theirs:.1f} ms; {theirs / ours:.2f}x"
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    with threadpool_limits(1):
        dense()
        gru()
