"""Whether a stage's results still follow from the user's files and settings. `predict` imports this, so it is light."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import Timeout

from wdbc_cli import versions
from wdbc_cli.errors import InputError
from wdbc_cli.files import beside, digest
from wdbc_cli.params import Params, Section
from wdbc_cli.params_file import load_params, value_at, with_files
from wdbc_cli.record import RECORD, Record, read_record
from wdbc_cli.stages import store
from wdbc_cli.stages.call import ARTIFACTS, Call, Settings, home_of, option
from wdbc_cli.stages.graph import STAGES, Stage, overlap
from wdbc_cli.tables.limits import check_limit

BUNDLED = "bundled"  # In place of a digest, for the table that comes with wdbc
SWAP_SECONDS = 2


def settings_of(keys: Iterable[str], params: Params) -> dict[str, Any]:
    """The values that results depend on. A file counts by its name, so a study that moves is the same study."""
    tree = params.model_dump(mode="json", exclude={"data": {"names"}})
    tree = with_files(tree, lambda path: Path(path).name)
    return {key: value_at(tree, key) for key in keys}


def input_files(stage: Stage, params: Params) -> dict[str, Path]:
    """The user's files that the stage reads."""
    paths: Mapping[str, str | None] = {}
    if stage.name == "preprocess":
        paths = {"data": params.data.path, "prices": params.data.prices}
    elif stage.name == "validate":
        paths = {f"cohort {name}": path for name, path in params.validate.cohorts.items()}
    return {name: Path(path) for name, path in paths.items() if path}


def input_digests(stage: Stage, params: Params) -> dict[str, str]:
    digests = {name: input_digest(path) for name, path in input_files(stage, params).items()}
    return {"data": BUNDLED} | digests if stage.name == "preprocess" else digests


def input_digest(path: Path) -> str:
    if not path.is_file():
        return ""  # The reader will say what is wrong
    check_limit(path.name, path.stat().st_size / 1e6, "megabytes")
    return digest(path)


def staleness(old: Record | None, new: Record, folder: Path) -> str | None:
    """Why the folder must be built again, if it must."""
    if old is None:
        return f"its {RECORD} is missing or damaged" if store.holds_results(folder) else "it has no results yet"
    if old.code != new.code:
        return "another version of wdbc made it"
    if json.dumps(old.settings) != json.dumps(new.settings):  # As text, because the order of a mapping counts
        return "its settings have changed"
    if old.inputs != new.inputs:
        return "its inputs have changed"
    return None if old.intact(folder) else "its files were changed or removed"


def forerunners(old: Record | None, new: Record, *, settings: Settings, call: Call) -> list[str]:
    """The earlier runs that only wdbc's version sets apart from this one. Models made from them still hold."""
    if old is None:
        return []
    if old.fingerprint == new.fingerprint:
        return old.forerunners

    def is_same(name: str, earlier: str) -> bool:
        record = read_record(call.out / name) if name in STAGES else None
        return record.stands_for(earlier) if record else new.inputs.get(name) == earlier

    if old.code == new.code or not all(is_same(name, earlier) for name, earlier in old.inputs.items()):
        return []
    given = {*settings.given(call), *call.flags, *old.flags}
    return [] if _changed_key(old, settings.params(call), given) else [*old.forerunners, old.fingerprint]


def recover_study(out: Path) -> None:
    """Finish or undo any swap that a kill cut short. One that a running wdbc is making takes only a moment."""
    interrupted = [out / name for name in STAGES if beside((out / name).resolve(), "old").exists()]
    if interrupted:
        with suppress(Timeout), store.lock_of(out).acquire(timeout=SWAP_SECONDS):
            for folder in interrupted:
                store.recover(folder)


def require_current(out: Path, model_path: Path) -> None:
    """Refuse a model among a study's results if the table or the settings have changed since it was made.

    A copy elsewhere belongs to no study, and passes. So does a model that only another version of wdbc sets apart.
    """
    # A link may lead into the results, or out of them: a stage's folder may be one, and so may a file that DVC keeps.
    spellings = model_path.absolute(), model_path.parent.resolve() / model_path.name, model_path.resolve()
    for model in dict.fromkeys(spellings):
        folder = next((each for each in model.parents[:2] if each.name in STAGES), None)
        if folder is None:
            continue
        recover_study(folder.parent)
        if reason := _why_outdated(folder, model.relative_to(folder).as_posix(), out):
            command = f"wdbc {folder.name}"
            if folder.parent.resolve() != Path(ARTIFACTS).resolve():
                command += f" {option('--out', folder.parent)}"
            raise InputError(
                f'"{model_path}" is out of date: {reason}. Run "{command}" to make it again, '
                "or copy the file to another folder to use it as it is."
            )


def _why_outdated(folder: Path, name: str, out: Path) -> str | None:
    root, record = folder.parent, read_record(folder)
    in_out = root.resolve() == out.resolve()
    if record is None:
        made_here = store.holds_results(folder) and (in_out or store.holds_results(root / "preprocess"))
        return f"its {RECORD} is missing or damaged" if made_here and (folder / name).exists() else None
    if name not in record.files or not (in_out or root.name == record.out) or not (folder / name).exists():
        return None
    if not record.unchanged(folder, name):
        return "the file was damaged or edited after it was saved"
    return _change_since(STAGES[folder.name], record, Settings(Call(out=root), home_of(root)))


def _change_since(stage: Stage, record: Record, settings: Settings) -> str | None:
    """What has changed for this stage or one before it. A file that is not on this machine is no sign of a change."""
    out = settings.call.out
    for name in filter(STAGES.__contains__, record.inputs):
        earlier = read_record(out / name)
        if earlier is None:
            if settings.default or store.holds_results(out / name):
                return f"the results of {name}, which it was made from, are missing or damaged"
        elif change := _change_since(STAGES[name], earlier, settings):
            return change
        elif not earlier.stands_for(record.inputs[name]):
            return f"{name} has since been run again, on another table or with other settings"

    call = settings.inheriting(record)
    file = settings.file(call)
    if (file is None and record.home) or (file and not file.is_file()):
        return None
    params = settings.params(call)
    if key := _changed_key(record, params, settings.given(call) | set(call.flags)):
        return f"{key} has changed"
    for name, path in input_files(stage, params).items():
        if input_digest(path) not in ("", record.inputs.get(name)):
            return f'"{path.name}" has changed'
    return None


def _changed_key(record: Record, params: Params, given: set[str]) -> str | None:
    try:
        then = load_params(None, record.settings)  # The schema knows the forms that earlier versions recorded
    except InputError:
        return None  # A later version's settings cannot be compared
    keys = [key for key, value, _ in then.walk() if not isinstance(value, Section) and key != "data.names"]
    keys = [key for key in keys if any(overlap(key, each) for each in record.settings)]
    if record.code != versions.method_digest():  # A default that differs between versions is no edit by the user
        keys = [key for key in keys if any(overlap(key, each) for each in given)]
    before, now = settings_of(keys, then), settings_of(keys, params)
    return next((key for key in keys if before[key] != now[key]), None)
