from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wdbc_cli.study.panels.cutoffs import Patients, StepScores, candidates_at, exits, induce
from wdbc_cli.study.panels.protocol import Call, Protocol, Step

SHIFTS = np.array([1.5, 1.5, 1.5, 0.5, 0])
COSTS = [1, 4, 20, 3, 2]


@dataclass
class Total:
    """A predictor that adds up its columns."""

    columns: np.ndarray

    def __call__(self, values):
        return np.nansum(values[:, self.columns], axis=1)


def three_steps(lows=(-1, -1, 0), highs=(1, 1, 0)):
    return Protocol(tuple(Step(Total(np.arange(index + 1)), lows[index], highs[index]) for index in range(3)))


def test_a_patient_leaves_at_the_first_step_that_is_sure_and_passes_one_that_cannot_be_had():
    gap = np.nan
    values = np.array([[-2, 9, 9], [0, 1, -9], [0, 0, -1], [gap, -3, 9], [0.5, gap, gap], [gap, gap, gap]])
    decisions = three_steps().apply(values)
    assert decisions.calls.tolist() == [0, 1, 0, 0, 1, Call.NONE]
    assert decisions.steps.tolist() == [0, 1, 2, 1, 2, 2]
    waiting = three_steps().apply(values, awaited=np.isnan(values))
    assert waiting.calls.tolist() == [0, 1, 0, Call.REFER, Call.REFER, Call.REFER]
    assert waiting.steps.tolist() == [0, 1, 2, 0, 1, 0]


@given(st.integers(0, 999))
def test_cut_offs_are_learned_by_the_rule_that_applies_them(seed):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((50, 3)) < 0.3, np.nan, rng.integers(-2, 3, (50, 3)))
    lows, highs = np.array([-rng.integers(3, size=3), rng.integers(3, size=3)], float) * [1, 1, 0]
    had = np.column_stack([~np.isnan(values[:, :2]), ~np.isnan(values).all(axis=1)])
    steps = [StepScores(scores, 1, np.zeros(50)) for scores in np.where(had, np.nancumsum(values, axis=1), np.nan).T]
    reached, ruled_out, ruled_in = exits(steps, lows[None], highs[None])[:, :, 0].swapaxes(0, 1)
    decisions = three_steps(lows, highs).apply(values)
    assert (decisions.steps == reached.sum(axis=0) - 1).all()
    assert ((decisions.calls == Call.NEGATIVE) == ruled_out.any(axis=0)).all()
    assert ((decisions.calls == Call.POSITIVE) == ruled_in.any(axis=0)).all()


@given(st.integers(0, 999), st.floats(1, 200), st.floats(1, 200))
def test_the_first_zone_is_the_best_of_all_zones(seed, miss_price, alarm_price):
    rng = np.random.default_rng(seed)
    first, last = rng.integers(0, 6, (2, 30)).astype(float)
    risks, weights, prices = rng.random(30), rng.uniform(0.2, 1, 30), np.array([[miss_price, alarm_price]])
    patients = Patients(np.arange(30), weights, risks.round(), risks)
    steps = [StepScores(first, 1, risks), StepScores(last, 5, risks)]
    solved = induce(patients, steps, prices)

    def total(low, high):
        goes_on = (first >= low) & (first < high)
        positive = np.where(goes_on, last >= solved.lows[0, 1], first >= high)
        return weights @ (1 + 5 * goes_on + np.where(positive, alarm_price * (1 - risks), miss_price * risks))

    best = min(total(*zone) for zone in combinations_with_replacement(range(7), 2))
    found = candidates_at(patients, steps, prices)
    assert solved.totals[0] == pytest.approx(best)
    assert (found.cost + miss_price * found.likely_missed + alarm_price * found.likely_alarms)[0] == pytest.approx(best)


@pytest.fixture(scope="module")
def draw(with_values):
    def table(rows, seed=0):
        labels = np.arange(rows) % 2
        values = np.random.default_rng(seed).normal(size=(rows, 5)) + labels[:, None] * SHIFTS
        return with_values(values, labels, costs=COSTS)

    return table


def on_new_patients(found, new):
    decisions = found.saved["reflex"].protocol.apply(new.values)
    right = decisions.calls == new.labels
    cost = np.cumsum([step.cost for step in found.reflex.steps])[decisions.steps].mean()
    return right[new.labels == 1].mean(), right[new.labels == 0].mean(), cost


def test_the_saved_protocol_does_on_new_patients_what_was_reported(draw, study_of):
    studies = [study_of(draw(500, seed), panel__learner="additive") for seed in range(5)]
    new = draw(10_000, 99)
    true = np.mean([on_new_patients(found, new) for found in studies], axis=0)
    reflexes = [found.reflex for found in studies]
    reported = np.mean([(r.scores.sensitivity.value, r.scores.specificity.value, r.mean_cost) for r in reflexes], 0)
    assert reported[0] == pytest.approx(true[0], abs=0.012)
    assert reported[1] == pytest.approx(true[1], abs=0.03)
    assert reported[2] == pytest.approx(true[2], rel=0.2)
    assert true[0] > 0.94
    assert true[1] > 0.8  # The best possible is 0.84
    # No fold falls back on taking everything from everyone, which costs 30.
    assert max(reflex.predictions.costs.mean() for reflex in reflexes) < 18
    for reflex in reflexes:
        assert reflex.referred == reflex.steps[1].reached
        assert sum(step.ruled_out + step.ruled_in for step in reflex.steps) == pytest.approx(1)
        assert reflex.curve[-1].mean_cost.value < reflex.curve[0].mean_cost.value


@pytest.mark.parametrize(
    ("settings", "holds"),
    [
        ({"steps": "x4,x2+x3,x0"}, lambda steps: [s.measurements for s in steps] == [("x4",), ("x2", "x3"), ("x0",)]),
        ({"steps": 2}, lambda steps: len(steps) == 2),
        ({"steps": 1}, lambda steps: len(steps) == 1 and steps[0].low == steps[0].high),
        ({"first": ["x3"]}, lambda steps: steps[0].measurements == ("x3",)),
        ({"first": ["cheap"]}, lambda steps: steps[0].measurements == ("x0", "x1")),
        ({"require": ["x4"]}, lambda steps: "x4" in steps[0].measurements),
        ({"budget": 9}, lambda steps: sum(step.cost for step in steps) <= 9),
    ],
)
def test_the_users_limits_hold_for_the_protocol(draw, study_of, settings, holds):
    given = {f"panel__{key}": value for key, value in settings.items()}
    reflex = study_of(draw(300), evaluation__folds=2, panel__learner="additive", **given).reflex
    assert holds(reflex.steps)
    assert reflex.predictions.costs.max() <= settings.get("budget", sum(COSTS))
    assert reflex.scores.sensitivity.value > 0.9


def test_the_conservative_rule_reaches_the_aim_on_new_patients_each_time(draw, study_of):
    settings = {"evaluation__folds": 2, "evaluation__threshold": "conservative", "evaluation__sensitivity": 0.9}
    new = draw(4000, 99)
    for seed in range(5):
        assert on_new_patients(study_of(draw(300, seed), panel__learner="additive", **settings), new)[0] > 0.9


def test_patients_who_lack_the_first_test_go_on_and_get_a_call(draw, study_of):
    data = draw(400)
    values = data.values.copy()
    values[::5, 0] = np.nan
    found = study_of(replace(data, values=values), panel__learner="additive", panel__named={"one": ["x0"]})
    assert found.reflex.no_call == 0
    assert found.reflex.scores.sensitivity.value > 0.92
    assert found.named["one"].no_call == pytest.approx(0.2)
    assert found.named["one"].scores.at_threshold.sensitivity.value < 0.8  # They stay in the denominator
