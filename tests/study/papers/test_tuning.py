from dataclasses import replace

import pytest

from wdbc_cli.errors import InputError
from wdbc_cli.params import TuneParams
from wdbc_cli.study.papers.tuning import tune
from wdbc_cli.study.shortcuts import Shortcuts

GRID = {"layers": [1], "widths": [2, 4, 16], "l2": [0.003, 0.03, 0.3], "epochs": 300, "folds": 3}


def tuned(data, seed=0, **settings):
    return tune(data, TuneParams(**settings), Shortcuts(0), seed)


def test_every_search_ends_on_the_network_that_training_all_to_the_end_finds_and_sees_no_label(wdbc_data):
    whole = tuned(wdbc_data, **GRID, stop_early=False)
    unlabelled = replace(wdbc_data, labels=None)
    grid = tuned(unlabelled, **GRID)
    halving = tuned(unlabelled, **GRID, search="halving", stop_early=False)
    assert (grid.best, grid.mse) == (halving.best, halving.mse) == (whole.best, whole.mse)
    assert whole.steps == 9 * 3 * 300
    assert grid.steps < 0.7 * whole.steps
    assert halving.steps == 3 * (9 * 100 + 3 * 200)


@pytest.mark.parametrize("seed", range(2))
def test_an_early_leader_that_goes_on_to_overfit_does_not_win(wdbc_data, seed):
    grid = {"layers": [2], "widths": [32], "l2": [0, 0.01], "epochs": 300, "folds": 2, "schedule": "constant"}
    result = tuned(wdbc_data, seed, **grid)
    overfit = next(curve.history for curve in result.curves if "L2 0," in curve.candidate)
    steady = next(curve.history for curve in result.curves if "L2 0.01," in curve.candidate)
    assert (overfit.holdout_loss[:4] < steady.holdout_loss[:4]).any()
    assert (result.best.l2, result.ranking[0].epochs) == (0.01, 300)


def test_candidates_that_diverge_are_passed_over(wdbc_data):
    grid = {"layers": [1], "widths": [4], "l2": [0], "optimizer": "sgd", "epochs": 30}
    result = tuned(wdbc_data, **grid, rates=[1e5, 0.1])
    assert [(each.settings.rate, each.mse is None) for each in result.ranking] == [(0.1, False), (1e5, True)]
    with pytest.raises(InputError, match="Every candidate diverged"):
        tuned(wdbc_data, **grid, rates=[1e5])
