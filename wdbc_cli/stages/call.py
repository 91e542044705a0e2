"""What the user asked for, and where each stage's parameters come from."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from wdbc_cli.errors import InputError
from wdbc_cli.params import Params
from wdbc_cli.params_file import given_keys, load_params, plain_flags, read_params
from wdbc_cli.record import Record, read_record
from wdbc_cli.stages.graph import STAGES
from wdbc_cli.stages.store import holds_results

PARAMS = "params.yaml"
ARTIFACTS = "artifacts"
AnyPath = str | os.PathLike[str]


@dataclass(frozen=True, init=False)
class Call:
    """The common options of a command."""

    params_file: Path | None  # If None, the study's own params.yaml where there is one
    flags: dict[str, Any]
    out: Path
    jobs: int | None
    scheduler: str | None

    def __init__(
        self,
        params_file: AnyPath | None = None,
        flags: Mapping[str, Any] | None = None,
        out: AnyPath = ARTIFACTS,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        vars(self).update(
            params_file=None if params_file is None else Path(params_file).expanduser(),
            flags=plain_flags(flags or {}),
            out=Path(out).expanduser(),
            jobs=jobs,
            scheduler=scheduler,
        )


def option(name: str, value: AnyPath) -> str:
    """For a message, as it can be pasted into a shell."""
    return f"{name} {shlex.quote(str(value))}"


def study_record(out: Path) -> Record | None:
    """Every record names its study's table and params.yaml, so the study is known while any one can be read."""
    return next(filter(None, (read_record(out / name) for name in STAGES)), None)


def home_of(out: Path) -> Path | None:
    """The params.yaml of the study whose results these are: the one that made them, or else one beside them."""
    if not any(holds_results(out / name) for name in STAGES):
        return None
    record = study_record(out)
    recorded = [out.resolve() / record.home] if record and record.home else []
    places = [*recorded, out.absolute().parent / PARAMS]
    return next((place.parent.resolve() / place.name for place in places if place.is_file()), None)


def default_file(call: Call) -> Path | None:
    """The parameter file to use where none is named: the one here, or else that of the study in `--out`."""
    here, home = Path(PARAMS).absolute(), home_of(call.out)
    if not here.exists():
        return home or _home_to_be(call)
    if home and not call.params_file and not here.samefile(home):
        raise InputError(
            f'"{call.out}" holds the study of "{home}", not of the {PARAMS} in this folder. '
            "Say which to use with --params, or choose another --out."
        )
    return here


def _home_to_be(call: Call) -> Path | None:
    """For an `--out` with no results yet, the params.yaml of the study that it would otherwise fill with WDBC's."""
    out = call.out.resolve()
    if call.params_file:
        return None
    if (out / PARAMS).is_file():
        raise InputError(f'"{call.out}" is a study. For its results, use {option("--out", call.out / ARTIFACTS)}')
    beside = out.parent / PARAMS
    return beside if out.name == ARTIFACTS and beside.is_file() else None


class Settings:
    """The parameters of one run. Each file is read once, so an edit in mid-run waits for the next."""

    def __init__(self, call: Call, default: Path | None) -> None:
        self.call = call
        self.default = default
        self.read = cache(read_params)

    def file(self, call: Call) -> Path | None:
        file = call.params_file or self.default
        return file and file.parent.resolve() / file.name

    def params(self, call: Call) -> Params:
        return load_params(self.file(call), call.flags, self.read)

    def given(self, call: Call) -> set[str]:
        """The dotted keys that the call's file sets."""
        file = self.file(call)
        return given_keys(self.read(file)) if file else set()

    def inheriting(self, record: Record | None) -> Call:
        """With the flags of an earlier run, except those that this call overrides, itself or by naming another file."""
        call = self.call
        if record is None:
            return call
        recorded_file = Path(record.params_file) if record.params_file else None
        earlier_file = recorded_file or self.default
        overridden = set(call.flags)
        if call.params_file and call.params_file.resolve() != (earlier_file and earlier_file.resolve()):
            overridden |= self.given(call)
            if "data.path" in overridden:  # The file describes another table, whose columns the old flags do not
                overridden |= {key for key in record.flags if key.startswith("data.")}
        kept = {key: value for key, value in record.flags.items() if key not in overridden}
        return replace(call, params_file=call.params_file or recorded_file, flags=kept | call.flags)
