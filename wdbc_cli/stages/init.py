"""Starting a study in a folder, and keeping its `dvc.yaml` in step with its `params.yaml`."""

import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from wdbc_cli.errors import InputError, MissingSettingError
from wdbc_cli.files import free_path, path_from, write_whole
from wdbc_cli.params_file import as_path, commented, load_params, read_params, with_files
from wdbc_cli.stages import dvc_file
from wdbc_cli.stages.call import PARAMS
from wdbc_cli.stages.dvc_file import DVC_YAML
from wdbc_cli.study.evaluation.folds import assign_folds
from wdbc_cli.tables import wdbc
from wdbc_cli.tables.dataset import Dataset
from wdbc_cli.tables.load import load_dataset

WDBC_PATH = "data/wdbc.csv"


def start_study(
    folder: Path, flags: Mapping[str, Any], ask: Callable[[MissingSettingError], Any]
) -> tuple[Dataset, list[Path]]:
    """The table as it was understood, and the files written. `ask` gives a setting that is missing, or raises."""
    if os.path.lexists(folder / PARAMS):
        raise already_there(folder / PARAMS)
    settings = dict(flags)
    while True:
        try:
            params = load_params(None, with_files(settings, lambda path: str(as_path(path))))
            data = load_dataset(params.data)
            break
        except MissingSettingError as missing:
            settings[f"data.{missing.key}"] = ask(missing)
    assign_folds(data, params.evaluation.folds, 1, params.seed)  # Refuses a class that is too small

    settings = with_files(settings, partial(as_written, folder))
    settings |= {"data.target": data.layout.target, "data.positive": list(data.layout.positive)}
    if params.data.path:
        settings |= {f"data.{key}": value for key, value in data.reading.found.items()}
    settings.setdefault("papers", params.data.path is None)
    if not data.layout.is_wdbc:  # The order of the columns means nothing, so they are no sequence
        settings.setdefault("benchmark.models", [model for model in params.benchmark.models if model != "gru_svm"])
    texts = {}
    if params.data.path is None:
        settings["data.path"] = WDBC_PATH
        texts[folder / WDBC_PATH] = wdbc.export_csv()
    written = load_params(None, settings)
    texts[folder / DVC_YAML] = dvc_file.as_text(dvc_file.pipeline(written, has_cheap=bool(data.cheap)))
    texts[folder / PARAMS] = commented(written)  # Last, because it marks the study as begun
    write_all(texts)
    return data, list(reversed(texts))


def as_written(folder: Path, typed: str) -> str:
    """Relative to the study, so that they move together; but a full path to somewhere else stays one."""
    path = as_path(typed)
    if path.is_absolute() and not path.parent.resolve().is_relative_to(folder.resolve()):
        return path.as_posix()
    return path_from(folder, path)


def already_there(path: Path) -> InputError:
    update = f', or run "wdbc init --update" for a {DVC_YAML} that fits it' if path.name == PARAMS else ""
    return InputError(f'"{path}" already exists, and init never overwrites. Choose another --dir{update}.')


def write_all(texts: Mapping[Path, str]) -> None:
    """All or none. A file that already holds its text, as after a killed `init`, is left alone."""
    for path, text in texts.items():
        if os.path.lexists(path) and not (path.is_file() and path.read_bytes() == text.encode()):
            raise already_there(path)
    with ExitStack() as undo:
        for path, text in texts.items():
            if not path.exists():
                undo.callback(path.unlink, missing_ok=True)
                write_whole(path, text)
        undo.pop_all()


def update_pipeline(folder: Path) -> str:
    """Rewrite `dvc.yaml` for the `params.yaml` beside it, and say what was done."""
    file, params = folder / DVC_YAML, load_params(folder / PARAMS, {})
    # Only the table shows whether it is WDBC, which has a cheap panel without naming one.
    has_cheap = bool(params.data.cheap or (params.papers and load_dataset(params.data).cheap))
    old = dvc_file.read_pipeline(folder)
    new = dvc_file.updated(old, dvc_file.pipeline(read_params(folder / PARAMS), has_cheap=has_cheap), folder)
    if new == old:
        return f"{file} is up to date."
    said = f"Wrote {file}, with the stages {', '.join(new['stages'])}."
    if file.is_file() and file.read_bytes() != dvc_file.as_text(old).encode():
        copy = free_path(file.with_name("dvc-before.yaml"))
        shutil.copy2(file, copy)
        said += f" Your own stages and options are kept; for your comments, the earlier file is now {copy}."
    write_whole(file, dvc_file.as_text(new))
    return said
