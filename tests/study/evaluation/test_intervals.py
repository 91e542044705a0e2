"""Intervals against SciPy, and their coverage in simulated studies."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from wdbc_cli.study.evaluation.intervals import Estimate, exact_binomial, ratio, resampled_t, total, verdict

rng = np.random.default_rng(0)


def test_corrected_t_is_nadeau_and_bengios():
    values = rng.normal(size=25)
    low, high = stats.t.interval(0.95, 24, values.mean(), stats.tstd(values) * np.sqrt(1 / 25 + 1 / 4))
    assert vars(resampled_t(values, 5)) == pytest.approx({"value": values.mean(), "low": low, "high": high})


@given(st.integers(1, 300), st.floats(0, 1))
def test_exact_binomial_is_scipys(trials, share):
    hits = round(share * trials)
    ours = exact_binomial(hits, trials)
    assert (ours.low, ours.high) == pytest.approx(tuple(stats.binomtest(hits, trials).proportion_ci()), abs=1e-8)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(-0.019, -0.01, "non-inferior"), (-0.05, -0.021, "inferior"), (-0.021, 0.01, "inconclusive")],
)
def test_verdict(low, high, expected):
    assert verdict(Estimate((low + high) / 2, low, high), 0.02) == expected


def test_the_difference_of_two_wilson_intervals_is_newcombes():
    # His worked example: 56 of 70 against 48 of 80.
    first, second = (
        Estimate(k / n, *stats.binomtest(k, n).proportion_ci(method="wilson")) for k, n in ((56, 70), (48, 80))
    )
    assert vars(total(first, second.times(-1))) == pytest.approx(
        {"value": 0.2, "low": 0.0524, "high": 0.3339}, abs=1e-4
    )


def test_a_ratio_of_large_counts_has_the_usual_interval():
    found = ratio(exact_binomial(9000, 10000), exact_binomial(4000, 20000))
    wanted = stats.contingency.relative_risk(9000, 10000, 4000, 20000).confidence_interval()
    assert (found.value, found.low, found.high) == pytest.approx((4.5, *wanted), rel=1e-3)


@given(st.integers(1, 30), st.integers(0, 30))
def test_a_ratio_lies_between_the_worst_cases_of_its_parts(top_hits, bottom_hits):
    top, bottom = exact_binomial(top_hits, 30), exact_binomial(bottom_hits, 30)
    found = ratio(top, bottom)
    assert top.low / bottom.high - 1e-12 <= found.low <= found.value <= found.high
    assert np.isinf(found.high) == (bottom_hits == 0)


@pytest.mark.parametrize("design", [0, 3], ids=["stable", "unstable"])
def test_cross_validated_intervals_cover_the_saved_models_scores(design):
    benchmark = runpy.run_path(Path(__file__).parents[3] / "benchmarks" / "intervals.py")
    trials = (benchmark["trial"](benchmark["DESIGNS"][design], seed) for seed in range(100))
    error, low, high = np.array([benchmark["errors"](*trial, repeats=5) for trial in trials]).T
    assert ((low <= 0) & (high >= 0)).mean(axis=1).min() >= 0.88  # 95% less three standard errors
    assert np.mean((high - low).mean(axis=1) / (2 * np.quantile(np.abs(error), 0.95, axis=1))) < 1.3
