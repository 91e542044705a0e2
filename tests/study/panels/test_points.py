"""The points table: added up by hand, and learned from awkward columns."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from wdbc_cli.study.evaluation.folds import make_split
from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.panels.bands import MOST_COLUMNS, roundest
from wdbc_cli.study.panels.points import item_of
from wdbc_cli.study.panels.protocol import Call
from wdbc_cli.study.panels.scorecard import learn_scorecard


@pytest.fixture
def learned(with_values):
    """A dataset, and the scorecard of its first 600 rows, for which these are the true log odds."""

    def learn(values, logits):
        labels = np.random.default_rng(1).random(len(values)) < expit(logits)
        data = with_values(values, labels)
        split = make_split(data, "1", np.arange(len(values)) >= 600, 5, seed=0)
        return data, learn_scorecard(data, split, np.array(data.every), logits=logits[:600], aim=Aim(0.9))

    return learn


def by_hand(item, value):
    """Read from the words of the labels, as a person would."""
    if np.isnan(value):
        return item.if_missing
    for band in item.bands:
        match band.label.split():
            case ["under", high] if value < float(high):
                return band.points
            case [low, "to", "under", high] if float(low) <= value < float(high):
                return band.points
            case [low, "or", "more"] if value >= float(low):
                return band.points
            case [exactly] if value == float(exactly):
                return band.points
    raise AssertionError(f"No band of {item} holds {value}")


def test_added_up_by_hand_it_gives_its_stated_risk_and_holds_on_new_patients(learned):
    rng = np.random.default_rng(0)
    skewed, bent, noise = rng.normal(size=(3, 4000))
    smoker = rng.random(4000) < 0.3
    values = np.column_stack([(40 * np.exp(skewed)).round(), bent.round(1), smoker, noise])
    logits = 1.5 * skewed + bent**2 + smoker - 2
    values[rng.random(values.shape) < 0.03] = np.nan
    data, card = learned(values, logits)
    items = {
        column: item_of(data, column, scale)
        for column, scale in zip(card.table.columns, card.table.scales, strict=True)
    }
    assert list(items) == [0, 1, 2]
    assert card.dropped.tolist() == [3]

    values, labels = values[600:], data.labels[600:]
    totals = np.array([sum(by_hand(item, row[column]) for column, item in items.items()) for row in values])
    decisions = card.protocol.apply(values)
    np.testing.assert_allclose(decisions.logits, card.table.log_odds(totals))
    np.testing.assert_array_equal(decisions.calls == Call.POSITIVE, totals >= card.cut_off)
    assert roc_auc_score(labels, totals) > roc_auc_score(labels, logits[600:]) - 0.035
    assert (totals[labels == 1] >= card.cut_off).mean() == pytest.approx(0.9, abs=0.04)
    for rows in np.array_split(np.argsort(totals), 4):
        assert expit(decisions.logits[rows]).mean() == pytest.approx(labels[rows].mean(), abs=0.08)  # 2 standard errors


def test_a_test_that_was_not_done_earns_the_mean_of_those_that_were(learned):
    values = np.random.default_rng(0).normal(size=(600, 2))
    logits = 2 * values.sum(axis=1)
    values[values[:, 0] < 0, 1] = np.nan  # Ordered only on suspicion
    _, card = learned(values, logits)
    scale = card.table.scales[1]
    assert scale.if_missing == pytest.approx(scale(values[values[:, 0] >= 0, 1]).mean(), abs=1)


def test_a_wide_panel_gives_a_short_table_of_the_columns_that_count(learned):
    values = np.random.default_rng(0).normal(size=(600, 200))
    _, card = learned(values, values[:, 100:115] @ np.linspace(1, 0.3, 15))
    assert len(card.table.columns) == MOST_COLUMNS
    assert {100, 101, 102} <= set(card.table.columns) <= set(range(100, 115))


def test_a_marker_that_is_seldom_detected_is_cut_just_above_its_floor(learned):
    values = np.zeros((600, 2))
    values[::30, 0] = np.geomspace(1, 500, 20)
    _, card = learned(values, np.where(values[:, 0] > 0, 5.0, -1.0))
    assert [scale.cuts.tolist() for scale in card.table.scales] == [[1]]


def test_columns_that_are_constant_or_empty_earn_nothing(learned):
    _, card = learned(np.tile([1, np.nan], (600, 1)), np.linspace(-1, 1, 600))
    assert card.dropped.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("low", "high", "wanted"),
    [(0, 1, 1), (2, 3, 3), (13.2, 16.9, 15), (0.0281, 0.0312, 0.03), (-7, 2, 0), (-130, -95, -100)],
)
def test_cuts_are_round(low, high, wanted):
    assert roundest(low, high) == wanted


@given(st.lists(st.floats(-1e12, 1e12, allow_subnormal=False), min_size=2, max_size=2, unique=True))
def test_a_cut_parts_the_two_values_that_it_lies_between(pair):
    low, high = sorted(pair)
    assert low < roundest(low, high) <= high


def test_the_files_of_a_study_add_up_to_the_saved_table(clinic_panel, clinic_found):
    points = clinic_found.points
    table = pd.read_csv(clinic_panel / "panel" / "points.csv")
    risks = pd.read_csv(clinic_panel / "panel" / "points_risk.csv")
    assert table.groupby("column").points.max().sum() == risks.total.max()
    assert (table.band == "not measured").sum() == len(points.items)
    np.testing.assert_allclose(risks.risk, points.risks, rtol=1e-5)
    assert risks.total[risks.call == "positive"].min() == points.cut_off
    assert points.vs_recommended.value > -0.04
