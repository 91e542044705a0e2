"""The work that every peer is given. `speed.py` writes its data, so that all train on the same numbers."""

import json
import sys
from itertools import product

import numpy as np

DEPTHS = (1, 2, 3, 4)
WIDTHS = (8, 16, 32, 64)
PENALTIES = (1e-4, 1e-3, 1e-2)
EPOCHS = 500
RATE = 0.01
CORES = 2
SHAPES = sorted(((width,) * depth for depth, width in product(DEPTHS, WIDTHS)), key=lambda h: -(h[0] ** 2) * len(h))


def load() -> dict[str, np.ndarray]:
    """For tuning: x and y, (folds, rows, columns), scaled in each fold, and the mask `train`, (folds, rows)."""
    return dict(np.load(sys.argv[1]))


def epochs() -> int:
    return int(np.load(sys.argv[1])["epochs"])


def padded_folds() -> tuple[np.ndarray, ...]:
    """For the stacked peers: x, y and row weights of the training rows, then of the test rows, for each model."""
    data, parts = load(), []
    for chosen in (data["train"], ~data["train"]):
        rows = np.argsort(~chosen, axis=1, kind="stable")[:, : chosen.sum(axis=1).max(), None]
        weights = chosen / chosen.sum(axis=1, keepdims=True) / data["y"].shape[2]
        parts += [np.take_along_axis(each, rows, axis=1) for each in (data["x"], data["y"], weights[:, :, None])]
    return tuple(np.tile(part, (len(PENALTIES), 1, 1)).astype(np.float32) for part in parts)


def report(scores: list, **more: float) -> None:
    """From each candidate's mean validation MSE."""
    print(json.dumps({"mse": float(np.min(scores)), **more}))
