import json
import os
import pty
import sys

import pytest
import yaml


def test_help_imports_no_numeric_library(shell):
    done = shell(sys.executable, "-X", "importtime", "-m", "wdbc_cli", "--help")
    assert "oof-expand" in done.out
    assert [
        name for name in ("typer", "numpy", "pandas", "scipy", "sklearn", "matplotlib") if f" {name}\n" in done.err
    ] == ["typer"]


def test_json_is_the_metrics_alone_and_flags_set_their_keys(shell):
    done = shell(
        "wdbc", "tune", "--layers", "1-2", "--widths", "2,4,8", "--l2", "1e-3", "--epochs", 7, "--folds", 3, "--json"
    )
    assert json.loads(done.out) == shell.metrics("tune")
    assert [shell.metrics("tune")[key] for key in ("fits", "steps")] == [18, 18 * 7]
    assert len(shell.table("tune/results.csv")) == 6
    assert "Running preprocess first" in done.err
    assert "\x1b" not in done.err


def test_jobs_never_change_a_result_and_run_passes_over_what_is_done(clinic_run):
    clinic_run("wdbc", "run", "--jobs", 1, "--out", "alone")
    assert clinic_run.metrics("report", "alone") == clinic_run.metrics("report")
    assert "Running" not in clinic_run("wdbc", "run", "--out", "alone").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tune", "--folds", "1"], "tune.folds is 1; use 2 or more."),
        (["run", "--set", "tune.layer=2"], 'Did you mean "tune.layers"?'),
        (["run", "--set", "seed"], "KEY=VALUE"),
        (["run", "--params", "nowhere.yaml"], "no parameter file"),
        (["preprocess", "--data", "nowhere.csv"], "does not exist"),
        (["preprocess", "--out", "/dev/null/out"], "Not a directory"),
        (["predict", "new.csv"], "wdbc classify"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(shell, arguments, message):
    done = shell("wdbc", *arguments, status=2)
    assert message in done.err
    assert not done.out


def test_init_writes_wdbc_and_never_overwrites(shell):
    assert "wdbc run" in shell("wdbc", "init", "--dir", "study").out
    (shell.folder / "study/dvc.yaml").unlink()
    before = (shell.folder / "study/params.yaml").read_text()
    assert "never overwrites" in shell("wdbc", "init", "--dir", "study", "--cheap", "texture", status=2).err
    assert (shell.folder / "study/params.yaml").read_text() == before
    shell("wdbc", "preprocess", "--params", "study/params.yaml")
    assert shell.metrics("preprocess")["positives"] == 212


def test_init_names_the_missing_option_or_asks_on_a_terminal(shell, clinic_rows):
    table = clinic_rows()
    table.assign(outcome=(table.outcome == "case") + 1).to_csv(shell.folder / "labs.csv", index=False)
    assert "--positive" in shell("wdbc", "init", "labs.csv", "--target", "outcome", status=2).err
    assert not (shell.folder / "params.yaml").exists()
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"2\nage, smoker\n")
    shell("wdbc", "init", "labs.csv", "--target", "outcome", "--dir", "study", stdin=terminal)
    params = yaml.safe_load((shell.folder / "study/params.yaml").read_text())
    assert [params["data"][key] for key in ("path", "positive", "cheap")] == ["../labs.csv", ["2"], ["age", "smoker"]]
    assert "gru_svm" not in params["benchmark"]["models"]


def test_gaps_that_give_the_outcome_away_are_said_plainly(shell, clinic_rows):
    table = clinic_rows()
    table.loc[(table.outcome == "control") & (table.index % 4 > 0), "scan"] = None
    table.to_csv(shell.folder / "labs.csv", index=False)
    command = "wdbc", "preprocess", "--data", "labs.csv", "--set", "data.cheap=age"
    assert "missing cells alone predicts the outcome" in shell(*command).err
    assert "alone predicts" not in shell(*command, "--set", "data.complete_cases=true").err
