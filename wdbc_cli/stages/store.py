"""A stage's folder is replaced whole or not at all, and only the files that the stage wrote are ever removed.

New results are written beside the folder and swapped in by two renames. `recover` finishes or undoes a swap, so a
process may be killed at any point.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from wdbc_cli.errors import InputError

RECORD = "stage.json"


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Record:
    """How a stage's folder came to be."""

    code: str
    settings: dict[str, Any]
    inputs: dict[str, str]  # The data file's digest, or the fingerprints of earlier stages
    flags: dict[str, Any]
    params_file: str | None  # If one was named
    notes: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # Path -> digest

    @property
    def fingerprint(self) -> str:
        """Equal for any two runs that must give equal results."""
        return hashlib.sha256(json.dumps([self.code, self.settings, self.inputs]).encode()).hexdigest()

    def intact(self, folder: Path) -> bool:
        return all((folder / name).is_file() and digest(folder / name) == wanted for name, wanted in self.files.items())


def read_record(folder: Path) -> Record | None:
    try:
        return Record(**json.loads((folder / RECORD).read_bytes()))
    except (FileNotFoundError, NotADirectoryError, TypeError, ValueError):
        return None


def write_record(folder: Path, record: Record) -> None:
    files = {path.relative_to(folder).as_posix(): digest(path) for path in sorted(folder.rglob("*")) if path.is_file()}
    (folder / RECORD).write_text(json.dumps(asdict(replace(record, files=files)), indent=2), encoding="utf-8")


def own_files(folder: Path) -> set[Path]:
    record = read_record(folder)
    return {folder / name for name in (*record.files, RECORD)} if record else set()


def beside(folder: Path, role: str) -> Path:
    return folder.with_name(f".{folder.name}.wdbc-{role}")


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """An empty folder to write in. If the block ends well, it takes the place of `folder`."""
    folder = folder.resolve()
    if folder.is_file():
        raise InputError(f'"{folder}" is a file, where a folder of results should go. Choose another --out.')
    new = beside(folder, "new")
    try:
        new.mkdir()
        yield new
        if folder.exists():
            refuse_to_overwrite(folder, new)
            folder.rename(beside(folder, "old"))
        new.rename(folder)
    finally:
        recover(folder)


def refuse_to_overwrite(folder: Path, new: Path) -> None:
    own = own_files(folder)
    for path in new.rglob("*"):
        place = folder / path.relative_to(new)
        both_folders = path.is_dir() and place.is_dir() and not place.is_symlink()
        if os.path.lexists(place) and place not in own and not both_folders:
            raise InputError(
                f'"{place}" was not written by wdbc, and would be replaced. Move it, or choose another --out.'
            )


def recover(folder: Path) -> None:
    folder = folder.resolve()
    old = beside(folder, "old")
    if old.exists() and not folder.exists():
        old.rename(folder)
    elif old.exists():
        # The record goes last: while it is there, it tells our files from the user's.
        for path in sorted(own_files(old) & set(old.rglob("*")), key=lambda path: path.name == RECORD):
            path.unlink()
        merge(old, folder)
    shutil.rmtree(beside(folder, "new"), ignore_errors=True)


def merge(source: Path, destination: Path) -> None:
    """Move what the user had put among the old results in among the new."""
    for path in source.iterdir():
        if (destination / path.name).is_dir():
            merge(path, destination / path.name)
        else:
            path.rename(destination / path.name)
    source.rmdir()
