import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from wdbc_cli.estimators import FeatureExpander, FeedForwardClassifier, FeedForwardRegressor, GRUSVMClassifier

X, BENIGN = load_breast_cancer(return_X_y=True, as_frame=True)
CHEAP = [name for name in X if "radius" in name or "area" in name]
CROSS_FITS = dict.fromkeys(
    ("check_transformer_general", "check_transformer_data_not_an_array"),
    "These ask fit_transform to equal fit then transform, which cross-fitting exists to avoid",
)


@parametrize_with_checks(
    [FeedForwardClassifier(), FeedForwardRegressor(), GRUSVMClassifier(cells=8, learning_rate=0.02), FeatureExpander()],
    expected_failed_checks=lambda estimator: CROSS_FITS if isinstance(estimator, FeatureExpander) else {},
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_the_papers_method_as_a_pipeline_in_a_grid_search():
    pipeline = make_pipeline(
        FeatureExpander(CHEAP, epochs=100, random_state=0), StandardScaler(), FeedForwardClassifier((), random_state=0)
    )
    search = GridSearchCV(pipeline, {"feedforwardclassifier__l2": [0.01, 10]}, cv=3, scoring="neg_log_loss").fit(
        X, 1 - BENIGN
    )
    assert search.best_params_ == {"feedforwardclassifier__l2": 0.01}
    assert (search.predict(X[CHEAP]) == 1 - BENIGN).mean() > 0.92


def test_the_expander_reads_only_the_cheap_columns_and_keeps_a_frames_names():
    expander = FeatureExpander(CHEAP, epochs=100, random_state=0).set_output(transform="pandas").fit(X)
    whole = expander.transform(X)
    assert list(whole.columns) == list(X.columns)
    assert whole.equals(expander.transform(X[CHEAP[::-1]]))
    assert whole.equals(expander.transform(X.assign(**{"mean texture": np.nan})))
    assert whole[CHEAP].equals(X[CHEAP])
    assert whole["mean perimeter"].corr(X["mean perimeter"]) > 0.98


def test_the_expander_cross_fits_and_keeps_groups_together():
    noise = np.repeat(np.random.default_rng(0).normal(size=(40, 12)), 2, axis=0)
    expander = FeatureExpander([0, 1, 2], hidden=(64, 64), l2=0, random_state=0)

    def likeness(table):
        return np.corrcoef(table[:, 3:].ravel(), noise[:, 3:].ravel())[0, 1]

    assert abs(likeness(expander.fit_transform(noise, groups=np.arange(80) // 2))) < 0.2
    assert likeness(expander.transform(noise[:, :3])) > 0.7


@pytest.mark.parametrize("mask", [[False, False, True, True], np.array([False, False, True, True])])
def test_the_expander_takes_a_mask_of_the_cheap_columns(mask):
    x = X.to_numpy()[:, :4]
    by_mask, by_position = (FeatureExpander(c, epochs=5, random_state=0).fit_transform(x) for c in (mask, [2, 3]))
    np.testing.assert_array_equal(by_mask[:, 2:], x[:, 2:])
    np.testing.assert_array_equal(by_mask, by_position)


def test_a_classifier_with_no_hidden_layer_is_logistic_regression():
    x = StandardScaler().fit_transform(X)
    ours = FeedForwardClassifier((), l2=0.01, epochs=2000, random_state=0).fit(x, BENIGN)
    peer = LogisticRegression(C=1 / (0.01 * len(x)), tol=1e-8).fit(x, BENIGN)
    np.testing.assert_allclose(ours.predict_proba(x), peer.predict_proba(x), atol=0.005)


def test_patience_stops_early():
    model = FeedForwardRegressor(l2=0, epochs=5000, patience=10, random_state=0)
    assert len(model.fit(StandardScaler().fit_transform(X[CHEAP]), X["mean texture"]).loss_curve_) < 2000


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (FeedForwardClassifier(epochs=0), "epochs must be a whole number, 1 or more, not 0"),
        (FeedForwardRegressor(activation="gelu"), "activation must be one of"),
        (FeedForwardRegressor(optimizer="sgd", learning_rate=10.0), "diverged"),
        (FeatureExpander(["radius"]), "not columns of X"),
        (FeatureExpander([True, False]), "as a mask, needs True or False for each of X's 30 columns"),
        (FeatureExpander([True, 3]), "as a mask"),
        (FeatureExpander(CHEAP, learning_rate=1e30, epochs=5), "diverged at learning_rate"),
    ],
)
def test_errors_name_the_parameter(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(X, BENIGN)
