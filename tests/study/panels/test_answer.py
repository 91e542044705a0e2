"""The whole study on tables whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.metrics import roc_auc_score

from wdbc_cli.study.evaluation.folds import assign_folds


def draw(rows, shifts, seed=0):
    labels = np.arange(rows) % 2
    return np.random.default_rng(seed).normal(size=(rows, len(shifts))) + labels[:, None] * shifts, labels


def best_auc(distance_squared):
    return ndtr(np.sqrt(distance_squared / 2))


def test_skew_does_not_hide_what_the_cheap_pair_loses(with_values, study_of):
    z, labels = draw(600, [0] * 5)
    z[:, 1] = 0.8 * z[:, 0] + 0.6 * z[:, 1]
    z += labels[:, None] * [0.55, -0.55, 1, 0, 0]
    found = study_of(with_values(np.exp(1.5 * z), labels))
    # By the true log odds, which are linear in z.
    pair, all_three = (roc_auc_score(labels, z[:, :3] @ [2.75, -2.75, third]) for third in (0, 1))
    assert found.full.scores.auc.value == pytest.approx(all_three, abs=0.008)
    assert found.cheap.vs_full.value == pytest.approx(pair - all_three, abs=0.008)
    assert found.cheap.verdict != "non-inferior"
    assert found.recommended.measurements == ("x0", "x1", "x2")


def test_noise_columns_do_not_weaken_the_reference(with_values, study_of):
    found = study_of(with_values(*draw(400, [0.85, 0.85, 0.9, *[0] * 100])))
    assert found.cheap.verdict != "non-inferior"
    assert max(point.vs_full.value for point in found.frontier) < 0.015
    assert {"x0", "x1", "x2"} <= set(found.recommended.measurements)


def test_a_test_that_few_had_is_not_called_needless(with_values, study_of):
    values, labels = draw(400, [0.85, 0.85, 0.9])
    values[60:, 2] = np.nan
    found = study_of(with_values(values, labels), evaluation__margin=0.05)
    (among,) = found.cheap.among_measured
    assert found.cheap.vs_full.low > -0.05
    assert (among.measurement, among.patients, found.cheap.verdict) == ("x2", 60, "inconclusive")
    assert found.recommended is found.full
    assert found.promising.measurements == ("x0", "x1")
    assert [(each.measurement, each.patients) for each in found.measured] == [("x2", 60)]
    assert not found.informative_gaps


def test_a_u_shaped_marker_is_named_best(with_values, study_of):
    values, labels = draw(400, [0.7, 0.7, 0])
    values[:, 2] += 2.2 * labels * np.where(np.arange(400) % 4 == 1, 1, -1)
    first = study_of(with_values(values, labels)).frontier[0]
    assert (first.measurements, first.agreement) == (("x2",), 1)
    assert first.scores.auc.value == pytest.approx(roc_auc_score(labels, np.abs(values[:, 2])), abs=0.02)


def test_a_useless_test_that_was_ordered_for_cases_is_named_and_not_chosen(with_values, study_of):
    values, labels = draw(400, [0.85, 0.85, 0])
    values[np.random.default_rng(1).random(400) > np.where(labels, 0.9, 0.15), 2] = np.nan
    found = study_of(with_values(values, labels))
    assert found.informative_gaps == ("x2",)
    assert all("x2" not in point.choices for point in found.frontier[:-1])
    assert found.cheap.vs_full.value == pytest.approx(0, abs=0.01)


def test_wdbc_needs_about_three_measurements_and_its_protocol_under_two(wdbc_data, study_of):
    found = study_of(wdbc_data)
    assert 3 <= found.recommended.cost <= 4
    assert found.cheap.loses_specificity
    assert found.cheap.vs_best_at_cost.value < 0
    assert found.reflex.mean_cost < 2
    assert found.reflex.scores.accuracy.value > 0.95


def test_shuffled_labels_score_at_chance(wdbc_data, study_of):
    found = study_of(replace(wdbc_data, labels=np.random.default_rng(0).permutation(wdbc_data.labels)))
    assert [point.scores.auc.value for point in found.frontier] == pytest.approx([0.5] * len(found.frontier), abs=0.08)


def test_repeated_patients_among_noise_score_at_chance_and_thresholds_still_hold(with_values, study_of):
    patients = np.arange(480) // 2
    values = draw(240, [0] * 60)[0][patients] + 0.05 * draw(480, [0] * 60, 1)[0]
    found = study_of(with_values(values, patients % 2, patients))
    assert len(found.frontier) >= 3
    for scores in (*(point.scores.at_threshold for point in found.frontier), found.reflex.scores):
        assert scores.auc.value == pytest.approx(0.5, abs=0.11)
        assert scores.sensitivity.value > 0.88


def test_nothing_of_a_test_fold_reaches_the_predictions_of_its_other_rows(with_values, study_of):
    data = with_values(*draw(200, [1, 1, 0.5]))
    fold = np.flatnonzero(assign_folds(data, 5, 1, 0)[0] == 0)
    values = data.values.copy()
    values[fold[10:]] *= -50
    first, second = study_of(data), study_of(replace(data, values=values))
    for model in (lambda found: found.full, lambda found: found.frontier[0], lambda found: found.reflex):
        before, after = model(first).predictions, model(second).predictions
        np.testing.assert_allclose(before.logits[0, fold[:10]], after.logits[0, fold[:10]])
        assert (before.calls[0, fold[:10]] == after.calls[0, fold[:10]]).all()


def test_named_panels_are_compared_and_get_both_thresholds(with_values, study_of):
    named = {"blood": ["x0"], "urine": ["x1"], "both": ["x0", "x1"]}
    pairs = [["both", "blood"], ["urine", "blood"]]
    data = with_values(*draw(1200, [1.5, 0.9, 0]))
    found = study_of(data, panel__named=named, panel__compare=pairs, evaluation__specificity=0.9)
    adds, replaces = found.comparisons
    assert (adds.superior, adds.verdict, replaces.superior, replaces.verdict) == (
        True,
        "non-inferior",
        False,
        "inferior",
    )
    assert adds.auc.value == pytest.approx(best_auc(1.5**2 + 0.9**2) - best_auc(1.5**2), abs=0.02)
    blood = found.named["blood"]
    assert blood.rule_in.threshold > blood.threshold
    assert blood.rule_in.scores.specificity.value == pytest.approx(0.9, abs=0.025)
    assert blood.rule_in.scores.sensitivity.value == pytest.approx(ndtr(1.5 - 1.2816), abs=0.08)
    assert set(found.saved) == {"recommended", "full", "cheap", "reflex", *named}
    assert [point.beaten for point in found.frontier[:2]] == [False, False]
    (formula,) = (each for each in found.formulas if each.name == "x0")
    assert formula.terms[0].coefficient == pytest.approx(1.5, abs=0.35)
    assert formula.auc.value == pytest.approx(best_auc(1.5**2), abs=0.03)
