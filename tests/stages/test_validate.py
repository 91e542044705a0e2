import shutil
from pathlib import Path

import pandas as pd
import pytest

from wdbc_cli.cli.options import overrides
from wdbc_cli.cli.stage_commands import validate
from wdbc_cli.errors import InputError
from wdbc_cli.stages.runner import Call, run_stages


@pytest.fixture
def table(clinic_panel, clinic_rows, tmp_path, monkeypatch):
    """New patients, with a copy of the study as the current folder."""
    shutil.copytree(clinic_panel.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return clinic_rows(200, seed=1)


def validated(*files, sheet=None):
    return run_stages(["validate"], Call(flags=overrides(None, validate(list(map(Path, files)), sheet).flags), jobs=1))


def test_every_saved_model_is_scored_on_every_cohort(table, clinic_found):
    table.to_csv("north.csv", index=False)
    table.drop(columns="scan").to_csv("south.2024.tsv", index=False, sep="\t")
    results = validated("north.csv", "south.2024.tsv")
    north, south = (results.metrics("validate")["cohorts"][name]["models"] for name in ("north", "south.2024"))
    assert set(north) == set(south) == set(clinic_found.models)
    assert north["full"]["vs_full"] == {"value": 0, "low": 0, "high": 0}
    assert north["cheap"]["calibration"]["slope"]["low"] > 0
    assert (south["full"]["rows"], south["full"]["unmeasured"]["imaging"], south["full"]["scores"]) == (200, 200, None)

    scores = results.table("validate", "scores.csv").set_index(["cohort", "model"])
    assert scores.auc["north", "cheap"] == pytest.approx(north["cheap"]["scores"]["auc"]["value"])
    assert scores.mostly_unmeasured["south.2024", "full"] == "imaging"
    benefit = results.table("validate", "net_benefit.csv").query("model == 'full' and threshold == 0.2")
    acted, ill = clinic_found.models["full"].predict(table).probability >= 0.2, table.outcome == "case"
    assert benefit.net_benefit.item() == pytest.approx((acted & ill).mean() - (acted & ~ill).mean() * 0.2 / 0.8)


def test_a_cohort_needs_diagnoses(table):
    table.drop(columns="outcome").to_csv("north.csv", index=False)
    with pytest.raises(InputError, match=r'north\.csv has no diagnosis.*"outcome" with "case"'):
        validated("north.csv")


def test_a_cohort_may_be_one_sheet_of_a_workbook(table):
    with pd.ExcelWriter("book.xlsx") as book:
        table[:50].to_excel(book, sheet_name="north", index=False)
        table[50:80].to_excel(book, sheet_name="south", index=False)
    with pytest.raises(InputError, match="Say which with --sheet"):
        validated("book.xlsx")
    assert validated("book.xlsx", sheet="south").metrics("validate")["cohorts"]["book"]["rows"] == 30


def test_files_of_one_name_stay_two_cohorts():
    flags = validate([Path("north/labs.csv"), Path("south/labs.csv")]).flags
    assert list(flags["validate.cohorts"]) == ["north/labs.csv", "south/labs.csv"]
