import numpy as np
import pytest
from scipy import stats

from wdbc_cli.study.evaluation.predictions import Predictions
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.panels.reflex import protocol_cost
from wdbc_cli.study.panels.results import StepResult

ROWS = np.arange(200)
EVALUATOR = FoldEvaluator((ROWS < 50).astype(int), ROWS, ROWS[None] % 5)
EVERY_FOLD_COSTS_11 = Predictions(*np.zeros((4, 1, 200)), costs=np.full((1, 200), 11.0))
# The saved protocol sends 20% of the others, and 60% of the cases, on to a second step.
STEPS = (
    StepResult(("a",), 1, 0.1, 0.9, 1, 0.6, 0.1, by_class=((1, 0.8, 0), (1, 0, 0.4))),
    StepResult(("b",), 10, 0.5, 0.5, 0.3, 0.15, 0.15, by_class=((0.2, 0.2, 0), (0.6, 0, 0.6))),
)


def test_the_interval_holds_a_saved_protocol_that_costs_what_no_folds_does():
    cost = protocol_cost(EVALUATOR, STEPS, EVERY_FOLD_COSTS_11)
    low, _ = stats.norm.interval(0.95, 1 + 10 * 0.3, 10 * np.sqrt(0.3 * 0.7 / 200))
    assert (cost.value, cost.low, cost.high) == pytest.approx((11, low, 11), abs=1e-4)


def test_a_rarer_disease_makes_the_saved_protocol_cheaper():
    assert 2.4 < protocol_cost(EVALUATOR, STEPS, EVERY_FOLD_COSTS_11, 0.01).low < 1 + 10 * 0.204
