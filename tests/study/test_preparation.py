"""Folds, encoding and logistic regression."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from wdbc_cli.errors import InputError
from wdbc_cli.nn.fit import Recipe
from wdbc_cli.study.evaluation.folds import Split, assign_folds, nested_splits
from wdbc_cli.study.learners.encoding import learn_encoder
from wdbc_cli.study.learners.learner import Job
from wdbc_cli.study.learners.plain import fit_plain
from wdbc_cli.study.logistic import PENALTIES, fit_logistic, with_intercept
from wdbc_cli.study.panels.gaps import auc_of_gaps
from wdbc_cli.study.shortcuts import Shortcuts

rng = np.random.default_rng(0)


@given(st.lists(st.integers(1, 4), min_size=20, max_size=60), st.integers(2, 5), st.integers(0, 99))
def test_folds_are_stratified_and_keep_a_patient_together_inside_too(with_values, sizes, count, seed):
    patients = np.repeat(np.arange(len(sizes)), sizes)
    data = with_values(np.zeros((len(patients), 3)), patients % 3 == 0, patients)
    folds = assign_folds(data, count, 2, seed)
    for split in nested_splits(data, folds, 3, seed):
        assert sorted([*split.train, *split.test]) == list(range(len(patients)))
        for learn, held_out in ((split.train, split.test), *split.inner_folds()):
            assert not set(patients[learn]) & set(patients[held_out])
    cases = [len(set(patients[(folds[0] == fold) & (data.labels == 1)])) for fold in range(count)]
    assert max(cases) - min(cases) <= 1


def test_too_few_patients_says_what_to_change(with_values):
    with pytest.raises(InputError, match=r"\(6\).*evaluation\.folds to 6"):
        assign_folds(with_values(np.zeros((40, 3)), np.arange(40) < 6), 10, 1, 0)


def test_plain_encoding_is_median_imputation_and_scaling():
    values = np.where(rng.random((50, 4)) < 0.1, np.nan, rng.normal(3, 2, (50, 4)))
    scaler = StandardScaler().fit(values[:30])
    wanted = scaler.transform(SimpleImputer(strategy="median").fit(values[:30]).transform(values))
    np.testing.assert_allclose(learn_encoder(values[:30], range(4), [0] * 4)(values), wanted)


def test_whitening_leaves_unit_covariance_of_the_logs():
    values = np.exp(rng.normal(size=(200, 3)) @ rng.normal(size=(3, 3)))
    encoded = learn_encoder(values, range(3), [0] * 3, whiten=True)(values)
    np.testing.assert_allclose(np.cov(encoded.T, bias=True), np.eye(3), atol=0.01)
    assert np.linalg.lstsq(with_intercept(np.log(values)).T, encoded)[1].max() < 1e-12


@given(st.lists(st.floats(allow_infinity=False), min_size=6, max_size=6), st.booleans())
def test_no_value_in_a_new_patient_gives_a_wild_input(wdbc_data, row, whiten):
    training = wdbc_data.values[:, wdbc_data.cheap]
    encoder = learn_encoder(training, range(6), [0] * 6, whiten=whiten)
    assert np.abs(encoder(np.array([row]))).max() <= 3 * np.abs(encoder(training)).max()


def test_levels_that_training_never_saw_have_no_effect_of_their_own():
    encoder = learn_encoder(np.array([[0.0], [0], [0], [1]]), [0], [3])
    unseen, unknown, gap = encoder(np.array([[2], [-1], [np.nan]]))
    assert unseen[2] == 0
    assert not unknown.any()
    assert not gap.any()


@given(st.integers(0, 99), st.sampled_from([0.01, 1.0, 100.0]), st.sampled_from([0.3, 30]))
def test_batched_logistic_matches_scikit_learn_even_when_the_classes_separate(seed, penalty, signal):
    rng = np.random.default_rng(seed)
    x, weights = rng.normal(size=(3, 40, 5)), rng.random((3, 40))
    y = (signal * x[0, :, 0] + rng.normal(size=40) > 0).astype(int)
    ours = fit_logistic(np.array([with_intercept(each) for each in x]), y, weights, penalty)
    for each, own_weights, beta in zip(x, weights, ours, strict=True):
        peer = LogisticRegression(C=1 / penalty, tol=1e-12, solver="newton-cholesky").fit(each, y, own_weights)
        np.testing.assert_allclose(beta, np.r_[peer.coef_[0], peer.intercept_], atol=1e-3)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_logistic_route_is_logistic_regression_cv_and_its_coefficients_are_in_own_units(wdbc_data):
    split = nested_splits(wdbc_data, assign_folds(wdbc_data, 5, 1, 0), 5, 0).outer[0]
    fitted, x = fit_plain(wdbc_data, Job(split, wdbc_data.every)), wdbc_data.values
    search = LogisticRegressionCV(
        Cs=1 / PENALTIES, cv=PredefinedSplit(split.inner), scoring="neg_log_loss", solver="newton-cholesky", tol=1e-10
    )
    peer = make_pipeline(StandardScaler(), search).fit(x[split.train], wdbc_data.labels[split.train])
    usual = split.test[~fitted.predictor.encoder.far_outside(x[split.test]).any(axis=1)]
    slopes, intercept = fitted.predictor.coefficients()
    np.testing.assert_allclose(fitted.predictor(x[usual]), peer.decision_function(x[usual]), atol=1e-3)
    np.testing.assert_allclose(x[usual] @ slopes + intercept, fitted.predictor(x[usual]))


def test_gaps_that_follow_the_outcome_are_noticed_and_random_ones_are_not(with_values):
    labels, values = np.arange(300) % 2, rng.normal(size=(300, 3))
    aucs = []
    for chance in (0.6 - 0.5 * labels, np.full(300, 0.35)):
        data = with_values(np.where(rng.random((300, 3)) < chance[:, None], np.nan, values), labels)
        aucs.append(auc_of_gaps(data, assign_folds(data, 5, 2, 0), 0))
    assert aucs[0].low > 0.7
    assert aucs[1].low < 0.5


def test_large_tables_are_lightened_and_told_so_unless_the_user_objects():
    notes, recipe = [], Recipe(100)
    large = Shortcuts(57_000, True, notes.append)
    assert (large.repeats(5, 57_000), large.repeats(7, 57_000), large.recipe(recipe).batch_size) == (1, 7, 512)
    assert len(notes) == 2
    assert Shortcuts(57_000, False).recipe(recipe) == Shortcuts(569, True).recipe(recipe) == recipe
    labels = (np.arange(57_000) < 40).astype(int)
    sample = large.sample(Split.plain("", np.zeros(57_000, bool)), labels, 2000, "", 0)
    assert (len(set(sample.train)), labels[sample.train].sum()) == (2000, 40)
