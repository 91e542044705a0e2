"""Writing, comparing and naming files."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def beside(path: Path, role: str) -> Path:
    return path.with_name(f".{path.name}.wdbc-{role}")


@contextmanager
def replacing_file(path: Path) -> Iterator[Path]:
    """An empty file to write in. If the block ends well, it takes the place of `path`, and keeps its mode."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = beside(path, str(os.getpid()))
    try:
        unfinished.touch()
        if path.exists():
            shutil.copymode(path, unfinished)
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def write_whole(path: Path, text: str) -> None:
    with replacing_file(path) as unfinished:
        unfinished.write_text(text, encoding="utf-8", newline="\n")


def free_path(path: Path) -> Path:
    """`path`, or else the first of `name-2.ext`, `name-3.ext`, ... that is not taken."""
    numbered = (path if number == 1 else path.with_stem(f"{path.stem}-{number}") for number in count(1))
    return next(each for each in numbered if not os.path.lexists(each))


def path_from(folder: Path, path: Path) -> str:
    """Relative where it can be, so that the two can move together. No such path leads to another Windows drive."""
    path = path.parent.resolve() / path.name
    try:
        return Path(os.path.relpath(path, folder.resolve())).as_posix()
    except ValueError:
        return path.as_posix()
