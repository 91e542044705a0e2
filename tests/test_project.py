"""The manual's commands work, the generated files are current, and DVC agrees with the stages."""

import re
import runpy
import shlex
import shutil
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest
import yaml

ROOT = Path(__file__).parent.parent
PROGRAMS = ("wdbc", "dvc", "git init", "git add", "git commit")


def test_generated_files_are_current():
    for name, text in runpy.run_path(str(ROOT / "scripts/generate.py"))["generated"]().items():
        assert (ROOT / name).read_text(encoding="utf-8") == text, f"{name} is stale: run make generate"


def test_links_in_the_manual_lead_somewhere():
    links = [
        page.parent / target
        for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert set(ROOT.glob("docs/*.md")) <= set(links)
    assert [link for link in links if not link.exists()] == []


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    """Except those that install, and `make`, which is how the tests themselves are run."""
    lines = "".join(blocks(page, "sh")).splitlines()
    return [shlex.split(line, comments=True) for line in lines if line.startswith(PROGRAMS)]


def update_params(folder, changes):
    def merged(old, new):
        return old | {key: merged(old.get(key), value) for key, value in new.items()} if isinstance(old, dict) else new

    path = folder / "params.yaml"
    path.write_text(yaml.safe_dump(merged(yaml.safe_load(path.read_text()), changes)))


def test_the_readmes_commands_and_the_python_page(wdbc_run, wdbc, tmp_path, capsys):
    shutil.copytree(wdbc_run.folder, tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "data", tmp_path / "data")
    assert len(commands("README.md")) >= 4
    for program, *arguments in commands("README.md"):
        assert program == "wdbc"
        wdbc(*arguments)
    exec("\n".join(blocks("docs/python.md", "python")), {})
    assert capsys.readouterr().out.count("positive") > 1


@pytest.fixture
def git_identity():
    return "env", *(f"GIT_{who}_{what}=wdbc" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL"))


def test_the_walk_through(shell, wdbc, git_identity):
    (make_tables,), (edits,) = blocks("docs/your-data.md", "python"), blocks("docs/your-data.md", "yaml")
    exec(make_tables, {})
    init, *rest = commands("docs/your-data.md")
    wdbc(*init[1:])
    for changes in (yaml.safe_load(edits), {"evaluation": {"folds": 3, "repeats": 1}}):
        update_params(shell.folder, changes)
    printed = {
        " ".join(command): (wdbc(*command[1:]) if command[0] == "wdbc" else shell(*git_identity, *command)).out
        for command in rest
    }

    def calls(file):
        return pd.read_csv(StringIO(printed[f"wdbc predict {file} --model reflex"]))

    assert set(calls("arrived.csv").next) == {"visit"}
    assert 0 < (calls("examined.csv").call == "refer").mean() < 1
    assert set(pd.read_csv("calls.csv").call) == {"positive", "negative"}
    assert "Validation in later" in printed["wdbc run"]
    assert "full.scores.auc.value" in printed["dvc metrics show"]
    page = Path("artifacts/report/report.html").read_text(encoding="utf-8")
    for text in ("a set-up, paid once", "Does it add, or replace?", "sex: group A", "body mass index (kg/m²)"):
        assert text in page

    update_params(shell.folder, {"report": {"prevalence": 0.1}})
    done = shell("dvc", "repro")
    assert re.findall(r"Running stage '(.*)'", done.out) == re.findall(r"Running ([\w-]+)", done.err) == ["report"]
