from itertools import count
from pathlib import Path

import pytest

from wdbc_cli.errors import InputError
from wdbc_cli.record import Record, digests, read_record, write_record
from wdbc_cli.stages import store


def write(folder, text, names=("a.txt", "figures/b.txt")):
    with store.replacing(folder) as new:
        (new / "figures").mkdir()
        for name in names:
            (new / name).write_text(text)
        (new / "metrics.json").write_text("{}")
        write_record(new, Record("", {}, {}, {}, None, files=digests(new)))


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.txt")}


def test_only_the_stages_own_files_are_replaced(tmp_path):
    write(tmp_path / "tune", "old")
    (tmp_path / "tune/mine").mkdir()
    mine = dict.fromkeys(("notes.txt", "figures/edited.txt", "mine/deep.txt"), "mine")
    for name in mine:
        (tmp_path / "tune" / name).write_text("mine")
    write(tmp_path / "tune", "new", ["a.txt"])
    assert contents(tmp_path / "tune") == mine | {"a.txt": "new"}
    assert [path.name for path in tmp_path.iterdir()] == ["tune"]


def test_a_result_that_the_user_has_edited_is_kept_aside(tmp_path):
    for edit in ("first edit", "second edit"):
        write(tmp_path / "tune", "old")
        (tmp_path / "tune/figures/b.txt").write_text(edit)
        write(tmp_path / "tune", "new", ["a.txt"])
    assert contents(tmp_path / "tune") == {"a.txt": "new"}
    assert sorted(contents(tmp_path / "kept").values()) == ["first edit", "second edit"]


def test_a_users_file_of_the_same_name_stops_the_stage(tmp_path):
    (tmp_path / "report").mkdir()
    (tmp_path / "report/a.txt").write_text("mine")
    with pytest.raises(InputError, match="was not written by wdbc"):
        write(tmp_path / "report", "new")
    assert contents(tmp_path) == {"report/a.txt": "mine"}


def test_a_kill_at_any_step_of_the_swap_leaves_one_whole_result(tmp_path, monkeypatch):
    class KilledError(BaseException):
        pass

    outcomes = set()
    for allowed in count():
        folder, steps = tmp_path / str(allowed), count()
        write(folder, "old")
        (folder / "notes.txt").write_text("mine")

        def mortal(action, steps=steps, allowed=allowed):
            def act(*arguments, **options):
                if next(steps) >= allowed:  # From here on, nothing happens: not even the clean-up
                    raise KilledError
                return action(*arguments, **options)

            return act

        with monkeypatch.context() as patch:
            for name in ("rename", "unlink", "rmdir"):
                patch.setattr(Path, name, mortal(getattr(Path, name)))
            try:
                write(folder, "new")
                break
            except KilledError:
                pass
        store.recover(folder)
        outcomes.add(text := contents(folder)["a.txt"])
        assert contents(folder) == {"a.txt": text, "figures/b.txt": text, "notes.txt": "mine"}
        assert read_record(folder).intact(folder)
    assert outcomes == {"old", "new"}
