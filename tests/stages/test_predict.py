import io
import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score

from wdbc_cli.cli.predict_command import predict
from wdbc_cli.errors import InputError

STORED = Path(__file__).parents[1] / "stored"
MARKER = "<script>alert(1)</script>"


@pytest.fixture
def cohort(clinic_panel, clinic_rows, tmp_path, monkeypatch):
    """Labelled patients, which are also new.csv in the current folder, a copy of the study."""
    shutil.copytree(clinic_panel.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    table = clinic_rows(300, seed=1)
    table.to_csv("new.csv", index=False)
    table.drop(columns="outcome").to_csv("unlabelled.csv", index=False)
    return table


def calls_of(file="unlabelled.csv", **options):
    predict(Path(file), output=Path("calls.csv"), **options)
    return pd.read_csv("calls.csv", dtype={"id": str})


def test_each_name_finds_its_model_and_recommended_is_the_default(cohort, clinic_found):
    for name, model in {None: clinic_found.models["recommended"], **clinic_found.models}.items():
        pd.testing.assert_series_equal(calls_of(model=name).probability, model.predict(cohort).probability)
    with pytest.raises(InputError, match=r'"Blood/CRP"\. Did you mean "reflex"'):
        calls_of(model="reflux")
    with pytest.raises(InputError, match="no model at"):
        calls_of(model="elsewhere/model.npz")


def test_without_a_recommended_panel_the_default_is_the_model_of_classify(cohort):
    Path("old/classify").mkdir(parents=True)
    shutil.copy(STORED / "format_1_expanded.npz", "old/classify/model.npz")
    then = pd.read_csv(STORED / "format_1_expanded.csv")
    assert list(calls_of(STORED / "patients.csv", out=Path("old")).call) == list(then.call)
    with pytest.raises(InputError, match='Run "wdbc panel" first'):
        calls_of(out=Path("old"), model="full")


def test_labelled_rows_are_scored_and_the_others_counted(cohort, capsys):
    cohort.loc[0, "id"] = "=HYPERLINK(1)"
    cohort.loc[290:, "outcome"] = None
    cohort.to_csv("new.csv", index=False, sep=";", decimal=",")
    calls = calls_of("new.csv", model="full", as_json=True)
    scored, ill = json.loads(capsys.readouterr().out), cohort.outcome[:290] == "case"
    assert list(calls.id) == ["'=HYPERLINK(1)", *cohort.id[1:]]
    assert (scored["patients"], scored["unlabelled_rows"], scored["referred_rows"]) == (290, 10, 0)
    assert scored["majority_share"] == pytest.approx(1 - ill.mean())
    assert scored["scores"]["auc"]["value"] == pytest.approx(roc_auc_score(ill, calls.probability[:290]))
    found = recall_score(ill, calls.call[:290] == "positive")
    assert scored["scores"]["at_threshold"]["sensitivity"]["value"] == pytest.approx(found)
    assert scored["confusion"]["found"] == pytest.approx(found * ill.sum())


def test_referred_rows_stay_in_the_denominator(cohort, reflex, capsys):
    reflex.save("reflex.npz")
    cohort.loc[:59, "scan"] = None
    cohort.to_csv("new.csv", index=False)
    referred = (calls_of("new.csv", model="reflex.npz", as_json=True).call == "refer").sum()
    printed = capsys.readouterr()
    scored = json.loads(printed.out)
    assert scored["referred_rows"] == referred > 0
    assert f"those referred ({referred})" in printed.err
    assert sum(scored["confusion"].values()) == 300


def test_a_protocol_given_only_its_first_step_is_not_scored_on_the_easy_rows(cohort, reflex, capsys):
    reflex.save("reflex.npz")
    cohort[["id", MARKER, "outcome"]].to_csv("new.csv", index=False)
    referred = (calls_of("new.csv", model="reflex.npz", as_json=True).call == "refer").sum()
    printed = capsys.readouterr()
    scored = json.loads(printed.out)
    assert scored["scores"] is None
    assert scored["unmeasured"]["age"] == scored["needed"]["age"] == referred
    assert 'no column "age" or "smoker"' in printed.err


def test_the_studys_own_patients_are_noticed(cohort, capsys):
    calls_of("clinic.csv", model="full", as_json=True)
    assert json.loads(capsys.readouterr().out)["shift"]["rows_from_study"] == 240


def test_output_spares_every_file_but_an_earlier_one_of_calls(cohort):
    Path("annotated.csv").write_text("id,probability,call,flags,next,biopsy\n")
    Path("link.csv").symlink_to("clinic.csv")
    for name in (
        "clinic.csv",
        "link.csv",
        "params.yaml",
        "artifacts/panel/model.npz",
        "unlabelled.csv",
        "annotated.csv",
    ):
        before = Path(name).read_bytes()
        with pytest.raises(InputError, match="would overwrite"):
            predict(Path("unlabelled.csv"), output=Path(name))
        assert Path(name).read_bytes() == before
    with pytest.raises(InputError, match="folder"):
        predict(Path("unlabelled.csv"), output=Path("artifacts"))


@pytest.mark.parametrize("earlier", ["", "id,probability,call,flags\n1,0.5,positive,\n"])
def test_output_replaces_calls_of_either_release_or_an_empty_file_and_keeps_the_mode(cohort, earlier):
    output = Path("calls.csv")
    output.write_text(earlier)
    output.chmod(0o600)
    assert [len(calls_of(model=name)) for name in ("reflex", "full", "cheap")] == [300] * 3
    assert output.stat().st_mode & 0o777 == 0o600


def test_output_may_be_a_pipe(cohort):
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(predict, Path("unlabelled.csv"), output=Path("pipe"))
        with os.fdopen(os.open("pipe", os.O_RDWR)) as pipe:
            writing.result(timeout=30)
            assert pipe.readline().startswith("id,probability")


def test_a_stale_model_is_refused_but_its_copy_still_predicts(cohort):
    shutil.copy("artifacts/panel/model.npz", "kept.npz")
    Path("clinic.csv").write_text(Path("clinic.csv").read_text().replace("control", "case", 1))
    for name in (None, "reflex", "artifacts/panel/models/full.npz"):
        with pytest.raises(InputError, match="out of date"):
            calls_of(model=name)
    assert len(calls_of(model="kept.npz")) == 300


def test_the_command_is_light_and_prints_only_csv(cohort, shell):
    done = shell(sys.executable, "-X", "importtime", "-m", "wdbc_cli", "predict", "unlabelled.csv", "--prevalence", 0.1)
    assert len(pd.read_csv(io.StringIO(done.out))) == 300
    assert [name for name in ("pandas", "sklearn", "matplotlib", "scipy") if f" {name}\n" in done.err] == ["pandas"]
