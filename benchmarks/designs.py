"""Invented tables whose truth is known. Z is standard normal, y is the label, and half of the patients are cases."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from wdbc_cli.params_file import load_params
from wdbc_cli.study.evaluation.folds import assign_folds
from wdbc_cli.study.panels.results import PanelResult
from wdbc_cli.study.panels.study import study_panels
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Column, Dataset, Layout, Measurement, Reading

MARGIN = 0.02
Draw = Callable[[np.random.Generator, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Design:
    rows: int
    draw: Draw  # The values, given the labels
    costs: list[float]
    done: float = 1.0  # The share of patients who had the third test

    def table(self, rng: np.random.Generator, rows: int, complete: bool = False) -> Dataset:
        labels = np.arange(rows) % 2
        values = self.draw(rng, labels[:, None])
        if not complete:
            values[rng.random(rows) >= self.done, 2] = np.nan
        names = [f"x{index}" for index in range(values.shape[1])]
        return Dataset(
            ids=np.arange(rows).astype(str),
            labels=labels,
            patients=np.arange(rows),
            values=values,
            columns=tuple(map(Column, names)),
            cheap=(),
            measurements=tuple(Measurement(name, (i,), self.costs[i]) for i, name in enumerate(names)),
            layout=Layout("y", ("1",), ("0",), "case", "control"),
            reading=Reading("invented", rows),
        )


def study(data: Dataset, seed: int, repeats: int) -> PanelResult:
    params = load_params(None, {"seed": seed})
    return study_panels(data, assign_folds(data, 5, repeats, seed), params, Shortcuts(len(data.labels)))


def shift_at_margin(distance_squared: float) -> float:
    """The shift of one more independent test that raises the best possible AUC by the margin."""

    def gain(shift: float) -> float:
        return ndtr(np.sqrt((distance_squared + shift**2) / 2)) - ndtr(np.sqrt(distance_squared / 2))

    return brentq(lambda shift: gain(shift) - MARGIN, 0, 5)


def skewed(shift: float) -> Draw:
    """exp(1.5 (Z + y [.55, −.55, shift, 0, 0])), with the first two correlated at 0.8."""

    def draw(rng: np.random.Generator, y: np.ndarray) -> np.ndarray:
        z = rng.normal(size=(len(y), 5))
        z[:, 1] = 0.8 * z[:, 0] + 0.6 * z[:, 1]
        return np.exp(1.5 * (z + y * [0.55, -0.55, shift, 0, 0]))

    return draw


def shifted(shift: float, noise: int = 0) -> Draw:
    """Z + y [.85, .85, shift], and columns of noise."""
    return lambda rng, y: rng.normal(size=(len(y), 3 + noise)) + y * [0.85, 0.85, shift, *[0] * noise]


def u_shaped(shift: float) -> Draw:
    """z ± 2.2 y, a useless test, and one shifted by `shift`."""

    def draw(rng: np.random.Generator, y: np.ndarray) -> np.ndarray:
        z = rng.normal(size=(len(y), 3))
        z[:, :1] += 2.2 * y * rng.choice([-1, 1], (len(y), 1))
        return z + y * [0, 0, shift]

    return draw


def wild(shift: float) -> Draw:
    """Values near 10, with 9999 in the third test's cell of one patient in 400."""

    def draw(rng: np.random.Generator, y: np.ndarray) -> np.ndarray:
        values = 10 + shifted(shift)(rng, y)
        values[::400, 2] = 9999
        return values

    return draw


# In each, leaving out the dear third test loses just the margin, so any claim that it is needless is false.
_LAST = shift_at_margin(2 * 0.85**2)
AT_THE_MARGIN = {
    "plain": Design(400, shifted(_LAST), [1, 1, 10]),
    "skewed": Design(600, skewed(shift_at_margin(2 * 0.55**2 / 0.2)), [1, 1, 10, 1, 1]),
    "100 noise columns": Design(400, shifted(_LAST, noise=100), [1, 1, 10, *[1] * 100]),
    "done in 15%": Design(400, shifted(_LAST), [1, 1, 10], done=0.15),
    "U-shaped": Design(400, u_shaped(0.742), [1, 1, 10]),  # The shift was found by simulation
    "one wild cell": Design(400, wild(_LAST), [1, 1, 10]),
}
