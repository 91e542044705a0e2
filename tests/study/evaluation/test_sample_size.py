"""Sample sizes, against published examples and simulated studies."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

from wdbc_cli.study.evaluation.calibration import slope_of
from wdbc_cli.study.evaluation.sample_size import cases_for_sensitivity, patients_needed, r_squared_of, riley
from wdbc_cli.study.evaluation.scores import Evaluator


def test_rileys_criteria_give_the_example_in_the_pmsampsize_manual():
    found = riley(24, 0.288, prevalence=0.174, patients=661)
    assert (found.for_shrinkage, found.for_optimism, found.for_overall_risk, found.needed) == (623, 662, 221, 662)
    assert not found.enough
    assert riley(24, 0.288, prevalence=0.174, patients=662).enough
    # The manual's second example starts from an AUC, by simulation: 660 or 661 patients, by its random numbers.
    assert riley(24, r_squared_of(0.89, 0.174), prevalence=0.174, patients=0).needed == pytest.approx(660, abs=2)


def test_no_table_is_enough_for_a_model_at_chance_and_a_perfect_one_has_a_size():
    assert riley(3, r_squared_of(0.48, 0.3), prevalence=0.3, patients=10**6).needed is None
    assert r_squared_of(1.0, 0.5) == pytest.approx(0.75, abs=1e-4)
    assert riley(3, r_squared_of(1.0, 0.5), prevalence=0.5, patients=0).needed == 385


def test_a_table_of_rileys_size_gives_a_calibration_slope_near_nine_tenths():
    rng = np.random.default_rng(0)
    shift = np.full(10, stats.norm.ppf(0.75) * np.sqrt(2 / 10))

    def draw(size):
        labels = (np.arange(size) < 0.3 * size).astype(int)
        return rng.normal(size=(size, 10)) + labels[:, None] * shift, labels

    size = riley(10, r_squared_of(0.75, 0.3), prevalence=0.3, patients=0).for_shrinkage
    values, labels = draw(20_000)
    evaluator = Evaluator(labels, np.arange(20_000))
    models = [LogisticRegression(C=np.inf).fit(*draw(size)) for _ in range(60)]
    slopes = [slope_of(evaluator, model.decision_function(values))[0] for model in models]
    assert np.mean(slopes) == pytest.approx(0.9, abs=0.04)


def test_buderers_formula():
    assert cases_for_sensitivity(0.9, 0.05) == 139  # 1.96² × 0.9 × 0.1 / 0.05², rounded up


def study(rng, size, strength, noise):
    """A reference, and a panel that is the same score with noise added."""
    labels = (np.arange(size) < 0.3 * size).astype(int)
    reference = rng.normal(strength * labels, 1, (1, size))
    return Evaluator(labels, np.arange(size)), reference + rng.normal(0, noise, size), reference


@pytest.mark.parametrize(("strength", "noise"), [(1.2, 0.25), (3.5, 0.2)])
def test_a_study_of_the_size_needed_succeeds_four_times_in_five(strength, noise):
    rng = np.random.default_rng(0)
    size = patients_needed(*study(rng, 200_000, strength, noise), margin=0.02)
    studies = (study(rng, size, strength, noise) for _ in range(500))
    successes = [evaluator.auc_difference(panel, reference).low > -0.02 for evaluator, panel, reference in studies]
    assert np.mean(successes) == pytest.approx(0.8, abs=0.07)


def test_no_study_can_confirm_a_poor_panel_and_the_reference_needs_none():
    evaluator, panel, reference = study(np.random.default_rng(0), 2000, strength=1.2, noise=1)
    assert patients_needed(evaluator, panel, reference, 0.02) is None
    assert patients_needed(evaluator, reference, reference, 0.02) == 0
