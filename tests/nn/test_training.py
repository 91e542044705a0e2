from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_classification, make_regression
from sklearn.neural_network import MLPRegressor

from wdbc_cli.nn import stacks
from wdbc_cli.nn.batches import Shuffler
from wdbc_cli.nn.dense import Dense, perceptron
from wdbc_cli.nn.fit import Fit, Recipe
from wdbc_cli.nn.losses import CrossEntropy
from wdbc_cli.nn.network import first_weights, matrices
from wdbc_cli.nn.optimizers import SGD, Adam
from wdbc_cli.nn.train import starting_point, train

rng = np.random.default_rng(0)
X = rng.normal(size=(90, 5))
Y = np.tanh(X @ rng.normal(size=(5, 3))) + 0.3 * rng.normal(size=(90, 3))


def fit_of(recipe, rows=61, seed=0, rate=0.01, l2=0.001, hidden=(7,), **more):
    return Fit(perceptron(hidden, 3, "relu", l2=l2), recipe, X, Y, np.arange(rows), (seed,), rate, **more)


@pytest.mark.parametrize(("optimizer", "solver"), [(SGD(), "sgd"), (SGD(0.9), "sgd"), (Adam(epsilon=1e-14), "adam")])
def test_optimizers_follow_scikit_learn_step_for_step(optimizer, solver):
    fit = fit_of(Recipe(25, optimizer=optimizer, dtype="float64"))
    start = [W[0] for W in matrices(fit.layers, 5, starting_point(fit).weights[None])]

    class SameStart(MLPRegressor):
        def _init_coef(self, fan_in, fan_out, dtype):
            W = start[len(self.coefs_)]
            return W[:, :-1].T.copy(), W[:, -1].copy()

    # Its loss is half the sum over the 3 outputs where ours is their mean, which only SGD's rate can feel.
    rate = 0.01 * (2 / 3 if solver == "sgd" else 1)
    settings = {"momentum": getattr(optimizer, "momentum", 0), "nesterovs_momentum": False, "epsilon": 1e-14}
    peer = SameStart(hidden_layer_sizes=(7,), solver=solver, alpha=0.001 * 61 * 3, learning_rate_init=rate, **settings)
    for _ in range(25):
        peer.partial_fit(X[:61], Y[:61])
    np.testing.assert_allclose(train([fit])[0].network(X), peer.predict(X), atol=1e-8)


@given(
    members=st.lists(
        st.tuples(st.integers(49, 70), st.sampled_from([0.001, 0.03]), st.sampled_from([0, 0.01])),
        min_size=2,
        max_size=6,
    ),
    batch_size=st.sampled_from([None, 16]),
    patience=st.sampled_from([None, 2]),
)
def test_a_model_in_a_stack_equals_itself_trained_alone(members, batch_size, patience):
    recipe = Recipe(12, batch_size=batch_size, patience=patience, record_every=1, schedule="cosine")
    fits = [
        fit_of(recipe, rows, seed, rate, l2, holdout=np.arange(75, 90)) for seed, (rows, rate, l2) in enumerate(members)
    ]
    plan = stacks.plan(fits)
    assert sorted(index for stack in plan for index in stack) == list(range(len(fits)))
    for stack in plan:
        for index, stacked in zip(stack, train([fits[index] for index in stack]), strict=True):
            (alone,) = train([fits[index]])
            np.testing.assert_array_equal(stacked.network.weights, alone.network.weights)
            assert stacked.steps == alone.steps


def test_a_model_that_diverges_is_reported_and_leaves_its_neighbours_untouched():
    fits = [fit_of(Recipe(60, optimizer=SGD()), rate=rate) for rate in (0.05, 1e4, 0.02)]
    together = train(fits)
    assert [each.diverged for each in together] == [False, True, False]
    for index in (0, 2):
        np.testing.assert_array_equal(together[index].network.weights, train([fits[index]])[0].network.weights)


@pytest.mark.parametrize("recipe", [Recipe(40, schedule="cosine"), Recipe(40, batch_size=8, most_batches=3)])
def test_a_pause_changes_nothing(recipe):
    fit = fit_of(recipe)
    (first,) = train([replace(fit, pause=13)])
    (second,), (straight,) = train([replace(fit, resume=first.checkpoint)]), train([fit])
    np.testing.assert_array_equal(second.network.weights, straight.network.weights)
    assert first.steps + second.steps == straight.steps


def test_early_stopping_keeps_the_weights_of_the_best_epoch():
    recipe, holdout = Recipe(2000, patience=15, record_every=1), np.arange(60, 90)
    (trained,) = train([fit_of(recipe, rows=20, l2=0, hidden=(40,), holdout=holdout)])
    losses = trained.history.holdout_loss
    assert trained.steps == losses.argmin() + 1 + 15 < 2000
    assert np.mean((trained.network(X[holdout]) - Y[holdout]) ** 2) == pytest.approx(losses.min(), rel=1e-5)


@pytest.mark.parametrize(
    ("schedule", "shares"), [("constant", [1, 1]), ("cosine", [1, 0.5]), ("exponential", [1, 0.1])]
)
def test_schedules_scale_the_rate(schedule, shares):
    recipe = Recipe(2, optimizer=SGD(), schedule=schedule, dtype="float64")
    (trained,) = train(
        [Fit((Dense(1, init="zero"),), recipe, np.zeros((8, 1)), np.ones((8, 1)), np.arange(8), (0,), 0.1)]
    )
    assert trained.network.weights[0, -1] == pytest.approx(1 - np.prod(1 - 0.2 * np.array(shares)))


def test_an_epoch_draws_distinct_rows_of_the_model_itself():
    table = np.arange(90.0)[:, None]
    fits = [
        Fit((Dense(1),), Recipe(1, batch_size=10), table, table, np.arange(a, b), (0,), 0.1)
        for a, b in ((0, 34), (50, 81))
    ]
    shuffler = Shuffler(fits, [np.random.default_rng(seed) for seed in (0, 1)], [np.empty(0, int)] * 2)
    shuffler.start_epoch()
    drawn = np.hstack([shuffler.draw(batch)[:, :, 0].copy() for batch in range(3)])
    for fit, rows in zip(fits, drawn, strict=True):
        assert len(set(rows)) == 30
        assert set(rows) <= set(fit.rows)


def test_a_missing_target_adds_nothing():
    gappy = np.where(np.arange(90)[:, None] < 61, Y, np.nan)
    recipe = Recipe(30, dtype="float64")
    with_gaps, without = train([replace(fit_of(recipe, rows=90), targets=gappy)]), train([fit_of(recipe)])
    np.testing.assert_allclose(with_gaps[0].network.weights, without[0].network.weights, atol=1e-9)


@pytest.mark.parametrize(
    ("init", "bound"), [("bogner", 1 / 60), ("torch", 1 / 6), ("glorot", (6 / 136) ** 0.5), ("he", 6**-0.5)]
)
def test_first_weights_fill_their_bounds(init, bound):
    assert np.abs(first_weights((Dense(100, init=init),), 36, rng)).max() == pytest.approx(bound, rel=0.01)


def test_targets_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match="targets have shape"):
        replace(fit_of(Recipe(1)), targets=Y[:, :1])


def test_the_papers_regression_toy_problem_is_learned():
    x, y = make_regression(n_samples=1000, n_features=5, n_informative=3, noise=0.1, random_state=0)
    y, layers = (y / y.std())[:, None], perceptron((16,), 1, "leaky_relu", init="bogner")
    (trained,) = train([Fit(layers, Recipe(500), x, y, np.arange(800), (0,), 0.01)])
    assert np.mean((trained.network(x[800:]) - y[800:]) ** 2) < 0.000631  # The paper's figure
    assert trained.network.weights.dtype == np.float32


def test_the_papers_classification_toy_problem_is_learned():
    x, y = make_classification(n_samples=1000, n_features=5, n_informative=3, random_state=0)
    layers = perceptron((16,), 2, "leaky_relu", l2=1e-3, init="bogner")
    (trained,) = train([Fit(layers, Recipe(300, CrossEntropy()), x, np.eye(2)[y], np.arange(800), (0,), 0.01)])
    assert (trained.network(x[800:]).argmax(axis=1) == y[800:]).mean() > 0.9


@given(copies=st.lists(st.integers(1, 4), min_size=10, max_size=10))
def test_rows_that_share_a_weight_train_as_one_row_does(copies):
    once = fit_of(Recipe(15, dtype="float64"), rows=10)
    weights = np.ones(len(X))
    weights[:10] /= copies
    repeated = replace(once, rows=np.repeat(np.arange(10), copies), row_weights=weights)
    np.testing.assert_allclose(train([repeated])[0].network.weights, train([once])[0].network.weights, atol=1e-9)


def test_a_tolerance_stops_training_when_the_loss_has_levelled_off():
    (whole,) = train([fit_of(Recipe(2000, record_every=1), l2=0.03)])
    (short,) = train([fit_of(Recipe(2000, record_every=1, patience=20, tolerance=0.01), l2=0.03)])
    losses = whole.history.loss[: short.steps]
    assert short.steps < 500
    assert short.checkpoint is None
    assert losses[-1] >= 0.99 * losses[-21]
    assert short.history.loss[-1] == pytest.approx(whole.history.loss[-1], rel=0.1)


def test_training_can_start_from_a_trained_network():
    (first,) = train([fit_of(Recipe(200, schedule="cosine"))])
    (second,) = train([fit_of(Recipe(1), seed=1, start=first.network.weights[0])])
    assert second.history.loss[0] == pytest.approx(first.history.loss[-1], rel=1e-4)
