"""`predict` never uses a model that its study has left behind."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest

from wdbc_cli import versions
from wdbc_cli.files import beside

PREDICT = "predict", "new.csv"


@pytest.fixture
def made(study):
    study("panel")
    Path("new.csv").write_text("id,crp,ldh\na,14,12\nb,8,9\n")
    return study


def calls(study, *options):
    study(*PREDICT, *options)
    return [line.split(",")[2] for line in study.out_text.splitlines()[1:]]


def test_each_change_of_table_or_settings_is_refused_until_the_model_is_remade(made):
    def refused_for(reason):
        made(*PREDICT, status=2)
        return reason in made.said and not made.out_text

    assert calls(made) == ["positive", "negative"]
    made.edit({"report.prevalence": 0.1, "data.names": {"crp": "CRP"}, "tune.epochs": 9})
    assert calls(made) == ["positive", "negative"]
    made.edit({"evaluation.sensitivity": 0.7})
    assert refused_for("evaluation.sensitivity has changed")
    made.edit({"evaluation.sensitivity": 0.8})
    made.write_table(seed=5)
    assert refused_for('"labs.csv" has changed')
    made.write_table()
    made.edit({"data.positive": "control"})
    assert refused_for("data.positive has changed")
    made("preprocess")
    assert refused_for("preprocess has since been run")
    made("panel")
    assert calls(made) == ["negative", "positive"]
    (made.out / "panel/stage.json").write_text("{")
    assert refused_for("stage.json is missing or damaged")


def test_flags_that_made_the_model_are_no_change(made):
    made("panel", "--set", "seed=4", "--data", made.write_table("other.csv", seed=3))
    assert calls(made) == ["positive", "negative"]
    made.write_table("other.csv", seed=4)
    made(*PREDICT, status=2)


def test_no_spelling_of_its_path_gets_a_stale_model_past_the_check(made):
    Path("latest.npz").symlink_to("artifacts/panel/model.npz")
    Path("results").symlink_to("artifacts/panel")
    spellings = "latest.npz", "results/model.npz", "artifacts/panel/models/../model.npz"
    assert all(calls(made, "--model", path) == ["positive", "negative"] for path in spellings)
    made.edit({"data.positive": "control"})
    for path in spellings:
        made(*PREDICT, "--model", path, status=2)
        assert "data.positive has changed" in made.said


def test_a_copy_still_predicts_and_the_original_is_checked_from_anywhere(made, monkeypatch, tmp_path):
    shutil.copy(made.out / "panel/models/full.npz", "saved.npz")
    shutil.copytree(made.out / "panel", "archive/panel")
    shutil.copytree(made.out, tmp_path / "shipped/artifacts")
    shutil.copy("new.csv", tmp_path / "shipped")
    made.edit({"data.positive": "control"})
    assert calls(made, "--model", "saved.npz") == ["positive", "negative"]
    assert calls(made, "--model", "archive/panel/models/full.npz") == ["positive", "negative"]
    monkeypatch.chdir(tmp_path / "shipped")
    assert calls(made) == ["positive", "negative"]
    made(*PREDICT, "--model", made.out / "panel/models/full.npz", status=2)


def test_a_table_that_is_not_on_this_machine_is_no_change(made):
    Path("labs.csv").unlink()
    assert calls(made) == ["positive", "negative"]


@pytest.mark.parametrize("change", [None, "table", "setting", "flag"])
def test_a_model_outlives_later_versions_rebuilding_its_inputs_unless_those_changed(made, monkeypatch, change):
    if change == "table":
        made.write_table(seed=5)
    elif change == "setting":
        made.edit({"data.positive": "control"})
    elif change == "flag":
        made("panel", "--set", "evaluation.adapt=false")
    for version in ("the next version", "the one after", "the one after"):
        monkeypatch.setattr(versions, "method_digest", partial(str, version))
        assert made("preprocess") == ["preprocess"]
        made(*PREDICT, status=2 if change else 0)
        assert ("preprocess has since been run" in made.said) == bool(change)


def test_another_version_and_its_other_defaults_are_no_change_but_an_edit_is(made, monkeypatch):
    path = made.out / "panel/stage.json"
    record = json.loads(path.read_text())
    record["settings"]["panel"]["first"] = ["cheap"]
    path.write_text(json.dumps(record))
    monkeypatch.setattr(versions, "method_digest", lambda: "a later version")
    assert calls(made) == ["positive", "negative"]
    made.edit({"data.positive": "control"})
    made(*PREDICT, status=2)


def test_a_kill_between_the_two_renames_does_not_hide_the_model(made):
    (made.out / "panel").rename(beside(made.out / "panel", "old"))
    assert calls(made) == ["positive", "negative"]
