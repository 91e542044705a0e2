import io
import json
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import recall_score, roc_auc_score

from wdbc_cli import archive
from wdbc_cli.errors import InputError
from wdbc_cli.model import load_model
from wdbc_cli.tables.wdbc import COLUMNS, export_csv

WDBC = pd.read_csv(io.StringIO(export_csv()))
CHEAP = [name for name in COLUMNS if name.startswith(("radius", "area"))]


def model_of(run, stage):
    return load_model(run.folder / "artifacts" / stage / "model.npz")


def test_the_model_needs_only_its_own_columns_in_any_order(wdbc_run):
    model, threshold = model_of(wdbc_run, "classify"), wdbc_run.metrics("classify")["threshold"]
    whole, few = model.predict(WDBC), model.predict(WDBC[["id", *CHEAP[::-1]]])
    assert whole.equals(few)
    assert ((whole.call == "positive") == (whole.probability >= threshold)).all()
    assert recall_score(WDBC.diagnosis == "malignant", whole.call == "positive") >= 0.94
    with pytest.raises(InputError, match="area_se"):
        model.predict(WDBC.drop(columns="area_se"))


def test_odd_rows_are_flagged_and_an_empty_one_gets_no_call(clinic_run):
    rows = {"id": ["007", "b", "c", "d", "e", "f"], "age": [50, None, 1e9, -5e9, None, 50]}
    table = pd.DataFrame(rows | {"smoker": ["never", "never", "never", "never", None, "pipe"]})
    got = model_of(clinic_run, "classify").predict(table)
    far = "far outside the training range: age"
    assert list(got.id) == rows["id"]
    assert list(got["flags"]) == ["", "imputed: age", far, far, "nothing measured", "imputed: smoker"]
    assert list(got.probability.between(0, 1)) == list(got.call != "") == [True, True, True, True, False, True]


def test_the_reflex_model_refers_the_grey_zone_until_the_rest_is_measured(wdbc_run):
    model, cut_offs = model_of(wdbc_run, "panel"), wdbc_run.metrics("panel")["reflex"]["cut_offs"]
    first, second = model.predict(WDBC[["id", *CHEAP]]), model.predict(WDBC)
    grey = first.probability.between(cut_offs["low"], cut_offs["high"], inclusive="left")
    assert 0.05 < grey.mean() < 0.6
    assert ((first.call == "refer") == grey).all()
    assert first[~grey].equals(second[~grey])
    terms = wdbc_run.table("classify/coefficients.csv").query("model == 'full'").set_index("term").coefficient
    by_hand = expit(WDBC[list(COLUMNS)] @ terms[list(COLUMNS)] + terms.intercept)
    np.testing.assert_allclose(second.probability[grey], by_hand[grey], atol=1e-3)
    assert ((second.call == "positive") == (second.probability >= cut_offs["threshold"]))[grey].all()


def test_a_labelled_file_is_scored_as_an_outside_cohort(clinic_run, clinic_rows, shell):
    cohort = clinic_rows(500, seed=1)
    cohort.loc[0, "id"] = "=HYPERLINK(1)"
    cohort.to_csv(shell.folder / "new.csv", index=False, sep=";", decimal=",")
    done = shell(
        "wdbc", "predict", "new.csv", "--out", clinic_run.folder / "artifacts", "--output", "calls.csv", "--json"
    )
    calls, scores = pd.read_csv(shell.folder / "calls.csv", dtype={"id": str}), json.loads(done.out)["scores"]
    assert list(calls.id) == ["'=HYPERLINK(1)", *cohort.id[1:]]
    assert scores["auc"]["value"] == pytest.approx(roc_auc_score(cohort.outcome == "case", calls.probability))
    assert scores["auc"]["low"] > 0.6
    found = recall_score(cohort.outcome == "case", calls.call == "positive")
    assert scores["at_threshold"]["sensitivity"]["value"] == pytest.approx(found)


def test_predict_is_light_prints_only_csv_and_spares_its_input(wdbc_run, shell):
    WDBC.drop(columns="diagnosis").to_csv(shell.folder / "new.csv", index=False)
    command = "predict", "new.csv", "--out", wdbc_run.folder / "artifacts"
    done = shell(sys.executable, "-X", "importtime", "-m", "wdbc_cli", *command)
    assert pd.read_csv(io.StringIO(done.out)).shape == (569, 4)
    assert [name for name in ("pandas", "sklearn", "matplotlib", "scipy") if f" {name}\n" in done.err] == ["pandas"]
    assert "overwrite" in shell("wdbc", *command, "--output", "./new.csv", status=2).err


def test_a_damaged_or_later_file_gets_a_clear_message(wdbc_run, tmp_path):
    model, path = model_of(wdbc_run, "panel"), tmp_path / "model.npz"
    model.save(path)
    whole, weights = path.read_bytes(), model.full.head.weights.tobytes()
    for content in (b"", b"id,age\n", whole[: len(whole) // 2], whole.replace(weights, weights[::-1])):
        path.write_bytes(content)
        with pytest.raises(InputError, match="damaged"):
            load_model(path)
    np.savez(path, description=np.array([print], object))
    with pytest.raises(InputError, match="damaged"):
        load_model(path)
    archive.write(path, {"anything": "new"}, format=2)
    with pytest.raises(InputError, match="later version"):
        load_model(path)
