from dataclasses import replace
from typing import get_args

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
from wdbc_cli.params import Baseline, BenchmarkParams, PaperModel, StepParams, SvmParams
from wdbc_cli.study.evaluation.folds import Split, assign_folds
from wdbc_cli.study.learners.learner import Job
from wdbc_cli.study.papers import agarap
from wdbc_cli.study.papers.benchmark import benchmark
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
    ours = optimum(agarap.linear_regression(StepParams(), FEATURES), x, y)
    np.testing.assert_allclose(ours + 0.5, LinearRegression().fit(x[:ROWS], y[:ROWS]).predict(x), atol=1e-3)


def test_softmax_reaches_logistic_regression(xy):
    x, y = xy
    network = replace(agarap.softmax(StepParams(), FEATURES), layers=(Dense(2, l2=0.01),))
    peer = LogisticRegression(C=1 / (0.01 * ROWS), tol=1e-10).fit(x[:ROWS], y[:ROWS])
    np.testing.assert_allclose(optimum(network, x, y), peer.decision_function(x), atol=5e-3)


@pytest.mark.parametrize("norm", ["l2", "l1"])
def test_svm_reaches_scikit_learns_optimum(xy, norm):
    x, y = xy
    c = 5 * FEATURES / (2 * ROWS)  # mean(W²) + 5 × mean(hinge), as ½‖w‖² + C Σ hinge
    peer = LinearSVC(C=c, intercept_scaling=1000, tol=1e-10) if norm == "l2" else SVC(C=c, kernel="linear", tol=1e-8)
    ours = optimum(agarap.svm(SvmParams(norm=norm), FEATURES), x, y)
    np.testing.assert_allclose(ours / 2, peer.fit(x[:ROWS], y[:ROWS]).decision_function(x), atol=0.02)


def fitted(model, data, split, **params):
    learner = agarap.MODELS[model](agarap.Setting(BenchmarkParams(**params), Shortcuts(0), 0))
    return learner.fit(data, [Job(split, data.every)])[0]


@pytest.mark.parametrize("p", [1, 2])
def test_nearest_neighbour_calls_as_scikit_learn_does_but_ranks_too(xy, with_values, p):
    x, y = xy
    scores = fitted(f"nn_l{p}", with_values(x, y), Split.plain("", np.arange(len(y)) >= ROWS)).test
    x = StandardScaler().fit(x[:ROWS]).transform(x)
    np.testing.assert_array_equal(scores >= 0, KNeighborsClassifier(1, p=p).fit(x[:ROWS], y[:ROWS]).predict(x[ROWS:]))
    assert len(np.unique(scores)) == len(scores)


def test_an_epoch_of_the_papers_split_is_three_batches_and_a_small_gru_learns(wdbc_data):
    split = Split.plain("", np.random.default_rng(0).permutation(569) < 171)
    gru = fitted("gru_svm", wdbc_data, split, gru_svm={"cells": 16, "epochs": 40, "rate": 0.01})
    assert gru.effort.data_points == 40 * 3 * 128
    assert ((gru.test >= 0) == wdbc_data.labels[split.test]).mean() > 0.9


def test_every_model_is_a_learner_whose_predictor_gives_the_scores_that_it_reported(wdbc_data, quick):
    assert list(agarap.MODELS) == [*get_args(PaperModel), *get_args(Baseline)]
    split = Split.plain("", np.arange(569) % 4 == 0)
    for model in agarap.MODELS:
        own = fitted(model, wdbc_data, split, **quick["benchmark"])
        np.testing.assert_allclose(own.predictor(wdbc_data.values[split.test]), own.test, atol=1e-3, err_msg=model)


@pytest.mark.parametrize("model", ["linear_regression", "softmax", "svm", "logistic", "rbf_svm"])
def test_a_patient_with_many_rows_counts_once(with_values, model):
    labels = np.arange(200) % 2
    values = np.random.default_rng(0).normal(size=(200, 4)) + 1.5 * labels[:, None]
    values[0] = 1.5  # A control who looks like a case, and is then measured 200 more times
    rows = np.append(np.arange(200), np.zeros(200, int))
    steps = {name: {"rate": 0.03, "epochs": 100} for name in ("linear_regression", "softmax", "svm")}
    split = Split.plain("", np.arange(400) == 1)
    for patients, is_called_ill in ((rows, True), (None, False)):
        predictor = fitted(model, with_values(values[rows], labels[rows], patients), split, **steps).predictor
        assert (predictor(values[:1])[0] >= 0) == is_called_ill


def test_a_very_wide_table_is_screened_inside_the_folds(with_values):
    labels = np.arange(200) % 2
    noise = np.random.default_rng(0).normal(size=(200, 2000))
    setting = agarap.Setting(BenchmarkParams(models=["logistic"]), Shortcuts(200, adapt=True), 0)

    def auc_of(values):
        data = with_values(values, labels)
        return benchmark(data, assign_folds(data, 5, 1, 0), setting).models["logistic"].auc.value

    assert auc_of(noise) == pytest.approx(0.5, abs=0.12)
    assert auc_of(noise + 2.0 * labels[:, None] * (np.arange(2000) >= 1997)) > 0.8
