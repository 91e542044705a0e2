"""The files and keys that users' scripts rely on, recomputed from one another."""

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from wdbc_cli.tables.wdbc import COLUMNS

MEASURES = ("accuracy", "auc", "sensitivity", "specificity")


def test_every_score_is_an_estimate_within_its_interval(wdbc_run):
    classify, benchmark, panel = map(wdbc_run.metrics, ("classify", "benchmark", "panel"))
    assert {"cheap", "expanded", "expanded_ffnn", "full", classify["recommended"]} <= set(classify["routes"])
    assert {"gru_svm", "linear_regression", "mlp", "nn_l1", "nn_l2", "softmax", "svm"} <= set(benchmark["models"])
    with_thresholds = [*classify["routes"].values(), classify["selected"], *(p["scores"] for p in panel["frontier"])]
    thresholds = [scores["at_threshold"] for scores in with_thresholds]
    for scores in (*with_thresholds, *thresholds, *benchmark["models"].values(), panel["reflex"]["scores"]):
        for measure in MEASURES:
            estimate = scores[measure]
            assert 0 <= estimate["low"] <= estimate["value"] <= estimate["high"] <= 1
            assert estimate["low"] < estimate["high"]


def test_the_scores_follow_from_the_predictions(wdbc_run):
    metrics, table = wdbc_run.metrics("classify"), wdbc_run.table("classify/predictions.csv")
    for name, scores in {**metrics["routes"], "selected": metrics["selected"]}.items():
        aucs = [roc_auc_score(fold.label, fold[name]) for _, fold in table.groupby(["repeat", "fold"])]
        assert scores["auc"]["value"] == pytest.approx(np.mean(aucs), abs=1e-6)
        assert scores["accuracy"]["value"] == pytest.approx(((table[name] >= 0.5) == table.label).mean())
        assert scores["at_threshold"]["sensitivity"]["value"] == pytest.approx(
            table[f"{name}_call"][table.label == 1].mean()
        )
        assert sum(metrics["confusion"][name]["at_threshold"].values()) == pytest.approx(569)
        assert metrics["calibration"][name]["brier"]["value"] == pytest.approx(
            brier_score_loss(table.label, table[name]), abs=1e-4
        )
    acted = table[table.full >= 0.2].label
    benefit = wdbc_run.table("classify/net_benefit.csv").set_index("threshold").loc[0.2]
    assert benefit.full == pytest.approx((acted.sum() - (1 - acted).sum() / 4) / len(table))
    assert benefit.treat_all == pytest.approx((212 - 357 / 4) / 569)


def test_the_expanded_table_keeps_the_cheap_columns_and_gives_the_stated_error(wdbc_run):
    real, expanded = wdbc_run.table("preprocess/dataset.csv"), wdbc_run.table("oof-expand/expanded.csv")
    costly = [name for name in COLUMNS if not name.startswith(("radius", "area"))]
    assert list(real.columns) == list(expanded.columns) == ["id", "label", *COLUMNS]
    assert real.drop(columns=costly).equals(expanded.drop(columns=costly))
    raw = ((real[costly] - expanded[costly]) ** 2).to_numpy().mean()
    assert wdbc_run.metrics("oof-expand")["mse_raw"] == pytest.approx(raw, rel=1e-4)


def test_the_panel_stage_agrees_with_classify_and_with_its_own_costs(wdbc_run):
    panel, routes = wdbc_run.metrics("panel"), wdbc_run.metrics("classify")["routes"]
    assert [point["cost"] for point in panel["frontier"]] == [1, 2, 10]
    assert panel["frontier"][-1]["scores"] == routes["full"]
    assert 1 <= panel["reflex"]["mean_cost"] < panel["full"]["cost"]
    assert panel["reflex"]["scores"]["sensitivity"]["value"] > 0.92


def test_a_users_table_keeps_its_ids_levels_and_text(clinic_run, wdbc, undrawn):
    expanded = clinic_run.table("oof-expand/expanded.csv", dtype={"id": str})
    assert expanded.id[7] == "0007"
    assert set(expanded.scan) <= {"clear", "shadow"}
    assert expanded["'=1+1"].notna().all()
    assert clinic_run.metrics("preprocess")["missing_cells"] == 17
    assert clinic_run.metrics("classify")["vs_full"]["selected"]["verdict"] == "inferior"
    assert "$\\price$ [bold]" in wdbc("preprocess", "--params", clinic_run.folder / "params.yaml", "--jobs", 1).out


def test_reproduce_sets_the_published_figures_among_ours(wdbc, shell):
    shell.write_params()
    done = wdbc("reproduce", "--splits", 3, "--epochs", 40, "--jobs", 1)
    table, splits = shell.table("reproduce/comparison.csv"), shell.table("reproduce/splits.csv")
    assert "will take roughly" in done.err
    assert len(table) == 6 + 7 * 3
    keys = ["paper", "model", "measure"]
    np.testing.assert_allclose(splits.groupby(keys, sort=False).value.mean(), table["mean"])
    figures = table.set_index(keys)
    assert figures.published["agarap", "gru_svm", "sensitivity"] == pytest.approx(40 / 48)
    assert figures.share_below["bogner", "expander", "mse"] == 1
    assert figures["mean"]["bogner", "softmax", "auc"] > 0.95
