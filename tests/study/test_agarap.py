from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from wdbc_cli.nn.dense import Dense
from wdbc_cli.nn.fit import Fit, Recipe
from wdbc_cli.nn.optimizers import Adam
from wdbc_cli.nn.train import train
from wdbc_cli.params import BenchmarkParams
from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.papers import agarap
from wdbc_cli.study.shortcuts import Shortcuts

ROWS, FEATURES = 400, 6


@pytest.fixture(scope="module")
def xy(wdbc_data):
    return StandardScaler().fit_transform(wdbc_data.values[:, [0, 1, 4, 8, 9, 11]]), wdbc_data.labels


def optimum(network, x, y):
    recipe = Recipe(4000, network.loss, Adam(), schedule="exponential", dtype="float64")
    (trained,) = train([Fit(network.layers, recipe, x, network.targets(y), np.arange(ROWS), (0,), 0.03)])
    return agarap.decision(trained.network(x).T)[0]


def test_linear_regression_reaches_least_squares(xy):
    x, y = xy
    ours = optimum(agarap.network_for("linear_regression", BenchmarkParams(), FEATURES), x, y)
    np.testing.assert_allclose(ours + 0.5, LinearRegression().fit(x[:ROWS], y[:ROWS]).predict(x), atol=1e-3)


def test_softmax_reaches_logistic_regression(xy):
    x, y = xy
    network = replace(agarap.network_for("softmax", BenchmarkParams(), FEATURES), layers=(Dense(2, l2=0.01),))
    peer = LogisticRegression(C=1 / (0.01 * ROWS), tol=1e-10).fit(x[:ROWS], y[:ROWS])
    np.testing.assert_allclose(optimum(network, x, y), peer.decision_function(x), atol=5e-3)


@pytest.mark.parametrize("norm", ["l2", "l1"])
def test_svm_reaches_scikit_learns_optimum(xy, norm):
    x, y = xy
    c = 5 * FEATURES / (2 * ROWS)  # mean(W²) + 5 × mean(hinge), as ½‖w‖² + C Σ hinge
    peer = LinearSVC(C=c, intercept_scaling=1000, tol=1e-10) if norm == "l2" else SVC(C=c, kernel="linear", tol=1e-8)
    ours = optimum(agarap.network_for("svm", BenchmarkParams(svm={"norm": norm}), FEATURES), x, y)
    np.testing.assert_allclose(ours / 2, peer.fit(x[:ROWS], y[:ROWS]).decision_function(x), atol=0.02)


@pytest.mark.parametrize("p", [1, 2])
def test_nearest_neighbour_calls_as_scikit_learn_does_but_ranks_too(xy, p):
    x, y = xy
    scores = agarap.library_answer(f"nn_l{p}", x[:ROWS], y[:ROWS], x[ROWS:], None, 0).scores
    np.testing.assert_array_equal(scores >= 0, KNeighborsClassifier(1, p=p).fit(x[:ROWS], y[:ROWS]).predict(x[ROWS:]))
    assert len(np.unique(scores)) == len(scores)


def test_an_epoch_of_the_papers_split_is_three_batches_and_a_small_gru_learns(wdbc_data):
    x, y = StandardScaler().fit_transform(wdbc_data.values), wdbc_data.labels
    sitting = agarap.Sitting(Split.plain("", np.random.default_rng(0).permutation(569) < 171), x, y)
    params = BenchmarkParams(gru_svm={"cells": 16, "epochs": 40, "rate": 0.01})
    (answer,) = agarap.examine({"gru_svm": [sitting]}, params, Shortcuts(569), 0)["gru_svm"]
    assert answer.data_points == 40 * 3 * 128
    assert ((answer.scores >= 0) == y[sitting.split.test]).mean() > 0.9
