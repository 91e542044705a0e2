"""The routes learn what is there, and nothing from a test row."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from wdbc_cli.errors import InputError
from wdbc_cli.nn.fit import Recipe
from wdbc_cli.params import ClassifyParams, Params, Route
from wdbc_cli.study.evaluation.folds import Nested, assign_folds, nested_splits, outer_splits
from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.learners.learner import Fitted, Job
from wdbc_cli.study.panels.scoring import single_step
from wdbc_cli.study.panels.study import study_panels
from wdbc_cli.study.papers.classification import choose_routes, classify
from wdbc_cli.study.papers.expansion import Expander, blind_splits, expand
from wdbc_cli.study.papers.routes import ROUTES, Setting
from wdbc_cli.study.papers.trials import Design
from wdbc_cli.study.shortcuts import Shortcuts

DESIGN = Design((16,), 0.003, 0.02, Recipe(120, schedule="cosine"))


def fitted_on(data, split, params, names=ROUTES):
    expander = Expander(DESIGN, data.costly, whiten=True)
    (expansion,) = expand(data, [split], expander, 0)
    setting = Setting({split: expansion}, expander, params, Shortcuts(0), 0)
    return {name: ROUTES[name](setting).fit(data, [Job(split, data.cheap)])[0] for name in names}


def first_split(data):
    return outer_splits(data, assign_folds(data, 5, 1, 0), 3, 0)[0]


def classified(data, quick, learner="logistic", repeats=1):
    params = Params(classify=quick["classify"], panel={"learner": learner, "folds": 4, "max_size": 1})
    folds = assign_folds(data, 5, repeats, 0)
    expander = Expander(DESIGN, data.costly, whiten=True)
    expansions = Nested.of(expand(data, list(nested_splits(data, folds, 3, 0)), expander, 0))
    return classify(data, folds, expansions, expander=expander, params=params, shortcuts=Shortcuts(0)), params


def aucs_of(data, quick, **options):
    return {name: scores.auc.value for name, scores in classified(data, quick, **options)[0].scores.items()}


def test_every_route_that_the_parameters_allow_has_a_learner():
    assert {*ROUTES, "full"} == set(get_args(Route))


def test_a_test_rows_label_and_costly_columns_never_reach_its_prediction(wdbc_data, quick):
    split = first_split(wdbc_data)
    params = ClassifyParams(**quick["classify"])
    values = wdbc_data.values.copy()
    values[np.ix_(split.test, wdbc_data.costly)] *= 3
    labels = wdbc_data.labels.copy()
    labels[split.test] ^= 1
    changed = replace(wdbc_data, values=values, labels=labels)
    before = fitted_on(wdbc_data, split, params)
    for name, new in fitted_on(changed, split, params).items():
        old = before[name]
        np.testing.assert_array_equal(old.test, new.test)
        np.testing.assert_array_equal(old.inner, new.inner)
        # What is saved is what was scored.
        np.testing.assert_allclose(old.predictor(wdbc_data.values[split.test]), old.test, atol=1e-3)


def test_routes_agree_with_the_reference_figures(wdbc_data, quick):
    aucs = aucs_of(wdbc_data, quick, repeats=2)
    assert aucs.pop("cheap") == pytest.approx(0.980, abs=0.004)
    assert aucs.pop("full") == pytest.approx(0.995, abs=0.003)
    assert all(0.975 < auc < 0.99 for auc in aucs.values()), aucs


def test_shuffled_labels_give_chance_on_every_route(wdbc_data, quick):
    shuffled = replace(wdbc_data, labels=np.random.default_rng(0).permutation(wdbc_data.labels))
    assert all(abs(auc - 0.5) < 0.08 for auc in aucs_of(shuffled, quick).values())


def test_random_patients_on_five_rows_each_give_chance_only_because_they_share_a_fold(with_values, quick):
    rng = np.random.default_rng(0)
    patients = np.repeat(np.arange(300), 5)
    values = rng.normal(size=(300, 50))[patients] + 0.05 * rng.normal(size=(1500, 50))
    data = with_values(values, rng.integers(2, size=300)[patients], patients)
    assert all(abs(auc - 0.5) < 0.11 for auc in aucs_of(data, quick).values())
    assert aucs_of(replace(data, patients=np.arange(1500)), {"classify": {"routes": []}})["full"] > 0.62


def test_a_patient_with_many_rows_counts_once(with_values, quick):
    rng = np.random.default_rng(0)
    labels = np.arange(200) % 2
    values = rng.normal(size=(200, 4)) + labels[:, None]
    values[0] = 2  # A control who looks like a case, and is then measured 200 more times
    rows = np.append(np.arange(200), np.zeros(200, int))
    data = with_values(values[rows], labels[rows], rows)
    split = nested_splits(data, assign_folds(data, 5, 1, 0), 3, 0).final
    for name, fitted in fitted_on(data, split, ClassifyParams(**quick["classify"])).items():
        assert fitted.predictor(values[:1])[0] > 0.5, name


def test_full_is_the_panel_studys_own_reference_and_bends_where_the_risk_does(with_values, quick):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 3))
    data = with_values(values, 3 * values[:, 0] ** 2 + 3 * values[:, 2] + rng.logistic(size=400) > 3)
    result, params = classified(data, quick, learner="auto")
    reference = study_panels(data, result.evaluator.folds, params, Shortcuts(0)).full
    np.testing.assert_allclose(result.predictions["full"].logits, reference.predictions.logits, atol=1e-9)
    np.testing.assert_array_equal(result.predictions["full"].calls, reference.predictions.calls)
    assert result.full_as_network == 5
    aucs = {name: scores.auc.value for name, scores in result.routes.items()}
    assert aucs["cheap"] < 0.6 < 0.72 < aucs["label_only"] < aucs["full"] - 0.05


def test_a_halved_scan_keeps_the_choice_of_the_whole_one(wdbc_data):
    split = first_split(wdbc_data)
    scan = {"layers": [1], "widths": [16], "l2": [1e-6, 0.01, 3.0]}
    halved, whole = (
        fitted_on(wdbc_data, split, ClassifyParams(ffnn=scan, stop_early=early), ["expanded_ffnn"])["expanded_ffnn"]
        for early in (True, False)
    )
    for fitted in (halved, whole):
        assert [design.l2 for design, inner in fitted.scan.items() if np.array_equal(inner, fitted.inner)] == [0.01]
    assert np.corrcoef(halved.test, whole.test)[0, 1] > 0.99


def test_a_route_whose_networks_all_diverge_says_so(wdbc_data):
    with pytest.raises(InputError, match="route label_only diverged"):
        fitted_on(wdbc_data, first_split(wdbc_data), ClassifyParams(joint={"rate": 1e30}), ["label_only"])


def test_the_simplest_route_near_the_best_is_chosen(with_values):
    data = with_values(np.zeros((100, 3)), np.arange(100) >= 50)
    split = replace(blind_splits(data, 2, 0, "")[0], train=np.arange(100))

    def with_misordered_pairs(pairs):
        return Nested((), Fitted(None, np.where(np.arange(100) == 49, 49.5 + pairs, np.arange(100.0)), None))

    # A pair is worth 1 / 2,500 of AUC.
    routes = {name: with_misordered_pairs(pairs) for name, pairs in {"cheap": 7, "joint": 6, "expanded": 4}.items()}
    assert choose_routes(data, Nested((), split), routes, 0.001).final == "joint"


@pytest.mark.parametrize("seed", range(8))
def test_a_threshold_never_counts_on_splitting_patients_whose_inputs_are_the_same(with_values, seed):
    rng = np.random.default_rng(seed)
    labels = np.arange(1000) < 400
    data = with_values(np.tile(np.where(labels, np.arange(1000) >= 24, rng.random(1000) < 0.1), (3, 1)).T * 1.0, labels)
    split = nested_splits(data, assign_folds(data, 5, 1, seed), 5, seed).final
    fitted = fitted_on(data, split, ClassifyParams(), ["cheap"])["cheap"]
    # The test finds 94% of the cases, so only calling everyone reaches 95%.
    assert (single_step(data, split, fitted, Aim(0.95)).apply(data.values).calls == 1).all()
