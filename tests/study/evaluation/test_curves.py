"""Curves, calibration and other prevalences, against scikit-learn and tables that really have that prevalence."""

import numpy as np
import pytest
from scipy import optimize
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from wdbc_cli.study.evaluation.calibration import calibration, slope_of, smooth_calibration
from wdbc_cli.study.evaluation.curves import curves_of
from wdbc_cli.study.evaluation.predictions import likelihood_ratios
from wdbc_cli.study.evaluation.prevalence import at_prevalence
from wdbc_cli.study.evaluation.scores import Evaluator

rng = np.random.default_rng(0)
LOGITS = rng.normal(0, 2, 400)
LABELS = (rng.random(400) < expit(0.6 * LOGITS + 0.4)).astype(int)


def evaluator_of(labels):
    return Evaluator(labels, np.arange(len(labels)))


EVALUATOR = evaluator_of(LABELS)


def test_calibration_matches_independent_fits_and_repeats_do_not_narrow_it():
    fit = calibration(EVALUATOR, LOGITS[None])
    peer = LogisticRegression(C=np.inf, tol=1e-10).fit(LOGITS[:, None], LABELS)
    shift = optimize.minimize_scalar(lambda a: metrics.log_loss(LABELS, expit(LOGITS + a))).x
    assert (fit.slope.value, fit.intercept.value) == pytest.approx((peer.coef_[0, 0], shift), abs=1e-4)
    assert fit.brier.value == pytest.approx(metrics.brier_score_loss(LABELS, expit(LOGITS)))
    slopes = [slope_of(evaluator_of(LABELS[rows]), LOGITS[rows])[0] for rows in rng.integers(400, size=(300, 400))]
    assert fit.slope.high - fit.slope.value == pytest.approx(1.96 * np.std(slopes), rel=0.2)
    assert vars(calibration(EVALUATOR, np.tile(LOGITS, (5, 1))).slope) == pytest.approx(vars(fit.slope))


def test_the_smooth_curve_follows_a_bend():
    def truth(logits):
        return expit(np.where(logits > 0, 0.4 * logits, logits))

    logits = rng.normal(0, 2, 20_000)
    curve = smooth_calibration(evaluator_of((rng.random(20_000) < truth(logits)).astype(int)), logits[None])
    np.testing.assert_allclose(curve.observed, truth(logit(curve.risk)), atol=0.025)
    assert curve.risk[0] < 0.1 < 0.9 < curve.risk[-1]


def test_the_smooth_curves_band_covers_right_risks():
    covered = []
    for labels in rng.random((100, 400)) < expit(LOGITS):
        curve = smooth_calibration(evaluator_of(labels.astype(int)), LOGITS[None])
        covered.append((curve.low <= curve.risk) & (curve.risk <= curve.high))
    assert np.mean(covered) == pytest.approx(0.95, abs=0.03)


def test_bins_and_roc_match_scikit_learn(predicted):
    logits = LOGITS.round(1)
    curves = curves_of(EVALUATOR, predicted(logits))
    bins = np.column_stack(calibration_curve(LABELS, expit(logits), n_bins=5))
    np.testing.assert_allclose([[each.observed.value, each.risk] for each in curves.bins], bins)
    false_positive, true_positive, _ = metrics.roc_curve(LABELS, logits, drop_intermediate=False)
    wanted = np.interp(curves.roc.false_positive_rate, false_positive, true_positive)
    np.testing.assert_allclose(curves.roc.sensitivity, wanted)


def test_net_benefit_by_hand(predicted):
    logits = logit([0.9, 0.6, 0.3, 0.25, 0.1])
    benefit = curves_of(evaluator_of(np.array([1, 0, 1, 0, 0])), predicted(logits)).net_benefit
    at = np.searchsorted(benefit.threshold, [0.2, 0.5, 0.95])
    assert benefit.model[at] == pytest.approx([(2 - 2 / 4) / 5, (1 - 1) / 5, 0])
    assert benefit.treat_all[at] == pytest.approx([(2 - 3 / 4) / 5, (2 - 3) / 5, (2 - 3 * 19) / 5])
    assert benefit.calls[at] == pytest.approx([(1 - 1 / 4) / 5, 0, (1 - 19) / 5])


@pytest.mark.parametrize(
    ("labels", "logits"), [(LABELS, 0 * LOGITS), (LABELS, 80.0 * LABELS - 40), (0 * LABELS, LOGITS)]
)
def test_constant_perfect_and_one_class_predictions_have_no_slope(predicted, labels, logits):
    curves = curves_of(evaluator_of(labels), predicted(logits), 0.1)
    assert np.isnan(curves.calibration.slope.value)
    assert curves.spread.negative.sum() + curves.spread.positive.sum() == pytest.approx(400)


def test_a_prevalence_is_the_same_as_a_table_with_more_controls(predicted):
    rows = np.repeat(np.arange(400), np.where(LABELS == 1, 1, 10))
    diluted, prevalence = evaluator_of(LABELS[rows]), LABELS[rows].mean()

    stated, real = at_prevalence(EVALUATOR, predicted(LOGITS), prevalence), predicted(LOGITS[rows])
    calls = real.calls[0]
    (_, false_alarms), (missed, _) = 1000 * metrics.confusion_matrix(diluted.labels, calls, normalize="all")
    assert stated.mean_cost.value == pytest.approx(real.costs.mean())
    assert stated.referred.value == pytest.approx(real.steps.mean())
    assert stated.ppv.value == pytest.approx(metrics.precision_score(diluted.labels, calls))
    assert stated.npv.value == pytest.approx(metrics.precision_score(diluted.labels, calls, pos_label=0))
    assert (stated.missed_per_1000.value, stated.false_alarms_per_1000.value) == pytest.approx((missed, false_alarms))

    moved = curves_of(EVALUATOR, predicted(LOGITS), prevalence)
    wanted = curves_of(diluted, predicted(LOGITS[rows] - np.log(10)))
    np.testing.assert_allclose(moved.net_benefit.model, wanted.net_benefit.model, atol=1e-12)
    assert moved.mean_risk == pytest.approx(wanted.mean_risk)
    assert moved.calibration.brier.value == pytest.approx(wanted.calibration.brier.value)
    for ours, theirs in zip(moved.bins, wanted.bins, strict=True):
        assert (ours.risk, ours.observed.value) == pytest.approx((theirs.risk, theirs.observed.value))


def test_an_outside_cohorts_risks_are_moved_from_the_studys_prevalence(predicted):
    labels = (np.arange(20_000) < 10_000).astype(int)
    logits = logit(0.2) + rng.normal(2 * labels - 1, 1) * 2  # Right where a fifth have the disease
    curves = curves_of(evaluator_of(labels), predicted(logits), 0.05, learned_at=0.2)
    assert curves.mean_risk == pytest.approx(0.05, abs=0.002)
    assert curves.calibration.intercept.value == pytest.approx(0, abs=0.06)


def test_intervals_at_a_prevalence_cover_the_truth(predicted):
    labels = (np.arange(300) < 100).astype(int)
    everyone = (np.arange(400_000) < 20_000).astype(int)
    truth = at_prevalence(evaluator_of(everyone), predicted(rng.normal(2 * everyone - 1, 1)))
    samples = [at_prevalence(evaluator_of(labels), predicted(rng.normal(2 * labels - 1, 1)), 0.05) for _ in range(300)]
    for name in ("mean_cost", "referred", "ppv", "npv", "missed_per_1000"):
        covered = [
            getattr(each, name).low <= getattr(truth, name).value <= getattr(each, name).high for each in samples
        ]
        assert 0.92 <= np.mean(covered) <= 0.99, name


def test_likelihood_ratios_match_scikit_learn(predicted):
    ratios = likelihood_ratios(EVALUATOR, predicted(LOGITS))
    wanted = metrics.class_likelihood_ratios(LABELS, LOGITS >= 0)
    assert (ratios.positive.value, ratios.negative.value) == pytest.approx(wanted)
