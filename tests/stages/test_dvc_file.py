"""Real DVC and git, over the tiny study. Only the shell between DVC and wdbc is left out, to save its start-up."""

import json
import shlex
import subprocess
from hashlib import sha256
from pathlib import Path

import pytest
import yaml
from dvc.exceptions import ReproductionError
from dvc.repo import Repo
from dvc.stage.exceptions import StageCmdFailedError

from wdbc_cli import versions
from wdbc_cli.params_file import leaves

STORED = Path(__file__).parent.parent / "stored"


def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout


def staged_files():
    git("add", ".")
    return git("ls-files").split()


@pytest.fixture
def repro(study, monkeypatch):
    """Runs `dvc repro`, checks that DVC has recorded what is on disk, and returns the stages that wdbc built."""
    monkeypatch.setenv("DVC_NO_ANALYTICS", "1")
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(study.folder.parent / "site"))
    git("init", "--quiet")
    with Repo.init() as repo, repo.config.edit() as config:
        config["core"].update(analytics=False, check_update=False)
    built = []

    def run_here(executable, cmd, env, **options):
        with monkeypatch.context() as patch:
            patch.setenv("DVC_STAGE", env["DVC_STAGE"])
            status = study.status_of(*shlex.split(cmd)[1:])
        assert study.built in ([], [env["DVC_STAGE"]])
        built.extend(study.built)
        if status:
            raise StageCmdFailedError(cmd, status)

    def run(**options):
        built.clear()
        with Repo() as repo:
            repo.reproduce("dvc.yaml", **options)
            assert all(faults == ["always changed"] for faults in repo.status().values())
        return list(built)

    monkeypatch.setattr("dvc.stage.run._run", run_here)
    return run


def pipeline():
    return yaml.safe_load(Path("dvc.yaml").read_text())


def test_no_result_reaches_git_with_or_without_dvc(study, repro):
    study.edit({"validate.cohorts": {"outside": study.write_table("outside.csv", seed=1).name}})
    study("run")
    (study.out / "panel/predictions.csv").write_text("PATIENT-001, with my notes")
    study("run", "--out", ".")
    study("run")
    assert (study.out / "kept/panel/predictions.csv").exists()
    own = {"labs.csv", "outside.csv", "params.yaml", "dvc.yaml", "dvc.lock"}
    assert {name for name in staged_files() if not name.startswith(".dvc")} <= own
    study("init", "--update")
    assert repro() == []
    subprocess.run(["rm", "-r", study.out], check=True)
    with Repo() as repo:
        repo.checkout()
    assert (study.out / "preprocess/dataset.csv").exists()
    assert not [name for name in staged_files() if name.startswith("artifacts/")]


def test_dvc_records_what_is_on_disk_through_edits_and_an_upgrade(study, repro, monkeypatch):
    study("init", "--update")
    assert repro() == ["preprocess", "panel", "report"]
    study.edit({"data.names": {"crp": "CRP"}, "report.prevalence": 0.1})
    assert repro() == ["report"]

    monkeypatch.setattr(versions, "method_digest", lambda: "a later version")
    study.edit({"report.prevalence": 0.2})
    before = study.snapshot()
    with pytest.raises(ReproductionError):
        repro()
    assert 'Run "dvc repro --force"' in study.said
    assert study.snapshot() == before
    assert repro(force=True) == ["preprocess", "panel", "report"]

    mine = pipeline()
    mine["stages"]["preprocess"]["always_changed"] = True
    Path("dvc.yaml").write_text(yaml.safe_dump(mine))
    monkeypatch.setattr(versions, "method_digest", lambda: "a version after that")
    assert repro() == ["preprocess", "panel", "report"]


def test_a_command_says_when_an_update_is_due_and_it_keeps_what_the_user_added(study):
    study("init", "--update")
    assert list(pipeline()["stages"]) == ["preprocess", "panel", "report"]
    mine = pipeline()
    mine["stages"]["panel"]["cmd"] += " --jobs 2"
    mine["stages"]["slides"] = {"cmd": "make slides", "deps": ["artifacts/report"], "frozen": True}
    text = "# My comment\n" + yaml.safe_dump(mine)
    Path("dvc.yaml").write_text(text)
    study("preprocess")
    assert "init --update" not in study.said

    study.edit({"validate.cohorts": {"outside": "far/${x}.csv"}, "papers": True, "data.cheap": "ldh"})
    study("preprocess")
    assert "wdbc init --update" in study.said
    study("init", "--update")
    stages = pipeline()["stages"]
    assert stages["validate"]["deps"] == ["artifacts/preprocess", "artifacts/panel", "far/\\${x}.csv"]
    assert {"artifacts/validate", "artifacts/classify"} <= set(stages["report"]["deps"])
    assert (stages["panel"]["cmd"], stages["slides"]) == ("wdbc panel --jobs 2", mine["stages"]["slides"])
    assert Path("dvc-before.yaml").read_text() == text
    study("preprocess")
    assert "init --update" not in study.said

    study.edit({"papers": False})
    study("init", "--update")
    assert "classify" not in Path("dvc.yaml").read_text()


@pytest.mark.parametrize("path", [None, "~/far.csv", "../far.csv", "..\\far.csv", "{outside}/far.csv"])
def test_dvc_takes_every_form_of_the_tables_path(study, repro, monkeypatch, path):
    monkeypatch.setenv("HOME", str(study.folder.parent))
    study.write_table("../far.csv", rows=40)
    study("init", "--update")
    study.edit({"data": {"path": None}} if path is None else {"data.path": path.format(outside=study.folder.parent)})
    study("init", "--update")
    stages = pipeline()
    Path("dvc.yaml").write_text(yaml.safe_dump({"stages": {"preprocess": stages["stages"]["preprocess"]}}))
    assert repro() == ["preprocess"]
    assert study.metrics("preprocess")["rows"] == (569 if path is None else 40)
    study.write_table("../far.csv", rows=50)
    assert repro() == ([] if path is None else ["preprocess"])


def test_the_first_releases_params_and_pipeline_run_over_its_results(study, repro, monkeypatch):
    tiny = dict(leaves(study.tree)) | {"data.cheap": ["ldh"], "classify.joint.epochs": 3}
    study.tree = yaml.safe_load((STORED / "params_0.1.yaml").read_text(encoding="utf-8"))
    released = dict(leaves(study.tree))
    study.edit({key: value for key, value in tiny.items() if key in released})
    Path("dvc.yaml").write_bytes((STORED / "dvc_0.1.yaml").read_bytes())
    for stage, record in json.loads((STORED / "records_0.1.json").read_bytes()).items():
        (study.out / stage / "figures").mkdir(parents=True)
        for name in record["files"]:
            (study.out / stage / name).parent.mkdir(exist_ok=True)
            (study.out / stage / name).write_bytes(b"Of version 0.1")
            record["files"][name] = sha256(b"Of version 0.1").hexdigest()
        (study.out / stage / "stage.json").write_text(json.dumps(record))

    monkeypatch.setenv("DVC_STAGE", "report")  # As after an edit of report.prevalence alone
    study("report", status=2)
    assert study.said.count("\n") == 1
    assert 'Run "wdbc init --update", then "dvc repro --force"' in study.said
    monkeypatch.delenv("DVC_STAGE")

    study("preprocess")
    assert not [name for name in staged_files() if name.endswith(("expanded.csv", "predictions.csv"))]
    assert len(repro()) == 7
    assert b"Of version 0.1" not in study.snapshot().values()
    study("init", "--update")
    assert repro() == []
