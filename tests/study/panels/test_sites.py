"""Leaving each site out in turn."""

from dataclasses import replace

import numpy as np
import pytest

from wdbc_cli.params import Params
from wdbc_cli.study.evaluation.folds import assign_folds
from wdbc_cli.study.panels.sites import MOST_ROUNDS, site_splits
from wdbc_cli.study.panels.study import study_panels
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Grouping

ROWS = np.arange(300)
LABELS = ROWS % 2
PARAMS = Params(evaluation={"folds": 3, "repeats": 1}, panel={"folds": 3, "learner": "logistic"})


def sites_found(data, codes, levels):
    data = replace(data, site=Grouping("centre", levels, codes))
    return study_panels(data, assign_folds(data, 3, 1, 0), PARAMS, Shortcuts(len(codes))).sites


def test_a_site_whose_marker_reads_low_misses_its_cases(with_values):
    codes = np.where((ROWS < 20) & (LABELS == 0), 3, ROWS // 100)
    values = np.random.default_rng(0).normal(size=(300, 2))
    values[:, 0] += 3 * LABELS - 3 * (codes == 2)
    sites = sites_found(with_values(values, LABELS), codes, ("north", "south", "low", "controls"))

    assert (sites.rounds, sites.not_scored, sites.pooled.patients) == (4, (), 300)
    assert sites.by_site["low"].recommended.auc.value > 0.9
    assert sites.by_site["low"].recommended.at_threshold.sensitivity.value < 0.2
    assert sites.by_site["north"].recommended.at_threshold.sensitivity.value > 0.9
    assert np.isnan(sites.by_site["controls"].full.auc.value)
    assert {gap.level for gap in sites.gaps if gap.score == "sensitivity"} == {"low"}
    found = sum(each.cases * each.reflex.sensitivity.value for each in sites.by_site.values() if each.cases)
    assert sites.pooled.reflex.sensitivity.value == pytest.approx(found / 150)


def test_sites_that_each_hold_one_class_cannot_be_left_out(with_values):
    values = np.random.default_rng(0).normal(size=(300, 2)) + LABELS[:, None]
    sites = sites_found(with_values(values, LABELS), LABELS, ("screening", "clinic"))
    assert (sites.by_site, sites.pooled, sites.not_scored) == ({}, None, ("screening", "clinic"))


def test_many_sites_share_rounds_and_no_patient_or_site_is_on_both_sides(with_values):
    codes = np.random.default_rng(0).integers(-1, 40, 300)
    data = with_values(np.zeros((300, 2)), ROWS // 2 % 2, patients=ROWS // 2)
    splits = site_splits(data, Grouping("centre", tuple(map(str, range(40))), codes), fewest=5, inner_folds=3, seed=0)
    assert len(splits) == MOST_ROUNDS
    assert sorted(np.concatenate([split.test for split in splits])) == np.flatnonzero(codes >= 0).tolist()
    for split in splits:
        assert not set(codes[split.train]) & set(codes[split.test])
        assert not set(data.patients[split.train]) & set(data.patients[split.test])
