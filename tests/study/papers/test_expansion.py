from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from wdbc_cli.nn.fit import Recipe
from wdbc_cli.params import ExpandParams
from wdbc_cli.study.evaluation.folds import Split, assign_folds, outer_splits
from wdbc_cli.study.papers.expansion import (
    Expander,
    blind_splits,
    columns_to_predict,
    diagnostic_weights,
    expand,
    reweight,
)
from wdbc_cli.study.papers.expansion_scores import compare_with_ols, errors, expand_out_of_fold, least_squares
from wdbc_cli.study.papers.trials import Design
from wdbc_cli.study.shortcuts import Shortcuts

DESIGN = Design((16,), 0.003, 0.02, Recipe(120, schedule="cosine"))


def splits_of(data, inner_folds=3):
    return outer_splits(data, assign_folds(data, 5, 1, 0), inner_folds, 0)


def test_least_squares_and_its_errors_match_scikit_learn_with_gaps_and_repeated_patients(with_values):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(120, 5)) @ rng.normal(size=(5, 5)) * [1, 2, 3, 40, 5]
    values[rng.random(120) < 0.2, 3] = np.nan
    data = with_values(values, np.arange(120) % 2, np.append(np.arange(60), np.arange(60) % 10))
    split = blind_splits(data, 4, 0, "")[0]
    (expansion,) = expand(data, [split], Expander(DESIGN, data.costly, whiten=False), 0)
    missed = errors(data, [expansion], [least_squares(expansion.encoders.problem(data, split))])
    for feature, column in enumerate(data.costly):
        train, test = (rows[~np.isnan(values[rows, column])] for rows in (split.train, split.test))
        line = LinearRegression().fit(values[train, :2], values[train, column], data.weights[train])
        raw = np.average((line.predict(values[test, :2]) - values[test, column]) ** 2, weights=data.weights[test])
        assert missed.in_raw_units().by_feature()[feature] == pytest.approx(raw, rel=1e-4)
        variance = np.cov(values[train, column], aweights=data.weights[train], bias=True)
        assert missed.by_feature()[feature] == pytest.approx(raw / variance, rel=1e-4)


def test_a_patient_with_many_rows_counts_once_from_the_encoding_to_the_network(with_values):
    values = np.exp(np.random.default_rng(0).normal(size=(50, 4)))
    values[5:9, 0] = np.nan
    expander = Expander(replace(DESIGN, recipe=Recipe(20)), (2, 3), whiten=True)
    predicted = []
    for rows in (np.arange(50), np.append(np.arange(50), np.full(70, 20))):
        data = with_values(values[rows], rows % 2, rows)
        predicted.append(expand(data, [Split.plain("", rows < 7)], expander, 0)[0].predicted[:7])
    np.testing.assert_allclose(*predicted, atol=1e-4)


def test_the_expander_beats_least_squares_by_a_tenth(wdbc_data):
    expansions = expand(wdbc_data, splits_of(wdbc_data, 5), Expander(DESIGN, wdbc_data.costly, whiten=True), 0)
    result = compare_with_ols(wdbc_data, expansions, folds=5)
    assert result.ols.mse.value == pytest.approx(0.66, abs=0.02)
    assert result.ffnn.mse.value < 0.9 * result.ols.mse.value


def test_stopping_at_convergence_keeps_the_error_in_half_the_epochs(wdbc_data):
    splits = blind_splits(wdbc_data, 5, 0, "")
    whole = Expander(Design((32,), 0.003, 0.01, Recipe(500, schedule="cosine")), wdbc_data.costly, whiten=True)
    long, short = (expand(wdbc_data, splits, expander, 0) for expander in (whole, whole.stopping_early()))
    assert max(each.epochs for each in short) <= 250
    assert errors(wdbc_data, short).overall() == pytest.approx(errors(wdbc_data, long).overall(), rel=0.01)


def test_training_rows_are_expanded_out_of_fold_even_after_reweighting(with_values):
    data = with_values(np.random.default_rng(0).normal(size=(60, 12)), np.arange(60) % 2)
    split = splits_of(data, 5)[0]
    expander = Expander(Design((64, 64), 0, 0.02, Recipe(400)), data.costly, whiten=False, seeds=2)
    plain = expand(data, [split], expander, 0)
    for expansion in (*plain, *reweight(data, plain, expander, 0)):
        truth = expansion.encoders.costly.targets(data.values[split.train]).ravel()
        memorised = expansion.network(expansion.encoders.cheap(data.values[split.train]))
        assert np.corrcoef(memorised.ravel(), truth)[0, 1] > 0.7
        assert abs(np.corrcoef(expansion.predicted[split.train].ravel(), truth)[0, 1]) < 0.2


def test_the_weighted_loss_favours_the_column_that_matters(with_values):
    rng = np.random.default_rng(0)
    cheap = rng.normal(size=(300, 2))
    values = np.hstack([cheap, cheap @ rng.normal(size=(2, 4)) + rng.normal(size=(300, 4))])
    data = with_values(values, values[:, 4] > 0)
    expander = Expander(Design((16,), 0.05, 0.02, Recipe(400, schedule="cosine")), data.costly, whiten=False)
    plain = expand(data, splits_of(data), expander, 0)
    weights = diagnostic_weights(data, plain[0].split, plain[0].encoders.costly)
    assert (weights[:, 2] > 2.5).all()
    np.testing.assert_allclose(weights.mean(axis=1), 1)
    before, after = (errors(data, each).by_feature() for each in (plain, reweight(data, plain, expander, 0)))
    assert (after < before).tolist() == [False, False, True, False]


def test_a_very_wide_table_is_expanded_to_a_sample_of_its_columns_and_says_so(with_values):
    data = with_values(np.random.default_rng(0).normal(size=(40, 400)), np.arange(40) % 2)
    notes = []
    costly = columns_to_predict(data, Shortcuts(40, adapt=True, say=notes.append), 0)
    assert "a random 100 of the costly columns" in notes[0]
    assert columns_to_predict(data, Shortcuts(40), 0) == data.costly
    expander = Expander(replace(DESIGN, recipe=Recipe(2)), costly, whiten=False)
    expanded = expand_out_of_fold(data, assign_folds(data, 2, 1, 0), expander, params=ExpandParams(folds=2), seed=0)
    assert np.flatnonzero(~np.isnan(expanded.values).any(axis=0)).tolist() == [0, 1, *costly]
    assert [each.feature.name for each in expanded.result.features] == [f"x{column}" for column in costly]
