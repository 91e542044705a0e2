"""Where `predict` may write: never over anything but an earlier file of calls, or an empty file."""

import os
import sys
from pathlib import Path

import pandas as pd

from wdbc_cli.errors import InputError
from wdbc_cli.files import replacing_file
from wdbc_cli.tables.spreadsheet import write_csv

# Those of release 0.1 and of today. A file to which someone has added a column is theirs.
HEADERS = (b"id,probability,call,flags", b"id,probability,call,flags,next", b"id,probability,call,flags,next,band")


def check_replaceable(output: Path, *, being_read: Path) -> None:
    if output.is_dir():
        raise InputError(f'--output names the folder "{output}". Name a file, such as {output / "calls.csv"}.')
    if is_stream(output) or not output.exists():
        return
    if being_read.exists() and output.samefile(being_read):
        raise InputError(f'--output would overwrite "{output}", which is being read. Name another file.')
    with output.open("rb") as file:
        first_line = file.readline(100)
    if first_line and first_line.rstrip().replace(b'"', b"") not in HEADERS:
        raise InputError(
            f'--output would overwrite "{output}", which is not a file of calls. Name another file, or move it first.'
        )
    if not output.stat().st_mode & 0o222:
        raise InputError(f'--output would overwrite "{output}", which is read-only. Name another file.')


def is_stream(output: Path) -> bool:
    """Whether it can only be written to, not replaced: a pipe, a device, or the file behind standard output."""
    return output.exists() and (not output.is_file() or os.path.samestat(output.stat(), os.fstat(1)))


def write_calls(calls: pd.DataFrame, output: Path | None) -> None:
    """An earlier file stays until the new one is complete, and gives it its mode."""
    if output is None:
        write_csv(calls, sys.stdout)
    elif is_stream(output):
        with output.open("a", encoding="utf-8", newline="") as stream:
            write_csv(calls, stream)
    else:
        with replacing_file(output) as unfinished:
            write_csv(calls, unfinished)
