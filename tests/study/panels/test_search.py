from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from wdbc_cli.errors import InputError
from wdbc_cli.params_file import load_params
from wdbc_cli.study.learners.inputs import Inputs, inputs_for
from wdbc_cli.study.panels.costs import cost_of
from wdbc_cli.study.panels.ranking import PENALTY
from wdbc_cli.study.panels.search import LEAST_GAIN, Search, times_beaten
from wdbc_cli.study.panels.settings import settings_for
from wdbc_cli.tables.dataset import Setup


@pytest.fixture(scope="module")
def search_of(first_split):
    def search(data, **panel):
        settings = settings_for(data, load_params(None, {f"panel.{key}": value for key, value in panel.items()}))
        return Search(data, inputs_for(data, first_split(data), data.every), Inputs.WHOLE, settings)

    return search


@pytest.fixture(scope="module")
def planted(with_values):
    """Columns 5, 11 and 17 carry the signal, in that order; 11 is dear."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 20))
    labels = values[:, [5, 11, 17]] @ [3, 2, 1.2] + rng.logistic(size=400) > 0
    return with_values(values, labels, costs=np.where(np.arange(20) == 11, 30, 1))


def test_a_panels_loss_is_that_of_leaving_each_patient_out(with_values, search_of):
    labels = np.arange(100) % 2
    ranker = search_of(with_values(np.random.default_rng(0).normal(size=(100, 3)) + labels[:, None], labels)).ranker
    x = ranker.X[ranker.terms_of(frozenset({0, 2}))].T.astype(float)
    model = LogisticRegression(C=1 / PENALTY, solver="newton-cholesky")
    risks = cross_val_predict(model, x, ranker.labels, cv=LeaveOneOut(), method="predict_proba")
    assert ranker.losses[frozenset({0, 2})] == pytest.approx(log_loss(ranker.labels, risks, normalize=False), rel=0.005)


@pytest.mark.parametrize("seed", range(5))
def test_the_search_with_setups_agrees_with_brute_force(with_values, search_of, seed):
    rng, labels = np.random.default_rng(seed), np.arange(300) % 2
    prices = rng.integers(1, 9, 8)
    data = with_values(rng.normal(size=(300, 8)) + labels[:, None] * rng.uniform(0, 1, 8), labels, costs=prices)
    data = replace(data, setups=(Setup("draw", (0, 1, 2), 6.5), Setup("scan", (2, 5), 11)))
    search = search_of(data)
    found = search.frontier()

    def cost(panel):
        return prices[list(panel)].sum() + 6.5 * bool(panel & {0, 1, 2}) + 11 * bool(panel & {2, 5})

    every = [frozenset(panel) for size in range(1, 9) for panel in combinations(range(8), size)]
    assert len(search.ranker.losses) < len(every)
    search.ranker.fit(every)
    assert all(cost_of(data, panel) == cost(panel) for panel in every)
    for budget in {cost(panel) for panel in every}:
        best = min(search.loss(panel) for panel in every if cost(panel) <= budget)
        ours = min(search.loss(panel) for panel in found if cost(panel) <= budget)
        assert (1 - LEAST_GAIN) * ours <= best


def test_growing_panels_one_by_one_finds_the_planted_ones_and_respects_costs(planted, search_of):
    search = search_of(planted, exhaustive=20)
    assert search.frontier()[:2] == [{5}, {5, 17}]
    assert {5, 11, 17} in search.frontier()
    assert search.chain()[:3] == [{5}, {5, 17}, {5, 11, 17}]


def test_budget_and_required_measurements_hold_at_every_point(planted, search_of):
    search = search_of(planted, budget=3, require=["X0"])
    assert search.frontier() == search.chain() == [{0}, {0, 5}, {0, 5, 17}]


def test_a_cheap_measurement_is_not_screened_out_by_hundreds_of_dear_ones(with_values, search_of):
    labels = np.arange(200) % 2
    values = np.random.default_rng(0).normal(size=(200, 300)) + labels[:, None] * np.r_[np.full(299, 1.5), 0.6]
    assert search_of(with_values(values, labels, costs=np.r_[np.full(299, 50), 1])).frontier()[0] == {299}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"budget": 3, "require": ["x11"]}, r"panel\.budget"),
        ({"require": ["x100"]}, r'"x100".*Did you mean'),
        ({"budget": 3, "steps": [["x1"], ["x11"]]}, r"panel\.steps takes x1, x11, at a cost of 31"),
        ({"steps": [["x1", "x2"], ["x2"]]}, "Step 2"),
        ({"named": {"Full": ["x1"]}}, "Rename"),
        ({"named": {"urine": ["x1"]}, "compare": [["urin", "full"]]}, 'Did you mean "urine"'),
    ],
)
def test_settings_that_cannot_be_met_are_named(planted, search_of, settings, message):
    with pytest.raises(InputError, match=message):
        search_of(planted, **settings)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 9)), min_size=1, max_size=40))
def test_a_panel_is_beaten_by_those_that_cost_no_more_and_lose_less(panels):
    wanted = [sum(cost <= own_cost and loss < own_loss for cost, loss in panels) for own_cost, own_loss in panels]
    assert times_beaten(*np.transpose(panels).astype(float)).tolist() == wanted
