import json
import os
import sys
from io import StringIO

import pytest
import yaml

from wdbc_cli.cli import terminal

pytestmark = pytest.mark.usefixtures("undrawn")


def imported(shell, *arguments):
    done = shell(sys.executable, "-X", "importtime", *arguments)
    libraries = "typer", "numpy", "pandas", "scipy", "sklearn", "matplotlib"
    return [name for name in libraries if f" {name}\n" in done.err]


def test_help_and_the_runner_start_without_the_slow_libraries(shell):
    assert imported(shell, "-m", "wdbc_cli", "--help") == ["typer"]
    assert imported(shell, "-c", "import wdbc_cli.stages.runner") == ["numpy"]


def test_json_is_the_metrics_alone_and_flags_set_their_keys(wdbc, shell):
    grid = "--layers", "1-2", "--widths", "2,4,8", "--l2", "1e-3", "--epochs", 7, "--folds", 3
    done = wdbc("tune", *grid, "--set", "tune.stop_early=false", "--json", "--jobs", 1)
    assert json.loads(done.out) == shell.metrics("tune")
    assert [shell.metrics("tune")[key] for key in ("fits", "steps")] == [18, 18 * 7]
    assert len(shell.table("tune/results.csv")) == 6
    assert "Running preprocess first" in done.err
    assert "\x1b" not in done.err


def test_jobs_never_change_a_result_and_run_passes_over_what_is_done(clinic_run, wdbc, shell, monkeypatch):
    monkeypatch.chdir(clinic_run.folder)
    wdbc("run", "--jobs", 1, "--out", shell.folder / "artifacts")
    assert shell.metrics("report") == clinic_run.metrics("report")
    assert "Running" not in wdbc("run", "--out", shell.folder / "artifacts").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tune", "--folds", "1"], "tune.folds is 1; use 2 or more."),
        (["tune", "--layers", "1-1000"], "tune.layers is 1000; use 32 or less."),
        (["run", "--set", "tune.layer=2"], 'Did you mean "tune.layers"?'),
        (["run", "--set", "seed"], "KEY=VALUE"),
        (["run", "--set", "data.missing" + ".a" * 5000 + "=1"], "data.missing.a is"),
        (["run", "--params", "nowhere.yaml"], "no parameter file"),
        (["preprocess", "--data", "nowhere.csv"], "does not exist"),
        (["preprocess", "--out", "/dev/null/out"], "Not a directory"),
        (["validate"], "no cohort"),
        (["init", "--update"], "no parameter file"),
        (["init", "labs.csv", "--update"], "no other option"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_one_message_and_status_2(wdbc, arguments, message):
    done = wdbc(*arguments, status=2)
    assert message in done.err.splitlines()[-1]
    assert not done.out


def test_init_names_the_missing_option_or_asks_on_a_terminal(wdbc, tmp_path, clinic_rows, monkeypatch):
    table = clinic_rows()
    table.assign(outcome=(table.outcome == "case") + 1).to_csv("labs.csv", index=False)
    assert "--positive" in wdbc("init", "labs.csv", "--target", "outcome", status=2).err
    assert not (tmp_path / "params.yaml").exists()
    keyboard = StringIO("2\n")
    keyboard.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", keyboard)
    assert "cd study && wdbc run" in wdbc("init", "labs.csv", "--target", "outcome", "--dir", "study").out
    params = yaml.safe_load((tmp_path / "study/params.yaml").read_text())
    assert [params["data"][key] for key in ("path", "positive", "cheap")] == ["../labs.csv", ["2"], []]


def test_gaps_that_give_the_outcome_away_are_said_plainly(wdbc, clinic_rows):
    table = clinic_rows()
    table.loc[(table.outcome == "control") & (table.index % 4 > 0), "scan"] = None
    table.to_csv("labs.csv", index=False)
    command = "preprocess", "--data", "labs.csv", "--jobs", 1
    assert "missing cells alone predicts the outcome" in wdbc(*command).err
    assert "alone predicts" not in wdbc(*command, "--set", "data.complete_cases=true").err


def test_long_work_leaves_its_progress_in_a_log(capsys, monkeypatch):
    with terminal.progress("panels", 4) as advance:
        advance(1)
        monkeypatch.setattr(terminal, "LOG_SECONDS", 0)
        advance(1)
        advance(2)
    assert capsys.readouterr().err == "  panels: 50%\n"


def test_a_reader_that_has_left_does_not_stop_the_command(monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        terminal.show(["The answer", "and more"])
        assert os.path.samestat(os.fstat(writing), os.stat(os.devnull))  # noqa: PTH116
