"""What users have stored must go on opening. Add files to `stored/` with each format; never rewrite one."""

from pathlib import Path

import pandas as pd
import yaml

from wdbc_cli.model import load_model
from wdbc_cli.params_file import leaves, load_params

STORED = Path(__file__).parent / "stored"


def test_a_model_of_format_1_gives_the_calls_that_it_gave_when_it_was_saved():
    then = pd.read_csv(STORED / "model_format_1.csv", dtype={"id": str}, keep_default_na=False)
    now = load_model(STORED / "model_format_1.npz").predict(STORED.parent.parent / "data/wdbc.csv")
    pd.testing.assert_frame_equal(now[now.id.isin(then.id)].reset_index(drop=True).astype(then.dtypes), then)


def test_the_first_params_file_keeps_every_value():
    file = STORED / "params_0.1.yaml"
    written = dict(leaves(yaml.safe_load(file.read_text(encoding="utf-8"))))
    read = dict(leaves(load_params(file, {"data.path": written["data.path"]}).model_dump()))
    assert {key: read[key] for key in written} == written
