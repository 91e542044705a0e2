"""What users have stored must go on opening. Add files to `stored/` with each format; never rewrite one."""

from pathlib import Path

import pandas as pd
import pytest
import yaml

from wdbc_cli.errors import InputError
from wdbc_cli.model import load_model
from wdbc_cli.params_file import leaves, load_params

STORED = Path(__file__).parent / "stored"
# Each model, and the patients whose calls were stored beside it by the release that made it.
MODELS = {
    "model_format_1": STORED.parent.parent / "data/wdbc.csv",
    "format_1_expanded": STORED / "patients.csv",
    "format_1_reflex": STORED / "patients.csv",
    "format_2_reflex": STORED / "patients_with_gaps.csv",
}


@pytest.mark.parametrize("name", MODELS)
def test_a_stored_model_gives_the_calls_that_it_gave_when_it_was_saved(name, tmp_path):
    then = pd.read_csv(STORED / f"{name}.csv", dtype={"id": str}, keep_default_na=False, na_values={"probability": ""})
    model = load_model(STORED / f"{name}.npz")
    model.save(tmp_path / "again.npz")
    for each in (model, load_model(tmp_path / "again.npz")):
        now = each.predict(MODELS[name])
        now = now.loc[now.id.isin(then.id), then.columns].reset_index(drop=True)
        pd.testing.assert_frame_equal(now.astype(then.dtypes), then, rtol=1e-9)


def test_a_protocol_of_format_1_asks_for_its_second_step_and_admits_that_it_has_no_prevalence():
    model = load_model(STORED / "format_1_reflex.npz")
    patients = pd.read_csv(STORED / "patients.csv", dtype={"id": str})
    calls = model.predict(patients.drop(columns="scan"))
    assert set(calls.next[calls.call == "refer"]) == {"scan"}
    with pytest.raises(InputError, match="does not record"):
        model.predict(patients, prevalence=0.1)


def test_the_first_params_file_keeps_every_value():
    file = STORED / "params_0.1.yaml"
    written = dict(leaves(yaml.safe_load(file.read_text(encoding="utf-8"))))
    read = dict(leaves(load_params(file, {"data.path": written["data.path"]}).model_dump()))
    assert {key: read[key] for key in written} == written
