"""Every gradient against central differences. Each axis has its own size, so that no broadcast can hide."""

from copy import deepcopy

import numpy as np
import pytest

from wdbc_cli.nn.activations import ACTIVATIONS
from wdbc_cli.nn.dense import Dense
from wdbc_cli.nn.dropout import Dropout
from wdbc_cli.nn.fit import Fit, Recipe
from wdbc_cli.nn.gru import GRU
from wdbc_cli.nn.losses import CrossEntropy, Hinge, Joint, SquaredError
from wdbc_cli.nn.network import Ensemble, first_weights
from wdbc_cli.nn.train import Training

ROWS, INPUTS, OUTPUTS = 13, 5, 3
rng = np.random.default_rng(0)
X, ONE_HOT = rng.normal(size=(ROWS, INPUTS)), np.eye(OUTPUTS)[rng.integers(OUTPUTS, size=ROWS)]
GAPPY = np.where(rng.random((ROWS, OUTPUTS)) < 0.2, np.nan, rng.normal(size=(ROWS, OUTPUTS)))
LOSSES = [
    (SquaredError(), GAPPY),
    (CrossEntropy(), ONE_HOT),
    (Hinge(squared=True), 2 * ONE_HOT - 1),
    (Hinge(squared=False), 2 * ONE_HOT - 1),
    (Joint(), np.column_stack([GAPPY[:, 1:], ONE_HOT[:, 0]])),
]
BODIES = [
    *((Dense(7, name, l1=0.01, l2=0.02), Dense(4, name, l2=0.005)) for name in ACTIVATIONS),
    (),
    (GRU(4, l2=0.01), Dropout(0.3)),
    (Dense(6, "tanh"), Dropout(0.3), GRU(4)),
]


@pytest.mark.parametrize("body", BODIES, ids=str)
@pytest.mark.parametrize(("loss", "targets"), LOSSES, ids=[str(loss) for loss, _ in LOSSES])
def test_gradient_matches_central_differences(body, loss, targets):
    layers, recipe = (*body, Dense(OUTPUTS, l1=0.003)), Recipe(1, loss, dtype="float64")
    favour = np.array([0.5, 1, 2]) if isinstance(loss, SquaredError | Joint) else None
    training = Training([Fit(layers, recipe, X, targets, np.arange(ROWS - m), (m,), 0.1, favour) for m in range(2)])
    states = [deepcopy(each.bit_generator.state) for each in training.rngs]

    def evaluate():
        for each, state in zip(training.rngs, states, strict=True):  # The same dropout mask every time
            each.bit_generator.state = state
        return training.gradient().copy(), training.objective()

    analytic, numeric = evaluate()[0], np.empty_like(training.w)
    for index in range(training.w.shape[1]):
        training.w[:, index] += 1e-6
        above = evaluate()[1]
        training.w[:, index] -= 2e-6
        numeric[:, index] = (above - evaluate()[1]) / 2e-6
        training.w[:, index] += 1e-6
    np.testing.assert_allclose(analytic, numeric, rtol=1e-5, atol=1e-8)


def test_gru_follows_the_papers_equations():
    layers = (GRU(4),)
    weights = first_weights(layers, INPUTS, np.random.default_rng(1))
    W_z, W_r, W_c = weights.reshape(3, 4, 6)
    for row, state in zip(X, Ensemble(layers, weights[None])(X), strict=True):
        h = np.zeros(4)
        for x in row:
            z, r = (1 / (1 + np.exp(-W @ np.r_[h, x, 1])) for W in (W_z, W_r))
            h = (1 - z) * h + z * np.tanh(W_c @ np.r_[r * h, x, 1])
        np.testing.assert_allclose(state, h)


def test_dropout_keeps_the_mean_in_training_and_everything_in_prediction():
    ones, layers = np.ones((4000, 3)), (Dropout(0.25),)
    training = Training([Fit(layers, Recipe(1), ones, ones, np.arange(4000), (0,), 0.1)])
    dropped = training.stack.forward()
    assert (dropped == 0).mean() == pytest.approx(0.25, abs=0.02)
    assert dropped.mean() == pytest.approx(1, abs=0.02)
    assert (Ensemble(layers, np.empty((1, 0)))(ones) == 1).all()
