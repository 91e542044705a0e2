import errno
import os
from pathlib import Path

import pytest
import yaml

from wdbc_cli import files
from wdbc_cli.stages import init

INIT = "init", "labs.csv", "--target", "outcome", "--positive", "case"


@pytest.fixture
def unstarted(study):
    Path("params.yaml").unlink()
    return study


def written(name, folder="."):
    return yaml.safe_load(Path(folder, name).read_text(encoding="utf-8"))


def test_a_users_table_gets_the_papers_only_when_asked(unstarted):
    unstarted(*INIT, "--cheap", "ldh")
    assert written("params.yaml")["papers"] is False
    assert list(written("dvc.yaml")["stages"]) == ["preprocess", "panel", "report"]
    unstarted(*INIT, "--cheap", "ldh", "--papers", "--dir", "with")
    assert "classify" in written("dvc.yaml", "with")["stages"]
    assert "gru_svm" not in written("params.yaml", "with")["benchmark"]["models"]
    unstarted(*INIT, "--papers", "--dir", "no-cheap")
    assert "classify" not in written("dvc.yaml", "no-cheap")["stages"]
    unstarted("init", "--dir", "wdbc")
    assert "classify" in written("dvc.yaml", "wdbc")["stages"]
    unstarted("init", "--update", "--dir", "wdbc")
    assert "up to date" in unstarted.said


def test_paths_are_written_from_the_studys_folder(unstarted):
    Path("prices.csv").write_text("name,price\ncrp,3\nldh,2\n")
    table = Path("labs.csv").absolute()
    more = "--set", "data.prices=prices.csv", "--set", "validate.cohorts.other=labs.csv"
    unstarted("init", table, *INIT[2:], *more, "--dir", "inner")
    params = written("params.yaml", "inner")
    assert (params["data"]["path"], params["data"]["prices"]) == (table.as_posix(), "../prices.csv")
    assert params["validate"]["cohorts"] == {"other": "../labs.csv"}
    unstarted("init", table, *INIT[2:])
    assert written("params.yaml")["data"]["path"] == "labs.csv"


def test_a_path_on_another_windows_drive_stays_whole(tmp_path, monkeypatch):
    def across_drives(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(os.path, "relpath", across_drives)
    assert files.path_from(tmp_path / "study", tmp_path / "labs.csv") == (tmp_path / "labs.csv").as_posix()


@pytest.mark.parametrize("name", ["params.yaml", "dvc.yaml"])
def test_init_never_overwrites(unstarted, name):
    Path(name).write_text("mine")
    unstarted(*INIT, status=2)
    assert "never overwrites" in unstarted.said
    assert ("init --update" in unstarted.said) == (name == "params.yaml")
    assert {path.name: path.read_text() for path in Path().glob("*.yaml")} == {name: "mine"}


def test_a_full_disk_or_a_kill_leaves_nothing_in_the_way(unstarted, monkeypatch):
    write_text = Path.write_text

    def filling_up(path, text, **options):
        write_text(path, text[:5000], **options)
        if len(text) > 5000:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_text", filling_up)
        unstarted(*INIT, status=1)
    assert [path.name for path in Path().iterdir()] == ["labs.csv"]
    unstarted(*INIT)
    Path(init.PARAMS).unlink()  # As if killed before the last file
    unstarted(*INIT)
    assert unstarted("preprocess") == ["preprocess"]
