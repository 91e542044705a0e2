"""What is rebuilt, and with which flags."""

import pytest

from wdbc_cli.report import catalogue
from wdbc_cli.stages.runner import Call, run_stages


@pytest.fixture
def run(shell, monkeypatch):
    """Runs a stage in this process, without its figures, and returns the stages that were built."""
    shell.write_params()
    monkeypatch.chdir(shell.folder)
    monkeypatch.setattr(catalogue, "draw", lambda *arguments: None)

    def run(stage, flags=None, **more):
        said = []
        run_stages([stage], Call(flags=flags or {}, jobs=1, **more), said.append)
        assert any(line.startswith("Data: ") for line in said)
        return [line.split()[1].rstrip(".") for line in said if line.startswith("Running")]

    return run


@pytest.fixture
def mine(shell, clinic_rows):
    clinic_rows().to_csv(shell.folder / "mine.csv", index=False)
    return {"data.path": str(shell.folder / "mine.csv"), "data.cheap": "age"}


def test_a_stage_builds_only_what_is_missing_or_stale(run, shell):
    assert run("oof-expand") == ["preprocess", "tune", "oof-expand"]
    assert run("compare-ols") == ["compare-ols"]
    shell.write_params(oof_expand={"folds": 2})
    assert run("compare-ols") == ["oof-expand", "compare-ols"]
    (shell.folder / "artifacts/tune/results.csv").write_text("edited")
    assert run("compare-ols") == ["tune", "compare-ols"]


def test_a_stage_that_is_not_read_is_not_built(run, shell):
    assert run("benchmark", {"benchmark.models": "svm"}) == ["preprocess", "benchmark"]
    assert run("oof-expand", {"oof_expand.network": "paper", "evaluation.repeats": 1}) == ["preprocess", "oof-expand"]
    assert shell.metrics("oof-expand")["network"].startswith("32-32")
    assert run("benchmark", {"benchmark.models": "svm", "benchmark.features": "expanded"}) == ["benchmark"]


def test_earlier_stages_keep_their_flags_and_the_named_one_does_not(run, shell, mine):
    run("preprocess", mine)
    assert run("tune", {"seed": "1", "tune.widths": "3"}) == ["preprocess", "tune"]
    assert shell.metrics("preprocess")["rows"] == 240
    assert run("oof-expand") == ["oof-expand"]
    assert shell.metrics("oof-expand")["network"].startswith("3 ")
    run("tune")
    assert shell.metrics("tune")["best"]["width"] == 8
    run("preprocess")
    assert shell.metrics("preprocess")["rows"] == 569


def test_an_edit_of_the_data_is_noticed(run, shell, mine, clinic_rows):
    run("tune", mine)
    clinic_rows(200).to_csv(shell.folder / "mine.csv", index=False)
    assert run("oof-expand") == ["preprocess", "tune", "oof-expand"]
    assert len(shell.table("oof-expand/expanded.csv")) == 200


def test_another_parameter_file_overrides_only_what_it_sets(run, shell, mine, clinic_rows):
    run("preprocess", mine | {"data.drop": "scan"})
    other = shell.folder / "other.yaml"
    other.write_text("tune: {epochs: 5}")
    run("tune", params_file=other)
    assert shell.metrics("preprocess")["features"] == 5
    clinic_rows(100).to_csv(shell.folder / "third.csv", index=False)
    third = shell.folder / "third.yaml"
    third.write_text("tune: {epochs: 5}\ndata: {path: third.csv, cheap: smoker}")
    run("tune", params_file=third)
    run("oof-expand")
    assert [shell.metrics("preprocess")[key] for key in ("rows", "features")] == [100, 6]
