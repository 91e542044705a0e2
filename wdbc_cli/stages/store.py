"""A stage's folder is replaced whole or not at all, and only files that are as the stage wrote them are ever removed.

New results are written beside the folder and swapped in by two renames. `recover` finishes or undoes a swap, so a
process may be killed at any point.
"""

import filecmp
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from wdbc_cli.errors import InputError
from wdbc_cli.files import beside, free_path, write_whole
from wdbc_cli.record import RECORD, file_names, read_record

KEPT = "kept"  # Beside the stages: files that new results displaced, and that may hold the user's work
Say = Callable[[str], None]


def quiet(message: str) -> None:
    pass


def lock_of(out: Path) -> FileLock:
    """In a folder of its own, to stay out of git: the `.gitignore` of `out` is DVC's, or the user's."""
    hide_from_git(out / ".wdbc")
    return FileLock(out / ".wdbc" / "lock")


@contextmanager
def locked(out: Path, say: Say) -> Iterator[None]:
    lock = lock_of(out)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say(f'Waiting for another wdbc that is writing to "{out}".')
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def hide_from_git(folder: Path) -> None:
    """From inside, so that it holds wherever the folder goes: `dvc pull` restores no `.gitignore` above it."""
    if not (folder / ".gitignore").exists():
        write_whole(folder / ".gitignore", "# Results can hold patients' rows, so wdbc keeps them out of git.\n*\n")


def holds_results(folder: Path) -> bool:
    """Whether a stage wrote here, even if its record is lost."""
    return (folder / RECORD).is_file() or (folder / "metrics.json").is_file()


def would_replace(folder: Path, file: Path) -> bool:
    folder, file = folder.resolve(), file.resolve()
    if not file.is_relative_to(folder) or not holds_results(folder):
        return False
    record = read_record(folder)
    return record is None or file.relative_to(folder).as_posix() in record.files


def is_writable(folder: Path) -> bool:
    return bool(folder.stat().st_mode & stat.S_IWUSR) and os.access(folder, os.W_OK)


def require_writable(folder: Path) -> None:
    """Renaming needs no right to write inside, so the swap would succeed, and only the clearing up would fail."""
    if folder.is_file():
        raise InputError(f'"{folder}" is a file, where a folder of results should go. Choose another --out.')
    for path in (folder, *folder.rglob("*")):
        if path.is_dir() and not is_writable(path):
            raise InputError(f'"{path}" is read-only, so it is left as it is. Make it writable, or use another --out.')


@contextmanager
def replacing(folder: Path, say: Say = quiet) -> Iterator[Path]:
    """A new folder to write in. If the block ends well, it takes the place of `folder`."""
    folder = folder.resolve()
    require_writable(folder)
    new = beside(folder, "new")
    try:
        new.mkdir()
        if folder.exists():
            shutil.copymode(folder, new)
        hide_from_git(new)
        yield new
        if folder.exists():
            refuse_to_overwrite(folder, new)
            folder.rename(beside(folder, "old"))
        new.rename(folder)
    finally:
        recover(folder, say)


def same_bytes(one: Path, other: Path) -> bool:
    return one.is_file() and other.is_file() and filecmp.cmp(one, other, shallow=False)


def refuse_to_overwrite(folder: Path, new: Path) -> None:
    record = read_record(folder)
    if record is None and holds_results(folder):
        return  # Nothing tells our files from the user's, so `retire` keeps all that differ
    own = {*record.files, RECORD} if record else set()
    for path in new.rglob("*"):
        name = path.relative_to(new).as_posix()
        place = folder / name
        both_folders = path.is_dir() and place.is_dir() and not place.is_symlink()
        if os.path.lexists(place) and name not in own and not both_folders and not same_bytes(path, place):
            raise InputError(
                f'"{place}" was not written by wdbc, and would be replaced. Move it, or choose another --out.'
            )


def recover(folder: Path, say: Say = quiet) -> None:
    folder = folder.resolve()
    old = beside(folder, "old")
    if old.exists() and not folder.exists():
        old.rename(folder)
    elif old.exists():
        try:
            retire(old, folder, say)
        except OSError as error:
            raise InputError(
                f'The new results are in "{folder}", but the earlier ones could not be cleared from "{old}" '
                f"({error.strerror}). Take from there what is yours, and delete it."
            ) from error
    shutil.rmtree(beside(folder, "new"), ignore_errors=True)


def retire(old: Path, folder: Path, say: Say) -> None:
    """Delete the earlier results, and move the user's files in among the new, or to `KEPT` if they have no place."""
    record = read_record(old)
    kept = free_path(folder.parent / KEPT / folder.name)
    # The record goes last: while it is there, it tells our files from the user's.
    for name in sorted(file_names(old), key=lambda name: (name == RECORD, name == ".gitignore")):
        path, place = old / name, folder / name
        is_ours = name == RECORD or (record is not None and record.unchanged(old, name))
        # Among the new results, an earlier model would pass for a current one.
        may_be_ours = name in record.files if record else path.suffix == ".npz"
        if is_ours or same_bytes(path, place):
            path.unlink()
        elif may_be_ours or os.path.lexists(place):
            hide_from_git(kept)
            move(path, free_path(kept / name))
        else:
            move(path, place)
    shutil.rmtree(old)
    if kept.exists():
        say(f'Some files of {folder.name} were edited, or missing from its {RECORD}. They are now in "{kept}".')


def move(path: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    path.rename(place)
