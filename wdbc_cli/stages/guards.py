"""The slips that the runner refuses before it builds anything."""

from collections.abc import Iterable
from pathlib import Path

from wdbc_cli.errors import InputError
from wdbc_cli.params import Params
from wdbc_cli.record import Record, read_record
from wdbc_cli.stages import store
from wdbc_cli.stages.call import Call, Settings, home_of, option, study_record
from wdbc_cli.stages.graph import STAGES, overlap


def require_no_stage(out: Path) -> None:
    """`--out artifacts/report` would start a second study inside the first one's report."""
    for folder in (out, *out.parents):
        if folder.name in STAGES and read_record(folder):
            remedy = option("--out", folder.parent)
            raise InputError(f'"{folder}" holds the results of one stage. For its study, use {remedy}')


def require_outside_results(files: Iterable[Path], out: Path) -> None:
    for file in files:
        for stage in STAGES:
            if store.would_replace(out / stage, file):
                raise InputError(
                    f'"{file}" is among the results of {stage}, which would replace it. Copy it to another folder.'
                )


def require_cohorts(params: Params) -> None:
    """Said before the panels are searched, not after."""
    if not params.validate.cohorts:
        raise InputError('There is no cohort to validate on. Run "wdbc validate FILE", or set validate.cohorts.')
    for name, path in params.validate.cohorts.items():
        if not Path(path).is_file():
            raise InputError(f'validate.cohorts.{name} is "{path}", which does not exist. Mend the path.')


def require_own_table(new: Record, call: Call, settings: Settings, *, alone: bool) -> None:
    """A study's folder becomes another table's only when that is asked for. `alone` is for `wdbc preprocess`."""
    old = study_record(call.out)
    if old is None or (old.table or old.inputs.get("data")) in (None, new.table) or _names_table(call, settings):
        return
    if alone and "data.path" in old.flags and call.out.parent.samefile("."):
        return  # In the study's own folder, this is the way to drop an earlier --data
    raise InputError(
        f'"{call.out}" holds the results of {_table_name(old)}, and this would replace them with those of '
        f"{_table_name(new)}. Name the table that you mean with --data or --params (the bundled one is "
        "--set data.path=null), or choose another --out."
    )


def _names_table(call: Call, settings: Settings) -> bool:
    """Whether the user chose the table: by an option, in a file that they named, or in the study's own file."""
    if any(overlap(key, "data.path") for key in call.flags):
        return True
    is_own = call.params_file is not None or settings.file(call) == home_of(call.out)
    return is_own and "data.path" in settings.given(call)


def _table_name(record: Record) -> str:
    return record.settings.get("data", {"path": "another table"}).get("path") or "the bundled WDBC data"


class Unchanged:
    """Notes the state of some files now, to check later that what was read is what was digested."""

    def __init__(self, files: Iterable[Path]) -> None:
        self.states = {file: self.state(file) for file in files}

    @staticmethod
    def state(file: Path) -> tuple[int, int] | None:
        return (file.stat().st_mtime_ns, file.stat().st_size) if file.is_file() else None

    def require(self) -> None:
        for file, state in self.states.items():
            if self.state(file) != state:
                raise InputError(f'"{file}" changed while it was being read. Run the command again.')
