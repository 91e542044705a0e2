"""Scores and their intervals, against scikit-learn and closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from sklearn import metrics

from wdbc_cli.study.evaluation.folds import deal
from wdbc_cli.study.evaluation.intervals import AT_CUT_OFF, verdict
from wdbc_cli.study.evaluation.scores import Evaluator, FoldEvaluator, auc

rng = np.random.default_rng(0)
ROWS = np.arange(400)
LOGITS = rng.normal(0, 2, 400)
LABELS = (rng.random(400) < special.expit(0.6 * LOGITS + 0.4)).astype(int)
FOLDS = np.array([deal(ROWS, 5, (seed,), LABELS) for seed in range(3)])
OTHER_LOGITS = LOGITS + rng.normal(0, 1.5, (3, 400))


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.floats(0.1, 3)), max_size=30))
def test_auc_matches_scikit_learn_with_ties_and_weights(rows):
    scores, labels, weights = np.array([*rows, (2, 0, 1), (2, 1, 1)]).T
    assert auc(scores, labels, weights) == pytest.approx(metrics.roc_auc_score(labels, scores, sample_weight=weights))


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
    evaluator = Evaluator(LABELS, ROWS)
    assert evaluator.patient_variance(evaluator.ranking(LOGITS[None]).influence) == pytest.approx(error**2)
    estimate = evaluator.auc(LOGITS[None])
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


def test_paired_delong_matches_the_covariance_formula():
    pairs = np.array([row[LABELS == 1][:, None] > row[LABELS == 0] for row in (OTHER_LOGITS[0], LOGITS)])
    covariance = np.cov(pairs.mean(2)) / pairs.shape[1] + np.cov(pairs.mean(1)) / pairs.shape[2]
    contrast = np.array([1, -1])
    value = contrast @ pairs.mean((1, 2))
    low, high = stats.norm.interval(0.95, value, np.sqrt(contrast @ covariance @ contrast))
    found = Evaluator(LABELS, ROWS).auc_difference(OTHER_LOGITS[:1], LOGITS[None])
    assert vars(found) == pytest.approx({"value": value, "low": low, "high": high})


@given(st.integers(0, 20), st.integers(0, 20), st.integers(1, 100))
def test_paired_shares_have_bonett_and_prices_interval(only_first, only_second, agreeing):
    first, second = np.repeat([[True, False, True], [False, True, True]], [only_first, only_second, agreeing], axis=1)
    size = len(first)
    p, q = (only_first + 1) / (size + 2), (only_second + 1) / (size + 2)
    low, high = np.clip(stats.norm.interval(0.95, p - q, np.sqrt((p + q - (p - q) ** 2) / (size + 2))), -1, 1)
    found = Evaluator(np.ones(size, int), np.arange(size)).difference(first[None], second[None])
    assert vars(found) == pytest.approx({"value": (only_first - only_second) / size, "low": low, "high": high})


def test_repeats_that_agree_are_not_more_patients():
    found = FoldEvaluator(LABELS, ROWS, FOLDS).calls(np.tile(LOGITS >= 0, (3, 1))).sensitivity
    exact = stats.binomtest(int((LOGITS >= 0) @ LABELS), int(LABELS.sum())).proportion_ci()
    assert (found.low, found.high) == pytest.approx(tuple(exact))


def test_cut_offs_that_differ_between_folds_widen_the_interval():
    evaluator = FoldEvaluator(LABELS, ROWS, FOLDS)
    steady, drifting = (
        evaluator.share(LOGITS[None] < cut_offs, LABELS == 0, allowance=AT_CUT_OFF) for cut_offs in (0, FOLDS[:1] - 2)
    )
    assert drifting.high - drifting.low > 2 * (steady.high - steady.low)


@given(st.sets(st.integers(0, 399), max_size=12))
def test_any_few_rows_can_be_scored(chosen):
    rows = np.isin(ROWS, list(chosen))
    labels, logits = LABELS[rows], OTHER_LOGITS[:, rows]
    evaluator = FoldEvaluator(LABELS, ROWS, FOLDS).among(rows)
    calls = evaluator.calls(logits >= 0, aimed_at=1)
    for estimate, is_known in (
        (calls.sensitivity, 1 in labels),
        (calls.specificity, 0 in labels),
        (evaluator.difference(logits >= 0, logits >= 1, labels == 1), 1 in labels),
        (evaluator.auc(logits), len(set(labels)) == 2),
        (evaluator.auc_difference(logits, -logits), len(set(labels)) == 2),
    ):
        if is_known:
            assert estimate.low <= estimate.value <= estimate.high
            assert estimate.high - estimate.low > 0.15
        else:
            assert np.isnan(list(vars(estimate).values())).all()


def test_rows_whose_folds_lack_a_class_are_ranked_all_together():
    rows = (FOLDS[0] > 0) | (LABELS == 0)
    wanted = np.mean([metrics.roc_auc_score(LABELS[rows], row[rows]) for row in OTHER_LOGITS])
    assert FoldEvaluator(LABELS, ROWS, FOLDS).among(rows).auc(OTHER_LOGITS[:, rows]).value == pytest.approx(wanted)
