"""Starting a study in a folder."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from wdbc_cli.errors import InputError, MissingSettingError
from wdbc_cli.params_file import commented, load_params
from wdbc_cli.stages.graph import dvc_yaml
from wdbc_cli.study.evaluation.folds import assign_folds
from wdbc_cli.tables import wdbc
from wdbc_cli.tables.dataset import Dataset
from wdbc_cli.tables.load import load_dataset

WDBC_PATH = "data/wdbc.csv"


def start_study(
    folder: Path, flags: Mapping[str, Any], ask: Callable[[MissingSettingError], Any]
) -> tuple[Dataset, list[Path]]:
    """The table as it was understood, and the files written. `ask` gives a setting that is missing, or raises."""
    settings, file = dict(flags), flags.get("data.path")
    for name in ("params.yaml", "dvc.yaml", *([] if file else [WDBC_PATH])):
        if os.path.lexists(folder / name):
            raise InputError(f'"{folder / name}" already exists, and init never overwrites. Choose another --dir.')
    while True:
        try:
            params = load_params(None, settings)
            data = load_dataset(params.data)
            break
        except MissingSettingError as missing:
            settings[f"data.{missing.key}"] = ask(missing)
    assign_folds(data, params.evaluation.folds, 1, params.seed)  # Refuses a class that is too small

    settings["data.path"] = Path(os.path.relpath(file, folder.resolve())).as_posix() if file else WDBC_PATH
    settings |= {"data.target": data.layout.target, "data.positive": list(data.layout.positive)}
    if not data.layout.is_wdbc:  # The order of the columns means nothing, so they are no sequence
        settings.setdefault("benchmark.models", [model for model in params.benchmark.models if model != "gru_svm"])
    texts = {"params.yaml": commented(load_params(None, settings)), "dvc.yaml": dvc_yaml()}
    if not file:
        texts[WDBC_PATH] = wdbc.export_csv()
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("x", encoding="utf-8") as new:
            new.write(text)
    return data, [folder / name for name in texts]
