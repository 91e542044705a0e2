from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, ndtr
from scipy.stats import skew
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler
from sklearn.tree import ExtraTreeRegressor

from wdbc_cli.study.evaluation.folds import make_split
from wdbc_cli.study.learners.additive import formula
from wdbc_cli.study.learners.catalogue import LEARNERS, learner_named
from wdbc_cli.study.learners.inputs import inputs_for
from wdbc_cli.study.learners.learner import Job
from wdbc_cli.study.learners.scaling import LIMIT, SHARES, learn_scaling, quantiles
from wdbc_cli.study.learners.trees import as_arrays
from wdbc_cli.study.logistic import PENALTIES

LEARN, NEW = 400, 3000
LABELS = np.arange(LEARN + NEW) % 2
Y = LABELS[:, None]


@pytest.fixture(scope="module")
def fit(with_values):
    """On the first rows; the rest are new patients."""

    def fitted(values, labels=LABELS, learner="auto", patients=None, learn=LEARN):
        data = with_values(values, labels, patients)
        split = make_split(data, "test", np.arange(len(labels)) >= learn, 5, 0)
        return learner_named(learner, 0).fit(data, [Job(split, data.every)])[0]

    return fitted


def auc(fitted, labels=LABELS):
    return roc_auc_score(labels[-len(fitted.test) :], fitted.test)


def normal(columns, seed=0):
    return np.random.default_rng(seed).normal(size=(len(LABELS), columns))


def best_auc(*shifts):
    return ndtr(np.linalg.norm(shifts) / np.sqrt(2))


@pytest.mark.parametrize("shape", [np.positive, lambda z: np.exp(1.5 * z), lambda z: 100 - np.exp(z)])
def test_skew_either_way_costs_almost_nothing(fit, shape):
    assert auc(fit(shape(normal(3) + Y * [0.85, -0.85, 0.9]))) == pytest.approx(best_auc(0.85, 0.85, 0.9), abs=0.02)


def test_one_wild_cell_does_not_silence_its_column(fit):
    values = 10 + normal(2) + Y * [1.5, 0]
    clean = auc(fit(values))
    values[0, 0] = 9999
    assert auc(fit(values)) == pytest.approx(clean, abs=0.005)
    assert clean == pytest.approx(best_auc(1.5), abs=0.02)


def test_a_hundred_useless_columns_cost_little(fit):
    values = normal(103) + Y * [0.85, 0.85, 0.9, *[0] * 100]
    assert auc(fit(values)) == pytest.approx(auc(fit(values[:, :3])), abs=0.012)


def test_only_trees_find_an_interaction(fit):
    values = normal(3)
    labels = (values[:, 0] * values[:, 1] > 0).astype(int)
    assert auc(fit(values, labels), labels) > 0.95
    additive = fit(values, labels, "additive")
    assert auc(additive, labels) < 0.6
    assert additive.predictor.forest is None


def test_risks_are_calibrated_on_new_patients(fit):
    values = normal(6)
    truth = 1.2 * values[:, 0] + np.abs(values[:, 1]) - 2
    labels = (np.random.default_rng(1).random(len(truth)) < expit(truth)).astype(int)
    logits = fit(np.exp(values), labels, learn=1000).test
    assert LogisticRegression(C=1e6).fit(logits[:, None], labels[1000:]).coef_[0, 0] == pytest.approx(1, abs=0.15)
    assert expit(logits).mean() == pytest.approx(labels[1000:].mean(), abs=0.03)


@pytest.mark.parametrize("done_in_controls", [0.1, 0.7])
def test_who_was_tested_earns_a_useless_test_nothing(fit, done_in_controls):
    done = np.random.default_rng(1).random(len(LABELS)) < np.where(LABELS, 0.98, done_in_controls)
    assert roc_auc_score(LABELS, done) > 0.62
    aucs = [auc(fit(np.where(done[:, None], np.exp(normal(1, seed)), np.nan))) for seed in range(40)]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("learner", LEARNERS)
def test_inner_scores_of_repeated_patients_do_not_leak(fit, learner):
    patients = np.arange(len(LABELS)) // 4
    labels = patients % 2
    fitted = fit(normal(8)[patients] + 0.01 * normal(8, 1), labels, learner, patients)
    assert roc_auc_score(labels[:LEARN], fitted.inner) < 0.62


def test_inner_scores_stay_at_chance_after_screening_thousands_of_columns(fit):
    fitted = fit(np.random.default_rng(0).normal(size=(160, 2000)), LABELS[:160], learn=150)
    assert roc_auc_score(LABELS[:150], fitted.inner) < 0.62


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_patient_with_many_rows_counts_once(fit, learner):
    values = normal(2) + Y
    values[1] = -3  # A case that looks healthy
    rows = np.r_[np.ones(300, int), np.arange(len(LABELS))]
    many = fit(values[rows], LABELS[rows], learner, rows, learn=LEARN + 300)
    assert np.abs(expit(many.test) - expit(fit(values, learner=learner).test)).mean() < 0.05


def test_a_wide_logistic_model_is_scikit_learns(fit):
    values = normal(120)[:80] + Y[:80] / 2
    ours = fit(values, LABELS[:80], "logistic", learn=60).test
    x = StandardScaler().fit(values[:60]).transform(values)
    peers = [LogisticRegression(C=1 / penalty, tol=1e-10).fit(x[:60], LABELS[:60]) for penalty in PENALTIES]
    assert min(np.abs(peer.decision_function(x[60:]) - ours).max() for peer in peers) < 0.01


@given(st.integers(0, 999))
def test_trees_as_arrays_predict_as_scikit_learn_does(seed):
    rng = np.random.default_rng(seed)
    x, new = rng.normal(size=(2, 60, 4)).astype(np.float32)
    sources = [np.array([0, 2]), np.array([1, 2, 3]), np.array([3])]
    targets = [rng.random(60), x[:, 1] > 0, np.ones(60)]
    trees = [ExtraTreeRegressor(random_state=seed).fit(x[:, own], y) for own, y in zip(sources, targets, strict=True)]
    wanted = np.mean([tree.predict(new[:, own]) for tree, own in zip(trees, sources, strict=True)], axis=0)
    np.testing.assert_allclose(as_arrays([tree.tree_ for tree in trees], sources)(new), wanted)


@given(st.integers(0, 999))
def test_the_additive_formula_is_the_sum_of_its_terms_gaps_included(with_values, first_split, seed):
    rng = np.random.default_rng(seed)
    data = with_values(np.where(rng.random((60, 3)) < 0.2, np.nan, rng.lognormal(size=(60, 3))), LABELS[:60])
    split = first_split(data)
    inputs = inputs_for(data, split, data.every)
    features, kinds, beta = np.repeat([0, 2], 4), np.tile(np.arange(4), 2), rng.normal(size=8)
    model = formula(inputs, features, kinds, beta, 0.5)
    wanted = 0.5 + beta @ inputs.terms[features, kinds]
    np.testing.assert_allclose(model(inputs.scaling(data.values[split.train])), wanted, atol=1e-4)


@given(st.integers(0, 999))
def test_weighted_quantiles_are_those_of_the_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    x, times = np.where(rng.random((23, 3)) < 0.2, np.nan, rng.normal(size=(23, 3))), rng.integers(1, 4, 23)
    repeated, shares = np.repeat(x, times, axis=0), SHARES + 1e-6
    wanted = np.nanquantile(repeated, shares, axis=0, method="inverted_cdf")
    np.testing.assert_array_equal(quantiles(x, times.astype(float), shares), wanted)
    np.testing.assert_array_equal(quantiles(repeated, np.ones(len(repeated)), shares), wanted)


CELLS = st.floats(-1e12, 1e12) | st.sampled_from([0.0, 1.0, np.nan])


@given(st.lists(CELLS, min_size=5, max_size=80), st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=9))
def test_scaling_keeps_order_and_bounds_whatever_the_cells(training, new):
    scaling, _ = learn_scaling(np.array(training)[:, None], np.ones(len(training)), [0], [0])
    scaled = scaling(np.sort(new)[:, None])[:, 0]
    assert (np.abs(scaled) <= LIMIT).all()
    assert (np.diff(scaled) >= 0).all()


def test_a_skewed_column_comes_out_symmetric_and_the_unit_does_not_matter():
    values = np.exp(1.2 * normal(1))
    scaled = [learn_scaling(x, np.ones(len(x)), [0], [0])[0](x) for x in (values, 1e6 * values + 5)]
    assert abs(skew(scaled[0])[0]) < 0.4 < 4 < skew(values)[0]
    np.testing.assert_allclose(*scaled, atol=1e-6)


@pytest.mark.parametrize("learner", LEARNERS)
def test_test_rows_teach_nothing(with_values, first_split, learner):
    data = with_values(np.exp(normal(7)[:200] + Y[:200]), LABELS[:200])
    split = first_split(data)
    values, labels = data.values.copy(), data.labels.copy()
    values[split.test], labels[split.test] = 1e6, 1
    first, second = (
        learner_named(learner, 0).fit(each, [Job(split, data.every)])[0]
        for each in (data, replace(data, values=values, labels=labels))
    )
    np.testing.assert_array_equal(first.predictor(data.values), second.predictor(data.values))
