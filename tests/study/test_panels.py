from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import StandardScaler

from wdbc_cli.errors import InputError
from wdbc_cli.params import PanelParams
from wdbc_cli.study import panels
from wdbc_cli.study.evaluation.folds import assign_folds, nested_splits
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.panels.policy import Policy
from wdbc_cli.study.panels.reflex import Policies
from wdbc_cli.study.shortcuts import Shortcuts


def frontier(data, **settings):
    """Each point's panel on all rows, with its cross-validated AUC."""
    params, folds = PanelParams(**settings), assign_folds(data, 5, 1, 0)
    splits, evaluator = nested_splits(data, folds, 5, 0), FoldEvaluator(data.labels, data.patients, folds)
    searched = panels.search_panels(data, splits, params, [panels.full_panel(data)], Shortcuts(0), 0)
    return {
        chosen[-1]: evaluator.auc(
            evaluator.gather(splits, [s.fitted[p].test for s, p in zip(searched, chosen, strict=True)])
        ).value
        for chosen in panels.frontier_choices(data, searched, params.budget)
    }


@pytest.fixture(scope="module")
def planted(with_values):
    """Columns 5, 11 and 17 carry the signal, in that order; 11 is dear."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 20))
    labels = values[:, [5, 11, 17]] @ [3, 2, 1.2] + rng.logistic(size=400) > 0
    return with_values(values, labels, costs=np.where(np.arange(20) == 11, 30, 1))


def test_the_search_scores_panels_as_scikit_learn_does(wdbc_data):
    split = nested_splits(wdbc_data, assign_folds(wdbc_data, 5, 1, 0), 5, 0)[0]
    search = panels.Search(wdbc_data, split, PanelParams())
    search.run()
    assert len(search.losses) == 1023
    x, y = StandardScaler().fit_transform(wdbc_data.values[split.train]), wdbc_data.labels[split.train]
    for panel in list(search.losses)[::150]:
        model, own = (
            LogisticRegression(C=1 / panels.SEARCH_PENALTY, tol=1e-8),
            x[:, panels.columns_of(wdbc_data, panel)],
        )
        risks = cross_val_predict(model, own, y, cv=PredefinedSplit(split.inner), method="predict_proba")
        assert search.losses[panel] == pytest.approx(log_loss(y, risks), abs=2e-4)


def test_greedy_search_finds_the_planted_panel_and_respects_costs(planted):
    points = list(frontier(planted, exhaustive=20))
    assert points[:2] == [{5}, {5, 17}]
    assert any(panel >= {5, 11, 17} for panel in points[:-1])
    assert (np.diff([panels.cost_of(planted, panel) for panel in points]) > 0).all()


def test_budget_and_required_measurements_hold_at_every_point(planted):
    assert list(frontier(planted, budget=3, require=["X0"])) == [{0}, {0, 5}, {0, 5, 17}]
    with pytest.raises(InputError, match=r"panel\.budget"):
        frontier(planted, budget=3, require=["x11"])
    with pytest.raises(InputError, match=r'"x100".*Did you mean'):
        frontier(planted, require=["x100"])


def test_sixty_columns_of_noise_stay_near_chance(with_values):
    rng = np.random.default_rng(0)
    aucs = list(frontier(with_values(rng.normal(size=(400, 60)), rng.integers(2, size=400)), exhaustive=60).values())
    assert len(aucs) >= 3
    assert aucs == pytest.approx([0.5] * len(aucs), abs=0.1)


def test_test_rows_take_no_part_in_the_search(planted):
    split = nested_splits(planted, assign_folds(planted, 5, 1, 0), 5, 0)[0]
    values, labels = planted.values.copy(), planted.labels.copy()
    values[split.test], labels[split.test] = 100, 1
    searches = [
        panels.Search(d, split, PanelParams(max_size=2))
        for d in (planted, replace(planted, values=values, labels=labels))
    ]
    for search in searches:
        search.run()
    assert searches[0].losses == searches[1].losses


@given(st.integers(0, 999), st.sampled_from([0.0, 0.05]))
def test_the_reflex_policy_is_the_cheapest_that_meets_its_aims(seed, tolerance):
    rng, ill, aim = np.random.default_rng(seed), np.arange(60) < 29, Aim(0.9)
    first = (1.5 * ill + rng.normal(size=60)).round(0)
    full = first + 2 * ill + rng.normal(size=60)
    policies = Policies(first, full, ill.astype(int), np.arange(60), aim)
    wanted = (full < policies.threshold)[~ill].mean() - tolerance - 1e-9

    def meets(policy):
        calls = policy.calls(first, full)
        corrected = (calls == ill) & ((full >= policy.threshold) != ill)
        rescued, spared = (min(count, 2 * count**0.5) for count in (corrected[ill].sum(), corrected[~ill].sum()))
        alone = policy.low == policy.high and (~calls[ill]).sum() <= 2 < (first[ill] <= policy.high + 0.5).sum()
        return ((~calls[ill]).sum() + rescued <= 2 or alone) and ((~calls[~ill]).sum() - spared) / 31 >= wanted

    every = [
        Policy(*zone, policies.threshold) for zone in combinations_with_replacement([*np.unique(first), np.inf], 2)
    ]
    chosen, referred = policies.cheapest(tolerance)
    assert meets(chosen)
    assert referred == pytest.approx(chosen.refers(first).mean())
    assert referred == pytest.approx(min(policy.refers(first).mean() for policy in every if meets(policy)))


def test_the_reflex_policy_keeps_its_aim_when_patients_have_rows_in_both_classes():
    rng, ill = np.random.default_rng(0), np.arange(800) % 4 == 0
    first = ill + rng.normal(size=800)
    full = first + 2 * ill + rng.normal(size=800)
    policy, _ = Policies(first, full, ill.astype(int), np.arange(800) // 4, Aim(0.95)).cheapest(0.005)
    assert policy.calls(first, full)[ill].mean() >= 0.95
