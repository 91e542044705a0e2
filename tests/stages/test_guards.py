"""Slips of the hand: the wrong folder, the wrong table, a damaged record."""

import shlex
import shutil
from pathlib import Path

import pytest


def test_from_a_folder_with_no_params_file_the_studys_own_is_used(study, monkeypatch):
    study("run")
    before = study.snapshot("panel")
    monkeypatch.chdir(study.folder.parent)
    assert study("report", "--out", "study/artifacts") == ["report"]
    assert study("run", "--out", "study/artifacts") == []
    assert study.snapshot("panel") == before


def test_a_study_that_has_not_run_yet_is_not_filled_with_the_bundled_table(study, monkeypatch):
    monkeypatch.chdir(study.folder.parent)
    study("preprocess", "--out", "study/artifacts")
    assert study.metrics("preprocess")["rows"] == 60


@pytest.mark.parametrize("out", ["study", "study/artifacts/preprocess", "study/artifacts/preprocess/figures"])
def test_an_out_that_is_one_folder_off_is_refused(study, monkeypatch, out):
    study("preprocess")
    before = sorted(study.folder.rglob("*"))
    monkeypatch.chdir(study.folder.parent)
    study("preprocess", "--out", out, status=2)
    assert study.said.endswith("use --out study/artifacts\n")
    assert sorted(study.folder.rglob("*")) == before


def test_the_options_in_a_message_can_be_pasted_into_a_shell(study):
    out = "Ann's $trial; 2"
    table = Path(shutil.copy("labs.csv", "my labs.csv")).absolute()
    study("preprocess", "--out", out, "--data", table)
    study("preprocess", "--out", f"{out}/preprocess", status=2)
    assert shlex.split(study.said.partition(", use ")[2]) == ["--out", out]
    study("panel", "--out", out)
    kept = study.said.partition("It keeps ")[2].splitlines()[0]
    assert shlex.split(kept) == ["--set", f"data.path={table}"]


def test_a_study_finds_its_params_file_from_any_out_and_after_a_move(study, monkeypatch, tmp_path):
    study("preprocess", "--out", "trials/first")
    monkeypatch.chdir(tmp_path)
    study.folder.rename("moved")
    assert study("panel", "--out", "moved/trials/first") == ["panel"]


def test_another_studys_params_file_is_used_only_when_it_is_named(study, new_study, tmp_path):
    study("preprocess")
    other = new_study(tmp_path / "other")
    other.write_table(rows=40)
    other("run", "--out", study.out, status=2)
    assert "holds the study of" in other.said
    assert study.metrics("preprocess")["rows"] == 60
    other("preprocess", "--out", study.out, "--params", "params.yaml")
    assert study.metrics("preprocess")["rows"] == 40


@pytest.mark.parametrize("command", ["run", "report", "preprocess"])
@pytest.mark.parametrize("slip", ["deleted", "emptied", "another file"])
def test_results_never_become_the_bundled_tables_unasked(study, command, slip):
    study("preprocess")
    before = study.snapshot()
    Path("quick.yaml").write_text("tune: {epochs: 5}")
    if slip == "deleted":
        Path("params.yaml").unlink()
    elif slip == "emptied":
        Path("params.yaml").write_text("")
    study(command, *(["--params", "quick.yaml"] if slip == "another file" else []), status=2)
    assert "holds the results of labs.csv" in study.said
    assert study.snapshot() == before


def test_a_table_given_by_flag_is_dropped_only_by_preprocess_or_by_name(study):
    Path("params.yaml").unlink()
    mine = "preprocess", "--data", "labs.csv"
    study(*mine)
    study("run", status=2)
    study("preprocess")
    assert study.metrics("preprocess")["rows"] == 569
    study(*mine)
    study("preprocess", "--set", "data.path=null")
    assert study.metrics("preprocess")["rows"] == 569


def test_the_table_is_known_from_any_stage_whose_record_is_left(study):
    Path("params.yaml").rename("mine.yaml")
    study("panel", "--params", "mine.yaml")
    shutil.rmtree(study.out / "preprocess")
    study("run", status=2)
    assert "holds the results of another table" in study.said


def test_a_stage_never_replaces_its_own_input(study):
    study("preprocess")
    before = study.snapshot()
    own = "--set", "data.target=label", "--set", "data.positive=1"
    study("preprocess", "--data", study.out / "preprocess/dataset.csv", *own, status=2)
    assert "would replace it" in study.said
    assert study.snapshot() == before
    shutil.copy("labs.csv", study.out / "preprocess/mine.csv")
    study("preprocess", "--data", study.out / "preprocess/mine.csv")
    assert (study.out / "preprocess/mine.csv").read_bytes() == Path("labs.csv").read_bytes()


@pytest.mark.parametrize("text", [None, "", '{"code": "ab', "[]", '{"code": 1, "files": 2}', '{"format": 9}', "\0\xff"])
def test_a_damaged_record_blocks_nothing_and_loses_nothing(study, text):
    study("preprocess")
    record = study.out / "preprocess/stage.json"
    record.unlink() if text is None else record.write_text(text, encoding="latin-1")
    (study.out / "preprocess/notes.txt").write_text("mine")
    (study.out / "preprocess/folds.csv").write_text("my edit")
    assert study("preprocess") == ["preprocess"]
    assert (study.out / "preprocess/notes.txt").read_text() == "mine"
    assert (study.out / "kept/preprocess/folds.csv").read_text() == "my edit"
    assert "kept" in study.said
    assert (study.out / "preprocess/folds.csv").read_text().startswith("id,")


def test_a_read_only_folder_is_left_as_it_is(study):
    study("preprocess")
    before = study.snapshot()
    (study.out / "preprocess").chmod(0o555)
    study("preprocess", "--folds", 3, status=2)
    assert "read-only" in study.said
    assert study.snapshot() == before
    (study.out / "preprocess").chmod(0o700)
    study("preprocess", "--folds", 3)
    assert (study.out / "preprocess").stat().st_mode & 0o777 == 0o700
