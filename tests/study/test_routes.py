"""The expansion and the routes: they learn what is there, and nothing from a test row."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from wdbc_cli.errors import InputError
from wdbc_cli.nn.fit import Recipe
from wdbc_cli.params import ClassifyParams, Route, TuneParams
from wdbc_cli.study.evaluation.folds import assign_folds, nested_splits, outer_splits
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.learners.encoding import encoder_for
from wdbc_cli.study.papers.crossfit import Design
from wdbc_cli.study.papers.expansion import Expander, blind_splits, diagnostic_weights, errors, expand, least_squares
from wdbc_cli.study.papers.routes import Fitted, Routes, fit_logistic_route
from wdbc_cli.study.papers.selection import choose_routes, threshold_of
from wdbc_cli.study.papers.tuning import search
from wdbc_cli.study.shortcuts import Shortcuts

EXPANDER = Expander(Design((16,), 0.003, 0.02, Recipe(120, schedule="cosine")), whiten=True)
ROUTES = get_args(Route)


def all_routes(data, folds, quick, splits=slice(None)):
    chosen = outer_splits(data, folds, 3, 0)[splits]
    learner = Routes(
        data, expand(data, chosen, EXPANDER, 0), EXPANDER, ClassifyParams(**quick["classify"]), Shortcuts(0), 0
    )
    return chosen, {name: learner.fit(name) for name in ROUTES}


def aucs_of(data, quick):
    folds = assign_folds(data, 5, 2, 0)
    evaluator, (splits, routes) = FoldEvaluator(data.labels, data.patients, folds), all_routes(data, folds, quick)
    return {
        name: evaluator.auc(evaluator.gather(splits, [each.test for each in route])).value
        for name, route in routes.items()
    }


def test_a_test_rows_label_and_costly_columns_never_reach_its_prediction(wdbc_data, quick):
    folds = assign_folds(wdbc_data, 5, 1, 0)
    (split,), before = all_routes(wdbc_data, folds, quick, slice(1))
    values, labels = wdbc_data.values.copy(), wdbc_data.labels.copy()
    values[np.ix_(split.test, wdbc_data.costly)] *= 3
    labels[split.test] ^= 1
    changed = replace(wdbc_data, values=values, labels=labels)
    (same_split,), after = all_routes(changed, folds, quick, slice(1))
    for name in ROUTES:
        (old,), (new,) = before[name], after[name]
        assert threshold_of(wdbc_data, split, old, Aim(0.95)) == threshold_of(changed, same_split, new, Aim(0.95))
        assert np.array_equal(old.test, new.test) == (name != "full")
        # What is saved is what was scored.
        np.testing.assert_allclose(old.scorer(wdbc_data.values[split.test]), old.test, atol=1e-3)
    np.testing.assert_array_equal(after["full"][0].scorer(wdbc_data.values[split.test]), before["full"][0].test)


def test_routes_agree_with_the_reference_figures(wdbc_data, quick):
    aucs = aucs_of(wdbc_data, quick)
    assert aucs.pop("cheap") == pytest.approx(0.980, abs=0.004)
    assert aucs.pop("full") == pytest.approx(0.995, abs=0.003)
    assert all(0.975 < auc < 0.99 for auc in aucs.values()), aucs


def test_shuffled_labels_give_chance_on_every_route(wdbc_data, quick):
    shuffled = replace(wdbc_data, labels=np.random.default_rng(0).permutation(wdbc_data.labels))
    assert aucs_of(shuffled, quick) == pytest.approx(dict.fromkeys(ROUTES, 0.5), abs=0.07)


def test_random_patients_on_five_rows_each_give_chance_only_because_they_share_a_fold(with_values, quick):
    rng, patients = np.random.default_rng(0), np.repeat(np.arange(600), 5)
    values = rng.normal(size=(600, 100))[patients] + 0.05 * rng.normal(size=(3000, 100))
    data = with_values(values, rng.integers(2, size=600)[patients], patients)
    assert aucs_of(data, quick) == pytest.approx(dict.fromkeys(ROUTES, 0.5), abs=0.08)
    assert aucs_of(replace(data, patients=np.arange(3000)), quick)["full"] > 0.62


def test_least_squares_and_its_errors_match_scikit_learn_with_gaps(with_values):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(120, 5)) @ rng.normal(size=(5, 5)) * [1, 2, 3, 40, 5]
    values[rng.random(120) < 0.2, 3] = np.nan
    data = with_values(values, np.arange(120) % 2)
    split = blind_splits(data, 4, 0, "")[0]
    missed = errors(data, [split], [least_squares(data, split)])
    for feature, column in enumerate(data.costly):
        train, test = (rows[~np.isnan(values[rows, column])] for rows in (split.train, split.test))
        predicted = LinearRegression().fit(values[train, :2], values[train, column]).predict(values[test, :2])
        raw = np.mean((predicted - values[test, column]) ** 2)
        assert missed.mean(0, raw=True)[feature] == pytest.approx(raw, rel=1e-4)
        assert missed.mean(0)[feature] == pytest.approx(raw / values[train, column].var(), rel=1e-4)


def test_the_expander_beats_least_squares_by_a_tenth(wdbc_data):
    splits = outer_splits(wdbc_data, assign_folds(wdbc_data, 5, 1, 0), 5, 0)
    ols = errors(wdbc_data, splits, [least_squares(wdbc_data, split) for split in splits]).mean()
    predicted = [each.predicted[each.split.test] for each in expand(wdbc_data, splits, EXPANDER, 0)]
    assert ols == pytest.approx(0.66, abs=0.02)
    assert errors(wdbc_data, splits, predicted).mean() < 0.9 * ols


def test_training_rows_are_expanded_out_of_fold(with_values):
    data = with_values(np.random.default_rng(0).normal(size=(60, 12)), np.arange(60) % 2)
    split = outer_splits(data, assign_folds(data, 5, 1, 0), 5, 0)[0]
    (expansion,) = expand(data, [split], Expander(Design((64, 64), 0, 0.02, Recipe(400)), False), 0)
    truth = encoder_for(data, split.train, data.costly).targets(data.values[split.train]).ravel()
    memorised = expansion.network(expansion.encoder(data.values[split.train]))
    assert np.corrcoef(memorised.ravel(), truth)[0, 1] > 0.7
    assert abs(np.corrcoef(expansion.predicted[split.train].ravel(), truth)[0, 1]) < 0.2


def test_the_weighted_loss_favours_the_column_that_matters(with_values):
    values = np.random.default_rng(0).normal(size=(200, 6))
    data = with_values(values, values[:, 4] > 0)
    weights = diagnostic_weights(data, outer_splits(data, assign_folds(data, 5, 1, 0), 3, 0)[0])
    assert (weights[:, 2] > 2.5).all()
    np.testing.assert_allclose(weights.mean(axis=1), 1)


def test_the_simplest_route_near_the_best_is_chosen(with_values):
    data = with_values(np.zeros((100, 3)), np.arange(100) >= 50)
    split = replace(blind_splits(data, 2, 0, "")[0], train=np.arange(100))

    def with_misordered_pairs(pairs):
        return [Fitted(None, np.where(np.arange(100) == 49, 49.5 + pairs, np.arange(100.0)), None)]

    # A pair is worth 1 / 2,500 of AUC.
    routes = {name: with_misordered_pairs(n) for name, n in {"full": 0, "expanded": 4, "joint": 6, "cheap": 7}.items()}
    assert choose_routes(data, [split], routes, 0.001) == ["joint"]


def test_halving_carries_on_training_and_tuning_sees_no_label(wdbc_data):
    params = TuneParams(layers=[1], widths=[2, 4, 16], l2=[0.003, 0.03, 0.3], epochs=150, folds=3)
    (grid, best), scale = search(wdbc_data, params, Shortcuts(0), 0), Shortcuts(0)
    unlabelled = replace(wdbc_data, labels=None)
    halving, winner = search(unlabelled, params.model_copy(update={"search": "halving"}), scale, 0)
    assert (winner.design, winner.mse) == (best.design, best.mse)
    assert sum(trial.steps for trial in grid) == 9 * 3 * 150
    assert sum(trial.steps for trial in halving) == 3 * (9 * 50 + 3 * 100)


def test_candidates_that_diverge_are_passed_over(wdbc_data):
    params = TuneParams(layers=[1], widths=[4], l2=[0], rates=[1e5, 0.1], optimizer="sgd", epochs=30)
    trials, best = search(wdbc_data, params, Shortcuts(0), 0)
    assert ([trial.diverged for trial in trials], best.design.rate) == ([True, False], 0.1)
    with pytest.raises(InputError, match="Every candidate diverged"):
        search(wdbc_data, params.model_copy(update={"rates": [1e5]}), Shortcuts(0), 0)


def test_the_full_control_bends_where_the_risk_does(with_values, quick):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(500, 3))
    aucs = aucs_of(with_values(values, 3 * values[:, 0] ** 2 + 3 * values[:, 2] + rng.logistic(size=500) > 3), quick)
    assert aucs["cheap"] < 0.6 < 0.75 < aucs["label_only"] < aucs["full"] - 0.05


@pytest.mark.parametrize("seed", range(8))
def test_a_threshold_never_counts_on_splitting_patients_whose_inputs_are_the_same(with_values, seed):
    rng, labels = np.random.default_rng(seed), np.arange(1000) < 400
    data = with_values(np.tile(np.where(labels, np.arange(1000) >= 24, rng.random(1000) < 0.1), (3, 1)).T * 1.0, labels)
    split = nested_splits(data, assign_folds(data, 5, 1, seed), 5, seed)[-1]
    fitted = fit_logistic_route(data, split, data.cheap)
    # The test finds 94% of the cases, so only calling everyone reaches 95%.
    assert (fitted.scorer(data.values) >= threshold_of(data, split, fitted, Aim(0.95))).all()
