"""The manual's commands work, the generated files are current, and DVC agrees with the stages."""

import re
import runpy
import shutil
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parent.parent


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
    return [line for line in lines if line.startswith(("wdbc", "dvc", "git init", "git add", "git commit"))]


def update_params(folder, changes):
    def merged(old, new):
        return old | {key: merged(old.get(key), value) for key, value in new.items()} if isinstance(old, dict) else new

    path = folder / "params.yaml"
    path.write_text(yaml.safe_dump(merged(yaml.safe_load(path.read_text()), changes)))


def test_the_readmes_commands_and_the_python_page(wdbc_run, shell):
    shutil.copytree(wdbc_run.folder, shell.folder, dirs_exist_ok=True)
    shutil.copytree(ROOT / "data", shell.folder / "data")
    assert len(commands("README.md")) >= 4
    for command in commands("README.md"):
        shell("bash", "-c", command)
    assert shell("python", "-c", "\n".join(blocks("docs/python.md", "python"))).out.count("positive") > 1


@pytest.fixture
def git_identity():
    return "env", *(f"GIT_{who}_{what}=wdbc" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL"))


def test_the_walk_through_with_dvc(shell, quick, git_identity):
    (make_table,), (edits,) = blocks("docs/your-data.md", "python"), blocks("docs/your-data.md", "yaml")
    shell("python", "-c", make_table)
    init, *rest = commands("docs/your-data.md")
    shell("bash", "-c", init)
    for changes in (yaml.safe_load(edits), quick):
        update_params(shell.folder, changes)
    printed = {command.split("#")[0].strip(): shell(*git_identity, "bash", "-c", command).out for command in rest}
    assert "routes.full.auc.value" in printed["dvc metrics show"]
    assert shell.metrics("classify")["routes"]["full"]["auc"]["value"] > 0.75
    assert (shell.folder / "calls.csv").exists()

    def rerun():
        done = shell("dvc", "repro")
        ran = re.findall(r"Running stage '(.*)'", done.out)
        assert re.findall(r"Running ([\w-]+)", done.err) == ran  # No command rebuilds behind DVC's back
        return ran

    assert rerun() == []
    update_params(shell.folder, {"classify": {"simpler_within": 0.5}})
    assert rerun() == ["classify", "panel", "report"]
