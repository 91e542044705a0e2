import numpy as np
import pytest

from wdbc_cli.errors import InputError
from wdbc_cli.study.evaluation.thresholds import Aim

rng = np.random.default_rng(0)


def test_thresholds_keep_their_promises():
    def true_sensitivities(aim):  # Of uniform scores, a threshold t finds 1 − t
        return 1 - np.array([aim.threshold(s, np.ones(199), np.arange(199)) for s in rng.random((1500, 199))])

    assert true_sensitivities(Aim(0.95)).mean() == pytest.approx(0.95, abs=0.002)
    assert 0.95 <= (true_sensitivities(Aim(0.95, conservative=True)) >= 0.95).mean() < 0.99


def test_the_conservative_threshold_needs_59_cases():
    assert Aim(0.95, conservative=True).allowed_misses(59) == 0
    with pytest.raises(InputError, match="at least 59"):
        Aim(0.95, conservative=True).allowed_misses(58)
