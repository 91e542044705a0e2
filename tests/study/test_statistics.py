"""Scores, intervals, thresholds and curves against independent values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from wdbc_cli.errors import InputError
from wdbc_cli.study.evaluation import curves
from wdbc_cli.study.evaluation.prevalence import predictive_values
from wdbc_cli.study.evaluation.folds import deal
from wdbc_cli.study.evaluation.intervals import Estimate, exact_binomial, resampled_t, verdict
from wdbc_cli.study.evaluation.scores import Evaluator, FoldEvaluator, auc
from wdbc_cli.study.evaluation.thresholds import Aim

rng = np.random.default_rng(0)
ROWS = np.arange(400)
LOGITS = rng.normal(0, 2, 400)
LABELS = (rng.random(400) < special.expit(0.6 * LOGITS + 0.4)).astype(int)
FOLDS = np.array([deal(ROWS, 5, (seed,), LABELS) for seed in range(3)])
ONES = np.ones(400)


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.floats(0.1, 3)), max_size=30))
def test_auc_matches_scikit_learn_with_ties_and_weights(rows):
    scores, labels, weights = np.array([*rows, (2, 0, 1), (2, 1, 1)]).T
    assert auc(scores, labels, weights) == pytest.approx(metrics.roc_auc_score(labels, scores, sample_weight=weights))


def test_corrected_t_is_nadeau_and_bengios():
    values = rng.normal(size=25)
    low, high = stats.t.interval(0.95, 24, values.mean(), stats.tstd(values) * np.sqrt(1 / 25 + 1 / 4))
    assert vars(resampled_t(values, 5)) == pytest.approx({"value": values.mean(), "low": low, "high": high})


@given(st.integers(1, 300), st.floats(0, 1))
def test_exact_binomial_is_scipys(trials, share):
    hits = round(share * trials)
    ours = exact_binomial(hits, trials)
    assert (ours.low, ours.high) == pytest.approx(tuple(stats.binomtest(hits, trials).proportion_ci()), abs=1e-8)


def test_fold_scores_match_scikit_learn():
    evaluator, table = FoldEvaluator(LABELS, ROWS, FOLDS), LOGITS + rng.normal(0, 0.3, (3, 400))
    aucs = [
        metrics.roc_auc_score(LABELS[f == k], s[f == k]) for s, f in zip(table, FOLDS, strict=True) for k in range(5)
    ]
    assert evaluator.auc(table).value == pytest.approx(np.mean(aucs))
    calls, truth, called = evaluator.calls(table >= 0), np.tile(LABELS, 3), table.ravel() >= 0
    assert calls.sensitivity.value == pytest.approx(metrics.recall_score(truth, called))
    assert calls.specificity.value == pytest.approx(metrics.recall_score(truth, called, pos_label=0))
    assert calls.ppv.value == pytest.approx(metrics.precision_score(truth, called))
    assert list(vars(calls.counts).values()) == pytest.approx(metrics.confusion_matrix(truth, called).ravel()[::-1] / 3)


def test_perfect_folds_still_give_intervals_with_width():
    evaluator, perfect = FoldEvaluator(LABELS, ROWS, FOLDS), np.tile(LABELS - 0.5, (3, 1))
    for estimate in (
        evaluator.auc(perfect),
        evaluator.calls(perfect >= 0).sensitivity,
        Evaluator(LABELS, ROWS).auc(perfect[:1]),
    ):
        assert 0.95 < estimate.low < 0.99
        assert estimate.value == estimate.high == 1
    assert evaluator.auc_difference(perfect, 2 * perfect).low == -1 / min(LABELS.sum(), 400 - LABELS.sum())


def test_copies_of_a_patients_row_are_not_more_patients():
    copies = np.repeat(ROWS, 3)
    for once, thrice in (
        (FoldEvaluator(LABELS, ROWS, FOLDS[:1]), FoldEvaluator(LABELS[copies], copies, FOLDS[:1, copies])),
        (Evaluator(LABELS, ROWS), Evaluator(LABELS[copies], copies)),
    ):
        assert vars(thrice.auc(LOGITS[None, copies])) == pytest.approx(vars(once.auc(LOGITS[None])))
        few, many = once.calls(LOGITS[None] >= 0), thrice.calls(LOGITS[None, copies] >= 0)
        assert vars(many.sensitivity) == pytest.approx(vars(few.sensitivity))
        assert vars(many.counts) == pytest.approx(vars(few.counts))


def test_delongs_interval_matches_the_pairwise_formula():
    pairs = LOGITS[LABELS == 1][:, None] > LOGITS[LABELS == 0]
    error = np.sqrt(pairs.mean(1).var(ddof=1) / pairs.shape[0] + pairs.mean(0).var(ddof=1) / pairs.shape[1])
    assert Evaluator(LABELS, ROWS).delong(LOGITS) == pytest.approx(1.959964 * error)
    estimate = Evaluator(LABELS, ROWS).auc(LOGITS[None])
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * error, rel=0.05)


def test_one_misranked_pair_does_not_blow_the_interval_up():
    labels = np.arange(20) % 2
    evaluator = FoldEvaluator(
        labels, np.arange(20), np.array([deal(np.arange(20), 5, (seed,), labels) for seed in range(5)])
    )
    perfect = np.tile(labels + np.arange(20) / 100, (5, 1))
    flawed = perfect.copy()
    flawed[0, np.flatnonzero((evaluator.folds[0] == 0) & (labels == 1))[0]] = -1
    assert 0.5 < evaluator.auc(flawed).low <= evaluator.auc(perfect).low < 0.85


def test_a_dozen_cases_cannot_show_non_inferiority_by_never_meeting_a_hard_one():
    labels = (ROWS < 12).astype(int)
    evaluator = FoldEvaluator(labels, ROWS, np.array([deal(ROWS, 5, (seed,), labels) for seed in range(5)]))
    first, second = (np.tile(gap * labels + rng.normal(size=400), (5, 1)) for gap in (4, 5))
    assert verdict(evaluator.auc_difference(first, second), 0.02) == "inconclusive"


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(-0.019, -0.01, "non-inferior"), (-0.05, -0.021, "inferior"), (-0.021, 0.01, "inconclusive")],
)
def test_verdict(low, high, expected):
    assert verdict(Estimate((low + high) / 2, low, high), 0.02) == expected


def test_thresholds_keep_their_promises():
    def true_sensitivities(aim):  # Of uniform scores, a threshold t finds 1 − t
        return 1 - np.array([aim.threshold(s, np.ones(199), np.arange(199)) for s in rng.random((1500, 199))])

    assert true_sensitivities(Aim(0.95)).mean() == pytest.approx(0.95, abs=0.002)
    assert 0.95 <= (true_sensitivities(Aim(0.95, conservative=True)) >= 0.95).mean() < 0.99


def test_the_conservative_threshold_needs_59_cases():
    assert Aim(0.95, conservative=True).allowed_misses(59) == 0
    with pytest.raises(InputError, match="at least 59"):
        Aim(0.95, conservative=True).allowed_misses(58)


def test_calibration_matches_independent_fits_and_repeats_do_not_narrow_it():
    fit = curves.calibration(LOGITS[None], LABELS, ONES)
    peer = LogisticRegression(C=np.inf, tol=1e-10).fit(LOGITS[:, None], LABELS)
    shift = optimize.minimize_scalar(lambda a: metrics.log_loss(LABELS, special.expit(LOGITS + a))).x
    assert (fit.slope.value, fit.intercept.value) == pytest.approx((peer.coef_[0, 0], shift), abs=1e-4)
    draws = (rng.integers(400, size=400) for _ in range(300))
    slopes = [curves.recalibrate(LOGITS[rows], LABELS[rows], ONES)[0][0] for rows in draws]
    assert fit.slope.high - fit.slope.value == pytest.approx(1.96 * np.std(slopes), rel=0.2)
    assert vars(curves.calibration(np.tile(LOGITS, (5, 1)), LABELS, ONES).slope) == pytest.approx(vars(fit.slope))


def test_reliability_matches_scikit_learn():
    points = curves.reliability_points(curves.reliability(special.expit(LOGITS), LABELS, ONES))
    observed, predicted = calibration_curve(LABELS, special.expit(LOGITS), n_bins=5)
    np.testing.assert_allclose([[p["value"], p["risk"]] for p in points], np.column_stack([observed, predicted]))


def test_net_benefit_by_hand():
    risks, labels = np.array([0.9, 0.6, 0.3, 0.25, 0.1]), np.array([1, 0, 1, 0, 0])
    benefit = dict(zip(curves.RISK_THRESHOLDS, curves.net_benefit(risks, labels, np.ones(5)), strict=True))
    assert [benefit[0.2], benefit[0.5], benefit[0.95]] == pytest.approx([(2 - 2 / 4) / 5, (1 - 1) / 5, 0])


def test_roc_matches_scikit_learn():
    false_positive, true_positive, _ = metrics.roc_curve(LABELS, LOGITS.round(1), drop_intermediate=False)
    wanted = np.interp(curves.FALSE_POSITIVE_RATES, false_positive, true_positive)
    np.testing.assert_allclose(curves.roc(LOGITS.round(1), LABELS, ONES), wanted)


def test_predictive_values_by_hand():
    # Of 1,000 people, 100 are ill and 90 found; 180 of the other 900 are flagged.
    assert predictive_values(0.9, 0.8, 0.1) == pytest.approx((90 / 270, 720 / 730))
