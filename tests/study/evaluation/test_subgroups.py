"""Scores within subgroups, and the gaps between them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from wdbc_cli.study.evaluation.disparities import fishers_p, gaps_of
from wdbc_cli.study.evaluation.scores import Evaluator
from wdbc_cli.study.evaluation.subgroups import subgroups_of
from wdbc_cli.study.serial import plain
from wdbc_cli.tables.dataset import Grouping

ROWS = np.arange(600)
LABELS = (ROWS < 240).astype(int)
EVALUATOR = Evaluator(LABELS, ROWS)
SEX = Grouping("sex", ("female", "male"), ROWS % 2)
MODELS = ("recommended", "full", "reflex")


def test_each_level_matches_scikit_learn(with_values, predicted):
    rng = np.random.default_rng(0)
    codes = np.where(ROWS > 590, 2, rng.integers(-1, 2, 600))
    grouping = Grouping("ward", ("east", "west", "no cases", "nobody"), codes)
    made = {model: predicted(rng.normal(2 * LABELS - 1)) for model in MODELS}
    data = replace(with_values(np.zeros((600, 2)), LABELS), subgroups=(grouping,))
    found = subgroups_of(data, EVALUATOR, made)["ward"]

    assert list(found) == ["east", "west", "no cases"]
    rows = codes == 1
    assert (found["west"].patients, found["west"].cases) == (rows.sum(), LABELS[rows].sum())
    for model, scores in found["west"].at_threshold.items():
        logits = made[model].logits[0, rows]
        assert scores.auc.value == pytest.approx(metrics.roc_auc_score(LABELS[rows], logits))
        assert scores.sensitivity.value == pytest.approx(metrics.recall_score(LABELS[rows], logits >= 0))
    assert plain(found["no cases"])["reflex"]["sensitivity"] == {"value": None, "low": None, "high": None}


@given(st.integers(0, 20), st.integers(1, 20), st.integers(0, 20), st.integers(1, 200))
def test_the_mid_p_is_scipys(wrong, right, wrong_elsewhere, right_elsewhere):
    errors, sizes = np.array([wrong, wrong_elsewhere]), np.array([wrong + right, wrong_elsewhere + right_elsewhere])
    null = stats.hypergeom(sizes.sum(), errors.sum(), sizes[0])
    assert fishers_p(errors, sizes) == pytest.approx(null.sf(wrong) + null.pmf(wrong) / 2)


def test_a_real_gap_is_named_with_its_worse_level(predicted):
    missed = (SEX.codes == 0) & (ROWS < 48)
    made = {"recommended": predicted(np.where(missed, -1, 2 * LABELS - 1)), "reflex": predicted(2 * LABELS - 1)}
    (gap,) = gaps_of([SEX], EVALUATOR, made)
    assert (gap.level, gap.others, gap.model, gap.score) == ("female", ("male",), "recommended", "sensitivity")
    assert (gap.in_level.value, gap.in_others.value, gap.difference.value) == pytest.approx((0.8, 1, -0.2))
    assert gap.difference.low < -0.2 < gap.difference.high < 0


def test_a_gap_too_small_to_matter_is_not_named_however_certain(predicted):
    rows = np.arange(20_000)
    made = predicted(np.where((rows % 2 == 0) & (rows < 600), -1, 1))
    evaluator = Evaluator(np.ones_like(rows), rows)
    assert gaps_of([replace(SEX, codes=rows % 2)], evaluator, dict.fromkeys(MODELS, made)) == ()


def test_many_levels_that_do_not_differ_seldom_show_a_gap(predicted):
    rng = np.random.default_rng(0)
    ward = Grouping("ward", tuple("abcdefghijkl"), rng.geometric(0.25, 600).clip(1, 12) - 1)
    alarms = []
    for _ in range(200):
        logits = rng.normal(2.5 * LABELS - 0.9)
        made = {"recommended": predicted(logits), "reflex": predicted(logits + rng.normal(0, 0.3, 600))}
        alarms.append(bool(gaps_of([SEX, ward], EVALUATOR, made)))
    assert np.mean(alarms) <= 0.05
