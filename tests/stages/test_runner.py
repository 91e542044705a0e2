"""Which stages make up a study, what is rebuilt, and with which flags."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from wdbc_cli import versions
from wdbc_cli.errors import InputError
from wdbc_cli.report import summary
from wdbc_cli.stages.runner import Call, run_stages, run_study

PAPERS = ["tune", "oof-expand", "compare-ols", "classify", "benchmark"]


@pytest.fixture
def papers(study):
    study.edit({"papers": True, "data.cheap": "ldh"})
    return study


def test_the_answer_is_shown_once_and_before_the_papers_run(papers, monkeypatch):
    def built_so_far(stage, results):
        return [f"{stage} after {sorted(path.name for path in papers.out.glob('[a-z]*'))}"]

    monkeypatch.setattr(summary, "summary", built_so_far)
    assert papers("run") == ["preprocess", "panel", *PAPERS, "report"]
    answer, closing = papers.out_text.split("\n\n")
    assert answer.strip() == "answer after ['panel', 'preprocess']"
    assert closing.startswith("report after")
    assert papers("run", "--json") == []
    assert json.loads(papers.out_text) == papers.metrics("report")
    assert papers("run", "--set", "panel.folds=3") == ["panel", "classify", "report"]

    assert papers("run", "--set", "papers=false", "--set", "panel.folds=3") == ["report"]
    assert papers("report") == ["report"]
    assert "panel" in papers.metrics("report")
    assert not set(PAPERS) & set(papers.metrics("report"))  # Though their folders are still there


def test_without_a_cheap_panel_the_papers_are_left_out_with_a_note(study):
    study.edit({"papers": True})
    assert study("run") == ["preprocess", "panel", "report"]
    assert "no cheap panel" in study.said
    study("classify", status=2)
    assert "data.cheap" in study.said.splitlines()[-1]
    study.edit({"papers": False})
    assert study("tune", "--set", "data.cheap=ldh") == ["preprocess", "tune"]


def test_a_stage_builds_only_what_is_missing_or_stale(papers):
    assert papers("oof-expand") == ["preprocess", "tune", "oof-expand"]
    assert papers("compare-ols") == ["compare-ols"]
    papers.edit({"oof_expand.folds": 3})
    assert papers("compare-ols") == ["oof-expand", "compare-ols"]
    (papers.out / "tune/results.csv").write_text("edited")
    assert papers("compare-ols") == ["tune", "compare-ols"]
    papers.write_table(rows=50)
    assert papers("oof-expand") == ["preprocess", "tune", "oof-expand"]


def test_a_stage_that_is_not_read_is_not_built(papers):
    assert papers("benchmark") == ["preprocess", "benchmark"]
    assert papers("oof-expand", "--network", "paper") == ["oof-expand"]
    assert papers("benchmark", "--features", "expanded") == ["benchmark"]


def test_earlier_stages_keep_their_flags_and_the_named_one_does_not(papers):
    papers("preprocess", "--data", papers.write_table("mine.csv", rows=40))
    assert papers("tune", "--set", "seed=1", "--widths", 3) == ["preprocess", "tune"]
    assert papers.metrics("preprocess")["rows"] == 40
    assert papers("oof-expand") == ["oof-expand"]
    assert papers.metrics("oof-expand")["network"].startswith("3 ")
    papers("tune")
    assert papers.metrics("tune")["best"]["width"] == 2
    papers("preprocess")
    assert papers.metrics("preprocess")["rows"] == 60


def test_the_report_is_given_the_settings_that_the_stages_used(study):
    study("preprocess", "--folds", 3, "--set", "data.names.crp=CRP")
    study("panel", "--set", "evaluation.margin=0.1")
    results = run_stages(["report"], Call(jobs=1, flags={"report.prevalence": 0.2}))
    used = results.params
    assert (used.evaluation.folds, used.evaluation.margin, used.report.prevalence) == (3, 0.1, 0.2)
    assert (used.data.names["crp"].name, results.stages) == ("CRP", ("preprocess", "panel"))


def test_another_parameter_file_overrides_only_what_it_sets(papers):
    papers("preprocess", "--data", papers.write_table("mine.csv", rows=40), "--set", "data.missing=10.0")
    text = (papers.folder / "params.yaml").read_text()
    Path("other.yaml").write_text(text.replace("  path: labs.csv\n", ""))
    papers("tune", "--params", "other.yaml")
    assert papers.metrics("preprocess")["rows"] == 40
    Path("third.yaml").write_text(text)
    papers("tune", "--params", "third.yaml")
    assert "data.missing" not in papers.said
    papers("oof-expand")
    assert papers.metrics("preprocess")["rows"] == 60


def test_cohorts_and_prices_are_inputs_found_from_the_params_file(study, monkeypatch):
    study.write_table("outside.csv", seed=1)
    (study.folder / "prices.csv").write_text("name,price\ncrp,3\nldh,2\n")
    study.edit({"validate.cohorts": {"outside": "outside.csv"}, "data.prices": "prices.csv"})
    monkeypatch.chdir(study.folder.parent)
    run = "run", "--params", "study/params.yaml", "--out", "study/artifacts"
    assert study(*run) == ["preprocess", "panel", "validate", "report"]
    study.write_table("outside.csv", seed=2)
    assert study(*run) == ["validate", "report"]
    (study.folder / "prices.csv").write_text("name,price\ncrp,3\nldh,4\n")
    assert study(*run) == ["preprocess", "panel", "validate", "report"]
    assert study.metrics("panel")["full"]["cost"] == 7
    study.edit({"validate.cohorts": {"outside": "gone.csv"}, "seed": 1})
    assert study(*run, status=2) == ["preprocess"]


def test_a_cohort_given_by_flag_is_in_the_next_report_but_not_in_a_run(study):
    study("validate", study.write_table("outside.csv", seed=1))
    assert study("report") == ["report"]
    assert "validate" in study.metrics("report")
    assert study("run") == ["report"]
    assert "validate" not in study.metrics("report")
    (study.folder / "outside.csv").unlink()
    assert study("report") == ["report"]
    assert "left out" in study.said


def test_an_edit_of_the_parameters_in_mid_run_waits_for_the_next(study):
    run_study(Call(jobs=1), say=lambda line: study.edit({"seed": 7}))
    records = [json.loads((study.out / stage / "stage.json").read_text()) for stage in ("preprocess", "panel")]
    assert [record["settings"]["seed"] for record in records] == [0, 0]
    assert study("run") == ["preprocess", "panel", "report"]


def test_an_edit_of_the_table_while_it_is_read_is_refused(study):
    with pytest.raises(InputError, match="changed while it was being read"):
        run_stages(["preprocess"], Call(jobs=1), lambda line: study.write_table(rows=50))


def test_a_changed_caption_redraws_and_trains_nothing(study, monkeypatch):
    study("run")
    before = study.snapshot("panel")
    study.edit({"report.prevalence": 0.05})
    assert study("run") == ["report"]
    assert study.snapshot("panel") == before

    study.edit({"data.names": {"crp": "C-reactive protein"}})
    assert study("run") == ["report"]
    assert "Redrawing the figures of panel" in study.said
    monkeypatch.setattr(versions, "presentation_digest", lambda: "another caption")
    assert study("run") == ["report"]
    assert "Redrawing the figures of preprocess" in study.said
    assert study.snapshot("panel")["panel/model.npz"] == before["panel/model.npz"]
    assert study("run") == []
    assert "Redrawing" not in study.said


def test_only_the_code_of_the_method_counts_as_another_version(tmp_path, monkeypatch):
    shutil.copytree(versions.PACKAGE, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    ours = versions.method_digest(), versions.presentation_digest()
    monkeypatch.setattr(versions, "PACKAGE", tmp_path)

    def same_after_editing(name):
        with (tmp_path / name).open("a") as file:
            file.write("# edited\n")
        return versions.method_digest.__wrapped__() == ours[0], versions.presentation_digest.__wrapped__() == ours[1]

    assert same_after_editing("report/words.py") == (True, False)
    assert same_after_editing("study/seeds.py") == (False, False)


def test_python_may_give_text_for_paths_and_numpy_values_for_flags(papers):
    flags = {
        "seed": np.int64(3),
        "tune.widths": np.array([2, 3]),
        "tune.l2": np.float32(0.5),
        "tune.layers": range(1, 2),
    }
    flags |= {"evaluation.adapt": np.False_, "data.path": Path("labs.csv")}
    results = run_stages(["tune"], Call("params.yaml", flags, "trial", jobs=np.int64(1)))
    assert results.metrics("tune")["candidates"] == 2
    assert results.record("tune").flags["tune.widths"] == [2, 3]
    with pytest.raises(InputError, match=r'no stage "oof_expand"\. Did you mean "oof-expand"'):
        run_stages(["oof_expand"], Call())
    with pytest.raises(InputError, match="seed is <object"):
        run_stages(["tune"], Call(flags={"seed": object()}))
